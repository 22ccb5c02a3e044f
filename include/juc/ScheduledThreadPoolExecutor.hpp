#pragma once

#include <juc/ScheduledExecutorService.hpp>
#include <juc/ThreadPoolExecutor.hpp>

namespace juc {

/// A ThreadPoolExecutor whose queue gives each task out when it is due.
///
/// It has as many threads as its core size, or one while there are tasks if that is zero. Given a free thread, a
/// slow task delays no other, and a task that throws ends only itself. getQueue() holds every task that has not
/// started, due or not, and accepts only the pool's own.
///
/// If it is destroyed without having been shut down, tasks that are due finish, and the rest are cancelled.
class JUC_API ScheduledThreadPoolExecutor : public ThreadPoolExecutor, public ScheduledExecutorService {
public:
    /// @throws IllegalArgumentException if `corePoolSize` is negative
    /// @throws NullPointerException if the factory or the handler is null
    explicit ScheduledThreadPoolExecutor(int corePoolSize,
                                         ThreadFactory threadFactory = detail::newDefaultThreadFactory(),
                                         RejectedExecutionHandler handler = AbortPolicy());

    /// The same, with the default factory.
    ScheduledThreadPoolExecutor(int corePoolSize, RejectedExecutionHandler handler);

    ~ScheduledThreadPoolExecutor() override;

    /// schedule() with no delay.
    void execute(Runnable task) override;

    /// Calls decorateTask(), and queues the task. After shutdown it goes to the rejection handler.
    void scheduleTask(ScheduledTask task) override;

    /// @name Whether cancelling a task takes it out of the queue at once
    /// Unlike in Java it does by default, so that cancelled timeouts do not pile up.
    /// @{
    bool getRemoveOnCancelPolicy() const;
    void setRemoveOnCancelPolicy(bool remove);
    /// @}

    /// @name Whether one-shot tasks that are not yet due still run after shutdown()
    /// By default they do.
    /// @{
    bool getExecuteExistingDelayedTasksAfterShutdownPolicy() const;
    void setExecuteExistingDelayedTasksAfterShutdownPolicy(bool execute);
    /// @}

    /// @name Whether periodic tasks go on after shutdown()
    /// By default they are cancelled.
    /// @{
    bool getContinueExistingPeriodicTasksAfterShutdownPolicy() const;
    void setContinueExistingPeriodicTasksAfterShutdownPolicy(bool goOn);
    /// @}

protected:
    /// Called once for each task, on the scheduling thread. Each run calls what it returns in place of the body
    /// `task`. Results and exceptions pass through; a one-shot whose body is skipped is cancelled.
    virtual Runnable decorateTask(Runnable task);

private:
    void scheduleOnce(detail::NewTask& task, Duration delay) final;
};

}  // namespace juc
