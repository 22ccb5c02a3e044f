#include "executor/DelayedWorkQueue.hpp"

#include <juc/detail/base/ScopeGuard.hpp>

namespace juc::detail {
namespace {

bool isQueued(const Timer& timer) noexcept {
    return timer.heapIndex != Timer::notQueued;
}

/// Lends `visit` the queue's own handle to a task.
bool withHandle(Timer& timer, BlockingQueue<Runnable>::Predicate visit) {
    auto task = Access::make<Runnable>(Owner<RunnableNode>::adopt(&timer));
    const ScopeGuard giveBack([&] { Access::node(task).release(); });
    return visit(task);
}

}  // namespace

bool DelayedWorkQueue::offer(Runnable&& task) {
    Timer* timer = Timer::of(requireNonNull(task, "task"));
    if (timer == nullptr || timer->host() != &host_) {
        throw IllegalArgumentException("task must come from this pool's schedule methods, but is " +
                                       task.toString());
    }
    Runnable given;  // which may be a stand-in for the timer
    DeferredUnpark wakeup;
    const std::lock_guard guard(lock_);
    if (isQueued(*timer)) return false;
    timers_.add(*timer);
    timer->addOwner();
    given = std::move(task);
    wakeup = takers_.cover(timer->deadline());
    return true;
}

void DelayedWorkQueue::addNew(Runnable&& task) {
    auto& timer = static_cast<Timer&>(*Access::node(task));
    DeferredUnpark wakeup;
    const std::lock_guard guard(lock_);
    timers_.add(timer);
    Access::node(task).release();
    wakeup = takers_.cover(timer.deadline());
}

void DelayedWorkQueue::requeue(Timer& timer, std::int64_t deadline) {
    Runnable queuedAlready;  // if the user ran it from peek()
    DeferredUnpark wakeup;
    const std::lock_guard guard(lock_);
    if (isQueued(timer)) queuedAlready = release(timer);
    timer.setDeadline(deadline);
    timers_.add(timer);
    timer.addOwner();
    wakeup = takers_.cover(deadline);
}

Runnable DelayedWorkQueue::release(Timer& timer) noexcept {
    timers_.remove(timer);
    if (timers_.size() == 0) [[unlikely]]
        takers_.onEmpty();
    return Access::make<Runnable>(Owner<RunnableNode>::adopt(&timer));
}

Runnable DelayedWorkQueue::extract(Timer& timer) noexcept {
    if (timer.host() != &host_) return nullptr;
    const std::lock_guard guard(lock_);
    return isQueued(timer) ? release(timer) : nullptr;
}

Runnable DelayedWorkQueue::pollDueBy(std::int64_t instant) noexcept {
    const std::lock_guard guard(lock_);
    return timers_.size() > 0 && timers_[0].deadline() <= instant ? release(timers_[0]) : nullptr;
}

std::optional<Runnable> DelayedWorkQueue::poll() {
    Runnable task = pollDueBy(host_.now());
    return task ? std::optional(std::move(task)) : std::nullopt;
}

std::optional<Runnable> DelayedWorkQueue::poll(Duration timeout, LeaderFollower::IfEmpty ifEmpty) {
    throwIfInterrupted();
    std::optional<Runnable> task;
    const auto getEarliest = [this] {
        return timers_.size() > 0 ? std::optional(timers_[0].deadline()) : std::nullopt;
    };
    checkWaitResult(
        takers_.await(lock_, getEarliest, [&] { task = release(timers_[0]); }, Deadline::after(timeout), ifEmpty));
    return task;
}

int DelayedWorkQueue::size() const {
    const std::lock_guard guard(lock_);
    return static_cast<int>(std::min<std::size_t>(timers_.size(), INT_MAX));
}

bool DelayedWorkQueue::anyMatch(Predicate matches) const {
    const std::lock_guard guard(lock_);
    for (std::size_t index = 0; index < timers_.size(); ++index) {
        if (withHandle(timers_[index], matches)) return true;
    }
    return false;
}

std::optional<Runnable> DelayedWorkQueue::extractFirst(Predicate matches) {
    const std::lock_guard guard(lock_);
    for (std::size_t index = 0; index < timers_.size(); ++index) {
        if (withHandle(timers_[index], matches)) return release(timers_[index]);
    }
    return std::nullopt;
}

std::vector<Runnable> DelayedWorkQueue::extractIf(Predicate matches, int most) {
    std::vector<Runnable> tasks;
    std::vector<Timer*> found;
    const std::lock_guard guard(lock_);
    for (std::size_t index = 0; index < timers_.size() && std::cmp_less(found.size(), most); ++index) {
        if (withHandle(timers_[index], matches)) found.push_back(&timers_[index]);
    }
    std::sort(found.begin(), found.end(),
              [](Timer* left, Timer* right) { return TimerHeap::isBefore(*left, *right); });
    tasks.resize(found.size());
    std::transform(found.begin(), found.end(), tasks.begin(), [this](Timer* timer) { return release(*timer); });
    return tasks;
}

}  // namespace juc::detail
