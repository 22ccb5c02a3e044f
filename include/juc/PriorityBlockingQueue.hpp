#pragma once

#include <juc/detail/queue/EngineQueue.hpp>
#include <juc/detail/queue/HeapStore.hpp>

namespace juc {

namespace detail {
/// A function that returns a negative, zero or positive number, as Java's Comparator does.
template <class F, class T>
concept ThreeWayComparator = std::is_arithmetic_v<std::invoke_result_t<F&, const T&, const T&>> &&
                             !std::same_as<std::invoke_result_t<F&, const T&, const T&>, bool>;
}  // namespace detail

/// An unbounded queue that gives out its least item first, and equal items in the order that they came.
///
/// The natural order is the items' `compareTo`, or else their `<`. Raw and smart pointers are ordered by the
/// objects that they point to, and a null one is rejected with NullPointerException.
///
/// As a pool's queue it works with `submit` too: compare `task.as<Job>()`. A snapshot has the head first and the
/// rest in no order. If a comparison throws, the queue is unchanged. See BlockingQueue for the methods.
template <std::move_constructible T>
class PriorityBlockingQueue
    : public detail::EngineQueue<T, detail::LockedQueue<T, detail::HeapStore<T, detail::ItemOrder<T>>>> {
public:
    using PriorityBlockingQueue::EngineQueue::offer;
    using PriorityBlockingQueue::EngineQueue::put;

    /// True when the first item leaves before the second.
    using Less = std::function<bool(const T&, const T&)>;

    /// A queue in natural order.
    PriorityBlockingQueue()
        requires detail::NaturallyOrdered<T>
        : PriorityBlockingQueue::EngineQueue(std::in_place, INT_MAX, false, detail::ItemOrder<T>()) {}

    /// A queue ordered by `less`.
    /// @throws NullPointerException if `less` is empty
    explicit PriorityBlockingQueue(Less less)
        : PriorityBlockingQueue::EngineQueue(
              std::in_place, INT_MAX, false,
              detail::ItemOrder<T>{std::move(detail::requireNonNull(less, "less"))}) {}

    /// @name Java's forms
    /// The queue grows as it needs to, whatever `initialCapacity` is.
    /// @throws IllegalArgumentException unless `initialCapacity` is positive
    /// @{
    explicit PriorityBlockingQueue(int initialCapacity)
        requires detail::NaturallyOrdered<T>
        : PriorityBlockingQueue() {
        detail::requirePositive(initialCapacity, "initialCapacity");
    }

    explicit PriorityBlockingQueue(int initialCapacity, Less less) : PriorityBlockingQueue(std::move(less)) {
        detail::requirePositive(initialCapacity, "initialCapacity");
    }
    /// @}

    /// @name A comparator that returns a number does not compile
    /// Its negative and positive results would both convert to true. Return `compare(left, right) < 0`.
    /// @{
    template <detail::ThreeWayComparator<T> Comparator>
    explicit PriorityBlockingQueue(Comparator) = delete;  // the comparator must return bool: `left < right`
    template <detail::ThreeWayComparator<T> Comparator>
    PriorityBlockingQueue(int, Comparator) = delete;  // the comparator must return bool: `left < right`
    /// @}

    /// A queue in natural order that starts with `items`.
    template <RangeOf<T> Items>
        requires detail::NaturallyOrdered<T>
    explicit PriorityBlockingQueue(Items items) : PriorityBlockingQueue() {
        this->addAll(std::move(items));
    }

    /// Adds `item`, and returns true.
    /// @throws NullPointerException if `item` is a null pointer or handle
    bool offer(T&& item) override {
        if constexpr (detail::ObjectPointer<T>) detail::requireNonNull(item, "item");
        return PriorityBlockingQueue::EngineQueue::offer(std::move(item));
    }

    /// Calls offer(). It never waits, so it never throws InterruptedException.
    bool offer(T&& item, Duration /*timeout*/) override { return offer(std::move(item)); }

    /// Calls offer(), and never waits.
    void put(T&& item) override { offer(std::move(item)); }

    /// Always INT_MAX.
    int remainingCapacity() const override { return INT_MAX; }

    /// The order.
    Less comparator() const {
        return *this->engine().inspect([](const auto& store) { return &store.order(); });
    }
};

}  // namespace juc
