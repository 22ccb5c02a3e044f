#pragma once

#include <juc/Duration.hpp>
#include <juc/Exceptions.hpp>
#include <juc/Thread.hpp>
#include <juc/detail/base/Copyable.hpp>
#include <juc/detail/base/Deadline.hpp>
#include <juc/detail/base/FunctionRef.hpp>
#include <juc/detail/base/Ranges.hpp>

#include <algorithm>
#include <climits>
#include <concepts>
#include <deque>
#include <functional>
#include <initializer_list>
#include <optional>
#include <vector>

namespace juc {

/// A range whose items can be added to, or compared with, a queue of `T`.
template <class Items, class T>
concept RangeOf = requires(Items& items) {
    { *std::begin(items) } -> std::convertible_to<const T&>;
    std::end(items);
};

/// A thread-safe queue that can wait for an item, or for room.
///
/// A method that takes `T&&` moves from it only when it adds it. What a thread did before adding an item is visible
/// to the thread that takes it, and that thread may destroy the queue at once.
///
/// A queue of your own overrides offer(T&&), poll(Duration), size(), anyMatch() and extractIf(). A subclass that
/// overrides one overload brings back the others with, for example, `using LinkedBlockingQueue::offer`.
template <std::move_constructible T>
class BlockingQueue {
public:
    /// A test of an item. Like a comparison, it runs while consumers are held back, so it must not use the queue.
    using Predicate = detail::FunctionRef<bool(const T&)>;

    BlockingQueue(const BlockingQueue&) = delete;
    BlockingQueue& operator=(const BlockingQueue&) = delete;
    virtual ~BlockingQueue() = default;

    /// Adds `item` if there is room now.
    virtual bool offer(T&& item) = 0;

    /// Adds `item` if there is room within `timeout`. This default tries offer() every millisecond.
    /// @throws InterruptedException
    virtual bool offer(T&& item, Duration timeout) {
        const auto deadline = detail::Deadline::after(timeout);
        for (Duration pause;; pause = std::min(deadline.remaining(), Duration(1, TimeUnit::MILLISECONDS))) {
            Thread::sleep(pause);
            if (offer(std::move(item))) return true;  // NOLINT(bugprone-use-after-move): it moves only on success.
            if (deadline.hasPassed()) return false;
        }
    }

    /// Adds `item`, waiting for room.
    /// @throws InterruptedException
    virtual void put(T&& item) { offer(std::move(item), Duration::forever()); }

    /// Calls offer().
    /// @throws IllegalStateException if the queue is full
    bool add(T&& item) { return offer(std::move(item)) || throwFull(); }

    /// Removes the head, if there is one now.
    virtual std::optional<T> poll() {
        return extractFirst([](const T&) { return true; });
    }

    /// Removes the head, if there is one within `timeout`.
    /// @throws InterruptedException
    virtual std::optional<T> poll(Duration timeout) = 0;

    /// Removes the head, waiting for one.
    /// @throws InterruptedException
    virtual T take() {
        while (true) {
            if (std::optional<T> head = poll(Duration(1, TimeUnit::HOURS))) return std::move(*head);
        }
    }

    /// @name The same, with a copy or with Java's time arguments
    /// @{
    bool offer(const T& item)
        requires detail::Copyable<T>
    {
        return offer(T(item));
    }
    bool offer(const T& item, Duration timeout)
        requires detail::Copyable<T>
    {
        return offer(T(item), timeout);
    }
    bool offer(T&& item, std::int64_t timeout, TimeUnit unit) { return offer(std::move(item), {timeout, unit}); }
    bool offer(const T& item, std::int64_t timeout, TimeUnit unit)
        requires detail::Copyable<T>
    {
        return offer(T(item), {timeout, unit});
    }
    void put(const T& item)
        requires detail::Copyable<T>
    {
        put(T(item));
    }
    bool add(const T& item)
        requires detail::Copyable<T>
    {
        return add(T(item));
    }
    std::optional<T> poll(std::int64_t timeout, TimeUnit unit) { return poll(Duration(timeout, unit)); }
    /// @}

    /// Calls poll().
    /// @throws NoSuchElementException if the queue is empty
    T remove() { return orThrow(poll()); }

    /// A copy of the head, if there is one.
    std::optional<T> peek() const
        requires detail::Copyable<T>
    {
        std::optional<T> head;
        anyMatch([&](const T& item) {
            head.emplace(item);
            return true;
        });
        return head;
    }

    /// A copy of the head.
    /// @throws NoSuchElementException if the queue is empty
    T element() const
        requires detail::Copyable<T>
    {
        return orThrow(peek());
    }

    /// The number of items.
    virtual int size() const = 0;

    /// Whether size() is zero.
    bool isEmpty() const { return size() == 0; }

    /// How many more items fit. An unbounded queue's capacity is INT_MAX.
    virtual int remainingCapacity() const { return INT_MAX; }

    /// Calls `matches` on the items, the head first, until it returns true. Returns whether it did.
    virtual bool anyMatch(Predicate matches) const = 0;

    /// Removes and returns the first `most` items for which `matches` is true.
    virtual std::vector<T> extractIf(Predicate matches, int most) = 0;

