#pragma once

#include <juc/Duration.hpp>
#include <juc/detail/base/PoolAllocated.hpp>
#include <juc/detail/base/Thrown.hpp>
#include <juc/detail/queue/Cell.hpp>
#include <juc/detail/sync/Replaceable.hpp>
#include <juc/detail/sync/Waiter.hpp>

#include <optional>
#include <utility>

namespace juc::detail {

enum class End { FRONT, BACK };

/// Moves from an item that is being removed. If it throws, the item stays where it was.
template <class T>
using Sink = FunctionRef<void(T&)>;

/// The queue with one lock and direct hand-off: a thread that finds another waiting completes that thread's
/// operation for it. No thread can overtake a waiter, so waiters are served in the order of their wait queue.
///
/// `Store` decides the order of the items. With a capacity of zero it stays empty.
template <std::move_constructible T, class Store>
class LockedQueue {
public:
    /// Without `fair`, the consumer that came last is served first, so that a pool's surplus workers time out.
    template <class... Args>
    LockedQueue(int capacity, bool fair, Args&&... args)
        : capacity_(capacity), fair_(fair), store_(std::forward<Args>(args)...) {}

    bool tryPush(T& item, End end = End::BACK) { return pushOrEnqueue(item, end, nullptr); }

    /// Succeeds only if a consumer is waiting.
    bool tryHandOff(T& item) {
        DeferredUnpark wakeup;
        const std::lock_guard guard(lock_);
        return handOff(item, wakeup);
    }

    std::optional<T> tryPop(End end = End::FRONT) {
        std::optional<T> item;
        popOrEnqueue([&](T& source) { item.emplace(std::move(source)); }, end, nullptr);
        return item;
    }

    bool push(T& item, Duration timeout, End end = End::BACK) {
        Producer producer{{}, &item, end};
        for (std::optional<Deadline> deadline; !pushOrEnqueue(item, end, &producer); producer.reset()) {
            if (!deadline) deadline = Deadline::after(timeout);
            if (!await(producer, producers_, *deadline)) return false;
            if (producer.item == nullptr) break;
        }
        return true;
    }

    std::optional<T> pop(Duration timeout, End end = End::FRONT) {
        std::optional<T> item;
        popInto([&](T& source) { item.emplace(std::move(source)); }, timeout, end);
        return item;
    }

    /// A producer cannot move its item into this function's result. So if that last move throws, the item is put
    /// back, even beyond the capacity.
    T take(End end = End::FRONT) {
        std::optional<Cell<T>> cell;
        popInto([&](T& source) { cell.emplace(std::move(source)); }, Duration::forever(), end);
        try {
            return T(std::move(cell->item()));
        } catch (...) {
            restore(*cell, end);
            throw;
        }
    }

    std::optional<T> extractFirst(FunctionRef<bool(const T&)> matches) {
        std::optional<T> item;
        edit([&](Store& store) {
            return store.extractFirst(matches, [&](T& source) { item.emplace(std::move(source)); });
        });
        return item;
    }

    int capacity() const noexcept { return capacity_; }

    int size() const noexcept {
        return inspect([](const Store& store) { return static_cast<int>(store.size()); });
    }

    bool anyMatch(FunctionRef<bool(const T&)> matches) const {
        return inspect([&](const Store& store) { return store.anyMatch(matches); });
    }

    std::vector<T> extractIf(FunctionRef<bool(const T&)> matches, int most) {
        return detail::extractItems(matches, [&](const auto& test) {
            return edit([&](Store& store) { return store.extractIf(test, most); });
        });
    }

    template <class Action>
    auto inspect(Action action) const {
        const std::lock_guard guard(lock_);
        return action(store_);
    }

    /// For an `action` that removes items.
    template <class Action>
    auto edit(Action action) {
        DeferredUnpark wakeup;
        const std::lock_guard guard(lock_);
        auto result = action(store_);
        admitProducers(wakeup);
        return result;
    }

private:
    struct Consumer : Waiter {
        Sink<T> sink;
        bool isServed = false;
    };

    struct Producer : Waiter {
        T* item;  // null once it has been taken; a producer that is signalled with it still set tries again
        End end;
    };

    void popInto(Sink<T> sink, Duration timeout, End end) {
        Consumer consumer{{}, sink};
        for (std::optional<Deadline> deadline; !popOrEnqueue(sink, end, &consumer); consumer.reset()) {
            if (!deadline) deadline = Deadline::after(timeout);
            if (!await(consumer, consumers_, *deadline) || consumer.isServed) return;
        }
    }

    // The consumers that are waiting are signalled without an item, and try again.
    void restore(Cell<T>& cell, End end) {
        DeferredUnpark wakeup;
        const std::lock_guard guard(lock_);
        store_.restore(std::move(cell), end);
        while (Consumer* consumer = consumers_.popFront()) wakeup = consumer->signal();
    }

    bool hasCapacity() const noexcept { return std::cmp_less(store_.size(), capacity_); }

    /// Before it returns false, it adds `producer`, unless that is null, to the wait queue. So does popOrEnqueue().
    bool pushOrEnqueue(T& item, End end, Producer* producer) {
        DeferredUnpark wakeup;
        const std::lock_guard guard(lock_);
        if (handOff(item, wakeup)) return true;
        if (hasCapacity()) {
            store_.push(item, end);
            return true;
        }
        if (producer != nullptr) producers_.pushBack(*producer);
        return false;
    }

    bool handOff(T& item, DeferredUnpark& wakeup) {
        if (consumers_.isEmpty()) return false;
        consumers_.front()->sink(item);
        consumers_.front()->isServed = true;
        wakeup = consumers_.popFront()->signal();
        return true;
    }

    bool popOrEnqueue(Sink<T> sink, End end, Consumer* consumer) {
        DeferredUnpark wakeup;
        const std::lock_guard guard(lock_);
        if (store_.size() > 0) {
            store_.pop(sink, end);
            admitProducers(wakeup);
        } else if (Producer* producer = producers_.front()) {
            sink(*producer->item);
            producer->item = nullptr;
            wakeup = producers_.popFront()->signal();
        } else {
            if (consumer != nullptr) fair_ ? consumers_.pushBack(*consumer) : consumers_.pushFront(*consumer);
            return false;
        }
        return true;
    }

    void admitProducers(DeferredUnpark& wakeup) noexcept {
        while (!producers_.isEmpty() && hasCapacity()) {
            Producer& producer = *producers_.popFront();
            // If storing throws, the producer meets that exception for itself.
            if (!tryInvoke([&] { store_.push(*producer.item, producer.end); })) producer.item = nullptr;
            wakeup = producer.signal();
        }
    }

    template <std::derived_from<Waiter> Node>
    bool await(Node& waiter, IntrusiveList<Node>& waitQueue, Deadline deadline) {
        if (waiter.spin(deadline)) return true;
        if constexpr (std::same_as<Node, Consumer>) releaseThreadCache();
        const WaitResult result =
            Replaceable::ifUntimed(deadline, [&] { return waiter.park(deadline, Interruptible::YES); });
        return detail::checkWaitResult(waiter.leave(result, waitQueue, lock_));
    }

    const int capacity_;
    const bool fair_;
    Store store_;
    IntrusiveList<Consumer> consumers_;  // only while the store is empty
    IntrusiveList<Producer> producers_;  // only while it is full
    mutable AdaptiveMutex lock_;
};

}  // namespace juc::detail
