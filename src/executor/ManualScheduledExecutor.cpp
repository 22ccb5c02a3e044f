#include <juc/ManualScheduledExecutor.hpp>
#include <juc/detail/base/ScopeGuard.hpp>

#include "base/Text.hpp"
#include "executor/Scheduler.hpp"

namespace juc {

class ManualScheduledExecutor::Clock final : public detail::Scheduler {
public:
    static Clock& of(const ManualScheduledExecutor& executor) noexcept {
        return static_cast<Clock&>(*executor.node_);
    }

    std::int64_t now() const noexcept override { return now_.load(); }
    std::int64_t after(Duration duration) const noexcept {
        return detail::saturatingAdd(now(), duration.toNanos());
    }
    void moveTo(std::int64_t instant) noexcept { now_.store(std::max(now(), instant)); }
    bool isRunningTasks() const noexcept { return running_.load(); }

    /// Runs the tasks that are due by `end`. From a task, it does nothing.
    void runUntil(std::int64_t end) {
        if (running_.exchange(true)) return;
        const detail::ScopeGuard stop([this] { running_.store(false); });
        while (const Runnable task = queue().pollDueBy(end)) {
            moveTo(detail::Timer::of(task)->deadline());
            task.run();
        }
    }

private:
    void onRequeued() override {}
    void onShrunk() noexcept override {}

    detail::Atomic<std::int64_t> now_{0};
    detail::Atomic<bool> running_{false};
};

ManualScheduledExecutor::ManualScheduledExecutor() : node_(detail::Observer<Clock>::adopt(new Clock)) {}

ManualScheduledExecutor::~ManualScheduledExecutor() {
    Clock& clock = Clock::of(*this);
    if (clock.phase() == Clock::Phase::RUNNING) clock.runDelayedAfterShutdown.store(false);
    ManualScheduledExecutor::shutdown();
    clock.runUntil(clock.after(Duration::forever()));
    detail::Borrow::invalidateAll(*this, true);
}

void ManualScheduledExecutor::advance(Duration duration) {
    if (duration < Duration()) detail::throwBadDuration("duration", "zero or more", duration);
    Clock& clock = Clock::of(*this);
    const std::int64_t end = clock.after(duration);
    clock.runUntil(end);
    clock.moveTo(end);
}

Duration ManualScheduledExecutor::elapsed() const noexcept {
    return Duration::ofNanos(Clock::of(*this).now());
}

int ManualScheduledExecutor::pendingTasks() const {
    return Clock::of(*this).queue().size();
}

void ManualScheduledExecutor::scheduleTask(ScheduledTask task) {
    Clock& clock = Clock::of(*this);
    const std::int64_t deadline = clock.after(task.getInitialDelay());
    const Runnable adopted = clock.adopt(std::move(task));
    detail::Timer& timer = *detail::Timer::of(adopted);
    const bool queued = !isShutdown() && (clock.queue().requeue(timer, deadline), true);
    if (!queued || (isShutdown() && clock.queue().extract(timer))) {
        throw RejectedExecutionException("Task " + adopted.toString() +
                                         " rejected from a ManualScheduledExecutor that is shut down");
    }
}

void ManualScheduledExecutor::shutdown() {
    Clock::of(*this).advanceTo(Clock::Phase::SHUTDOWN);
    Clock::of(*this).sweep();
}

std::vector<Runnable> ManualScheduledExecutor::shutdownNow() {
    Clock::of(*this).advanceTo(Clock::Phase::STOPPED);
    return Clock::of(*this).queue().extractIf([](const Runnable&) { return true; }, INT_MAX);
}

bool ManualScheduledExecutor::isShutdown() const {
    return Clock::of(*this).phase() != Clock::Phase::RUNNING;
}

bool ManualScheduledExecutor::isTerminated() const {
    return isShutdown() && pendingTasks() == 0 && !Clock::of(*this).isRunningTasks();
}

bool ManualScheduledExecutor::awaitTermination(Duration timeout) {
    if (!isShutdown()) return false;
    Clock& clock = Clock::of(*this);
    const std::int64_t end = clock.after(std::max(timeout, Duration()));
    clock.runUntil(end);
    if (!isTerminated()) clock.moveTo(end);
    return isTerminated();
}

void ManualScheduledExecutor::close() {
    if (Clock::of(*this).isRunningTasks())
        throw IllegalStateException("close() while a task is running would wait for itself");
    shutdown();
    awaitTermination(Duration::forever());
}

}  // namespace juc
