#pragma once

#include <juc/detail/thread/OwnedLock.hpp>

namespace juc {

/// A lock that its owner can take again, with interruptible waits and conditions. See Lock for the main methods.
class JUC_API ReentrantLock : public detail::OwnedLock {
public:
    /// An unfair lock: a newcomer may take it ahead of the threads that wait, which is much faster.
    ReentrantLock() noexcept : OwnedLock(false) {}

    /// A `fair` lock goes to the thread that has waited longest.
    explicit ReentrantLock(bool fair) noexcept : OwnedLock(fair) {}

    /// Whether any thread holds it.
    bool isLocked() const noexcept { return isOwned(); }

    /// Whether newcomers wait their turn.
    bool isFair() const noexcept { return line_.isFair(); }

    /// @name The threads that wait for the lock
    /// @{
    bool hasQueuedThreads() const noexcept { return getQueueLength() > 0; }
    bool hasQueuedThread(const Thread& thread) const { return isQueued(thread); }
    int getQueueLength() const noexcept { return line_.queueLength(); }
    /// @}

    /// @name The threads that wait on a condition
    /// @throws IllegalMonitorStateException unless the caller holds the lock
    /// @throws IllegalArgumentException if the condition is another lock's
    /// @{
    bool hasWaiters(const Condition& condition) const { return waitersOf(condition) > 0; }
    int getWaitQueueLength(const Condition& condition) const { return waitersOf(condition); }
    /// @}

    /// "ReentrantLock[Unlocked]", or the owner's name, as in "ReentrantLock[Locked by thread main]".
    std::string toString() const { return "ReentrantLock" + describeOwner(); }
};

}  // namespace juc