    /// Moves up to `most` of the items that poll() would give to the end of `sink`, and returns how many.
    virtual int drainTo(std::vector<T>& sink, int most) {
        return drainWith([this] { return poll(); }, sink, std::min(most, size()));
    }

    /// The same, for all of them.
    int drainTo(std::vector<T>& sink) { return drainTo(sink, INT_MAX); }

    /// Removes the first item that equals `item`, and returns whether there was one.
    bool remove(const T& item)
        requires std::equality_comparable<T>
    {
        return !extractIf([&](const T& queued) { return queued == item; }, 1).empty();
    }

    /// Whether an item equals `item`.
    bool contains(const T& item) const
        requires std::equality_comparable<T>
    {
        return anyMatch([&](const T& queued) { return queued == item; });
    }

    /// Removes every item for which `matches` is true, and returns whether there was one.
    bool removeIf(Predicate matches) { return !extractIf(matches, INT_MAX).empty(); }

    /// Removes every item.
    void clear() {
        removeIf([](const T&) { return true; });
    }

    /// A snapshot, in place of Java's iterators.
    std::vector<T> toArray() const
        requires detail::Copyable<T>
    {
        std::vector<T> items;
        anyMatch([&](const T& item) { return items.push_back(item), false; });
        return items;
    }

    /// Calls `action` on each item of a snapshot, so it may use the queue.
    template <std::invocable<const T&> Action>
    void forEach(Action action) const
        requires detail::Copyable<T>
    {
        for (const T& item : toArray()) action(item);
    }

    /// @name Java's bulk operations
    /// Each takes a range or a braced list. addAll() moves the items out of a temporary container. The others
    /// use the lookup of a set of `T`, as in Java, so with a hash set they take linear time.
    /// @{
    template <RangeOf<T> Items = std::initializer_list<T>>
    bool addAll(Items&& items) {
        bool changed = false;
        for (auto&& item : items) changed = add(T(detail::forwardItem<Items>(item)));
        return changed;
    }

    template <RangeOf<T> Items = std::initializer_list<T>>
    bool containsAll(const Items& items) const {
        if constexpr (detail::SetOf<Items, T>) {
            std::vector<const T*> found;
            anyMatch([&](const T& item) {
                for (auto [match, end] = items.equal_range(item); match != end; ++match) {
                    if (*match == item) found.push_back(std::addressof(*match));
                }
                return false;
            });
            std::sort(found.begin(), found.end(), std::less<>());
            return std::cmp_equal(std::unique(found.begin(), found.end()) - found.begin(), items.size());
        } else {
            return std::all_of(std::begin(items), std::end(items),
                               [this](const T& item) { return contains(item); });
        }
    }

    template <RangeOf<T> Items = std::initializer_list<T>>
    bool removeAll(const Items& items) {
        return removeIf([&](const T& item) { return isAmong(item, items); });
    }

    template <RangeOf<T> Items = std::initializer_list<T>>
    bool retainAll(const Items& items) {
        return removeIf([&](const T& item) { return !isAmong(item, items); });
    }
    /// @}

    /// Whether take() and poll() wait in a way that Thread::interrupt() ends, as they do on juc's own locks. A pool
    /// polls any other queue, such as one built on std::condition_variable, in slices of 50 ms.
    virtual bool waitsInterruptibly() const { return false; }

protected:
    BlockingQueue() = default;

    /// @cond
    static bool throwFull() { throw IllegalStateException("Queue full"); }

    static T orThrow(std::optional<T> item) {
        if (!item) throw NoSuchElementException("the queue is empty");
        return std::move(*item);
    }

    static int drainWith(detail::FunctionRef<std::optional<T>()> next, std::vector<T>& sink, int most) {
        int count = 0;
        if constexpr (detail::VectorGrowable<T>) {
            for (; count < most; ++count) {
                // Reserving first means that running out of memory loses no item.
                if (sink.size() == sink.capacity()) sink.reserve(2 * sink.size() + 1);
                std::optional<T> item = next();
                if (!item) break;
                sink.push_back(std::move(*item));
            }
        } else {
            std::deque<T> items(std::move_iterator(sink.begin()), std::move_iterator(sink.end()));
            for (; count < most; ++count) {
                std::optional<T> item = next();
                if (!item) break;
                items.push_back(std::move(*item));
            }
            sink = std::vector<T>(std::move_iterator(items.begin()), std::move_iterator(items.end()));
        }
        return count;
    }
    /// @endcond

private:
    friend struct detail::Access;

    /// Removes the first item for which `matches` is true. In juc's own queues it does not allocate, so a pool can
    /// take back a task that it cannot run even when memory has run out.
    virtual std::optional<T> extractFirst(Predicate matches) {
        std::vector<T> found = extractIf(matches, 1);
        return found.empty() ? std::nullopt : std::optional<T>(std::move(found.front()));
    }

    template <class Items>
    static bool isAmong(const T& item, const Items& items) {
        if constexpr (std::same_as<detail::ItemOf<const Items>, T> && requires { items.contains(item); }) {
            return items.contains(item);
        } else if constexpr (detail::SetOf<Items, T>) {
            return items.find(item) != items.end();
        } else {
            return std::find(std::begin(items), std::end(items), item) != std::end(items);
        }
    }
};

}  // namespace juc
