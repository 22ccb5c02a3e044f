#pragma once

#include <juc/ReentrantLock.hpp>
#include <juc/Runnable.hpp>

namespace juc {

/// A meeting point for a fixed number of threads, which can be used again and again.
///
/// If one of them is interrupted or times out, or the action throws, the barrier is broken: every other wait throws
/// BrokenBarrierException until reset(). A thread that has passed may destroy it while the others are still
/// returning.
class JUC_API CyclicBarrier {
public:
    /// The last thread to arrive runs `barrierAction`, if there is one, before any goes on.
    /// @throws IllegalArgumentException unless `parties` is positive
    explicit CyclicBarrier(int parties, Runnable barrierAction = nullptr);
    ~CyclicBarrier();

    /// Waits for the other parties, and returns how many were still to come: 0 for the last.
    /// @throws InterruptedException
    /// @throws BrokenBarrierException
    int await() { return await(Duration::forever()); }

    /// The same, but it throws TimeoutException after `timeout`.
    int await(Duration timeout);

    /// The same, with Java's arguments.
    int await(std::int64_t timeout, TimeUnit unit) { return await({timeout, unit}); }

    /// Breaks the waits that are under way, and starts afresh.
    void reset();

    /// Whether it is broken.
    bool isBroken() const;

    /// How many threads are waiting.
    int getNumberWaiting() const;

    /// How many have to arrive.
    int getParties() const noexcept { return parties_; }

private:
    enum class Outcome { PENDING, PASSED, BROKEN };
    struct Arrival;

    void release(Outcome outcome);

    const int parties_;
    const Runnable action_;
    detail::Atomic<int> inside_{0};
    mutable ReentrantLock lock_;
    const Condition released_ = lock_.newCondition();
    detail::IntrusiveList<Arrival> arrivals_;
    int waiting_ = 0;
    bool broken_ = false;
};

}  // namespace juc
