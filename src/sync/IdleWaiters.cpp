#include <juc/detail/base/PoolAllocated.hpp>
#include <juc/detail/base/ScopeGuard.hpp>
#include <juc/detail/sync/IdleWaiters.hpp>
#include <juc/detail/sync/Replaceable.hpp>

namespace juc::detail {

// `ownBit` is the bit that the calling thread has to clear: 0, SPINNING or WAKING.

WaitResult IdleWaiters::await(FunctionRef<bool()> tryAcquire, FunctionRef<bool()> isAvailable, Deadline deadline) {
    const Parker& parker = Parker::current();
    std::uint32_t ownBit = 0;
    const ScopeGuard stopSearching([&] {
        if (ownBit != 0 && needsSignal(word_.fetch_and(~ownBit) & ~ownBit) && isAvailable()) signal();
    });
    bool acquired = false;
    while (!acquired && !deadline.hasPassed()) {
        if (tryBecomeSpinner(ownBit))
            spinUntil([&] { return parker.mayBeAlerted() || (acquired = tryAcquire()); }, deadline);
        if (acquired) break;
        if (sleep(ownBit, isAvailable, deadline) == WaitResult::INTERRUPTED) return WaitResult::INTERRUPTED;
        acquired = tryAcquire();
    }
    return acquired || tryAcquire() ? WaitResult::READY : WaitResult::TIMED_OUT;
}

bool IdleWaiters::tryBecomeSpinner(std::uint32_t& ownBit) noexcept {
    std::uint32_t word = word_.load();
    do {
        if ((word & SPINNING) != 0 || (order_ == Order::FIFO && word >= SLEEPER)) return false;
    } while (!word_.compare_exchange_weak(word, (word & ~ownBit) | SPINNING));
    ownBit = SPINNING;
    return true;
}

WaitResult IdleWaiters::sleep(std::uint32_t& ownBit, FunctionRef<bool()> isAvailable, Deadline deadline) {
    if (order_ == Order::LIFO) releaseThreadCache();
    Waiter waiter;
    std::uint32_t word = 0;
    {
        const std::lock_guard guard(lock_);
        order_ == Order::FIFO ? sleepers_.pushBack(waiter) : sleepers_.pushFront(waiter);
        const std::uint32_t keptBits = ~std::exchange(ownBit, WAKING);
        for (word = word_.load(); !word_.compare_exchange_weak(word, (word & keptBits) + SLEEPER);) continue;
        word = (word & keptBits) + SLEEPER;
    }
    const WaitResult result =
        needsSignal(word) && isAvailable()
            ? WaitResult::READY
            : Replaceable::ifUntimed(deadline, [&] { return waiter.park(deadline, Interruptible::YES); });
    if (!waiter.isSignalled()) {
        const std::lock_guard guard(lock_);
        if (waiter.isLinked()) {
            sleepers_.remove(waiter);
            word_.fetch_sub(SLEEPER);
        }
    }
    return result;
}

[[gnu::noinline]] Parker* IdleWaiters::signalSleeper() noexcept {
    const std::lock_guard guard(lock_);
    std::uint32_t word = word_.load();
    do {
        if (!shouldSignal(word)) return nullptr;
    } while (!word_.compare_exchange_weak(word, (word - SLEEPER) | WAKING));
    signalTime_.store(platform::now(), std::memory_order_relaxed);
    return sleepers_.popFront()->signal().release();
}

}  // namespace juc::detail
