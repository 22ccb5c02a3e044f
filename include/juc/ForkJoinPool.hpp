#pragma once

#include <juc/ExecutorService.hpp>
#include <juc/PoolStats.hpp>
#include <juc/RecursiveAction.hpp>
#include <juc/RecursiveTask.hpp>
#include <juc/ThreadFactory.hpp>

namespace juc {

namespace detail {
class ForkJoinCore;
}

/// A work-stealing pool, for tasks that split into others and wait for them.
///
/// Each worker has a queue of its own, where its forks and submissions go; an idle worker steals from the others. A
/// worker that waits in get() or join() runs the tasks in its own queue that the result depends on. When it has to
/// sleep, there or in managedBlock(), a spare replaces it. Beyond 256 spares, one is added for each 100 ms in which
/// no worker takes a queued task. Workers start on demand, end after a minute's idleness, and are daemons. The
/// lifetime rules are ThreadPoolExecutor's.
class JUC_API ForkJoinPool : public virtual ExecutorService {
public:
    /// Java's interface for managedBlock(). Any object with these two methods will do.
    class ManagedBlocker {
    public:
        virtual ~ManagedBlocker() = default;

        /// Blocks if need be, and returns whether no more blocking is needed.
        virtual bool block() = 0;

        /// Whether no blocking is needed.
        virtual bool isReleasable() = 0;
    };

    /// A worker for each CPU.
    ForkJoinPool();

    /// `parallelism` workers from `factory`. `handler`, if any, is set on each thread. In `asyncMode` a worker
    /// takes its own tasks oldest first, which suits tasks that are never joined.
    /// @throws IllegalArgumentException unless `parallelism` is from 1 to 32,767
    /// @throws NullPointerException if `factory` is a null handle
    ForkJoinPool(int parallelism, ThreadFactory factory, Thread::UncaughtExceptionHandler handler = nullptr,
                 bool asyncMode = false);

    /// `parallelism` workers from the default factory, which makes daemons named "ForkJoinPool-N-worker-M". The
    /// literal `nullptr` stands for Java's `defaultForkJoinWorkerThreadFactory`.
    explicit ForkJoinPool(int parallelism, std::nullptr_t defaultFactory = nullptr,
                          Thread::UncaughtExceptionHandler handler = nullptr, bool asyncMode = false);

    ~ForkJoinPool() override;

    /// The pool for forks outside any pool, and for CompletableFuture. It has a worker for each CPU but one, and at
    /// least two. It starts on first use, cannot be shut down, and never holds up exit.
    static ForkJoinPool& commonPool();

    /// The common pool's parallelism.
    static int getCommonPoolParallelism() { return commonPool().getParallelism(); }

    /// Runs `task`. What it throws goes to the worker's uncaught-exception handler.
    /// @throws RejectedExecutionException after shutdown, except from the pool's own workers; or if no thread can
    /// be started
    void execute(Runnable task) override;

    /// Runs a fork/join task.
    template <std::derived_from<ForkJoinTask> Task>
    void execute(std::shared_ptr<Task> task) {
        executeShared(std::move(task));
    }

    /// ExecutorService::submit().
    template <TaskBody F>
    Future<ResultOf<F>> submit(F&& task) {
        return ExecutorService::submit(std::forward<F>(task));
    }

    /// ExecutorService::submit().
    template <std::move_constructible T>
    Future<T> submit(Runnable task, T result) {
        return ExecutorService::submit(std::move(task), std::move(result));
    }

    /// Runs a fork/join task, and gives a future that shares its outcome.
    template <std::derived_from<ForkJoinTask> Task>
    Future<typename Task::ResultType> submit(std::shared_ptr<Task> task) {
        return detail::Access::make<Future<typename Task::ResultType>>(submitShared(std::move(task)));
    }

    /// Runs a fork/join task, given by reference or by smart pointer, and returns its result.
    /// @throws whatever ForkJoinTask::join() does
    template <detail::ForkJoinTaskRef Task>
    auto invoke(Task&& task) {
        auto& object = detail::taskOf(task);
        invokeBorrowed(object);
        return std::move(object).join();
    }

    /// @name The life cycle of an ExecutorService
    /// As in Java, shutdownNow() cancels the tasks that have not started and returns none. On the common pool,
    /// shutting down and closing do nothing, and awaitTermination() waits interruptibly for quiescence and returns
    /// false.
    /// @{
    using ExecutorService::awaitTermination;
    void shutdown() override;
    std::vector<Runnable> shutdownNow() override;
    bool isShutdown() const override;
    bool isTerminated() const override;
    bool awaitTermination(Duration timeout) override;
    void close() override;
    /// @}

    /// Whether it has been shut down, and has yet to terminate.
    bool isTerminating() const { return isShutdown() && !isTerminated(); }

    /// Whether no task is queued or running.
    bool isQuiescent() const;

    /// Waits at most `timeout` for that, and returns whether it came. A worker runs queued tasks first, and does
    /// not count itself. An interrupt stays pending.
    bool awaitQuiescence(Duration timeout);

    /// The same, with Java's arguments.
    bool awaitQuiescence(std::int64_t timeout, TimeUnit unit) { return awaitQuiescence({timeout, unit}); }

    /// Calls `blocker.block()` until it returns true or `blocker.isReleasable()`. On a worker, a spare takes over
    /// meanwhile.
    template <class Blocker>
        requires requires(detail::ObjectOf<std::remove_reference_t<Blocker>> blocker) {
            blocker.isReleasable() || blocker.block();
        }
    static void managedBlock(Blocker&& blocker) {
        auto& object = detail::objectOf(blocker);
        if (object.isReleasable()) return;
        whileReplaced([&] {
            while (!object.block() && !object.isReleasable()) continue;
        });
    }

    /// @name Settings
    /// setParallelism() returns the old value.
    /// @{
    int getParallelism() const;
    int setParallelism(int parallelism);
    bool getAsyncMode() const;
    ThreadFactory getFactory() const;
    Thread::UncaughtExceptionHandler getUncaughtExceptionHandler() const;
    /// @}

    /// @name Estimates, for monitoring
    /// The size counts spares. Active threads have a task, and running ones are also not waiting for another.
    /// @{
    int getPoolSize() const;
    int getActiveThreadCount() const;
    int getRunningThreadCount() const;
    std::int64_t getQueuedTaskCount() const;
    int getQueuedSubmissionCount() const;
    bool hasQueuedSubmissions() const { return getQueuedSubmissionCount() > 0; }
    std::int64_t getStealCount() const;
    /// @}

    /// All the figures at once. A task that is run by the thread that joins it counts as part of the joining task.
    PoolStats stats() const;

    /// Whether stats() has histograms. They cost three readings of the clock for each task, and a branch when off.
    void enableHistograms(bool enable = true);

    /// The state and the figures, in Java's words.
    std::string toString() const;

private:
    friend class detail::ForkJoinCore;
    friend class ForkJoinTask;

    void executeShared(std::shared_ptr<ForkJoinTask> task);
    detail::Observer<detail::FutureCore> submitShared(std::shared_ptr<ForkJoinTask> task);
    void invokeBorrowed(ForkJoinTask& task);
    static void whileReplaced(detail::FunctionRef<void()> block);
    void dispose() noexcept override;

    std::shared_ptr<detail::ForkJoinCore> core_;
};

}  // namespace juc
