#include "executor/Scheduler.hpp"

namespace juc::detail {
namespace {

[[noreturn, gnu::noinline]] void throwScheduled(const Runnable& task) {
    throw IllegalArgumentException("task has been scheduled already: " + task.toString());
}

}  // namespace

Runnable Scheduler::adopt(ScheduledTask task) {
    Timer& timer = static_cast<Timer&>(*requireNonNull(Access::node(task.task_), "task"));
    if (timer.host() != nullptr) throwScheduled(task.task_);
    timer.setHost(*this);
    return std::move(task.task_);
}

void Scheduler::advanceTo(Phase phase) noexcept {
    for (Phase now = phase_.load(); now < phase && !phase_.compare_exchange_weak(now, phase);) continue;
}

bool Scheduler::mayRun(const Timer& timer) const noexcept {
    const Phase now = phase();
    return now == Phase::SHUTDOWN ? survivesShutdown(timer) : now == Phase::RUNNING;
}

bool Scheduler::survivesShutdown(const Timer& timer) const noexcept {
    if (timer.isPeriodic()) return runPeriodicAfterShutdown.load();
    return runDelayedAfterShutdown.load() || timer.delay() <= Duration();
}

// It goes by the policies alone. If the pool has stopped meanwhile, the other timers are for shutdownNow() to
// return, or for their submitters to take back.
void Scheduler::sweep() {
    if (phase() == Phase::RUNNING) return;
    const auto isOver = [this](const Runnable& task) {
        const Timer& timer = static_cast<Timer&>(*Access::node(task));
        return timer.isDone() || !survivesShutdown(timer);
    };
    try {
        for (const Runnable& task : queue_.extractIf(isOver, INT_MAX)) detail::abandon(task);
    } catch (const std::bad_alloc&) {
        while (const auto task = queue_.extractFirst(isOver)) detail::abandon(*task);
    }
    onShrunk();
}

bool Scheduler::repeat(Timer& timer, std::int64_t deadline) {
    if (!mayRun(timer)) return false;
    queue_.requeue(timer, deadline);
    if ((!mayRun(timer) || timer.isDone()) && extract(timer)) return false;
    onRequeued();
    return true;
}

[[gnu::flatten]] bool Scheduler::onCancelled(Timer& timer) noexcept {
    if (!removeOnCancel.load()) return false;
    Runnable task = extract(timer);
    return Access::node(task).release() != nullptr;
}

Runnable Scheduler::extract(Timer& timer) noexcept {
    Runnable task = queue_.extract(timer);
    if (task && phase() != Phase::RUNNING) onShrunk();
    return task;
}

}  // namespace juc::detail
