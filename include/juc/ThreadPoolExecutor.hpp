#pragma once

#include <juc/BlockingQueue.hpp>
#include <juc/ExecutorService.hpp>
#include <juc/PoolStats.hpp>
#include <juc/RejectedExecutionHandler.hpp>
#include <juc/ThreadFactory.hpp>
#include <juc/make.hpp>

#include <memory>
#include <string>
#include <typeinfo>

namespace juc {

namespace detail {
class PoolCore;
}

/// A pool of threads that take tasks from one queue.
///
/// A new task starts a thread while there are fewer than the core size. After that it is queued; if the queue
/// refuses it, it starts a thread up to the maximum size; and after that it goes to the rejection handler. Threads
/// beyond the core size end when they have been idle for the keep-alive time. A thread that a task's exception ends
/// is replaced.
///
/// The destructor lets ready and running tasks finish, and joins the threads. Make a subclass with juc::make, or
/// close() it before it is destroyed: otherwise its hooks could be called on half an object, and the process is
/// terminated.
class JUC_API ThreadPoolExecutor : public virtual ExecutorService {
public:
    /// The default handler: throws RejectedExecutionException.
    struct JUC_API AbortPolicy {
        /// Applies the policy.
        void rejectedExecution(const Runnable& task, ThreadPoolExecutor& pool) const;
    };

    /// Runs the task on the submitting thread, which slows that thread down. After shutdown, it discards the task.
    struct JUC_API CallerRunsPolicy {
        /// Applies the policy.
        void rejectedExecution(const Runnable& task, ThreadPoolExecutor& pool) const;
    };

    /// Discards the task, and cancels its future.
    struct JUC_API DiscardPolicy {
        /// Applies the policy.
        void rejectedExecution(const Runnable& task, ThreadPoolExecutor& pool) const;
    };

    /// Discards the head of the queue and tries again. With nothing to discard, or after shutdown, it discards the
    /// task.
    struct JUC_API DiscardOldestPolicy {
        /// Applies the policy.
        void rejectedExecution(Runnable task, ThreadPoolExecutor& pool) const;
    };

    /// The pool's queue.
    using Queue = std::shared_ptr<BlockingQueue<Runnable>>;

    /// Starts no thread until there is a task.
    /// @throws IllegalArgumentException unless 0 <= corePoolSize <= maximumPoolSize, 0 < maximumPoolSize and
    ///         0 <= keepAliveTime
    /// @throws NullPointerException if the queue, the factory or the handler is null
    ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, Duration keepAliveTime, Queue workQueue,
                       ThreadFactory threadFactory = detail::newDefaultThreadFactory(),
                       RejectedExecutionHandler handler = AbortPolicy());

    /// @name The same, with Java's other arguments
    /// @{
    ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, Duration keepAliveTime, Queue workQueue,
                       RejectedExecutionHandler handler);
    ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, std::int64_t keepAliveTime, TimeUnit unit,
                       Queue workQueue, ThreadFactory threadFactory = detail::newDefaultThreadFactory(),
                       RejectedExecutionHandler handler = AbortPolicy());
    ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, std::int64_t keepAliveTime, TimeUnit unit,
                       Queue workQueue, RejectedExecutionHandler handler);
    /// @}

    ~ThreadPoolExecutor() override;

    /// Runs `task` on the pool, or gives it to the rejection handler.
    /// @throws RejectedExecutionException also, whatever the handler, if no thread is alive and none can be started
    void execute(Runnable task) override;

    /// @name The life cycle of an ExecutorService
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
    bool isTerminating() const;

    /// Starts an idle thread if there are fewer than the core size, and returns whether it did.
    bool prestartCoreThread();

    /// Starts idle threads up to the core size, and returns how many.
    int prestartAllCoreThreads();

    /// Takes `task` out of the queue, and returns whether it was there.
    bool remove(const Runnable& task);

    /// Takes out the task that `future` belongs to. Unless a Runnable handle to it remains, that cancels the
    /// future.
    bool remove(const AnyFuture& future);

    /// Takes every cancelled task out of the queue.
    void purge();

    /// The live queue, which lasts as long as the pool.
    BlockingQueue<Runnable>& getQueue() const;

    /// @name Settings
    /// They take effect at once, and refuse what the constructor does. Core threads can time out only while the
    /// keep-alive time is positive.
    /// @{
    int getCorePoolSize() const;
    void setCorePoolSize(int corePoolSize);
    int getMaximumPoolSize() const;
    void setMaximumPoolSize(int maximumPoolSize);
    Duration getKeepAliveTime() const;
    std::int64_t getKeepAliveTime(TimeUnit unit) const { return getKeepAliveTime().to(unit); }
    void setKeepAliveTime(Duration keepAliveTime);
    void setKeepAliveTime(std::int64_t time, TimeUnit unit) { setKeepAliveTime({time, unit}); }
    bool allowsCoreThreadTimeOut() const;
    void allowCoreThreadTimeOut(bool allow);
    ThreadFactory getThreadFactory() const;
    void setThreadFactory(ThreadFactory threadFactory);
    RejectedExecutionHandler getRejectedExecutionHandler() const;
    void setRejectedExecutionHandler(RejectedExecutionHandler handler);
    /// @}

    /// The number of threads. It takes no lock, so a queue's offer() can call it.
    int getPoolSize() const;

    /// The most threads that there have been at once.
    int getLargestPoolSize() const;

    /// The number of threads that are running a task.
    int getActiveCount() const;

    /// The tasks that have completed, are running or are queued.
    std::int64_t getTaskCount() const;

    /// The tasks that the pool's threads have finished with, however they ended.
    std::int64_t getCompletedTaskCount() const;

    /// All the figures at once.
    PoolStats stats() const;

    /// Whether stats() has histograms. They cost three readings of the clock for each task, and a branch when off.
    void enableHistograms(bool enable = true);

    /// The state and the figures, in Java's words.
    std::string toString() const;

protected:
    /// Called on the thread `worker` before it runs `task`. If it throws, the task does not run and the thread is
    /// replaced.
    virtual void beforeExecute(const Thread& worker, const Runnable& task);

    /// Called on the same thread after the task. A task from submit() keeps its exception in its future, so
    /// `thrown` is null for it: see AnyFuture::from.
    virtual void afterExecute(const Runnable& task, std::exception_ptr thrown);

    /// Called once, when the pool has been shut down and its last task has ended, before awaitTermination()
    /// returns.
    virtual void terminated();

private:
    friend class detail::PoolCore;
    friend class ScheduledThreadPoolExecutor;

    void dispose() noexcept override;

    std::shared_ptr<detail::PoolCore> core_;
};

}  // namespace juc
