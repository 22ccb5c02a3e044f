#pragma once

#include <juc/BlockingQueue.hpp>
#include <juc/detail/sync/LeaderFollower.hpp>

#include "executor/TimerHeap.hpp"

namespace juc::detail {

/// A scheduler's unbounded queue. It holds a Runnable handle to each task, and gives a task out only when it is
/// due.
class DelayedWorkQueue final : public BlockingQueue<Runnable> {
public:
    using BlockingQueue::offer;
    using BlockingQueue::poll;

    explicit DelayedWorkQueue(TimerHost& host) noexcept : host_(host) {}

    TimerHost& host() const noexcept { return host_; }

    bool offer(Runnable&& task) override;
    bool offer(Runnable&& task, Duration /*timeout*/) override { return offer(std::move(task)); }
    std::optional<Runnable> poll() override;
    std::optional<Runnable> poll(Duration timeout) override { return poll(timeout, LeaderFollower::IfEmpty::WAIT); }
    Runnable take() override { return *poll(Duration::forever()); }
    int size() const override;
    bool anyMatch(Predicate matches) const override;
    std::vector<Runnable> extractIf(Predicate matches, int most) override;
    std::optional<Runnable> extractFirst(Predicate matches) override;
    bool waitsInterruptibly() const override { return true; }

    /// offer(), for a task that has just become this queue's host's.
    void addNew(Runnable&& task);

    std::optional<Runnable> poll(Duration timeout, LeaderFollower::IfEmpty ifEmpty);

    /// The first task, if it is due by `instant`; or else null.
    Runnable pollDueBy(std::int64_t instant) noexcept;

    /// Queues the task of `timer`, for which the caller holds a handle, with a new deadline.
    void requeue(Timer& timer, std::int64_t deadline);

    /// The task of `timer` if it was queued here; or else null.
    Runnable extract(Timer& timer) noexcept;

private:
    /// Under the lock, removes `timer` and returns the queue's handle to it.
    Runnable release(Timer& timer) noexcept;

    TimerHost& host_;
    TimerHeap timers_;
    LeaderFollower takers_;
    mutable AdaptiveMutex lock_;
};

}  // namespace juc::detail
