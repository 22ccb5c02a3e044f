#pragma once

#include <juc/detail/base/Api.hpp>
#include <juc/detail/base/FunctionRef.hpp>
#include <juc/detail/sync/Waiter.hpp>

#include <cstdint>
#include <optional>

namespace juc::detail {

/// The waiting mechanism of semaphores and locks: a number, and a line of threads that wait to change it.
///
/// Only the first in line tries. Before each try it sets a flag in the number's own word, so a release either comes
/// before the try, or sees the flag and signals. A release without the flag is one compare-and-swap and touches
/// nothing afterwards, so the next owner may destroy the object.
class JUC_API QueuedSynchronizer {
public:
    using State = std::int64_t;  // 63 bits of it

    /// In a lock's number, the bit that its owner has.
    static constexpr State OWNED = 1;

    /// Whether a waiter wants the number to itself. Readers give way to such a waiter at the head of the line.
    enum class Mode { SHARED, EXCLUSIVE };

    QueuedSynchronizer(State state, bool fair) noexcept : word_(state * 2), fair_(fair) {}

    QueuedSynchronizer(const QueuedSynchronizer&) = delete;
    QueuedSynchronizer& operator=(const QueuedSynchronizer&) = delete;
    /// Lets the threads that have just been released get out.
    ~QueuedSynchronizer();

    State state() const noexcept { return word_.load() >> 1; }
    bool isFair() const noexcept { return fair_; }
    int queueLength() const noexcept { return length_.load(); }
    bool isQueued(const Parker& parker) const noexcept;
    bool isFirstExclusive() const noexcept { return firstExclusive_.load(std::memory_order_relaxed); }

    /// Whether a newcomer has to join the line without trying.
    bool mustQueue() const noexcept { return fair_ && queueLength() > 0; }

    /// Adds `change` to the state, if `allowed(state)`. Starting from a `likely` state that is allowed saves a
    /// load.
    template <std::predicate<State> Allowed>
    bool tryAcquire(Allowed allowed, State change, std::optional<State> likely = std::nullopt) {
        State word = likely ? *likely * 2 : word_.load();
        for (bool guessed = likely.has_value(); allowed(word >> 1); guessed = false) {
            if (word_.compare_exchange_strong(word, word + 2 * change)) [[likely]]
                return true;
            if (guessed) continue;
            pauseAfterContention();
            word = word_.load();
        }
        return false;
    }

    /// Waits, in line if need be, until `attempt()` succeeds. It calls tryAcquire(), and does not throw.
    template <class Attempt>
    WaitResult acquire(const Attempt& attempt, Mode mode, Duration timeout, Interruptible interruptible) {
        if (interruptible == Interruptible::YES) throwIfInterrupted();
        if (!mustQueue() && attempt()) return WaitResult::READY;
        return await(attempt, mode, Deadline::after(timeout), interruptible);
    }

    /// The same, but it goes to the back of the line without trying first.
    WaitResult await(FunctionRef<bool()> attempt, Mode mode, Deadline deadline, Interruptible interruptible);

    /// Replaces the state with `next(state)`, and lets the first in line try again.
    template <class Next>
    void release(Next next, std::optional<State> likely = std::nullopt) {
        for (State word = likely ? *likely * 2 : word_.load(std::memory_order_relaxed);
             (word & WANTS_SIGNAL) == 0;) {
            if (word_.compare_exchange_weak(word, word + 2 * (next(word >> 1) - (word >> 1)))) return;
        }
        releaseAndSignal([next](State state) { return next(state); });
    }

    /// The serial of the parker that owns the lock, or zero. Only that thread stores it, and it clears it before
    /// releasing, so even a relaxed load gives a thread its own serial exactly while it holds the lock.
    std::uint64_t owner() const noexcept { return owner_.load(std::memory_order_relaxed); }

    /// Takes a free lock for the calling thread, which has a parker. `state` includes OWNED.
    bool tryOwn(State state) noexcept {
        if (!tryAcquire([](State now) { return now == 0; }, state, 0)) return false;
        owner_.store(currentParker->serial(), std::memory_order_relaxed);
        return true;
    }

    /// For the owner. `amount` includes OWNED.
    void disown(State amount) {
        owner_.store(0, std::memory_order_relaxed);
        release([amount](State state) { return state - amount; }, amount);
    }

    struct WaitNode;

    /// The threads that wait on one condition. The synchronizer's lock guards it.
    using ConditionLine = IntrusiveList<WaitNode>;

    /// Joins `line`, calls `release()`, and waits for transfer(). However that ends, it then waits in line,
    /// uninterruptibly, until `attempt()` succeeds.
    WaitResult awaitCondition(ConditionLine& line, FunctionRef<void()> release, FunctionRef<bool()> attempt,
                              Deadline deadline, Interruptible interruptible);

    /// Moves up to `most` threads from `line` to the main line, without waking them. The caller owns the number,
    /// and its release does that. Returns whether any are left.
    bool transfer(ConditionLine& line, int most) noexcept;
    int lengthOf(const ConditionLine& line) const noexcept;

private:
    static constexpr State WANTS_SIGNAL = 1;

    void releaseAndSignal(FunctionRef<State(State)> next);
    WaitResult contend(WaitNode& node, FunctionRef<bool()> attempt, Deadline deadline, Interruptible interruptible);
    void enqueue(WaitNode& node) noexcept;
    bool tryInTurn(WaitNode& node, FunctionRef<bool()> attempt);
    DeferredUnpark unlink(WaitNode& node, bool nextMaySucceed) noexcept;

    Atomic<State> word_;  // twice the state, plus WANTS_SIGNAL
    Atomic<std::uint64_t> owner_{0};
    Atomic<int> length_{0};
    Atomic<bool> firstExclusive_{false};
    const bool fair_;
    IntrusiveList<WaitNode> waitQueue_;
    mutable AdaptiveMutex lock_;
};

}  // namespace juc::detail
