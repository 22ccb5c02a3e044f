#include <juc/detail/base/PoolAllocated.hpp>
#include <juc/detail/base/ScopeGuard.hpp>
#include <juc/detail/base/Thrown.hpp>
#include <juc/detail/sync/LeaderFollower.hpp>
#include <juc/detail/sync/Replaceable.hpp>

#include <algorithm>

namespace juc::detail {

WaitResult LeaderFollower::await(AdaptiveMutex& lock, Earliest earliest, FunctionRef<void()> take,
                                 Deadline deadline, IfEmpty ifEmpty) {
    // This may throw, which nothing must do between taking the lock and setting up the hand-over.
    Parker::current();
    DeferredUnpark successor;
    const std::lock_guard guard(lock);
    std::optional<std::int64_t> due;
    const ScopeGuard handOver([&] {
        if (due) successor = cover(*due);
    });
    for (WaitResult wake = WaitResult::READY;;) {
        due = 0;  // if earliest() throws, another thread looks at once
        due = earliest();
        if (wake == WaitResult::INTERRUPTED) return wake;
        if (due && *due > lastNow_) lastNow_ = platform::now();
        if (due && *due <= lastNow_) {
            take();
            tryInvoke([&] { due = earliest(); });  // the next thread to look meets that exception for itself
            return WaitResult::READY;
        }
        if (deadline.hasPassed() || (!due && ifEmpty == IfEmpty::TIME_OUT)) return WaitResult::TIMED_OUT;
        const int leaving = ifEmpty == IfEmpty::TIME_OUT ? 1 : 0;
        leavingIfEmpty_ += leaving;
        wake = sleep(lock, due.value_or(never), deadline);
        leavingIfEmpty_ -= leaving;
    }
}

WaitResult LeaderFollower::sleep(AdaptiveMutex& lock, std::int64_t due, Deadline deadline) {
    Waiter waiter;
    waiters_.pushFront(waiter);
    if (due < coveredFrom_) {
        leader_ = &waiter;
        coveredFrom_ = due;
    }
    const Deadline wakeTime = leader_ == &waiter ? std::min(deadline, Deadline::at(due)) : deadline;
    lock.unlock();
    WaitResult wake = WaitResult::READY;
    if (due != never || !waiter.spin(deadline)) {
        releaseThreadCache();
        wake = Replaceable::ifUntimed(deadline, [&] { return waiter.park(wakeTime, Interruptible::YES); });
    }
    lock.lock();
    if (waiter.isLinked()) waiters_.remove(waiter);
    if (leader_ == &waiter) {
        leader_ = nullptr;
        coveredFrom_ = never;
    }
    return wake;
}

// The woken thread is the leader from now on, and will look at once, so later deadlines wake no other thread
// meanwhile.
[[gnu::noinline]] Parker* LeaderFollower::appoint() noexcept {
    if (leader_ == nullptr || !leader_->isLinked()) leader_ = waiters_.front();
    waiters_.remove(*leader_);
    coveredFrom_ = std::numeric_limits<std::int64_t>::min();
    return leader_->signal().release();
}

// A leader that this unlinks has been signalled, so it looks again, and then leads or hands over.
[[gnu::noinline]] void LeaderFollower::onEmpty() noexcept {
    if (leavingIfEmpty_ > 0) signalAll(waiters_);
}

}  // namespace juc::detail
