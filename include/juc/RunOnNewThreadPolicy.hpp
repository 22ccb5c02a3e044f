#pragma once

#include <juc/ThreadPoolExecutor.hpp>

namespace juc {

/// Runs the task on a thread of its own. Nothing bounds the number of these, so use it where overload is brief.
///
/// The thread is not one of the pool's figures and calls no hooks. But the pool's termination and its destructor
/// wait for it, also at process exit, and shutdownNow() interrupts it. After shutdown, or if the thread cannot be
/// started, the task is refused with RejectedExecutionException.
class JUC_API RunOnNewThreadPolicy {
public:
    /// Uses non-daemon threads named "overflow-N".
    RunOnNewThreadPolicy() : RunOnNewThreadPolicy(ThreadFactory::named("overflow")) {}

    /// @throws NullPointerException if `threadFactory` is null
    explicit RunOnNewThreadPolicy(ThreadFactory threadFactory)
        : factory_(std::move(detail::requireNonNull(threadFactory, "threadFactory"))) {}

    /// Applies the policy.
    void rejectedExecution(Runnable task, ThreadPoolExecutor& pool) const;

private:
    ThreadFactory factory_;
};

}  // namespace juc
