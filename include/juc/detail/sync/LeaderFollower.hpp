#pragma once

#include <juc/detail/base/Api.hpp>
#include <juc/detail/sync/Waiter.hpp>

#include <mutex>
#include <optional>

namespace juc::detail {

/// The threads that wait for the earliest of some deadlines. One, the leader, sleeps until then, and the rest until
/// they are needed. The owner's lock guards all of it. The invariant is:
///
///     if there is a deadline and a waiter, then the leader will look again no later than that deadline.
///
/// A new deadline keeps it through cover(), and so does each thread on its way out of await().
class JUC_API LeaderFollower {
public:
    /// The earliest deadline on the steady clock, or empty if there is none.
    using Earliest = FunctionRef<std::optional<std::int64_t>()>;

    enum class IfEmpty { WAIT, TIME_OUT };

    /// Waits until the earliest deadline has passed, and then calls `take()` with `lock` held.
    WaitResult await(AdaptiveMutex& lock, Earliest earliest, FunctionRef<void()> take, Deadline deadline,
                     IfEmpty ifEmpty);

    /// Call this under the lock when `due` has become a deadline.
    DeferredUnpark cover(std::int64_t due) noexcept {
        return DeferredUnpark(due < coveredFrom_ && !waiters_.isEmpty() ? appoint() : nullptr);
    }

    /// Call this under the lock when the last deadline has gone.
    void onEmpty() noexcept;

private:
    WaitResult sleep(AdaptiveMutex& lock, std::int64_t due, Deadline deadline);
    /// Returns the parker to unpark, or null.
    Parker* appoint() noexcept;

    static constexpr std::int64_t never = Deadline::never().instant();

    IntrusiveList<Waiter> waiters_;
    Waiter* leader_ = nullptr;
    std::int64_t coveredFrom_ = never;  // when the leader will look again
    std::int64_t lastNow_ = 0;          // saves reading the clock while a backlog is due
    int leavingIfEmpty_ = 0;
};

}  // namespace juc::detail
