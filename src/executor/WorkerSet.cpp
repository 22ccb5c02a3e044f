#include "executor/WorkerSet.hpp"

#include "thread/ThreadState.hpp"

#include <algorithm>

namespace juc::detail {
namespace {

/// Calls `action` on each member's thread, outside the lock. Without memory for a copy of the list, it goes through
/// them in the order of their ids, with a search for each.
void forEachThread(const WorkerSet& workerSet, const std::list<std::shared_ptr<Worker>>& members, Mutex& mutex,
                   FunctionRef<void(const Thread&)> action) {
    std::vector<WorkerSet::WorkerInfo> snapshots;
    if (!tryInvoke([&] { snapshots = workerSet.getWorkerInfos(); })) {
        for (const WorkerSet::WorkerInfo& worker : snapshots) action(worker.thread);
        return;
    }
    for (std::int64_t lastId = 0;;) {
        Thread next;
        std::unique_lock guard(mutex);
        for (const auto& worker : members) {
            const std::int64_t id = worker->thread().threadId();
            if (id > lastId && (!next || id < next.threadId())) next = worker->thread();
        }
        guard.unlock();
        if (!next) return;
        lastId = next.threadId();
        action(next);
    }
}

/// Sleeping takes a parker, which a thread that is new to juc has to allocate. Without one, it polls.
void joinOrPoll(const Thread& thread, Deadline deadline) {
    if (!tryInvoke([&] { ThreadState::of(thread).join(deadline, Interruptible::NO); })) return;
    for (Backoff backoff; thread.isAlive() && !deadline.hasPassed();) backoff.pause();
}

}  // namespace

Parker& Worker::parker() const noexcept {
    return ThreadState::of(thread_).parker();
}

bool WorkerSet::start(const std::shared_ptr<Worker>& worker, const Thread& thread,
                      FunctionRef<bool()> shouldStart) {
    if (!thread) throw IllegalStateException("the ThreadFactory returned null");
    if (thread.getState() != Thread::State::NEW) {
        throw IllegalThreadStateException("the ThreadFactory returned " + thread.toString() +
                                          ", which has been started");
    }
    if (forkDetector_.isInherited()) return false;
    if (largestSize() == 0 && thread.isDaemon()) startingExitHandlerId_.store(process::getExitHandlerId());
    Members entry{worker};
    worker->place_ = entry.begin();
    {
        const std::lock_guard guard(mutex_);
        if (!shouldStart()) return false;
        worker->thread_ = thread;
        move(*worker, entry, members_);
        worker->workerCountAtStart_ = size();
    }
    worker->admitted_.store(true);
    try {
        thread.start();
    } catch (...) {
        if (!worker->admitted_.exchange(false)) return true;  // someone else started the thread just now
        const std::lock_guard guard(mutex_);
        move(*worker, members_, entry);
        worker->thread_ = {};  // the thread owns its body, and the body owns the worker
        throw;
    }
    noteStarted(*worker);
    return true;
}

// A factory can run the body itself, or twice. Only one run, after the pool has accepted the thread, is a worker.
bool WorkerSet::admit(Worker& worker) noexcept {
    if (!worker.admitted_.exchange(false)) return false;
    noteStarted(worker);
    return true;
}

void WorkerSet::noteStarted(const Worker& worker) noexcept {
    for (int largest = largest_.load(); largest < worker.workerCountAtStart_;) {
        if (largest_.compare_exchange_weak(largest, worker.workerCountAtStart_)) return;
    }
}

void WorkerSet::move(Worker& worker, Members& from, Members& to) noexcept {
    to.splice(to.end(), from, worker.place_);
    size_.store(static_cast<int>(members_.size()));
}

void WorkerSet::leave(Worker& worker) noexcept {
    Members ended;
    const std::lock_guard guard(mutex_);
    // Threads end in roughly the order that they leave, so a few from the front keep the list short.
    for (int looks = 0; looks < 2 && !departed_.empty(); ++looks) {
        Worker& oldest = *departed_.front();
        move(oldest, departed_, oldest.thread().isAlive() ? departed_ : ended);
    }
    completedByDeparted_ += static_cast<std::int64_t>(worker.ticks_.exchange(0) / 2);
    move(worker, members_, departed_);
}

void WorkerSet::rejoin(Worker& worker) noexcept {
    const std::lock_guard guard(mutex_);
    move(worker, departed_, members_);
}

WorkerSet::WorkerStats WorkerSet::figures() const {
    if (forkDetector_.isInherited()) return {0, 0, completedByDeparted_};
    const std::lock_guard guard(mutex_);
    WorkerStats figures{size(), 0, completedByDeparted_};
    for (const auto& worker : members_) {
        const std::uint64_t ticks = worker->ticks_.load(std::memory_order_acquire);
        figures.active += static_cast<int>(ticks % 2);
        figures.completed += static_cast<std::int64_t>(ticks / 2);
    }
    return figures;
}

std::vector<WorkerSet::WorkerInfo> WorkerSet::getWorkerInfos() const {
    std::vector<WorkerInfo> seen;
    if (forkDetector_.isInherited()) return seen;
    const std::lock_guard guard(mutex_);
    seen.reserve(members_.size());
    for (const auto& worker : members_)
        seen.push_back({worker->thread(), worker->ticks_.load() % 2 != 0, worker->task_.load()});
    return seen;
}

bool WorkerSet::areDaemons() const {
    const std::lock_guard guard(mutex_);
    return !members_.empty() && std::all_of(members_.begin(), members_.end(),
                                            [](const auto& worker) { return worker->thread().isDaemon(); });
}

[[gnu::noinline]] void WorkerSet::interruptIdleWorkers() const noexcept {
    if (forkDetector_.isInherited()) return;
    const std::lock_guard guard(mutex_);
    for (const auto& worker : members_) worker->parker().nudge();
}

// Outside the lock, since an interrupt runs the callbacks on the task's stop token.
void WorkerSet::interruptAll() const {
    forEachThread(*this, members_, mutex_,
                  [](const Thread& thread) { ThreadState::of(thread).parker().interruptToStop(); });
}

void WorkerSet::joinNonDaemons() const {
    forEachThread(*this, members_, mutex_, [](const Thread& thread) {
        if (!thread.isDaemon()) joinOrPoll(thread, Deadline::never());
    });
}

void WorkerSet::joinDeparted(Deadline deadline) noexcept {
    Members departed;
    {
        const std::lock_guard guard(mutex_);
        departed.swap(departed_);
    }
    for (const auto& worker : departed) {
        if (&worker->parker() != currentParker) joinOrPoll(worker->thread(), deadline);
    }
}

}  // namespace juc::detail
