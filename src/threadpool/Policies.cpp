// The four rejection policies that Java has.

#include <juc/detail/executor/Continuation.hpp>

#include "threadpool/PoolCore.hpp"

namespace juc {
namespace {

/// A Continuation must not be lost, so without memory for the waiting room it gets its room in the queue back.
void setAside(Runnable continuation, ThreadPoolExecutor& pool) {
    detail::PoolCore& core = detail::PoolCore::of(pool);
    for (detail::Backoff backoff;; backoff.pause()) {
        const std::exception_ptr failure = detail::tryInvoke(
            [&] { core.putInWaitingRoom(continuation, detail::WaitingRoom::Position::AHEAD_OF_QUEUE); });
        if (!failure) return;
        const auto offer = [&] { return core.queue().offer(std::move(continuation)); };
        bool requeued = false;
        detail::tryInvoke([&] { requeued = core.enqueue(continuation, offer); });
        if (requeued || !continuation) std::rethrow_exception(failure);
    }
}

}  // namespace

void ThreadPoolExecutor::AbortPolicy::rejectedExecution(const Runnable& task, ThreadPoolExecutor& pool) const {
    throw RejectedExecutionException(detail::PoolCore::of(pool).describeRejection(task));
}

void ThreadPoolExecutor::CallerRunsPolicy::rejectedExecution(const Runnable& task, ThreadPoolExecutor& pool) const {
    detail::PoolCore::of(pool).runOnCaller(task);
}

void ThreadPoolExecutor::DiscardPolicy::rejectedExecution(const Runnable& task,
                                                          ThreadPoolExecutor& /*pool*/) const {
    detail::abandon(task);
}

void ThreadPoolExecutor::DiscardOldestPolicy::rejectedExecution(Runnable task, ThreadPoolExecutor& pool) const {
    if (const std::optional<Runnable> oldest = pool.isShutdown() ? std::nullopt : pool.getQueue().poll()) {
        if (detail::Continuation::isFlagged(*oldest)) {
            setAside(*oldest, pool);
        } else {
            detail::abandon(*oldest);
        }
        pool.execute(std::move(task));
    } else if (!detail::PoolCore::of(pool).enqueue(task, [&] { return pool.getQueue().offer(std::move(task)); })) {
        // The second offer is for a queue that was full a moment ago, and that the workers have emptied since.
        detail::abandon(task);
    }
}

}  // namespace juc
