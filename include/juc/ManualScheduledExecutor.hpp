#pragma once

#include <juc/ScheduledExecutorService.hpp>

namespace juc {

/// A scheduler for tests, with a clock of its own and no threads: a day of jobs takes milliseconds.
///
/// Nothing runs until advance(), which runs tasks on the caller. The order, the periods, getDelay(), cancellation
/// and shutdown follow ScheduledThreadPoolExecutor's rules, and so does the destructor. Any thread may schedule;
/// one at a time may advance.
class JUC_API ManualScheduledExecutor : public ScheduledExecutorService {
public:
    ManualScheduledExecutor();
    ~ManualScheduledExecutor() override;

    /// Moves the clock on by `duration`, stopping at each task's deadline to run it. Zero runs what is due now.
    /// Called from a task, it only moves the clock, as if the task had taken that long.
    /// @throws IllegalArgumentException if `duration` is negative
    void advance(Duration duration);

    /// The same, with Java's arguments.
    void advance(std::int64_t duration, TimeUnit unit) { advance({duration, unit}); }

    /// How far the clock has moved.
    Duration elapsed() const noexcept;

    /// How many tasks are waiting, due or not.
    int pendingTasks() const;

    /// @name The interface's methods
    /// After shutdown(), awaitTermination() advances the clock by up to its timeout, in place of waiting.
    /// @{
    using ExecutorService::awaitTermination;
    void scheduleTask(ScheduledTask task) override;
    void shutdown() override;
    std::vector<Runnable> shutdownNow() override;
    bool isShutdown() const override;
    bool isTerminated() const override;
    bool awaitTermination(Duration timeout) override;
    void close() override;
    /// @}

private:
    class Clock;

    detail::Observer<detail::Node> node_;
};

}  // namespace juc
