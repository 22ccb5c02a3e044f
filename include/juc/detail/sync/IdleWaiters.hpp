#pragma once

#include <juc/detail/base/Api.hpp>
#include <juc/detail/base/FunctionRef.hpp>
#include <juc/detail/sync/Waiter.hpp>

#include <cstdint>

namespace juc::detail {

/// The threads that wait for a resource (items, or capacity) which other threads supply without taking this class's
/// lock.
///
/// One waiting thread may spin, and the rest are *sleepers* in a wait queue. The word has a bit for the spinner,
/// and a bit for a sleeper that has been signalled and has yet to poll. The invariant is:
///
///     if the resource is available and there is a sleeper, a bit is set or a thread is about to call signal().
///
/// It holds because each side writes and then reads, so that one of them sees the other:
///  - a supplier makes `isAvailable()` true, then reads the word, and signals a sleeper if no bit is set;
///  - a thread that clears a bit or becomes a sleeper calls `isAvailable()` afterwards if no bit is left, and if
///  that
///    is true it polls again or signals the next sleeper.
///
/// So a stream of items costs the supplier one load each, and N items reach N sleepers by each waking the next.
class JUC_API IdleWaiters {
public:
    /// Consumers are interchangeable, so they use LIFO, which wakes the one with the warmest cache. Producers each
    /// hold an item, so they use FIFO, in which no thread spins ahead of a sleeper.
    enum class Order : bool { LIFO, FIFO };

    explicit IdleWaiters(Order order) noexcept : order_(order) {}

    bool hasSleepers() const noexcept { return word_.load() >= SLEEPER; }
    bool isEmpty() const noexcept { return word_.load() == 0; }

    /// Call this after a sequentially consistent write from which on `isAvailable()` sees the new resource.
    DeferredUnpark signal() noexcept {
        if (!shouldSignal(word_.load())) [[likely]]
            return {};
        return DeferredUnpark(signalSleeper());
    }

    /// Waits, interruptibly, until `tryAcquire()` returns true or `deadline` passes.
    WaitResult await(FunctionRef<bool()> tryAcquire, FunctionRef<bool()> isAvailable, Deadline deadline);

private:
    static constexpr std::uint32_t SPINNING = 1;
    static constexpr std::uint32_t WAKING = 2;
    static constexpr std::uint32_t SLEEPER = 4;  // the remaining bits count the sleepers

    static bool needsSignal(std::uint32_t word) noexcept { return word % SLEEPER == 0 && word != 0; }

    /// needsSignal(), or else the last signal is overdue: its thread is then probably queued behind a busy CPU.
    bool shouldSignal(std::uint32_t word) const noexcept {
        return word >= SLEEPER && (word & SPINNING) == 0 &&
               ((word & WAKING) == 0 || isWakeUpOverdue(signalTime_.load(std::memory_order_relaxed)));
    }

    /// Returns the parker to unpark, or null.
    Parker* signalSleeper() noexcept;
    bool tryBecomeSpinner(std::uint32_t& ownBit) noexcept;
    WaitResult sleep(std::uint32_t& ownBit, FunctionRef<bool()> isAvailable, Deadline deadline);

    Atomic<std::uint32_t> word_{0};
    const Order order_;
    Atomic<std::int64_t> signalTime_{0};
    IntrusiveList<Waiter> sleepers_;
    AdaptiveMutex lock_;
};

}  // namespace juc::detail
