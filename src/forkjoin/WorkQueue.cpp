#include "forkjoin/WorkQueue.hpp"

#include "forkjoin/ForkJoinCore.hpp"
#include "future/DependencySearch.hpp"

namespace juc::detail {
namespace {

// A spare may fail to start, and no later job may come to trigger another attempt. So a blocked worker retries.
constexpr Duration minRetryInterval(100, TimeUnit::MILLISECONDS);
constexpr Duration maxRetryInterval(10, TimeUnit::SECONDS);

}  // namespace

JUC_THREAD_WORD WorkQueue* WorkQueue::current = nullptr;

void WorkQueue::runInline(Job job, Interruptible interruptible, Relation relation) {
    {
        const InlineTaskScope inlineTask(relation);
        const ScopeGuard restore([this, wasInRunnable = isInRunnable] { isInRunnable = wasInRunnable; });
        run(job);
    }
    if (interruptible == Interruptible::YES) throwIfInterrupted();
}

bool WorkQueue::tryRun(FutureCore& future, Interruptible interruptible) {
    runDependencies(future, interruptible, Relation::INDEPENDENT);
    return future.isDone();
}

void WorkQueue::tryRunSubtasks(FutureCore& future) {
    throwIfInterrupted();
    std::vector<Observer<FutureCore>> subtasks;
    tryInvoke([&] {
        future.forEachAwaitedTask([&](const FutureCore& subtask) {
            subtasks.push_back(Observer<FutureCore>::share(const_cast<FutureCore*>(&subtask)));
        });
    });
    for (const auto& subtask : subtasks) {
        try {
            runDependencies(*subtask, Interruptible::YES, Relation::SUBTASK);
        } catch (const InterruptedException&) {
            subtask->excuseFailure();  // on another thread it would have been cancelled instead
            throw;
        }
    }
}

void WorkQueue::runDependencies(FutureCore& future, Interruptible interruptible, Relation relation) {
    DependencySearch search(future);
    while (deque.size() > 0 && !future.isClaimed() && DependencySearch::awaitsOwnTask(future)) {
        const Job job = deque.removeIf([&](FutureCore& task) { return search.dependsOn(task); });
        search.releaseStages();
        if (!job) return;
        runInline(job, interruptible, relation);
    }
}

WaitResult WorkQueue::block(FutureCore& /*future*/, Deadline deadline, Sleep sleep) noexcept {
    WaitResult wake = WaitResult::READY;
    Replaceable::run([&] {
        for (Duration interval = minRetryInterval;;) {
            wake = sleep(std::min(deadline, Deadline::after(interval)));
            if (wake != WaitResult::TIMED_OUT || deadline.hasPassed()) return;
            if (!pool.retryCompensation() && deadline.isNever()) return;
            interval = std::min(Duration::ofNanos(2 * interval.toNanos()), maxRetryInterval);
        }
    });
    if (wake == WaitResult::READY) pool.resetStarvationTimeout();
    return wake;
}

void WorkQueue::whileReplaced(FunctionRef<void()> block) {
    isBlocked.store(true);
    const ScopeGuard unblock([this] { isBlocked.store(false); });
    pool.whileReplaced(block);
}

}  // namespace juc::detail
