#pragma once

#include <juc/AnyFuture.hpp>
#include <juc/Runnable.hpp>
#include <juc/detail/base/FunctionRef.hpp>

namespace juc {

namespace detail {
class Scheduler;
}

/// A task with its schedule, on its way to a ScheduledExecutorService: Java's RunnableScheduledFuture.
///
/// Only an implementation of that interface meets one. It either passes it on to another executor's scheduleTask(),
/// or calls run() whenever getDelay() has run out, until isDone(). Dropping it before then cancels its future.
class JUC_API ScheduledTask {
public:
    /// What it converts to.
    using RunnableType = Runnable;

    /// The time until the next run is due.
    Duration getDelay() const noexcept;

    /// The delay that was asked for, or zero if that was negative.
    Duration getInitialDelay() const noexcept { return initialDelay_; }

    /// Whether it repeats.
    bool isPeriodic() const noexcept;

    /// Whether it has run for the last time, or been cancelled.
    bool isDone() const noexcept;

    /// Runs it once. A periodic task then has a new delay.
    void run() const { task_.run(); }

    /// Makes each run call `decorator(body)` in place of its body, with the rules of
    /// ScheduledThreadPoolExecutor::decorateTask. Call it before the task is shared with another thread.
    void decorate(detail::FunctionRef<Runnable(Runnable)> decorator) const;

    /// The task, for a queue or for AnyFuture::from.
    operator Runnable() const noexcept { return task_; }

private:
    friend struct detail::Access;
    friend class detail::Scheduler;

    ScheduledTask(Runnable task, Duration initialDelay) noexcept
        : task_(std::move(task)), initialDelay_(initialDelay) {}

    Runnable task_;
    Duration initialDelay_;
};

}  // namespace juc
