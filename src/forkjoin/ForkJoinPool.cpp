#include <juc/ForkJoinPool.hpp>
#include <juc/Sizing.hpp>
#include <juc/detail/base/LeakySingleton.hpp>
#include <juc/detail/executor/Continuation.hpp>

#include "base/Text.hpp"
#include "forkjoin/ForkJoinCore.hpp"
#include "forkjoin/Forks.hpp"
#include "thread/InternalThread.hpp"

// A method whose effect can let another thread destroy the pool works on a copy of core_.

namespace juc {

using detail::ForkJoinCore;
using detail::Forks;
using detail::Job;

namespace {

ThreadFactory newWorkerFactory() {
    static detail::Atomic<std::int64_t> pools{0};
    return ThreadFactory::named("ForkJoinPool-" + std::to_string(++pools) + "-worker", true);
}

// In a forked child, fork() and join() must not use the queue that the thread had in its parent's pool.
void clearCurrentWorkQueue() noexcept {
    detail::WorkQueue::current = nullptr;
}

std::unique_ptr<ForkJoinPool, void (*)(ForkJoinPool*)> newCommonPool() {
    auto* pool = new ForkJoinPool(std::max(availableProcessors() - 1, 2),
                                  detail::newInternalThreadFactory("ForkJoinPool.commonPool-worker"));
    ForkJoinCore::of(*pool).isCommon = true;
    return {pool, [](ForkJoinPool* unused) {
                ForkJoinCore::of(*unused).isCommon = false;
                delete unused;
            }};
}

}  // namespace

ForkJoinPool::ForkJoinPool() : ForkJoinPool(availableProcessors()) {}

ForkJoinPool::ForkJoinPool(int parallelism, ThreadFactory factory, Thread::UncaughtExceptionHandler handler,
                           bool asyncMode)
    : core_(std::make_shared<ForkJoinCore>(*this, parallelism,
                                           std::move(detail::requireNonNull(factory, "factory")),
                                           std::move(handler), asyncMode)) {
    detail::process::registerChildHandler<clearCurrentWorkQueue>();
}

ForkJoinPool::ForkJoinPool(int parallelism, std::nullptr_t /*defaultFactory*/,
                           Thread::UncaughtExceptionHandler handler, bool asyncMode)
    : ForkJoinPool(parallelism, newWorkerFactory(), std::move(handler), asyncMode) {}

ForkJoinPool::~ForkJoinPool() {
    core_->onOwnerDestroyed();
    core_->invalidateBorrows(*this);
    detail::PoolLife::keepIfUnsafeToFree(core_);
}

void ForkJoinPool::dispose() noexcept {
    std::shared_ptr(core_)->drainAndDelete(this);
}

ForkJoinPool& ForkJoinPool::commonPool() {
    return detail::getLeakySingleton<newCommonPool>();
}

void ForkJoinPool::execute(Runnable task) {
    detail::requireNonNull(task, "task");
    if (core_->meters().isTiming()) detail::Meters::stamp(task);
    detail::Continuation::propagateFlag(task, *this);
    const Job job(std::move(task));
    try {
        core_->submit(job);
    } catch (...) {
        job.node()->dropOwner();
        throw;
    }
}

void ForkJoinPool::executeShared(std::shared_ptr<ForkJoinTask> task) {
    if (const Job job = Forks::hold(*detail::requireNonNull(task, "task"), task)) Forks::send(job, this);
}

detail::Observer<detail::FutureCore> ForkJoinPool::submitShared(std::shared_ptr<ForkJoinTask> task) {
    return Forks::futureOf(detail::requireNonNull(task, "task"), [&] { executeShared(task); });
}

void ForkJoinPool::invokeBorrowed(ForkJoinTask& task) {
    if (core_->getOwnQueue() != nullptr) return task.quietlyInvoke();
    const auto core = core_;
    Forks::send(Forks::lend(task), this);
    Forks::reclaim(task, core.get());
}

void ForkJoinPool::whileReplaced(detail::FunctionRef<void()> block) {
    detail::Replaceable::run(block);
}

void ForkJoinPool::shutdown() {
    std::shared_ptr(core_)->shutdown();
}

std::vector<Runnable> ForkJoinPool::shutdownNow() {
    std::shared_ptr(core_)->shutdownNow();
    return {};
}

bool ForkJoinPool::isShutdown() const {
    return core_->isShutdown() || core_->isInheritedByFork();
}
bool ForkJoinPool::isTerminated() const {
    return core_->isTerminated();
}

bool ForkJoinPool::awaitTermination(Duration timeout) {
    if (core_->isCommon) {
        detail::throwIfInterrupted();
        detail::checkWaitResult(core_->awaitQuiescence(timeout, detail::Interruptible::YES));
        return false;
    }
    const auto core = core_;
    const auto lacksWorker = [&] {
        return core->isShutdown() && core->workerSet().size() == 0 && !core->isQuiescent();
    };
    return core->awaitTermination(timeout, [&] {
        if (lacksWorker()) core->shutdown();
        return lacksWorker();
    });
}

void ForkJoinPool::close() {
    if (core_->isCommon || core_->isInheritedByFork()) return;
    core_->refuseCloseOnOwnThread();
    ExecutorService::close();
}

bool ForkJoinPool::isQuiescent() const {
    return core_->isInheritedByFork() || core_->isQuiescent();
}
bool ForkJoinPool::awaitQuiescence(Duration timeout) {
    return core_->isInheritedByFork() ||
           std::shared_ptr(core_)->awaitQuiescence(timeout, detail::Interruptible::NO) == detail::WaitResult::READY;
}
int ForkJoinPool::getParallelism() const {
    return core_->parallelism();
}
int ForkJoinPool::setParallelism(int parallelism) {
    return std::shared_ptr(core_)->setParallelism(parallelism);
}
bool ForkJoinPool::getAsyncMode() const {
    return core_->asyncMode;
}
ThreadFactory ForkJoinPool::getFactory() const {
    return core_->factory;
}
Thread::UncaughtExceptionHandler ForkJoinPool::getUncaughtExceptionHandler() const {
    return core_->handler;
}
int ForkJoinPool::getPoolSize() const {
    return core_->workerSet().size();
}
int ForkJoinPool::getActiveThreadCount() const {
    return core_->active();
}
int ForkJoinPool::getRunningThreadCount() const {
    return std::max(core_->active() - core_->blocked(), 0);
}
std::int64_t ForkJoinPool::getQueuedTaskCount() const {
    return core_->queued();
}
int ForkJoinPool::getQueuedSubmissionCount() const {
    return core_->submissions();
}
std::int64_t ForkJoinPool::getStealCount() const {
    return core_->steals();
}
PoolStats ForkJoinPool::stats() const {
    return core_->stats(core_->queued() + core_->submissions());
}
void ForkJoinPool::enableHistograms(bool enable) {
    core_->meters().enableHistograms(enable);
}

std::string ForkJoinPool::toString() const {
    using std::to_string;
    const char* state = !isShutdown() ? "Running" : isTerminated() ? "Terminated" : "Shutting down";
    return detail::join({detail::identityText("ForkJoinPool", reinterpret_cast<std::uintptr_t>(this)), "[", state,
                         ", parallelism = ", to_string(getParallelism()), ", size = ", to_string(getPoolSize()),
                         ", active = ", to_string(getActiveThreadCount()),
                         ", running = ", to_string(getRunningThreadCount()),
                         ", steals = ", to_string(getStealCount()), ", tasks = ", to_string(getQueuedTaskCount()),
                         ", submissions = ", to_string(getQueuedSubmissionCount()), "]"});
}

}  // namespace juc
