#pragma once

#include <juc/detail/base/AdaptiveMutex.hpp>
#include <juc/detail/base/SpinPolicy.hpp>
#include <juc/detail/sync/IdleWaiters.hpp>

#include <cstdint>

namespace juc::detail {

/// One end of a SegmentQueue. The other end polls its first cache line, and only this end uses its second.
template <std::semiregular Position>
struct alignas(falseSharingRange) QueueCursor {
    explicit QueueCursor(IdleWaiters::Order order) noexcept : waiters(order) {}

    /// The index after every critical section here that has ended, in the sequentially consistent order.
    std::uint64_t loadIndex() const noexcept {
        static_cast<void>(lock.isLocked());
        return index.load();
    }

    /// Waits for the end of a section that is under way. That one may have read `waiters` before its store of
    /// `index` was visible, so a thread that is about to sleep has to see the store.
    void awaitSection() noexcept {
        if (lock.isLocked()) const std::lock_guard guard(lock);
    }

    /// Some value that the other end's index has had. It may decrease when threads race, which costs only a poll.
    std::uint64_t getCachedIndex() const noexcept { return cachedIndex.load(std::memory_order_acquire); }

    /// Loads the index of `other`, which takes that cache line away from the thread that is working there.
    std::uint64_t refreshCachedIndex(const QueueCursor& other) noexcept {
        const std::uint64_t current = other.loadIndex();
        const std::uint64_t previous = getCachedIndex();
        if (current > previous) cachedIndex.store(current, std::memory_order_release);
        if (current > previous + 1) throttle.onBatchFound();
        return current;
    }

    /// The number of items that have passed this end. It is stored with release under `lock`, and never wraps.
    Atomic<std::uint64_t> index{0};

    /// The threads at the other end that wait for `index` to advance.
    IdleWaiters waiters;
    AdaptiveMutex lock;

    alignas(cacheLine) Atomic<std::uint64_t> cachedIndex{0};
    PollThrottle throttle;
    Position position{};
};

}  // namespace juc::detail
