#pragma once

#include <juc/Callable.hpp>
#include <juc/ForkJoinPool.hpp>
#include <juc/ScheduledThreadPoolExecutor.hpp>
#include <juc/ThreadPoolExecutor.hpp>

#include <memory>

namespace juc {

/// Ready-made pools. Each has an unbounded queue or an unbounded number of threads, so under overload it grows
/// until memory runs out. For a service, prefer a bounded ThreadPoolExecutor.
class JUC_API Executors {
public:
    Executors() = delete;

    /// Non-daemon threads named "pool-N-thread-M", where N counts these factories.
    static ThreadFactory defaultThreadFactory() { return detail::newDefaultThreadFactory(); }

    /// Up to `nThreads` threads, which stay until shutdown, on an unbounded queue.
    /// @throws IllegalArgumentException unless `nThreads` is positive
    static std::shared_ptr<ThreadPoolExecutor> newFixedThreadPool(
        int nThreads, ThreadFactory threadFactory = defaultThreadFactory());

    /// Starts a thread whenever none is idle, and ends one that has been idle for a minute.
    static std::shared_ptr<ThreadPoolExecutor> newCachedThreadPool(
        ThreadFactory threadFactory = defaultThreadFactory());

    /// Runs tasks one at a time, in order. It cannot be resized.
    static std::shared_ptr<ExecutorService> newSingleThreadExecutor(
        ThreadFactory threadFactory = defaultThreadFactory());

    /// A scheduler with `corePoolSize` threads.
    static std::shared_ptr<ScheduledThreadPoolExecutor> newScheduledThreadPool(
        int corePoolSize, ThreadFactory threadFactory = defaultThreadFactory());

    /// A scheduler that runs tasks one at a time. It cannot be resized.
    static std::shared_ptr<ScheduledExecutorService> newSingleThreadScheduledExecutor(
        ThreadFactory threadFactory = defaultThreadFactory());

    /// A ForkJoinPool in async mode, with a worker for each CPU.
    static std::shared_ptr<ForkJoinPool> newWorkStealingPool();

    /// The same, with `parallelism` workers.
    static std::shared_ptr<ForkJoinPool> newWorkStealingPool(int parallelism);

    /// A view of `executor` that has only the interface's methods, and cannot be cast back.
    static std::shared_ptr<ExecutorService> unconfigurableExecutorService(ExecutorRef<ExecutorService> executor);

    /// The same for a scheduler.
    static std::shared_ptr<ScheduledExecutorService> unconfigurableScheduledExecutorService(
        ExecutorRef<ScheduledExecutorService> executor);

    /// A Callable that runs `task`.
    static Callable<void> callable(Runnable task);

    /// A Callable that runs `task` and returns `result`.
    template <std::move_constructible T>
    static Callable<T> callable(Runnable task, T result) {
        return detail::RunnableWithResult<T>(std::move(task), std::move(result));
    }
};

}  // namespace juc
