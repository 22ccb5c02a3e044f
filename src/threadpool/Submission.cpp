// How a task gets into a pool, and out of its queue again.

#include <juc/detail/base/ScopeGuard.hpp>
#include <juc/detail/executor/Continuation.hpp>

#include "sync/InlineTaskScope.hpp"
#include "threadpool/PoolCore.hpp"

namespace juc::detail {

void PoolCore::execute(Runnable&& task) {
    requireNonNull(task, "task");
    refuseAfterFork();
    const Visit visit(*this);
    if (meters().isTiming()) [[unlikely]]
        Meters::stamp(task);
    Continuation::propagateFlag(task, owner_);
    if (control().workers() < coreSize() && runOnNewCoreWorker(task)) [[unlikely]]
        return;
    if (!waitingRoom_.isEmpty() && Continuation::isFlagged(task)) [[unlikely]] {
        putInWaitingRoom(std::move(task));
        return;
    }
    if (growFirstQueue_ != nullptr && runOnIdleOrNewWorker(task)) [[unlikely]]
        return;
    if (!enqueue(task, [&] { return queue_->offer(std::move(task)); })) executeOnNewWorkerOrReject(task);
}

void PoolCore::schedule(Runnable&& task) {
    refuseAfterFork();
    const Visit visit(*this);
    Continuation::propagateFlag(task, owner_);
    const auto offer = [&] {
        scheduler_->queue().addNew(std::move(task));
        startWorkerForTimer();
        return true;
    };
    if (!enqueue(task, offer)) reject(task);
}

bool PoolCore::runOnNewCoreWorker(Runnable& task) {
    return addWorker(&task, Limit::CORE).started;
}

Runnable PoolCore::takeBackIfStranded(std::uint64_t id, bool isContinuation) {
    const auto isMine = [=](const Runnable& task) { return task && Access::node(task)->id() == id; };
    // It must not throw: a task that cannot be taken back stays accepted, so that it is never both refused and run.
    const auto takeBack = [&] {
        Runnable task;
        tryInvoke([&] { task = Access::extractFirst(*queue_, isMine).value_or(nullptr); });
        tryTerminate();
        return task;
    };
    if (!control().isRunning()) {
        if (Runnable task = takeBack()) return task;
    }
    if (const std::exception_ptr failure = ensureWorker(); failure && !isContinuation && takeBack())
        throwNoThread(failure);
    return nullptr;
}

bool PoolCore::runOnIdleOrNewWorker(Runnable& task) {
    if (control().workers() >= maximumSize()) return false;
    return enqueue(task, [&] { return growFirstQueue_->tryHandOff(task); }) || runOnNewWorker(task).started;
}

PoolCore::Start PoolCore::runOnNewWorker(Runnable& task) {
    return control().workers() < maximumSize() ? addWorker(&task, Limit::MAXIMUM) : Start();
}

void PoolCore::executeOnNewWorkerOrReject(Runnable& task) {
    const Start start = runOnNewWorker(task);
    if (start.started) return;
    if (start.failure && !control().hasStartedWorker() && !Continuation::isFlagged(task))
        throwNoThread(start.failure);
    reject(task, start.failure);
}

bool PoolCore::runOnOverflowThread(const Runnable& task, const ThreadFactory& threads) {
    isSubclassed();
    const auto worker = std::make_shared<Worker>();
    worker->firstTask = task;
    const auto work = [self = shared_from_this()](Worker& me) {
        const OwnThread ownThread(*self);
        const ScopeGuard leave([&] {
            self->overflow().leave(me);
            self->tryTerminate();
        });
        if (self->control().state() >= RunState::STOP) me.parker().interruptToStop();
        Runnable(std::move(me.firstTask)).run();
    };
    const ScopeGuard inCaseItFailed([self = shared_from_this()] { self->tryTerminate(); });
    return overflow().start(threads, worker, work, [this] { return control().isRunning(); });
}

void PoolCore::throwNoThread(const std::exception_ptr& cause) {
    meters().countRejection();
    throw RejectedExecutionException("no thread could be started for " + toString() + ": " +
                                     describeException(cause));
}

// The handler may destroy the pool, so nothing follows it.
void PoolCore::reject(Runnable& task, const std::exception_ptr& noThread) {
    if (Continuation::isFlagged(task)) {
        putInWaitingRoom(std::move(task));
        return;
    }
    meters().countRejection();
    const RejectedExecutionHandler current = handler.get();
    if (!noThread) return current.rejectedExecution(std::move(task), owner_);
    try {
        current.rejectedExecution(std::move(task), owner_);
    } catch (const RejectedExecutionException& error) {
        if (typeid(error) != typeid(RejectedExecutionException)) throw;
        throw RejectedExecutionException(error.getMessage() +
                                         ": no thread could be started: " + describeException(noThread));
    }
}

// The task may destroy the pool, so nothing follows it.
void PoolCore::runOnCaller(const Runnable& task) {
    if (isSubclassed() ? owner_.isShutdown() : !control().isRunning()) return abandon(task);
    const InlineTaskScope inlineTask;
    task.run();
}

void PoolCore::putInWaitingRoom(Runnable task, WaitingRoom::Position position) {
    waitingRoom_.add(std::move(task), position);
    workerSet().interruptIdleWorkers();
    ensureWorker();
    dropContinuationsIfStopped();
}

void PoolCore::dropContinuationsIfStopped() {
    if (control().state() < RunState::STOP) return;
    waitingRoom_.clear();
    // Without memory they go with the queue. The caller may be holding a task, which an exception would lose.
    tryInvoke([this] { queue_->removeIf([](const Runnable& task) { return Continuation::isFlagged(task); }); });
}

Runnable PoolCore::extract(BlockingQueue<Runnable>::Predicate matches) {
    std::vector<Runnable> found = queue_->extractIf(matches, 1);
    tryTerminate();
    return found.empty() ? nullptr : std::move(found.front());
}

bool PoolCore::remove(FutureCore& future) {
    if (scheduler_ != nullptr && future.timer() != nullptr) {
        const Runnable task = scheduler_->queue().extract(*future.timer());
        tryTerminate();
        return static_cast<bool>(task);
    }
    return static_cast<bool>(
        extract([&](const Runnable& task) { return task && Access::node(task)->future() == &future; }));
}

void PoolCore::purge() {
    queue_->removeIf([](const Runnable& task) {
        const FutureCore* future = task ? Access::node(task)->future() : nullptr;
        return future != nullptr && future->isDone();
    });
    tryTerminate();
}

}  // namespace juc::detail
