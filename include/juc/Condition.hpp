#pragma once

#include <juc/Duration.hpp>
#include <juc/Exceptions.hpp>
#include <juc/detail/sync/Parker.hpp>
#include <juc/detail/task/Node.hpp>

#include <memory>

namespace juc {

namespace detail {
class OwnedLock;
struct ConditionState;
}  // namespace detail

/// A place to wait under a lock, from `lock.newCondition()`: a copyable handle, which must not outlive the lock.
///
/// Every method throws IllegalMonitorStateException unless the caller holds the lock. A wait lets go of every hold,
/// and has them all again when it returns or throws. It never ends spuriously, and no signal is lost to an
/// interrupt or a timeout.
class JUC_API Condition {
public:
    /// Java's null.
    Condition() = default;

    /// Waits for a signal.
    /// @throws InterruptedException
    void await() const { await(Duration::forever()); }

    /// Waits at most `timeout`, and returns whether a signal came.
    /// @throws InterruptedException
    bool await(Duration timeout) const;

    /// The same, with Java's arguments.
    bool await(std::int64_t time, TimeUnit unit) const { return await({time, unit}); }

    /// The same until a time on any clock, which is read once.
    template <class Clock, class Resolution>
    bool awaitUntil(std::chrono::time_point<Clock, Resolution> deadline) const {
        return await(Duration::until(deadline));
    }

    /// Waits at most `nanos`, and returns how many are left; zero or less if it has timed out.
    /// @throws InterruptedException
    std::int64_t awaitNanos(std::int64_t nanos) const;

    /// Waits for a signal. An interrupt only stays pending.
    void awaitUninterruptibly() const;

    /// Lets the thread that has waited longest go on, once the lock is free.
    void signal() const;

    /// Lets every waiting thread go on, in order.
    void signalAll() const;

    /// False for null.
    explicit operator bool() const noexcept { return node_ != nullptr; }

    /// Whether these are one condition.
    friend bool operator==(const Condition&, const Condition&) = default;

private:
    friend struct detail::Access;

    explicit Condition(std::shared_ptr<detail::ConditionState> state) noexcept : node_(std::move(state)) {}
    detail::ConditionState& state() const;

    std::shared_ptr<detail::ConditionState> node_;
};

}  // namespace juc
