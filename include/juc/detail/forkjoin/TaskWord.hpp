#pragma once

#include <juc/FutureState.hpp>
#include <juc/detail/base/Platform.hpp>

#include <cstdint>

namespace juc::detail {

/// A fork/join task's state. A split costs a few nanoseconds, so the common life of a task is one atomic write
/// here, and a real future is made only for a task that somebody has to sleep on.
class TaskWord {
public:
    enum Flag : std::uint32_t {
        HELD = 1 << 2,       // a pool has the task from fork() or execute(), and keeps it alive
        ORPHANED = 1 << 3,   // the last shared_ptr from juc::make has gone; whoever ends second deletes the task
        WATCHED = 1 << 4,    // there is a future to complete
        OVERRULED = 1 << 5,  // that future holds the outcome, from complete() or completeExceptionally()
        FAILURE_READ = 1 << 6,
        RESULT_TAKEN = 1 << 7,
    };

    class Value {
    public:
        FutureState state() const noexcept { return static_cast<FutureState>(bits_ & STATE); }
        bool isDone() const noexcept { return state() != FutureState::RUNNING; }
        bool holdsResult() const noexcept {
            return (bits_ & (STATE | RESULT_TAKEN)) == static_cast<std::uint32_t>(FutureState::SUCCESS);
        }
        bool holdsOwnResult() const noexcept {
            return (bits_ & (STATE | RESULT_TAKEN | OVERRULED)) == static_cast<std::uint32_t>(FutureState::SUCCESS);
        }
        bool has(std::uint32_t flags) const noexcept { return (bits_ & flags) != 0; }

    private:
        friend class TaskWord;

        explicit Value(std::uint32_t bits) noexcept : bits_(bits) {}

        std::uint32_t bits_;
    };

    Value load() const noexcept { return Value(word_.load(std::memory_order_acquire)); }

    // set(), clear() and finish() return the value before them.

    Value set(Flag flag) noexcept { return Value(word_.fetch_or(flag, std::memory_order_acq_rel)); }
    Value clear(Flag flag) noexcept { return Value(word_.fetch_and(~flag, std::memory_order_acq_rel)); }

    /// Sets the state, unless the task is done. It also clears `releasing`, unless the task is WATCHED.
    Value finish(FutureState state, Flag releasing) noexcept {
        for (std::uint32_t bits = word_.load(std::memory_order_relaxed);;) {
            std::uint32_t next = (bits & STATE) == 0 ? bits | static_cast<std::uint32_t>(state) : bits;
            if ((bits & WATCHED) == 0) next &= ~releasing;
            if (word_.compare_exchange_weak(bits, next, std::memory_order_acq_rel)) return Value(bits);
        }
    }

    /// The common case of that: succeeds if the word holds nothing but `only`, which it clears.
    bool trySucceed(Flag only) noexcept {
        std::uint32_t bits = only;
        return word_.compare_exchange_strong(bits, static_cast<std::uint32_t>(FutureState::SUCCESS),
                                             std::memory_order_acq_rel);
    }

    /// Sets the state and `flag`, if the word is still `seen`.
    bool tryFinish(Value seen, FutureState state, Flag flag) noexcept {
        return word_.compare_exchange_strong(seen.bits_, seen.bits_ | static_cast<std::uint32_t>(state) | flag);
    }

    void reset() noexcept { word_.store(0, std::memory_order_relaxed); }

private:
    static constexpr std::uint32_t STATE = 3;

    Atomic<std::uint32_t> word_{0};
};

}  // namespace juc::detail
