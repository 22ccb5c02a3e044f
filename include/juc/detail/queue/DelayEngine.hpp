#pragma once

#include <juc/detail/base/Checks.hpp>
#include <juc/detail/queue/HeapStore.hpp>
#include <juc/detail/sync/LeaderFollower.hpp>
#include <juc/detail/task/Target.hpp>

#include <climits>

namespace juc::detail {

template <class Object>
concept HasDelay = requires(Object object) { Duration(object.getDelay()); };

template <class Object>
concept HasDelayInUnit = requires(Object object) { std::int64_t{object.getDelay(TimeUnit::NANOSECONDS)}; };

/// The engine of DelayQueue: a heap, whose top leaves only when its delay has run out.
template <class T>
class DelayEngine {
public:
    bool tryPush(T& item) {
        if constexpr (ObjectPointer<T> || JucHandle<T>) requireNonNull(item, "item");
        const Duration delay = delayOf(item);
        const std::int64_t due =
            !isRanked || delay > Duration() ? saturatingAdd(platform::now(), delay.toNanos()) : 0;
        Entry entry{std::move(item), due};
        DeferredUnpark wakeup;
        const std::lock_guard guard(lock_);
        try {
            heap_.push(entry);
        } catch (...) {
            if constexpr (std::is_move_assignable_v<T>) item = std::move(entry.item);
            throw;
        }
        wakeup = takers_.cover(due);
        return true;
    }

    bool push(T& item, Duration /*timeout*/) { return tryPush(item); }

    std::optional<T> tryPop() {
        std::optional<T> item;
        const std::lock_guard guard(lock_);
        if (heap_.size() > 0 && delayOf(heap_.top().item) <= Duration())
            heap_.pop([&](Entry& entry) { item.emplace(std::move(entry.item)); });
        return item;
    }

    std::optional<T> pop(Duration timeout) {
        std::optional<T> item;
        popInto([&](Entry& entry) { item.emplace(std::move(entry.item)); }, timeout);
        return item;
    }

    /// If the last move throws, the item is put back.
    T take() {
        std::optional<Cell<Entry>> cell;
        popInto([&](Entry& entry) { cell.emplace(std::move(entry)); }, Duration::forever());
        try {
            return T(std::move(cell->item().item));
        } catch (...) {
            DeferredUnpark wakeup;
            const std::lock_guard guard(lock_);
            heap_.restore(std::move(*cell));
            wakeup = takers_.cover(0);
            throw;
        }
    }

    std::optional<T> extractFirst(FunctionRef<bool(const T&)> matches) {
        std::optional<T> item;
        const std::lock_guard guard(lock_);
        heap_.extractFirst([&](const Entry& entry) { return matches(entry.item); },
                           [&](Entry& entry) { item.emplace(std::move(entry.item)); });
        return item;
    }

    int capacity() const noexcept { return INT_MAX; }

    int size() const noexcept {
        const std::lock_guard guard(lock_);
        return static_cast<int>(heap_.size());
    }

    bool anyMatch(FunctionRef<bool(const T&)> matches) const {
        const std::lock_guard guard(lock_);
        return heap_.anyMatch([&](const Entry& entry) { return matches(entry.item); });
    }

    std::vector<T> extractIf(FunctionRef<bool(const T&)> matches, int most) {
        const auto extract = [&](const auto& test) {
            const std::lock_guard guard(lock_);
            return heap_.extractIf([&](const Entry& entry) { return test(entry.item); }, most);
        };
        return detail::extractItems(matches, extract, [](Entry& entry) -> T& { return entry.item; });
    }

private:
    static constexpr bool isRanked = NaturallyOrdered<T>;

    struct Entry {
        T item;
        std::int64_t deadline;  // as it was on arrival
    };

    static Duration delayOf(const T& item) {
        if constexpr (HasDelay<Pointee<T>&>) {
            return dereference(item).getDelay();
        } else {
            return Duration::ofNanos(dereference(item).getDelay(TimeUnit::NANOSECONDS));
        }
    }

    static std::int64_t dueOf(const T& item) { return Deadline::after(delayOf(item)).instant(); }

    struct Order {
        static constexpr bool isCheap() noexcept { return !isRanked || std::is_trivially_copyable_v<T>; }

        bool operator()(const Entry& left, const Entry& right) const {
            if constexpr (isRanked) {
                return detail::isLessInNaturalOrder(left.item, right.item);
            } else {
                return left.deadline < right.deadline;
            }
        }
    };

    void popInto(Sink<Entry> sink, Duration timeout) {
        const auto getEarliest = [this] {
            return heap_.size() > 0 ? std::optional(dueOf(heap_.top().item)) : std::nullopt;
        };
        detail::checkWaitResult(takers_.await(
            lock_, getEarliest, [&] { heap_.pop(sink); }, Deadline::after(timeout), LeaderFollower::IfEmpty::WAIT));
    }

    HeapStore<Entry, Order> heap_{Order()};
    LeaderFollower takers_;
    mutable AdaptiveMutex lock_;
};

}  // namespace juc::detail
