#pragma once

#include <juc/Duration.hpp>
#include <juc/Exceptions.hpp>
#include <juc/detail/base/Checks.hpp>
#include <juc/detail/sync/QueuedSynchronizer.hpp>

#include <string>
#include <utility>

namespace juc {

/// A count of permits that threads wait for, interruptibly.
///
/// Waiting threads are served in order. A fair semaphore also makes newcomers wait behind them, except in the
/// untimed tryAcquire(). A negative number of `permits` to acquire or release throws IllegalArgumentException.
class JUC_API Semaphore {
public:
    /// `permits` may be negative.
    explicit Semaphore(int permits, bool fair = false) noexcept : permits_(permits, fair) {}

    /// Waits for `permits`, and takes them all at once.
    /// @throws InterruptedException
    void acquire(int permits = 1) {
        detail::throwIfInterrupted();
        if (permits_.mustQueue() || !tryAcquire(permits)) tryAcquire(permits, Duration::forever());
    }

    /// The same, but an interrupt only stays pending.
    void acquireUninterruptibly(int permits = 1);

    /// Takes `permits` if they are there now.
    bool tryAcquire(int permits = 1) {
        detail::requireNonNegative(permits, "permits");
        return permits_.tryAcquire([=](std::int64_t count) { return count >= permits; }, -permits);
    }

    /// Waits at most `timeout` for `permits`.
    /// @throws InterruptedException
    bool tryAcquire(int permits, Duration timeout);

    /// @name The same, with other arguments
    /// @{
    bool tryAcquire(Duration timeout) { return tryAcquire(1, timeout); }
    bool tryAcquire(std::int64_t timeout, TimeUnit unit) { return tryAcquire(1, {timeout, unit}); }
    bool tryAcquire(int permits, std::int64_t timeout, TimeUnit unit) {
        return tryAcquire(permits, {timeout, unit});
    }
    /// @}

    /// Adds `permits`.
    /// @throws IllegalStateException if there would be more than INT_MAX
    void release(int permits = 1) { add(detail::requireNonNegative(permits, "permits")); }

    /// Sets the count to zero, and returns what it was.
    int drainPermits();

    /// The count.
    int availablePermits() const noexcept { return static_cast<int>(permits_.state()); }

    /// Whether newcomers wait their turn.
    bool isFair() const noexcept { return permits_.isFair(); }

    /// Whether any thread is waiting.
    bool hasQueuedThreads() const noexcept { return getQueueLength() > 0; }

    /// How many threads are waiting.
    int getQueueLength() const noexcept { return permits_.queueLength(); }

    /// "Semaphore[Permits = n]".
    std::string toString() const;

protected:
    /// Takes permits away without waiting; the count may become negative.
    void reducePermits(int reduction);

private:
    detail::WaitResult wait(int permits, Duration timeout, detail::Interruptible interruptible);
    [[noreturn]] static void throwOverflow(std::int64_t count);

    void add(std::int64_t permits) {
        permits_.release([=](std::int64_t count) {
            if (!std::in_range<int>(count + permits)) throwOverflow(count + permits);
            return count + permits;
        });
    }

    detail::QueuedSynchronizer permits_;
};

}  // namespace juc
