#pragma once

#include <juc/FutureState.hpp>
#include <juc/detail/base/Platform.hpp>

#include <cstdint>

namespace juc::detail {

/// All of a future's changing state, in one word, so that its transitions have one order on any CPU.
///
///     RUNNING, unclaimed --claim--> RUNNING, claimed --finish--> SUCCESS or FAILED
///                        <-unclaim-                  (a periodic task, between runs)
///     RUNNING, either way --finish, or a cancel...()--> CANCELLED
///
/// The claimant alone writes the result. finish() releases it, and state() acquires it.
///
/// A thread that has to wait for another's write sets CONTENDED and sleeps. Every write clears that bit, and wakes
/// it.
class JUC_API FutureWord {
public:
    /// What an attempt to reach a final state found. It is false if the attempt failed.
    class Ended {
    public:
        explicit operator bool() const noexcept { return !isDone(before_); }
        bool hasListeners() const noexcept { return (before_ & (STATE | LISTENED)) == LISTENED; }
        /// A Parker::getTaskContext(), or 0.
        std::uint64_t claimant() const noexcept { return before_ / CLAIMANT; }

    private:
        friend class FutureWord;

        explicit Ended(std::uint64_t before) noexcept : before_(before) {}

        std::uint64_t before_;
    };

    enum Flag : std::uint64_t {
        SLEPT_ON = 1 << 8,  // a thread has been among the listeners
        HAS_URGENT_LISTENER = 1 << 14,
        FAILURE_READ = 1 << 2,  // so it need not be reported
        RESULT_TAKEN = 1 << 3,
        ABANDONED = 1 << 4,  // cancelled because it would never have run
    };

    FutureState state() const noexcept { return stateOf(word_.load()); }
    bool has(Flag flag) const noexcept { return (word_.load(std::memory_order_acquire) & flag) != 0; }
    bool hasHadListeners() const noexcept { return (word_.load(std::memory_order_acquire) & LISTENED) != 0; }
    bool isClaimed() const noexcept { return word_.load(std::memory_order_acquire) >= CLAIMANT; }

    /// Returns whether this call set it.
    bool set(Flag flag) noexcept {
        return tryChange([=](std::uint64_t word) { return (word & flag) == 0; },
                         [=](std::uint64_t word) { return word | flag; });
    }

    /// The common case of reading a result, in one test.
    bool holdsResult() const noexcept {
        return (word_.load(std::memory_order_acquire) & (STATE | RESULT_TAKEN)) == bits(FutureState::SUCCESS);
    }

    bool claim(std::uint64_t claimant) noexcept {
        return tryChange(isUnclaimed, [=](std::uint64_t word) { return word + claimant * CLAIMANT; });
    }

    /// For competing completers: waits while another has the claim. Returns false only if the future is done.
    bool claimUnlessDone() noexcept {
        while (!claim(1)) {
            const std::uint64_t word = word_.load();
            if (isDone(word)) return false;
            if (word >= CLAIMANT) awaitChange(word);
        }
        return true;
    }

    /// False if the future has been cancelled meanwhile.
    bool unclaim() noexcept {
        return tryChange(isRunning, [](std::uint64_t word) { return word % CLAIMANT; });
    }

    Ended finish(FutureState state) noexcept {
        return Ended(change(isRunning, [=](std::uint64_t word) { return word | bits(state); }));
    }

    /// If there is a claimant, the caller must interrupt it and then call endInterrupt().
    Ended cancelInterrupting() noexcept {
        return Ended(change(isRunning, [](std::uint64_t word) {
            return word | bits(FutureState::CANCELLED) | (word >= CLAIMANT ? INTERRUPTING : 0);
        }));
    }

    void endInterrupt() noexcept {
        change([](std::uint64_t) { return true; }, [](std::uint64_t word) { return word & ~INTERRUPTING; });
    }

    /// A claimant that was cancelled waits here, so that the interrupt lands in this task and not in the next.
    void awaitInterrupt() noexcept {
        for (std::uint64_t word = word_.load(); (word & INTERRUPTING) != 0;) word = awaitChange(word);
    }

    /// Locks the list of listeners, so as to add one. Fails if the future is done: so the transition that ends it
    /// either comes first, or finds that there are listeners.
    bool lockToListen() noexcept { return lock(true); }
    void lockListeners() noexcept { lock(false); }
    void unlockListeners() noexcept {
        // An exchange loses no write, since the only one that does not wait for the lock sets CONTENDED.
        const std::uint64_t unlocked = word_.load(std::memory_order_relaxed) & ~(LOCKED | CONTENDED);
        if ((word_.exchange(unlocked) & CONTENDED) != 0) [[unlikely]]
            wakeContenders();
    }

private:
    static constexpr std::uint64_t STATE = 3;
    static constexpr std::uint64_t INTERRUPTING = 1 << 5;
    static constexpr std::uint64_t LISTENED = 1 << 6;
    static constexpr std::uint64_t LOCKED = 1 << 7;
    static constexpr std::uint64_t CONTENDED = 1 << 15;
    static constexpr std::uint64_t CLAIMANT = 1 << 16;

    static constexpr std::uint64_t bits(FutureState state) noexcept { return static_cast<std::uint64_t>(state); }
    static FutureState stateOf(std::uint64_t word) noexcept { return static_cast<FutureState>(word & STATE); }
    static bool isDone(std::uint64_t word) noexcept { return stateOf(word) != FutureState::RUNNING; }

    static constexpr auto isRunning = [](std::uint64_t word) { return (word & STATE) == 0; };
    static constexpr auto isUnclaimed = [](std::uint64_t word) { return (word & (STATE | ~(CLAIMANT - 1))) == 0; };

    /// Waits until the word differs from `seen`, and returns it. It may return early.
    std::uint64_t awaitChange(std::uint64_t seen) noexcept;
    static void wakeContenders() noexcept;

    /// Replaces the word with `next(word)` if `allowed(word)`, and returns what it was. It waits while the
    /// listeners are locked.
    template <class Allowed, class Next>
    [[gnu::always_inline]] std::uint64_t change(Allowed allowed, Next next) noexcept {
        std::uint64_t word = word_.load();
        while (allowed(word)) {
            if ((word & LOCKED) != 0) [[unlikely]] {
                word = awaitChange(word);
            } else if (word_.compare_exchange_weak(word, next(word) & ~CONTENDED)) [[likely]] {
                if ((word & CONTENDED) != 0) [[unlikely]]
                    wakeContenders();
                break;
            }
        }
        return word;
    }

    template <class Allowed, class Next>
    [[gnu::always_inline]] bool tryChange(Allowed allowed, Next next) noexcept {
        return allowed(change(allowed, next));
    }

    bool lock(bool unlessDone) noexcept {
        return tryChange([=](std::uint64_t word) { return !unlessDone || !isDone(word); },
                         [](std::uint64_t word) { return word | LOCKED | LISTENED; });
    }

    Atomic<std::uint64_t> word_{0};
};

}  // namespace juc::detail
