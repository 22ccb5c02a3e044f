#pragma once

#include <juc/ThreadFactory.hpp>
#include <juc/detail/sync/Parker.hpp>

#include "base/Process.hpp"

#include <cstdlib>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

namespace juc::detail {

/// What a pool knows of one of its threads.
class Worker {
public:
    // Only the worker's own thread writes the count, so it needs no atomic addition. It is odd during a task.
    void beginTask() noexcept {
        ticks_.store(ticks_.load(std::memory_order_relaxed) | 1, std::memory_order_release);
    }
    /// In a child that the task has forked, this ends the process: the worker would go on to the parent's tasks.
    void endTask() noexcept {
        if (forkDetector_.isInherited()) [[unlikely]]
            std::_Exit(0);
        ticks_.store((ticks_.load(std::memory_order_relaxed) + 1) & ~1ULL, std::memory_order_release);
    }

    const Thread& thread() const noexcept { return thread_; }
    Parker& parker() const noexcept;

    void noteTask(const Runnable& task) noexcept {
        task_.store(Query::typeIn(*Access::node(task)), std::memory_order_relaxed);
    }

    Runnable firstTask;

private:
    friend class WorkerSet;

    alignas(falseSharingRange) Atomic<std::uint64_t> ticks_{0};
    process::ForkDetector forkDetector_;
    Atomic<const std::type_info*> task_{nullptr};
    Thread thread_;
    Atomic<bool> admitted_{false};
    int workerCountAtStart_ = 0;
    std::list<std::shared_ptr<Worker>>::iterator place_;
};

/// While it lasts, a nudge ends the worker's wait.
class IdleScope {
public:
    explicit IdleScope(Parker& parker) noexcept : parker_(parker) { parker_.setIdle(true); }
    IdleScope(const IdleScope&) = delete;
    IdleScope& operator=(const IdleScope&) = delete;
    ~IdleScope() { parker_.setIdle(false); }

private:
    Parker& parker_;
};

/// A pool's threads: starting them, counting what they do, and joining them.
class WorkerSet {
public:
    struct WorkerStats {
        int size = 0;
        int active = 0;
        std::int64_t completed = 0;
    };

    /// Starts a thread from `factory` that calls `work(worker)`, unless `shouldStart()`, which is asked under the
    /// lock, is false. Returns whether it did. If it throws, nothing has changed.
    template <class Work>
    bool start(const ThreadFactory& factory, const std::shared_ptr<Worker>& worker, Work work,
               FunctionRef<bool()> shouldStart) {
        return start(worker, factory.newThread([this, worker, work] {
            if (admit(*worker)) work(*worker);
        }),
                     shouldStart);
    }

    /// The calling worker has no more work to do. Its thread is remembered until it has ended.
    void leave(Worker& worker) noexcept;
    /// Undoes leave().
    void rejoin(Worker& worker) noexcept;

    int size() const noexcept { return forkDetector_.isInherited() ? 0 : size_.load(); }
    int largestSize() const noexcept { return largest_.load(); }
    WorkerStats figures() const;

    struct WorkerInfo {
        Thread thread;
        bool active;
        const std::type_info* task;  // null if it is not known
    };
    std::vector<WorkerInfo> getWorkerInfos() const;

    /// Whether there are workers, and all are daemons.
    bool areDaemons() const;

    /// process::getExitHandlerId() on the thread that started the first worker, if that was a daemon, or else 0.
    int getStartingExitHandlerId() const noexcept { return startingExitHandlerId_.load(); }

    void interruptIdleWorkers() const noexcept;
    /// Interrupts every worker, as a pool that is being stopped.
    void interruptAll() const;

    /// Waits until the threads that have left have ended, the calling one apart.
    void joinDeparted(Deadline deadline) noexcept;
    /// Waits until the present members that are no daemons have ended.
    void joinNonDaemons() const;

private:
    using Members = std::list<std::shared_ptr<Worker>>;

    bool start(const std::shared_ptr<Worker>& worker, const Thread& thread, FunctionRef<bool()> shouldStart);
    bool admit(Worker& worker) noexcept;
    void noteStarted(const Worker& worker) noexcept;
    void move(Worker& worker, Members& from, Members& to) noexcept;

    Atomic<int> size_{0};
    Atomic<int> largest_{0};
    Atomic<int> startingExitHandlerId_{0};
    process::ForkDetector forkDetector_;  // in a forked child there are no workers, and mutex_ may be locked
    mutable Mutex mutex_;
    Members members_;
    Members departed_;
    std::int64_t completedByDeparted_ = 0;
};

}  // namespace juc::detail
