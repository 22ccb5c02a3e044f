#pragma once

#include <juc/detail/base/FunctionRef.hpp>
#include <juc/detail/base/Platform.hpp>

#include <cstdint>
#include <exception>

namespace juc::detail {

/// A pool's run state, which only moves forward:
///
///     RUNNING -> SHUTDOWN          shutdown(): no new tasks, but the queue is still worked off
///     RUNNING, SHUTDOWN -> STOP    shutdownNow(): the queue is left, and running tasks are interrupted
///     SHUTDOWN, STOP -> TIDYING    no workers, and for SHUTDOWN an empty queue; terminated() is running
///     TIDYING -> TERMINATED
enum class RunState { RUNNING, SHUTDOWN, STOP, TIDYING, TERMINATED };

/// The run state and the worker count in one word, so that no worker is added to a pool that has just terminated.
///
/// A worker counts from the moment that its place is reserved. Until its thread has started it is also counted as
/// starting, since it may yet fail to and so cannot be relied on to run the queue. Every access is sequentially
/// consistent.
class ControlWord {
public:
    /// Far more threads than a system can have.
    static constexpr int mostWorkers = (1 << 29) - 1;

    class Value {
    public:
        RunState state() const noexcept { return static_cast<RunState>(bits_ / STATE); }
        bool isRunning() const noexcept { return bits_ < STATE; }
        int workers() const noexcept { return static_cast<int>(bits_ % STARTING); }
        bool hasStartedWorker() const noexcept { return bits_ % STARTING > bits_ % STATE / STARTING; }

    private:
        friend class ControlWord;

        explicit Value(std::uint64_t bits) noexcept : bits_(bits) {}

        std::uint64_t bits_;
    };

    Value load() const noexcept { return Value(word_.load()); }

    // Each of these fails if the word is no longer `seen`.
    bool tryReserveWorker(Value seen) noexcept { return replace(seen, seen.bits_ + WORKER + STARTING); }
    bool tryRetireWorker(Value seen) noexcept { return replace(seen, seen.bits_ - WORKER); }
    bool tryAdvance(Value seen, RunState state) noexcept {
        return replace(seen, seen.bits_ % STATE + static_cast<std::uint64_t>(state) * STATE);
    }

    void confirmWorker() noexcept { word_.fetch_sub(STARTING); }
    void cancelReservation() noexcept { word_.fetch_sub(WORKER + STARTING); }
    void retireWorker() noexcept { word_.fetch_sub(WORKER); }

    void advanceTo(RunState state) noexcept {
        for (Value seen = load(); seen.state() < state && !tryAdvance(seen, state);) seen = load();
    }

    /// Makes sure that some worker has started, while `hasWork()`. Returns the failure of `addWorker()` if none can
    /// be. If another thread's start takes long, it returns null and relies on that thread.
    std::exception_ptr ensureWorker(FunctionRef<std::exception_ptr()> addWorker, FunctionRef<bool()> hasWork);

    /// For a thread whose start has failed, after cancelReservation(): calls `retry` if another thread has relied
    /// on it. That one sets the flag and then reads the count, so it is either seen here or tries for itself. The
    /// flag buys one more attempt: after that the task waits for a later submission, or for shutdown.
    void honourReliance(FunctionRef<void()> retry) noexcept;

private:
    static constexpr std::uint64_t WORKER = 1;
    static constexpr std::uint64_t STARTING = std::uint64_t{1} << 30;
    static constexpr std::uint64_t STATE = std::uint64_t{1} << 60;

    bool replace(Value seen, std::uint64_t bits) noexcept {
        return word_.compare_exchange_strong(seen.bits_, bits);
    }

    Atomic<std::uint64_t> word_{0};
    Atomic<bool> reliedOn_{false};
};

}  // namespace juc::detail
