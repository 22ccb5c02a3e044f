#pragma once

#include <juc/detail/queue/DelayEngine.hpp>
#include <juc/detail/queue/EngineQueue.hpp>

namespace juc {

/// Java's Delayed: an object, or a raw or smart pointer to one, with a const `getDelay()` that gives a duration, or
/// with Java's `getDelay(TimeUnit)`.
template <class T>
concept DelayedItem = std::move_constructible<T> &&
                      (detail::HasDelay<detail::Pointee<T>&> || detail::HasDelayInUnit<detail::Pointee<T>&>);

/// An unbounded queue that gives an item out only when its delay has run out.
///
/// Items are ordered by their `compareTo`, or else by `<`, or else by when they are due; equal ones by arrival.
/// Like a comparison, `getDelay` is called under the queue's lock. size(), peek() and removal see every item, due
/// or not. See BlockingQueue for the methods.
template <DelayedItem T>
class DelayQueue : public detail::EngineQueue<T, detail::DelayEngine<T>> {
public:
    using DelayQueue::EngineQueue::offer;
    using DelayQueue::EngineQueue::put;

    /// An empty queue.
    DelayQueue() : DelayQueue::EngineQueue(std::in_place) {}

    /// A queue that starts with `items`.
    template <RangeOf<T> Items>
    explicit DelayQueue(Items items) : DelayQueue() {
        this->fill(std::move(items));
    }

    /// Calls offer(). It never waits, so it never throws InterruptedException.
    bool offer(T&& item, Duration /*timeout*/) override { return offer(std::move(item)); }

    /// The same.
    void put(T&& item) override { offer(std::move(item)); }

    /// Always INT_MAX.
    int remainingCapacity() const override { return INT_MAX; }
};

}  // namespace juc
