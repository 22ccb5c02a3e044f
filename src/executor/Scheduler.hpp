#pragma once

#include <juc/ScheduledTask.hpp>

#include "executor/DelayedWorkQueue.hpp"

namespace juc::detail {

/// The rules of scheduling that do not depend on who runs the tasks: what is queued again, what cancelling removes,
/// and what survives a shutdown.
///
/// A timer that is being queued again races with shutdown and with cancel. Each side writes and then looks, with
/// the queue's lock in between, so one of the two takes the timer out.
class Scheduler : public TimerHost {
public:
    enum class Phase { RUNNING, SHUTDOWN, STOPPED };

    DelayedWorkQueue& queue() noexcept { return queue_; }
    Phase phase() const noexcept { return phase_.load(); }

    /// Makes `task` this scheduler's, and returns it for the queue.
    /// @throws IllegalArgumentException if it is some scheduler's already
    Runnable adopt(ScheduledTask task);

    /// Never goes back.
    void advanceTo(Phase phase) noexcept;

    /// After shutdown, cancels the tasks that may no longer run, and takes out those that are cancelled.
    void sweep();

    bool mayRun(const Timer& timer) const noexcept final;
    bool repeat(Timer& timer, std::int64_t deadline) final;
    bool onCancelled(Timer& timer) noexcept final;

    Atomic<bool> removeOnCancel{true};
    Atomic<bool> runDelayedAfterShutdown{true};
    Atomic<bool> runPeriodicAfterShutdown{false};

private:
    /// A periodic task is in the queue again.
    virtual void onRequeued() = 0;
    /// The queue has shrunk after shutdown, so the executor may be able to terminate.
    virtual void onShrunk() noexcept = 0;

    bool survivesShutdown(const Timer& timer) const noexcept;
    Runnable extract(Timer& timer) noexcept;

    Atomic<Phase> phase_{Phase::RUNNING};
    alignas(falseSharingRange) DelayedWorkQueue queue_{*this};
};

}  // namespace juc::detail
