#pragma once

#include <juc/BlockingQueue.hpp>
#include <juc/detail/base/AdaptiveMutex.hpp>

#include <list>

namespace juc::detail {

/// Continuations that a pool could not queue. They join the queue as it gets room, so they neither starve the tasks
/// in it nor overtake each other.
///
/// A poster adds to the count and then reads the control word; a worker that retires does the reverse. A task on
/// its way to the queue stays counted, so the pool cannot terminate while it is in neither place.
class WaitingRoom {
public:
    /// Where a task belongs in the order of execution. One that was removed from the head of the queue stays ahead.
    enum class Position { AHEAD_OF_QUEUE, BEHIND_QUEUE };

    bool isEmpty() const noexcept { return count_.load() == 0; }
    void add(Runnable task, Position position);
    void clear() noexcept;

    /// For a worker: the next task, from here or from `queue`, without waiting; or null.
    Runnable next(BlockingQueue<Runnable>& queue);

private:
    std::list<Runnable> tasksAhead_;
    std::list<Runnable> tasksBehind_;
    Atomic<std::int64_t> count_{0};  // it includes a task that is on its way to the queue
    AdaptiveMutex lock_;
};

}  // namespace juc::detail
