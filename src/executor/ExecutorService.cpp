#include <juc/ExecutorService.hpp>
#include <juc/ScheduledExecutorService.hpp>
#include <juc/detail/base/ScopeGuard.hpp>
#include <juc/detail/sync/Parker.hpp>

#include "base/Text.hpp"
#include "future/GeneralTimer.hpp"

namespace juc {
namespace {

using detail::GeneralTimer;
using detail::Timer;

/// Replaces `task`, which has just been made, with a timer that runs it, and gives that to `executor`.
void scheduleInTimer(ScheduledExecutorService& executor, detail::NewTask& task, Duration delay,
                     const GeneralTimer::Repetition& repetition = {}) {
    auto& timer = *new GeneralTimer(std::move(task), repetition);
    task = detail::NewTask::adopt(timer);
    timer.start(delay);
    executor.scheduleTask(
        detail::Access::make<ScheduledTask>(std::move(task.runnable), std::max(delay, Duration())));
}

ScheduledFuture<void> schedulePeriodic(ScheduledExecutorService& executor, Runnable task, Duration initialDelay,
                                       const GeneralTimer::Repetition& repetition) {
    if (repetition.period <= Duration()) {
        detail::throwBadDuration(repetition.fixedRate ? "period" : "delay", "positive", repetition.period);
    }
    detail::NewTask made = detail::newTask<void>(std::move(task));
    scheduleInTimer(executor, made, initialDelay, repetition);
    return detail::Access::make<ScheduledFuture<void>>(std::move(made.future));
}

}  // namespace

void ExecutorService::close() {
    if (isTerminated()) return;
    shutdown();
    bool interrupted = false;
    const detail::ScopeGuard restoreFlag([&] {
        if (interrupted) detail::Parker::current().interrupt();
    });
    while (true) {
        try {
            if (awaitTermination(1, TimeUnit::DAYS)) break;
        } catch (const InterruptedException&) {
            if (!std::exchange(interrupted, true)) shutdownNow();
        }
    }
}

void ScheduledExecutorService::submitTask(detail::NewTask& task) {
    scheduleInTimer(*this, task, Duration());
}

[[gnu::noinline]] void ScheduledExecutorService::scheduleOnce(detail::NewTask& task, Duration delay) {
    scheduleInTimer(*this, task, delay);
}

ScheduledFuture<void> ScheduledExecutorService::scheduleAtFixedRate(Runnable task, Duration initialDelay,
                                                                    Duration period, PeriodicOptions options) {
    return schedulePeriodic(*this, std::move(task), initialDelay, {period, true, options});
}

ScheduledFuture<void> ScheduledExecutorService::scheduleWithFixedDelay(Runnable task, Duration initialDelay,
                                                                       Duration delay, PeriodicOptions options) {
    return schedulePeriodic(*this, std::move(task), initialDelay, {delay, false, options});
}

Duration ScheduledTask::getDelay() const noexcept {
    return Timer::of(task_)->delay();
}

bool ScheduledTask::isPeriodic() const noexcept {
    return Timer::of(task_)->isPeriodic();
}

bool ScheduledTask::isDone() const noexcept {
    return Timer::of(task_)->isDone();
}

void ScheduledTask::decorate(detail::FunctionRef<Runnable(Runnable)> decorator) const {
    static_cast<GeneralTimer&>(*Timer::of(task_)).decorate(decorator);
}

}  // namespace juc
