#pragma once

#include <juc/detail/queue/DequeStore.hpp>
#include <juc/detail/queue/EngineQueue.hpp>

namespace juc {

/// A queue with no room: each item goes straight from a producer to a consumer. See BlockingQueue for the methods.
///
/// It is always empty, and the untimed offer() and poll() succeed only if the other side is waiting. As in Java, a
/// call that finds the other side waiting succeeds even on an interrupted thread.
template <std::move_constructible T>
class SynchronousQueue : public detail::EngineQueue<T, detail::LockedDeque<T>> {
public:
    using SynchronousQueue::EngineQueue::offer;
    using SynchronousQueue::EngineQueue::poll;
    using SynchronousQueue::EngineQueue::put;

    /// An unfair queue, which serves the latest consumer first.
    SynchronousQueue() : SynchronousQueue(false) {}

    /// A `fair` queue serves the threads that wait in the order that they came.
    explicit SynchronousQueue(bool fair) : SynchronousQueue::EngineQueue(std::in_place, 0, fair) {}

    /// @cond
    bool offer(T&& item, Duration timeout) override { return this->engine().push(this->checked(item), timeout); }
    void put(T&& item) override { this->engine().push(this->checked(item), Duration::forever()); }
    std::optional<T> poll(Duration timeout) override { return this->engine().pop(timeout); }
    T take() override { return this->engine().take(); }
    /// @endcond
};

}  // namespace juc
