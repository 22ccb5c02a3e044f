#include "threadpool/WaitingRoom.hpp"

namespace juc::detail {

void WaitingRoom::add(Runnable task, Position position) {
    std::list<Runnable> entry;
    entry.push_back(std::move(task));
    const std::lock_guard guard(lock_);
    std::list<Runnable>& tasks = position == Position::AHEAD_OF_QUEUE ? tasksAhead_ : tasksBehind_;
    tasks.splice(tasks.end(), entry);
    count_.fetch_add(1);
}

void WaitingRoom::clear() noexcept {
    std::list<Runnable> dropped;
    const std::lock_guard guard(lock_);
    dropped.splice(dropped.end(), tasksAhead_);
    dropped.splice(dropped.end(), tasksBehind_);
    count_.fetch_sub(std::ssize(dropped));
}

Runnable WaitingRoom::next(BlockingQueue<Runnable>& queue) {
    if (const std::lock_guard guard(lock_); !tasksAhead_.empty()) {
        Runnable task = std::move(tasksAhead_.front());
        tasksAhead_.pop_front();
        count_.fetch_sub(1);
        return task;
    }
    Runnable next = queue.poll().value_or(nullptr);
    std::list<Runnable> first;
    if (const std::lock_guard guard(lock_); !tasksBehind_.empty())
        first.splice(first.end(), tasksBehind_, tasksBehind_.begin());
    if (first.empty()) return next;
    // A queue that throws, as a priority queue may for a task that it cannot rank, has refused it.
    if (next) {
        tryInvoke([&] { queue.offer(std::move(first.front())); });
    } else {
        next = std::move(first.front());
    }
    const std::lock_guard guard(lock_);
    if (first.front()) {
        tasksBehind_.splice(tasksBehind_.begin(), first);
    } else {
        count_.fetch_sub(1);
    }
    return next;
}

}  // namespace juc::detail
