// From RUNNING to TERMINATED, and what destroying the user's object does on the way.

#include <juc/detail/base/ScopeGuard.hpp>

#include "thread/Uncaught.hpp"
#include "threadpool/PoolCore.hpp"

#include <cstdio>

namespace juc::detail {

void PoolCore::shutdown() {
    if (isInheritedByFork()) return;
    isSubclassed();
    control_.advanceTo(RunState::SHUTDOWN);
    workerSet().interruptIdleWorkers();
    if (scheduler_ != nullptr) {
        scheduler_->advanceTo(Scheduler::Phase::SHUTDOWN);
        scheduler_->sweep();
    }
    // Tasks that the user put straight into the queue may have no worker.
    addWorker(nullptr, Limit::ONE);
    tryTerminate();
}

std::vector<Runnable> PoolCore::shutdownNow() {
    if (isInheritedByFork()) return {};
    isSubclassed();
    control_.advanceTo(RunState::STOP);
    if (scheduler_ != nullptr) scheduler_->advanceTo(Scheduler::Phase::STOPPED);
    workerSet().interruptIdleWorkers();
    workerSet().interruptAll();
    overflow().interruptAll();
    waitingRoom_.clear();
    const ScopeGuard terminate([this] { tryTerminate(); });
    std::vector<Runnable> unstarted;
    try {
        unstarted.reserve(static_cast<std::size_t>(queue_->size()));
        if (scheduler_ == nullptr) queue_->drainTo(unstarted);
        // A delay queue gives out only what is due.
        for (Runnable& task : queue_->extractIf([](const Runnable&) { return true; }, INT_MAX))
            unstarted.push_back(std::move(task));
    } catch (const std::bad_alloc&) {
        // What has left the queue must reach the caller. The rest is still there for another call.
        if (unstarted.empty()) throw;
    }
    return unstarted;
}

void PoolCore::tryTerminate() noexcept {
    while (true) {
        const auto seen = control();
        if (seen.isRunning() || seen.state() >= RunState::TIDYING) return;
        if (seen.state() == RunState::SHUTDOWN && hasBacklog()) return;
        if (seen.workers() > 0) {
            // Some may have gone to sleep when the queue still had a task, which another then took.
            if (seen.state() == RunState::SHUTDOWN) workerSet().interruptIdleWorkers();
            return;
        }
        // A worker that is off the count but still in the WorkerSet comes here itself, once its figures are in.
        if (workerSet().size() > 0 || overflow().figures().size > 0) return;
        if (control_.tryAdvance(seen, RunState::TIDYING)) break;
    }
    const auto keepAlive = shared_from_this();
    if (scheduler_ != nullptr) scheduler_->advanceTo(Scheduler::Phase::STOPPED);
    if (ThreadPoolExecutor* hooks = hooks_.load()) {
        const OwnThread ownThread(*this);
        if (const auto thrown = tryInvoke([&] { hooks->terminated(); })) reportUncaught(thrown);
    }
    control_.advanceTo(RunState::TERMINATED);
    announceTermination();
}

void PoolCore::windDown() {
    if (scheduler_ != nullptr && control().isRunning()) {
        scheduler_->runDelayedAfterShutdown.store(false);
        scheduler_->runPeriodicAfterShutdown.store(false);
    }
    shutdown();
    // No thread could be started, and ready work is never dropped.
    while (control().workers() == 0 && control().state() == RunState::SHUTDOWN && hasBacklog()) {
        const bool interrupted = awaitParker().clearInterrupt();
        const auto thrown = tryInvoke([this] {
            if (const Runnable task = waitingRoom_.next(*queue_)) return task.run();
            if (const auto task = queue_->poll(Duration(1, TimeUnit::MILLISECONDS))) task->run();
        });
        if (thrown) reportUncaught(thrown);
        if (interrupted) Parker::current().interrupt();
        tryTerminate();
    }
}

void PoolCore::onOwnerDestroyed() noexcept {
    if (std::exchange(ownerDestroyed_, true) || isInheritedByFork()) return;
    const bool hadHooks = hooks_.exchange(nullptr) != nullptr;
    plainType_.store(nullptr);
    if (hadHooks && workerSet().largestSize() > 0 && !isTerminated() && !isExpendable() &&
        !(process::isExiting() && isOwnThread())) {
        std::fputs(
            "juc: a subclass of ThreadPoolExecutor was destroyed before it had terminated, so its threads could "
            "call the hooks of half an object. Make it with juc::make<MyPool>(...), or call close() before it is "
            "destroyed.\n",
            stderr);
        if (std::uncaught_exceptions() == 0) std::terminate();
    }
    drain();
}

}  // namespace juc::detail
