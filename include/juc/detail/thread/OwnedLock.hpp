#pragma once

#include <juc/Lock.hpp>
#include <juc/Thread.hpp>
#include <juc/detail/sync/QueuedSynchronizer.hpp>

#include <string>

namespace juc::detail {

/// Whether the calling thread has a ThreadState, in which another thread can look up the name of a lock's owner.
extern JUC_API JUC_THREAD_WORD bool hasThreadState;

/// An exclusive lock that its owner can take again: all of ReentrantLock, and the write half of a read-write lock.
class JUC_API OwnedLock : public Lock {
public:
    using Lock::tryLock;

    void lock() final {
        if (currentParker == nullptr || !hasThreadState || line_.mustQueue() || !line_.tryOwn(OWNED))
            acquire(Duration::forever(), Interruptible::NO);
    }

    void unlock() final {
        if (!isHeldByCurrentThread()) requireHeld();
        if (getReentryCount() > 0) [[unlikely]]
            return setReentryCount(getReentryCount() - 1);
        line_.disown(OWNED);
    }

    bool tryLock() final;
    bool tryLock(Duration timeout) final;
    Condition newCondition() final;

    /// Whether the caller holds it.
    bool isHeldByCurrentThread() const noexcept {
        return currentParker != nullptr && line_.owner() == currentParker->serial();
    }

    /// How many times the caller holds it.
    int getHoldCount() const noexcept { return isHeldByCurrentThread() ? 1 + getReentryCount() : 0; }

protected:
    // The number: one bit for the owner, and above it the count of read holds.
    static constexpr QueuedSynchronizer::State OWNED = QueuedSynchronizer::OWNED;
    static constexpr QueuedSynchronizer::State READER = 2;

    explicit OwnedLock(bool fair) noexcept : line_(0, fair) {}

    bool isOwned() const noexcept { return (line_.state() & OWNED) != 0; }
    bool isQueued(const Thread& thread) const;
    int waitersOf(const Condition& condition) const;

    /// The owner's hold count, whichever thread that is, or zero.
    int getOwnerHoldCount() const noexcept { return isOwned() ? 1 + getReentryCount() : 0; }

    /// "[Unlocked]" or "[Locked by thread <name>]".
    std::string describeOwner() const;

    QueuedSynchronizer line_;

private:
    friend struct ConditionState;

    WaitResult acquire(Duration timeout, Interruptible interruptible);
    bool tryReenter();
    void requireHeld() const;
    int getReentryCount() const noexcept { return reentryCount_.load(std::memory_order_relaxed); }
    void setReentryCount(int count) noexcept { reentryCount_.store(count, std::memory_order_relaxed); }

    // Only the owner writes it; toString() reads it from any thread. It is zero while the lock is free, so a
    // lock() and unlock() without reentry never write it.
    Atomic<int> reentryCount_{0};
};

}  // namespace juc::detail
