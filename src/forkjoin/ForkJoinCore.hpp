#pragma once

#include <juc/ForkJoinPool.hpp>
#include <juc/detail/queue/SegmentQueue.hpp>

#include "executor/ControlWord.hpp"
#include "executor/PoolLife.hpp"
#include "forkjoin/WorkQueue.hpp"

namespace juc::detail {

/// The machinery of ForkJoinPool: ForkJoinCore.cpp has how jobs come in and how the pool ends, and Stealing.cpp the
/// workers.
///
/// `parallelismDeficit_` is the parallelism less the workers that can run jobs. A worker that blocks raises it, and
/// once there is a job, an idle spare or a new thread compensates. When the worker resumes the deficit is negative,
/// and the next worker to empty its own deque becomes an idle spare. The jobs of blocked workers are stolen before
/// submissions, since those workers may be waiting for them.
///
/// At the limit on spares, the next thread starts as the *progress monitor*. It becomes a worker only after an
/// interval in which no job was stolen although one was queued, and otherwise exits once it is not needed. So the
/// limit delays jobs, but never strands them.
///
/// A thread that queues a job then reads `idleWorkers_`, the deficit and the run state; a thread that changes those
/// then checks for jobs; all sequentially consistent, so one sees the other. The pool compensates only while no
/// worker is in `idleWorkers_`, so each worker checks again after leaving it.
///
/// A worker is active from before it takes a job until its own deque is empty, so with no jobs and nobody active,
/// nothing can fork. shutdown() writes the state and then reads that count, and the last worker does the reverse.
class ForkJoinCore final : public PoolLife, public std::enable_shared_from_this<ForkJoinCore> {
public:
    ForkJoinCore(ForkJoinPool& owner, int parallelism, ThreadFactory threads,
                 Thread::UncaughtExceptionHandler onError, bool async);
    ~ForkJoinCore();

    static ForkJoinCore& of(const ForkJoinPool& pool) noexcept { return *pool.core_; }

    /// The calling thread's queue, if it is this pool's.
    WorkQueue* getOwnQueue() const noexcept {
        return WorkQueue::current != nullptr && &WorkQueue::current->pool == this ? WorkQueue::current : nullptr;
    }

    /// From any thread. If it throws, the job is still the caller's.
    void submit(Job job);

    /// For the owner of `queue`, whose deque has capacity at its `top`.
    void push(WorkQueue& queue, Job job, std::int64_t top) noexcept {
        job.setDequeIndex(top);
        queue.deque.push(job, top);
        if (isStopped() || parallelismDeficit_.load() > 0 || idleWorkers_.hasSleepers()) [[unlikely]]
            signalPush(queue);
    }

    /// Takes back a task that was submitted from outside, or gives null.
    Job withdraw(const ForkJoinTask& task);

    /// Steals a descendant of `task` from the worker that is running it.
    Job stealDescendantOf(const ForkJoinTask& task, WorkQueue& thief) noexcept;

    /// Lets another worker take the caller's place while it calls `block`.
    void whileReplaced(FunctionRef<void()> block);

    /// For a blocked worker. Returns false if the pool is starved: jobs are queued, every worker is blocked, and
    /// threads have been failing to start for the starvation timeout.
    bool retryCompensation() noexcept;
    void resetStarvationTimeout() noexcept { firstStartFailureTime_.store(0); }

    bool isQuiescent() const noexcept { return !hasJobs() && active_.load() == 0; }
    WaitResult awaitQuiescence(Duration timeout, Interruptible interruptible);

    void shutdown();
    void shutdownNow();
    bool isShutdown() const noexcept { return !control_.load().isRunning(); }

    /// The user's object is in its destructor.
    void onOwnerDestroyed() noexcept;

    int parallelism() const noexcept { return parallelism_.load(); }
    int setParallelism(int parallelism);
    int active() const noexcept { return active_.load(); }
    int blocked() const noexcept { return blocked_.load(); }
    int submissions() const noexcept { return submissions_.size(); }
    std::int64_t queued() const noexcept;
    std::int64_t steals() const noexcept;

    Atomic<ForkJoinPool*> owner;
    const ThreadFactory factory;
    const Thread::UncaughtExceptionHandler handler;
    const bool asyncMode;
    bool isCommon = false;

private:
    enum class MonitorState : std::uint8_t { ABSENT, NO_PROGRESS, PROGRESS };

    /// Finds a worker for a queued job. Returns the failure if a thread was needed and could not be started.
    std::exception_ptr signalWork() noexcept {
        idleWorkers_.signal();
        return parallelismDeficit_.load() > 0 && idleWorkers_.isEmpty() ? tryCompensate() : nullptr;
    }

    std::exception_ptr signalBacklog() noexcept { return hasJobs() ? signalWork() : nullptr; }
    void signalPush(WorkQueue& queue) noexcept;
    void signalQuiescence() noexcept;
    bool isStopped() const noexcept { return control_.load().state() >= RunState::STOP; }

    void submitFromOutside(Job job);
    void enqueue(Job job);
    bool isClosed(bool isContinuation) const noexcept;
    void takeBackIfStranded(Job job, std::uint64_t id, bool isContinuation);
    bool hasJobs() const noexcept;
    Job withdraw(FunctionRef<bool(const Job&)> matches);
    [[noreturn]] void refuse(std::string_view why);
    void cancelQueued() noexcept;
    void tryTerminate() noexcept;
    void windDown() override;
    void stop() override { shutdownNow(); }

    std::exception_ptr tryCompensate() noexcept;
    std::exception_ptr startWorker(bool isMonitor) noexcept;
    WorkQueue& acquireQueue();
    void setScanned(WorkQueue& queue, bool isScanned) noexcept;
    void runWorker(Worker& worker, WorkQueue& queue, bool isMonitor);
    bool awaitStall();
    Job nextJob(WorkQueue& queue);
    Job awaitJob(WorkQueue& queue);
    WaitResult parkAsSpare(WorkQueue& queue);
    Job steal(WorkQueue& thief) noexcept;
    void deactivate() noexcept;
    bool mayRetire() const noexcept;
    void processWorkerExit(Worker& worker, WorkQueue& queue) noexcept;

    // Read for every fork, and seldom written.
    alignas(falseSharingRange) ControlWord control_;
    Atomic<int> parallelismDeficit_;
    Atomic<int> parallelism_;
    Atomic<MonitorState> monitorState_{MonitorState::ABSENT};
    Atomic<WorkQueue*> allQueues_{nullptr};
    /// The queues that can have jobs: not those of idle spares and exited workers. It changes under workerLock_. A
    /// removed queue keeps its link and insertion is at the head, so a reader misses no queue that stays in the
    /// list.
    Atomic<WorkQueue*> scannedQueues_{nullptr};

    alignas(falseSharingRange) IdleWaiters idleWorkers_{IdleWaiters::Order::LIFO};

    alignas(falseSharingRange) Atomic<int> active_{0};  // workers that have a job, or are about to take one
    Atomic<int> blocked_{0};
    Atomic<int> quiescenceWaiterCount_{0};  // the threads in the two lists below, or just removed from them
    Atomic<std::int64_t> firstStartFailureTime_{0};

    SegmentQueue<Job> submissions_{INT_MAX};

    // Guarded by workerLock_.
    IntrusiveList<Waiter> idleSpares_;
    IntrusiveList<Waiter> externalQuiescenceWaiters_;
    IntrusiveList<Waiter> quiescingWorkers_;
    int quiescingWorkerCount_ = 0;
    AdaptiveMutex workerLock_;
};

}  // namespace juc::detail
