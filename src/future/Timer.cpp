#include <juc/ScheduledFuture.hpp>

#include "future/TimerHost.hpp"

#include <algorithm>

namespace juc::detail {

[[gnu::flatten]] Timer::~Timer() {
    if (host_ != nullptr) host_->dropObserver();
}

Timer* Timer::of(const Runnable& task) noexcept {
    FutureCore* future = task ? Access::node(task)->future() : nullptr;
    return future != nullptr ? future->timer() : nullptr;
}

void Timer::start(Duration delay) noexcept {
    wasDueAtOnce_ = delay <= Duration();
    setDeadline(saturatingAdd(platform::now(), std::max(delay, Duration()).toNanos()));
}

void Timer::setHost(TimerHost& host) noexcept {
    host_ = &host;
    host.addObserver();
}

std::int64_t Timer::now() const noexcept {
    return host_ != nullptr ? host_->now() : platform::now();
}

bool Timer::claimRun() {
    if (host_ == nullptr || host_->mayRun(*this)) [[likely]]
        return claim();
    abandon();
    return false;
}

[[gnu::flatten]] void Timer::invoke() {
    if (claimRun()) finish(attempt([this] { return compute(); }));
}

void Timer::invokeAndDrop() {
    const auto owner = Owner<Timer>::adopt(this);
    invoke();
}

[[gnu::noinline, gnu::flatten]] bool Timer::cancel(bool interrupt) {
    const auto ended = markCancelled(interrupt);
    if (!ended) return false;
    // Leaving the queue drops the callable, which may own the very handle that the caller came through.
    const auto dequeued = Owner<Timer>::adopt(host_ != nullptr && host_->onCancelled(*this) ? this : nullptr);
    return announce(ended);
}

static const Timer& timerOf(const FutureCore& scheduled) noexcept {
    return static_cast<const Timer&>(scheduled);
}

Duration delayOf(const FutureCore& scheduled) noexcept {
    return timerOf(scheduled).delay();
}

bool isPeriodic(const FutureCore& scheduled) noexcept {
    return timerOf(scheduled).isPeriodic();
}

int compareDeadlines(const FutureCore& left, const FutureCore& right) noexcept {
    const auto key = [](const FutureCore& future) { return std::pair(timerOf(future).deadline(), future.id()); };
    return static_cast<int>(key(left) > key(right)) - static_cast<int>(key(left) < key(right));
}

}  // namespace juc::detail
