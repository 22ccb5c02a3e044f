#include <juc/CountDownLatch.hpp>
#include <juc/detail/base/Checks.hpp>

#include "task/Trampoline.hpp"

namespace juc {

CountDownLatch::CountDownLatch(std::int64_t count) : count_(detail::requireNonNegative(count, "count")) {}

void CountDownLatch::countDown() noexcept {
    std::int64_t count = count_.load(std::memory_order_relaxed);
    while (count > 1) {
        if (count_.compare_exchange_weak(count, count - 1)) return;
    }
    if (count == 0) return;
    // The last step is made under the lock, which the destructor waits for.
    const std::lock_guard guard(lock_);
    count_.exchange(0);
    detail::signalAll(waiters_);
}

detail::WaitResult CountDownLatch::wait(Duration timeout, detail::Interruptible interruptible) const {
    if (interruptible == detail::Interruptible::YES) detail::throwIfInterrupted();
    if (getCount() == 0) return detail::WaitResult::READY;
    const detail::BlockingScope blocking;
    detail::Waiter waiter;
    {
        const std::lock_guard guard(lock_);
        if (getCount() == 0) return detail::WaitResult::READY;
        waiters_.pushBack(waiter);
    }
    const auto deadline = detail::Deadline::after(timeout);
    return waiter.leave(waiter.spinThenPark(deadline, interruptible), waiters_, lock_);
}

std::string CountDownLatch::toString() const {
    return "CountDownLatch[Count = " + std::to_string(getCount()) + ']';
}

}  // namespace juc
