#pragma once

#include <juc/detail/future/Timer.hpp>

namespace juc::detail {

/// What a timer needs from the executor that it is scheduled on. Timers keep it alive, so a future may outlive its
/// pool.
class TimerHost : public Node {
public:
    virtual std::int64_t now() const noexcept = 0;
    virtual bool mayRun(const Timer& timer) const noexcept = 0;

    /// Queues a periodic timer again. False if the executor runs no more of them.
    virtual bool repeat(Timer& timer, std::int64_t deadline) = 0;

    /// Returns whether the task has been taken out of the queue. If so, the caller takes over the queue's
    /// reference.
    virtual bool onCancelled(Timer& timer) noexcept = 0;
};

}  // namespace juc::detail
