#pragma once

#include <juc/detail/sync/Replaceable.hpp>

#include "forkjoin/WorkDeque.hpp"
#include "future/Blocking.hpp"
#include "sync/InlineTaskScope.hpp"

namespace juc::detail {

class ForkJoinCore;

/// A fork/join worker's deque, and what that worker does when it waits. Queues last as long as the pool and are
/// reused, so thieves traverse them without a lock.
///
/// A joiner runs only jobs that its wait depends on, since an unrelated one might need a lock that it holds.
class WorkQueue final : public BlockingPolicy, public Replaceable {
public:
    using Relation = InlineTaskScope::Relation;

    /// The calling thread's, or null if it is no fork/join worker.
    static JUC_THREAD_WORD WorkQueue* current;

    explicit WorkQueue(ForkJoinCore& owner) : pool(owner) {}

    /// Runs `job`, and lets the workers that join it steal its forks.
    void run(Job job) {
        isInRunnable = job.task() == nullptr;
        if (isInRunnable) return job.run();
        const WorkDeque::Frame frame(deque, *job.task());
        job.run();
    }

    /// Runs `job` on the stack of a task that is waiting.
    /// @throws InterruptedException if that wait is `interruptible`, and that task has been interrupted
    void runInline(Job job, Interruptible interruptible, Relation relation = Relation::INDEPENDENT);

    ForkJoinCore& pool;
    WorkQueue* next = nullptr;
    Atomic<WorkQueue*> nextScanned{nullptr};
    bool isScanned = false;  // guarded by the pool's workerLock_
    Atomic<bool> isOwned{true};
    Atomic<bool> isBlocked{false};
    WorkDeque deque;

    // Only the owner writes these.
    Atomic<std::uint64_t> jobsBegun{0};
    Atomic<std::int64_t> steals{0};
    /// Whether the innermost job is a Runnable. Only then can cancel(true) interrupt it, so a fork/join task joins
    /// its forks without an InlineTaskScope.
    bool isInRunnable = false;

private:
    bool tryRun(FutureCore& future, Interruptible interruptible) override;
    void tryRunSubtasks(FutureCore& future) override;
    void runDependencies(FutureCore& future, Interruptible interruptible, Relation relation);
    WaitResult block(FutureCore& future, Deadline deadline, Sleep sleep) noexcept override;
    void whileReplaced(FunctionRef<void()> block) override;
};

}  // namespace juc::detail
