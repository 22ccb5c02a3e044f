#pragma once

#include <juc/detail/future/TaskCore.hpp>

namespace juc::detail {

class TimerHost;

/// A task that is due at some time: what `schedule` makes. It runs once; GeneralTimer adds the rest.
class JUC_API Timer : public TaskCore {
public:
    /// The timer that `task` is, or null.
    static Timer* of(const Runnable& task) noexcept;

    void invoke() override;
    void invokeAndDrop() final;
    bool cancel(bool interrupt) final;
    Timer* timer() noexcept final { return this; }
    virtual bool isPeriodic() const noexcept { return false; }

    /// Sets the first deadline, before another thread has seen the timer.
    void start(Duration delay) noexcept;

    bool wasDueAtOnce() const noexcept { return wasDueAtOnce_; }
    Duration delay() const noexcept { return Duration::ofNanos(deadline() - now()); }
    std::int64_t deadline() const noexcept { return deadline_.load(std::memory_order_relaxed); }
    void setDeadline(std::int64_t deadline) noexcept { deadline_.store(deadline, std::memory_order_relaxed); }

    TimerHost* host() const noexcept { return host_; }
    /// It has none yet.
    void setHost(TimerHost& host) noexcept;

    static constexpr std::size_t notQueued = SIZE_MAX;

    // For the host's queue, under its lock.
    std::size_t heapIndex = notQueued;
    std::uint64_t sequenceNumber = 0;  // the order among equal deadlines; zero until the timer is first queued

protected:
    Timer() = default;
    ~Timer() override;

    std::int64_t now() const noexcept;

    /// Claims the task for one run. If its host runs no more such tasks, it is cancelled.
    bool claimRun();

private:
    Atomic<std::int64_t> deadline_{0};
    TimerHost* host_ = nullptr;  // counted as an observer
    bool wasDueAtOnce_ = false;
};

}  // namespace juc::detail
