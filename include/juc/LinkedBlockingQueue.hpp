#pragma once

#include <juc/detail/queue/EngineQueue.hpp>
#include <juc/detail/queue/SegmentQueue.hpp>

namespace juc {

/// A first-in, first-out queue, unbounded unless it is given a capacity. It is juc's fastest, and the usual one for
/// a pool.
///
/// Its memory follows its size. See BlockingQueue for the methods.
template <std::move_constructible T>
class LinkedBlockingQueue : public detail::EngineQueue<T, detail::SegmentQueue<T>> {
public:
    /// An unbounded queue.
    LinkedBlockingQueue() : LinkedBlockingQueue(INT_MAX) {}

    /// @throws IllegalArgumentException unless `capacity` is positive
    explicit LinkedBlockingQueue(int capacity)
        : LinkedBlockingQueue::EngineQueue(std::in_place, detail::requirePositive(capacity, "capacity")) {}

    /// An unbounded queue that starts with `items`.
    template <RangeOf<T> Items>
    explicit LinkedBlockingQueue(Items items) : LinkedBlockingQueue() {
        this->fill(std::move(items));
    }
};

}  // namespace juc
