#pragma once

#include <juc/ExecutorService.hpp>
#include <juc/PeriodicOptions.hpp>
#include <juc/ScheduledFuture.hpp>
#include <juc/ScheduledTask.hpp>

namespace juc {

namespace detail {
class ScheduledForwarding;
}

/// An executor that runs tasks after a delay, or again and again.
///
/// A task never runs early, and tasks with equal deadlines start in the order that they were scheduled. The runs of
/// one periodic task never overlap, and each sees what the one before did. A delay of zero or less means now.
///
/// One of your own overrides scheduleTask() in place of execute(), and ExecutorService's five pure virtual methods.
class JUC_API ScheduledExecutorService : public virtual ExecutorService {
public:
    /// Runs `task` once, after `delay`.
    template <TaskBody F>
    ScheduledFuture<ResultOf<F>> schedule(F&& task, Duration delay) {
        detail::NewTask made = detail::newTask<ResultOf<F>, detail::Timer>(std::forward<F>(task));
        scheduleOnce(made, delay);
        return detail::Access::make<ScheduledFuture<ResultOf<F>>>(std::move(made.future));
    }

    /// Runs `task` at `initialDelay`, `initialDelay + period`, `initialDelay + 2 * period` and so on. After a late
    /// run, the missed ones follow at once. It ends when it is cancelled or throws; the exception goes to the
    /// future and to the worker's uncaught-exception handler.
    /// @throws IllegalArgumentException unless `period` is positive
    ScheduledFuture<void> scheduleAtFixedRate(Runnable task, Duration initialDelay, Duration period,
                                              PeriodicOptions options = {});

    /// The same, but each run starts `delay` after the end of the one before.
    ScheduledFuture<void> scheduleWithFixedDelay(Runnable task, Duration initialDelay, Duration delay,
                                                 PeriodicOptions options = {});

    /// @name The same, with Java's arguments
    /// @{
    template <TaskBody F>
    ScheduledFuture<ResultOf<F>> schedule(F&& task, std::int64_t delay, TimeUnit unit) {
        return schedule(std::forward<F>(task), {delay, unit});
    }

    ScheduledFuture<void> scheduleAtFixedRate(Runnable task, std::int64_t initialDelay, std::int64_t period,
                                              TimeUnit unit) {
        return scheduleAtFixedRate(std::move(task), {initialDelay, unit}, {period, unit});
    }

    ScheduledFuture<void> scheduleWithFixedDelay(Runnable task, std::int64_t initialDelay, std::int64_t delay,
                                                 TimeUnit unit) {
        return scheduleWithFixedDelay(std::move(task), {initialDelay, unit}, {delay, unit});
    }
    /// @}

    /// schedule() with no delay, as submit() is too. An exception goes to the default uncaught-exception handler,
    /// since nobody holds the future.
    void execute(Runnable task) override { schedule(std::move(task), Duration()); }

    /// Where every other method sends its task.
    /// @throws RejectedExecutionException if it cannot be accepted
    virtual void scheduleTask(ScheduledTask task) = 0;

private:
    friend class ScheduledThreadPoolExecutor;
    friend class detail::ScheduledForwarding;

    void submitTask(detail::NewTask& task) override;

    /// `task` is a Timer that has just been made. It goes to scheduleTask(), inside another that takes its place,
    /// unless a pool knows that nothing overrides that.
    virtual void scheduleOnce(detail::NewTask& task, Duration delay);
};

}  // namespace juc
