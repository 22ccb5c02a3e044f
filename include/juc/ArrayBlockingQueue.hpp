#pragma once

#include <juc/detail/queue/ArrayEngine.hpp>
#include <juc/detail/queue/EngineQueue.hpp>

namespace juc {

/// A bounded first-in, first-out queue. See BlockingQueue for the methods.
///
/// Unlike Java's, it takes its memory as it fills, so a large capacity costs nothing until it is used.
template <std::move_constructible T>
class ArrayBlockingQueue : public detail::EngineQueue<T, detail::ArrayEngine<T>> {
public:
    /// A `fair` queue serves the threads that wait in the order that they came, at some cost in throughput.
    /// @throws IllegalArgumentException unless `capacity` is positive
    explicit ArrayBlockingQueue(int capacity, bool fair = false)
        : ArrayBlockingQueue::EngineQueue(std::in_place, detail::requirePositive(capacity, "capacity"), fair) {}

    /// A queue that starts with `items`.
    /// @throws IllegalArgumentException if they do not fit
    template <RangeOf<T> Items = std::initializer_list<T>>
    ArrayBlockingQueue(int capacity, bool fair, Items&& items) : ArrayBlockingQueue(capacity, fair) {
        this->fill(std::forward<Items>(items));
    }
};

}  // namespace juc
