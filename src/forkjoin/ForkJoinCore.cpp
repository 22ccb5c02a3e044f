// How jobs come into a fork/join pool, and how the pool ends.

#include "forkjoin/ForkJoinCore.hpp"

#include "thread/Uncaught.hpp"

namespace juc::detail {
namespace {

int checkedParallelism(int parallelism) {
    if (parallelism < 1 || parallelism > 32'767) throwBadArgument("parallelism", "from 1 to 32767", parallelism);
    return parallelism;
}

}  // namespace

ForkJoinCore::ForkJoinCore(ForkJoinPool& pool, int parallelism, ThreadFactory threads,
                           Thread::UncaughtExceptionHandler onError, bool async)
    : owner(&pool),
      factory(std::move(threads)),
      handler(std::move(onError)),
      asyncMode(async),
      parallelismDeficit_(checkedParallelism(parallelism)),
      parallelism_(parallelism) {}

ForkJoinCore::~ForkJoinCore() {
    for (const WorkQueue* queue = allQueues_.load(); queue != nullptr;) delete std::exchange(queue, queue->next);
}

int ForkJoinCore::setParallelism(int parallelism) {
    const int old = parallelism_.exchange(checkedParallelism(parallelism));
    parallelismDeficit_.fetch_add(parallelism - old);
    signalBacklog();
    workerSet().interruptIdleWorkers();
    return old;
}

void ForkJoinCore::submit(Job job) {
    refuseAfterFork();
    WorkQueue* queue = getOwnQueue();
    if (queue == nullptr) return submitFromOutside(job);
    queue->deque.reserve();
    push(*queue, job, queue->deque.top());
}

void ForkJoinCore::signalPush(WorkQueue& queue) noexcept {
    if (!isStopped()) return static_cast<void>(signalWork());
    while (const Job job = queue.deque.pop()) Job::cancel(job);
}

void ForkJoinCore::submitFromOutside(Job job) {
    const Visit visit(*this);
    enqueue(job);
}

// As in ThreadPoolExecutor: queue, then look at the control word, and take the job back if nobody else will run it.
void ForkJoinCore::enqueue(Job job) {
    const bool isContinuation = job.node() != nullptr && job.node()->isContinuation();
    if (isClosed(isContinuation)) [[unlikely]]
        refuse("it is shut down");
    const std::uint64_t id = job.node() != nullptr ? job.node()->id() : 0;
    if (!submissions_.tryPush(job)) [[unlikely]]
        refuse("it has INT_MAX submissions");
    signalWork();
    if (const auto now = control_.load(); !now.isRunning() || !now.hasStartedWorker()) [[unlikely]]
        takeBackIfStranded(job, id, isContinuation);
}

bool ForkJoinCore::isClosed(bool isContinuation) const noexcept {
    return isShutdown() && (!isContinuation || isStopped());
}

void ForkJoinCore::takeBackIfStranded(Job job, std::uint64_t id, bool isContinuation) {
    const auto keepAlive = shared_from_this();
    const auto isMine = [&](const Job& queued) {
        return queued == job && (job.node() == nullptr || queued.node()->id() == id);
    };
    const auto failure = control_.ensureWorker([this] { return tryCompensate(); }, [this] { return hasJobs(); });
    if (isClosed(isContinuation) && withdraw(isMine)) refuse("it is shut down");
    if (failure && !isContinuation && withdraw(isMine))
        refuse("no thread could be started: " + describeException(failure));
}

void ForkJoinCore::refuse(std::string_view why) {
    meters().countRejection();
    throw RejectedExecutionException("Task rejected from a ForkJoinPool: " + std::string(why));
}

Job ForkJoinCore::withdraw(const ForkJoinTask& task) {
    return withdraw([&](const Job& queued) { return queued.getAddress() == &task; });
}

Job ForkJoinCore::withdraw(FunctionRef<bool(const Job&)> matches) {
    const Job job = submissions_.extractFirst(matches).value_or(Job());
    tryTerminate();
    return job;
}

bool ForkJoinCore::hasJobs() const noexcept {
    for (const WorkQueue* queue = scannedQueues_.load(); queue != nullptr; queue = queue->nextScanned.load()) {
        if (queue->deque.size() > 0) return true;
    }
    return !submissions_.isEmpty();
}

std::int64_t ForkJoinCore::queued() const noexcept {
    std::int64_t sum = 0;
    for (const WorkQueue* queue = scannedQueues_.load(); queue != nullptr; queue = queue->nextScanned.load())
        sum += queue->deque.size();
    return sum;
}

std::int64_t ForkJoinCore::steals() const noexcept {
    std::int64_t sum = 0;
    for (const WorkQueue* queue = allQueues_.load(); queue != nullptr; queue = queue->next)
        sum += queue->steals.load();
    return sum;
}

// A waiter adds to the count and then tests for quiescence. A thread that deactivates, or that takes a job back,
// does the reverse.
WaitResult ForkJoinCore::awaitQuiescence(Duration timeout, Interruptible interruptible) {
    const auto deadline = Deadline::after(timeout);
    WorkQueue* queue = getOwnQueue();
    while (const Job job = queue != nullptr && !deadline.hasPassed() ? steal(*queue) : Job())
        queue->runInline(job, interruptible);

    Waiter waiter;
    auto& waiters = queue != nullptr ? quiescingWorkers_ : externalQuiescenceWaiters_;
    const int workerCount = queue != nullptr ? 1 : 0;
    std::unique_lock guard(workerLock_);
    waiters.pushBack(waiter);
    quiescingWorkerCount_ += workerCount;
    quiescenceWaiterCount_.fetch_add(1);
    guard.unlock();
    signalQuiescence();
    WaitResult wake = WaitResult::READY;
    if (!waiter.isSignalled()) Replaceable::run([&] { wake = waiter.park(deadline, interruptible); });
    guard.lock();
    quiescenceWaiterCount_.fetch_sub(1);
    if (!waiter.isLinked()) return WaitResult::READY;
    waiters.remove(waiter);
    quiescingWorkerCount_ -= workerCount;
    return wake;
}

// Workers that wait for quiescence do not count as active for each other.
void ForkJoinCore::signalQuiescence() noexcept {
    if (quiescenceWaiterCount_.load() == 0) return;
    const std::lock_guard guard(workerLock_);
    if (hasJobs() || active_.load() > quiescingWorkerCount_) return;
    signalAll(std::exchange(quiescingWorkerCount_, 0) > 0 ? quiescingWorkers_ : externalQuiescenceWaiters_);
}

void ForkJoinCore::shutdown() {
    if (isCommon || isInheritedByFork()) return;
    control_.advanceTo(RunState::SHUTDOWN);
    signalBacklog();  // in case the last attempt to start a worker failed
    tryTerminate();
}

void ForkJoinCore::shutdownNow() {
    if (isCommon || isInheritedByFork()) return;
    control_.advanceTo(RunState::STOP);
    workerSet().interruptIdleWorkers();
    cancelQueued();
    workerSet().interruptAll();
    tryTerminate();
}

void ForkJoinCore::cancelQueued() noexcept {
    while (const std::optional<Job> job = submissions_.tryPop()) Job::cancel(*job);
    for (WorkQueue* queue = allQueues_.load(); queue != nullptr; queue = queue->next) {
        while (const Job job = queue->deque.steal()) Job::cancel(job);
    }
}

void ForkJoinCore::tryTerminate() noexcept {
    signalQuiescence();
    while (true) {
        const auto seen = control_.load();
        if (seen.isRunning() || seen.state() >= RunState::TIDYING) return;
        if (seen.workers() > 0) {
            if (isQuiescent()) workerSet().interruptIdleWorkers();
            return;
        }
        if ((seen.state() == RunState::SHUTDOWN && hasJobs()) || workerSet().size() > 0) return;
        if (control_.tryAdvance(seen, RunState::TERMINATED)) break;
    }
    shared_from_this()->announceTermination();
}

void ForkJoinCore::windDown() {
    shutdown();
    // No thread could be started, and ready work is never dropped.
    while (control_.load().workers() == 0 && hasJobs() && tryCompensate()) {
        awaitParker();
        if (const std::optional<Job> job = submissions_.tryPop()) job->run();
        tryTerminate();
    }
}

void ForkJoinCore::onOwnerDestroyed() noexcept {
    if (!isInheritedByFork()) drain();
    owner.store(nullptr);
}

}  // namespace juc::detail
