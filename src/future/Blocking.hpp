#pragma once

#include <juc/detail/future/FutureCore.hpp>

namespace juc::detail {

/// What a pool does when one of its workers is about to sleep on a future.
class BlockingPolicy {
public:
    /// The calling thread's, or null if it is no worker.
    static JUC_THREAD_WORD BlockingPolicy* current;

    using Sleep = FunctionRef<WaitResult(Deadline)>;

    /// Before an untimed wait: runs the queued tasks that `future` depends on, if the pool allows that, and returns
    /// whether `future` is then done.
    /// @throws InterruptedException if the wait is interruptible, and the caller was interrupted meanwhile
    virtual bool tryRun(FutureCore& /*future*/, Interruptible /*interruptible*/) { return false; }

    /// The same before an interruptible wait whose caller cancels the awaited tasks when it is interrupted.
    static void runSubtasks(FutureCore& future, Deadline deadline) {
        if (current != nullptr && deadline.isNever() && !future.isDone()) current->tryRunSubtasks(future);
    }

    /// Calls `sleep` until it ends for a reason other than a deadline of the policy's own. For an untimed wait,
    /// TIMED_OUT means that the pool has no thread for its queued tasks, and the caller calls throwStarved().
    virtual WaitResult block(FutureCore& future, Deadline deadline, Sleep sleep) noexcept = 0;

    /// What the policy calls meanwhile, such as a factory or a handler, blocks as on any other thread.
    static WaitResult apply(FutureCore& future, Deadline deadline, Sleep sleep) noexcept {
        BlockingPolicy* policy = std::exchange(current, nullptr);
        const WaitResult wake = policy != nullptr ? policy->block(future, deadline, sleep) : sleep(deadline);
        current = policy;
        return wake;
    }

    [[noreturn]] static void throwStarved() {
        throw RejectedExecutionException(
            "every worker of the ForkJoinPool is blocked while tasks are queued, and no "
            "spare thread can be started");
    }

    /// For a `wait` that must not end early, because running tasks refer to the caller's stack.
    static void retryWhileStarved(FunctionRef<void()> wait) {
        while (true) {
            try {
                return wait();
            } catch (const RejectedExecutionException&) {  // NOLINT(bugprone-empty-catch)
            }
        }
    }

protected:
    ~BlockingPolicy() = default;

private:
    virtual void tryRunSubtasks(FutureCore& /*future*/) {}
};

}  // namespace juc::detail
