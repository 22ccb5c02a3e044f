#pragma once

#include <juc/detail/thread/OwnedLock.hpp>

namespace juc {

namespace detail {
/// One of the calling thread's read holds, which is all that most threads ever have; or null.
extern JUC_API JUC_THREAD_WORD const Lock* firstReadHold;
}  // namespace detail

/// A pair of locks: many readers, or one writer.
///
/// Both can be taken again by a thread that holds them. The writer can also take the read lock, and so downgrade; a
/// reader that asks for the write lock waits for ever, as in Java. New readers give way to a writer at the head of
/// the line.
class JUC_API ReentrantReadWriteLock {
public:
    class ReadLock;

    /// The writer's lock, with the methods of Lock.
    class JUC_API WriteLock final : public detail::OwnedLock {
    public:
        /// "WriteLock[Unlocked]", or the owner's name, as in "WriteLock[Locked by thread main]".
        std::string toString() const { return "WriteLock" + describeOwner(); }

    private:
        friend class ReentrantReadWriteLock;
        friend class ReadLock;

        explicit WriteLock(bool fair) noexcept : OwnedLock(fair) {}
    };

    /// The readers' lock, with the methods of Lock. It works with std::shared_lock too.
    class JUC_API ReadLock final : public Lock {
    public:
        /// @name Lock's methods
        /// @{
        using Lock::tryLock;
        void lock() override {
            // The word alone keeps writers out. The length of the line decides only who goes first.
            if (detail::firstReadHold != nullptr || writer_.line_.queueLength() > 0 || !tryShare()) {
                acquire(Duration::forever(), detail::Interruptible::NO);
            } else {
                detail::firstReadHold = this;
            }
        }
        bool tryLock() override;
        bool tryLock(Duration timeout) override {
            return detail::checkWaitResult(acquire(timeout, detail::Interruptible::YES));
        }
        void unlock() override {
            if (detail::firstReadHold == this) {
                detail::firstReadHold = nullptr;
            } else {
                forgetOtherHold();
            }
            writer_.line_.release([](std::int64_t state) { return state - WriteLock::READER; }, WriteLock::READER);
        }
        /// @}

        /// @throws IllegalStateException always: only the write lock has conditions
        Condition newCondition() override;

        /// The read holds of all threads, as in "ReadLock[Read locks = 2]".
        std::string toString() const;

        /// @name The standard library's names
        /// @{
        void lock_shared() { lock(); }
        bool try_lock_shared() { return tryLock(); }
        bool try_lock_shared_for(Duration timeout) { return tryLock(timeout); }
        template <class Clock, class Resolution>
        bool try_lock_shared_until(std::chrono::time_point<Clock, Resolution> deadline) {
            return try_lock_until(deadline);
        }
        void unlock_shared() { unlock(); }
        /// @}

    private:
        friend class ReentrantReadWriteLock;

        explicit ReadLock(WriteLock& writer) noexcept : writer_(writer) {}

        detail::WaitResult acquire(Duration timeout, detail::Interruptible interruptible);
        void forgetOtherHold() const;

        bool tryShare() noexcept {
            const auto allowed = [this](std::int64_t state) {
                return (state & WriteLock::OWNED) == 0 || writer_.isHeldByCurrentThread();
            };
            return writer_.line_.tryAcquire(allowed, WriteLock::READER, 0);
        }

        WriteLock& writer_;
    };

    /// An unfair lock.
    ReentrantReadWriteLock() noexcept : ReentrantReadWriteLock(false) {}

    /// A `fair` lock goes to the writer, or the run of readers, that has waited longest.
    explicit ReentrantReadWriteLock(bool fair) noexcept : writer_(fair) {}

    /// The readers' lock.
    ReadLock& readLock() noexcept { return reader_; }

    /// The writer's lock.
    WriteLock& writeLock() noexcept { return writer_; }

    /// @name Who holds it
    /// The hold counts are the caller's; getReadLockCount() is all threads'.
    /// @{
    bool isWriteLocked() const noexcept { return writer_.isOwned(); }
    bool isWriteLockedByCurrentThread() const noexcept { return writer_.isHeldByCurrentThread(); }
    int getWriteHoldCount() const noexcept { return writer_.getHoldCount(); }
    int getReadHoldCount() const noexcept;
    int getReadLockCount() const noexcept { return static_cast<int>(writer_.line_.state() / WriteLock::READER); }
    /// @}

    /// @name As in ReentrantLock
    /// @{
    bool isFair() const noexcept { return writer_.line_.isFair(); }
    bool hasQueuedThreads() const noexcept { return getQueueLength() > 0; }
    bool hasQueuedThread(const Thread& thread) const { return writer_.isQueued(thread); }
    int getQueueLength() const noexcept { return writer_.line_.queueLength(); }
    bool hasWaiters(const Condition& condition) const { return writer_.waitersOf(condition) > 0; }
    int getWaitQueueLength(const Condition& condition) const { return writer_.waitersOf(condition); }
    /// @}

    /// The holds of all threads, as in "ReentrantReadWriteLock[Write locks = 2, Read locks = 1]".
    std::string toString() const;

private:
    WriteLock writer_;
    ReadLock reader_{writer_};
};

}  // namespace juc
