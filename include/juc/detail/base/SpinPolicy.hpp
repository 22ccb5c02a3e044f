#pragma once

// Every busy wait in juc. The constants are in src/base/SpinPolicy.cpp. Nothing spins if the affinity mask or the
// cgroup quota allows one CPU, and no caller depends on a spin for its correctness.

#include <juc/detail/base/Api.hpp>
#include <juc/detail/base/Deadline.hpp>
#include <juc/detail/base/FunctionRef.hpp>

namespace juc::detail {

/// The first step of a blocking wait: polls `isReady` for the calling thread's spin time, or until `deadline`.
/// Returns whether it returned true. After spins that failed, the thread's next calls return false without polling.
JUC_API bool spinUntil(FunctionRef<bool()> isReady, Deadline deadline);

/// The first step of a wait for an internal lock: calls `tryLock` at growing intervals, for about the default spin
/// time. Returns whether it returned true.
JUC_API bool spinForLock(FunctionRef<bool()> tryLock) noexcept;

/// Lets the thread that has just won a compare-and-swap keep the cache line for several more operations.
JUC_API void pauseAfterContention() noexcept;

/// Whether a thread that was unparked at `signalTime` should long since have run.
JUC_API bool isWakeUpOverdue(std::int64_t signalTime) noexcept;

/// About the CPU time that a sleep and a wake-up cost.
JUC_API Duration getDefaultSpinTime() noexcept;

/// Sets the calling thread's spin time until the end of the scope, and then restores the default.
class JUC_API SpinTimeScope {
public:
    explicit SpinTimeScope(Duration spinTime) noexcept;
    SpinTimeScope(const SpinTimeScope&) = delete;
    SpinTimeScope& operator=(const SpinTimeScope&) = delete;
    ~SpinTimeScope();
};

/// Limits how often one end of a queue reads the other end's index. Each read costs the other end a cache miss, so
/// in a stream of items it is faster to let a batch accumulate. A single item or a slow task causes no delay.
class JUC_API PollThrottle {
public:
    /// Call this when a poll has found more than one item.
    void onBatchFound() noexcept;

    /// Call this before a blocking operation polls again.
    void awaitNextPoll() noexcept {
        if (nextPollTime_.load(std::memory_order_relaxed) != 0) spinUntilNextPoll();
    }

private:
    void spinUntilNextPoll() noexcept;

    Atomic<std::int64_t> nextPollTime_{0};  // zero if there is no delay
};

/// Polls for another thread to finish a step that sends no signal, such as returning from a method of an object
/// that is being destroyed. It spins, then yields in case that thread was preempted, and then sleeps between polls.
class JUC_API Backoff {
public:
    void pause() noexcept;

private:
    int round_ = 0;
};

}  // namespace juc::detail
