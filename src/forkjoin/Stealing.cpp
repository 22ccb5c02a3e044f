// A fork/join worker's life cycle: starting, stealing, compensating for a blocked worker, idling and exiting.

#include <juc/detail/base/ScopeGuard.hpp>

#include "forkjoin/ForkJoinCore.hpp"
#include "thread/ThreadState.hpp"
#include "thread/Uncaught.hpp"

namespace juc::detail {
namespace {

constexpr Duration keepAlive(60, TimeUnit::SECONDS);
constexpr int maxSpares = platform::isModelChecking ? 2 : 256;
constexpr Duration progressInterval(100, TimeUnit::MILLISECONDS);
constexpr Duration starvationTimeout(1, TimeUnit::SECONDS);

template <class Count>
void increment(Atomic<Count>& ownCount) noexcept {
    ownCount.store(ownCount.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

/// Adds `step` to `count` if that takes it towards zero.
bool stepTowardsZero(Atomic<int>& count, int step) noexcept {
    for (int seen = count.load(); seen * step < 0;) {
        if (count.compare_exchange_weak(seen, seen + step)) return true;
    }
    return false;
}

/// A worker's only job is often the next link of a chain, which it begins sooner than a thief could. So if `victim`
/// begins a job within a microsecond, the thief parks briefly and leaves it alone. The job stays visible
/// to hasJobs(). Without this, the benchmark row then_async takes 1.45 times as long.
bool backOffFromChain(const WorkQueue& victim) noexcept {
    constexpr Duration parkTime(50, TimeUnit::MICROSECONDS);
    const std::uint64_t jobsBegun = victim.jobsBegun.load(std::memory_order_relaxed);
    if (victim.deque.size() != 1 || !platform::hasSeveralCpus()) return false;
    pauseAfterContention();
    if (victim.jobsBegun.load(std::memory_order_relaxed) == jobsBegun) return false;
    Parker::current().parkUntil([] { return false; }, Deadline::after(parkTime), Interruptible::YES);
    return true;
}

}  // namespace

void ForkJoinCore::whileReplaced(FunctionRef<void()> block) {
    blocked_.fetch_add(1);
    parallelismDeficit_.fetch_add(1);
    const ScopeGuard resume([this] {
        parallelismDeficit_.fetch_sub(1);
        blocked_.fetch_sub(1);
    });
    signalBacklog();
    block();
}

bool ForkJoinCore::retryCompensation() noexcept {
    if (!signalBacklog() || blocked_.load() < control_.load().workers()) return true;
    const std::int64_t firstFailureTime = firstStartFailureTime_.load();
    return firstFailureTime == 0 || platform::now() - firstFailureTime < starvationTimeout.toNanos();
}

std::exception_ptr ForkJoinCore::tryCompensate() noexcept {
    DeferredUnpark wakeup;
    std::unique_lock guard(workerLock_);
    const bool isMonitor = idleSpares_.isEmpty() && control_.load().workers() >= parallelism() + maxSpares;
    if (isMonitor && monitorState_.load() != MonitorState::ABSENT) return nullptr;
    if (!stepTowardsZero(parallelismDeficit_, -1)) return nullptr;
    if (Waiter* spare = idleSpares_.popFront()) {
        wakeup = spare->signal();
        return nullptr;
    }
    if (isMonitor) monitorState_.store(MonitorState::NO_PROGRESS);
    guard.unlock();
    return startWorker(isMonitor);
}

// The caller has reduced the deficit for this worker.
std::exception_ptr ForkJoinCore::startWorker(bool isMonitor) noexcept {
    auto seen = control_.load();
    while (seen.state() < RunState::STOP && !control_.tryReserveWorker(seen)) seen = control_.load();
    if (seen.state() >= RunState::STOP) return nullptr;
    WorkQueue* queue = nullptr;
    std::exception_ptr failure = tryInvoke([&] {
        queue = &acquireQueue();
        const auto newThread = [this](Runnable body) {
            const Thread thread = factory.newThread(std::move(body));
            if (thread && handler) thread.setUncaughtExceptionHandler(handler);
            return thread;
        };
        const auto body = [self = shared_from_this(), queue, isMonitor](Worker& worker) {
            self->runWorker(worker, *queue, isMonitor);
        };
        workerSet().start(newThread, std::make_shared<Worker>(), body, [] { return true; });
    });
    if (!failure) {
        resetStarvationTimeout();
        control_.confirmWorker();
        return nullptr;
    }
    if (firstStartFailureTime_.load() == 0) firstStartFailureTime_.store(platform::now());
    if (queue != nullptr) queue->isOwned.store(false);
    if (isMonitor) monitorState_.store(MonitorState::ABSENT);
    parallelismDeficit_.fetch_add(1);
    control_.cancelReservation();
    control_.honourReliance([this] { signalBacklog(); });
    tryTerminate();
    return failure;
}

WorkQueue& ForkJoinCore::acquireQueue() {
    for (WorkQueue* queue = allQueues_.load(); queue != nullptr; queue = queue->next) {
        if (!queue->isOwned.load() && !queue->isOwned.exchange(true)) return *queue;
    }
    auto* queue = new WorkQueue(*this);
    while (!allQueues_.compare_exchange_weak(queue->next, queue)) continue;
    return *queue;
}

// A worker that ends by pthread_exit can leave jobs behind, and its queue then stays in the list.
void ForkJoinCore::setScanned(WorkQueue& queue, bool isScanned) noexcept {
    const std::lock_guard guard(workerLock_);
    if (queue.deque.size() > 0 || std::exchange(queue.isScanned, isScanned) == isScanned) return;
    Atomic<WorkQueue*>* link = &scannedQueues_;
    if (isScanned) queue.nextScanned.store(link->load());
    while (!isScanned && link->load() != &queue) link = &link->load()->nextScanned;
    link->store(isScanned ? &queue : queue.nextScanned.load());
}

void ForkJoinCore::runWorker(Worker& worker, WorkQueue& queue, bool isMonitor) {
    const OwnThread ownThread(*this);
    if (isCommon) ThreadState::current().detachAtEnd();
    BlockingPolicy::current = WorkQueue::current = &queue;
    Replaceable::current = &queue;
    Job job;
    const ScopeGuard exitWorker([&] {
        if (job) deactivate();  // by pthread_exit
        processWorkerExit(worker, queue);
    });
    if (isMonitor && !awaitStall()) return;
    setScanned(queue, true);
    Parker& parker = Parker::current();
    for (job = awaitJob(queue); job; worker.endTask(), job = nextJob(queue)) {
        worker.beginTask();
        increment(queue.jobsBegun);
        parker.clearInterrupt();
        if (isStopped()) {
            Job::cancel(job);
            continue;
        }
        Meters::Run metered(meters(), job.node(), job.getAddress());
        queue.run(job);
        metered.onReturned();
    }
}

// Returns whether the progress monitor is to become a worker. It counts towards the parallelism on entry and on
// return, but not in between. If it exits, processWorkerExit() signals for the jobs that relied on it.
bool ForkJoinCore::awaitStall() {
    parallelismDeficit_.fetch_add(1);
    signalBacklog();
    Parker& parker = Parker::current();
    const IdleScope idle(parker);
    bool isStalled = false;
    while (!isStalled && !isStopped() && parallelismDeficit_.load() > 0 && hasJobs()) {
        monitorState_.store(MonitorState::NO_PROGRESS);
        const auto wake =
            parker.parkUntil([] { return false; }, Deadline::after(progressInterval), Interruptible::YES);
        parker.clearAlerts();
        isStalled = wake == WaitResult::TIMED_OUT && monitorState_.load() == MonitorState::NO_PROGRESS;
    }
    parallelismDeficit_.fetch_sub(1);
    monitorState_.store(MonitorState::ABSENT);
    return isStalled;
}

Job ForkJoinCore::nextJob(WorkQueue& queue) {
    if (const Job own = asyncMode ? queue.deque.steal() : queue.deque.pop()) return own;
    if (parallelismDeficit_.load() >= 0) {
        submissions_.throttleConsumer();
        if (const Job stolen = steal(queue)) return stolen;
    }
    deactivate();
    return awaitJob(queue);
}

Job ForkJoinCore::steal(WorkQueue& thief) noexcept {
    Job job;
    WorkQueue* victim = blocked_.load() > 0 ? scannedQueues_.load() : nullptr;
    for (; victim != nullptr && !job; victim = victim->nextScanned.load()) {
        if (victim->isBlocked.load()) job = victim->deque.steal();
    }
    if (!job) job = submissions_.tryPop().value_or(Job());
    for (victim = &thief; !job;) {
        victim = victim->nextScanned.load();
        if (victim == nullptr) victim = scannedQueues_.load();
        if (!backOffFromChain(*victim)) job = victim->deque.steal();
        if (victim == &thief) break;
    }
    if (!job) return job;
    increment(thief.steals);
    if (auto state = monitorState_.load(); state == MonitorState::NO_PROGRESS) [[unlikely]]
        monitorState_.compare_exchange_strong(state, MonitorState::PROGRESS);
    return job;
}

Job ForkJoinCore::stealDescendantOf(const ForkJoinTask& task, WorkQueue& thief) noexcept {
    for (WorkQueue* victim = scannedQueues_.load(); victim != nullptr; victim = victim->nextScanned.load()) {
        if (const Job job = victim != &thief ? victim->deque.stealDescendantOf(task) : Job()) {
            increment(thief.steals);
            return job;
        }
    }
    return {};
}

// After shutdown the workers stay until the last job has ended, since it may fork.
void ForkJoinCore::deactivate() noexcept {
    if (active_.fetch_sub(1) == 1 && isShutdown()) workerSet().interruptIdleWorkers();
    signalQuiescence();
}

bool ForkJoinCore::mayRetire() const noexcept {
    return isShutdown() && (isStopped() || isQuiescent());
}

// Returns null when the worker is to exit. It counts towards the parallelism on return either way.
Job ForkJoinCore::awaitJob(WorkQueue& queue) {
    Parker& parker = Parker::current();
    Job job;
    const auto attempt = [&] {
        if (!hasJobs()) return false;
        active_.fetch_add(1);
        job = steal(queue);
        if (!job) deactivate();
        return static_cast<bool>(job);
    };
    for (WaitResult wake = WaitResult::READY; !job && wake != WaitResult::TIMED_OUT && !mayRetire();) {
        {
            const IdleScope idle(parker);
            if (stepTowardsZero(parallelismDeficit_, 1)) {
                wake = parkAsSpare(queue);
            } else if (!attempt()) {
                wake = idleWorkers_.await(attempt, [this] { return hasJobs(); }, Deadline::after(keepAlive));
            }
            if (wake == WaitResult::INTERRUPTED) parker.clearAlerts();
        }
        // idleWorkers_ passes a signal on only to a sleeper.
        if (parallelismDeficit_.load() > 0) signalBacklog();
    }
    return job;
}

// The caller has stopped counting towards the parallelism, and counts again on return.
WaitResult ForkJoinCore::parkAsSpare(WorkQueue& queue) {
    setScanned(queue, false);
    releaseThreadCache();
    Waiter waiter;
    {
        const std::lock_guard guard(workerLock_);
        idleSpares_.pushFront(waiter);
    }
    if (hasJobs()) idleWorkers_.signal();
    const WaitResult wake =
        waiter.leave(waiter.park(Deadline::after(keepAlive), Interruptible::YES), idleSpares_, workerLock_);
    if (wake != WaitResult::READY) parallelismDeficit_.fetch_sub(1);
    setScanned(queue, true);
    return wake;
}

void ForkJoinCore::processWorkerExit(Worker& worker, WorkQueue& queue) noexcept {
    BlockingPolicy::current = WorkQueue::current = nullptr;
    Replaceable::current = nullptr;
    if (isStopped()) cancelQueued();
    setScanned(queue, false);
    queue.isOwned.store(false);
    worker.endTask();
    parallelismDeficit_.fetch_add(1);
    control_.retireWorker();
    workerSet().leave(worker);
    signalBacklog();
    tryTerminate();
}

}  // namespace juc::detail
