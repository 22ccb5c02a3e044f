// A worker's life: being added, taking and running tasks, and leaving.

#include <juc/detail/base/ScopeGuard.hpp>

#include "thread/Uncaught.hpp"
#include "threadpool/PoolCore.hpp"

namespace juc::detail {
namespace {

// How often a queue that cannot be interrupted is left, to see whether the pool has changed.
constexpr Duration slice(50, TimeUnit::MILLISECONDS);

std::optional<Runnable> pollInSlices(BlockingQueue<Runnable>& queue, Duration timeout) {
    for (const auto deadline = Deadline::after(timeout);;) {
        if (auto task = queue.poll(std::clamp(deadline.remaining(), Duration(), slice))) return task;
        throwIfInterrupted();
        if (deadline.hasPassed()) return std::nullopt;
    }
}

}  // namespace

bool PoolCore::isSubclassed() noexcept {
    if (const std::type_info* plain = plainType_.load()) [[unlikely]] {
        if (typeid(owner_) != *plain) hooks_.store(&owner_);
        plainType_.store(nullptr);
    }
    return hooks_.load() != nullptr;
}

bool PoolCore::prestartCoreThread() {
    refuseAfterFork();
    return addWorker(nullptr, Limit::CORE).started;
}

bool PoolCore::reserveWorker(bool hasTask, Limit limit) {
    while (true) {
        const auto seen = control();
        if (!seen.isRunning() && (seen.state() >= RunState::STOP || hasTask || !hasBacklog())) return false;
        const int most = limit == Limit::ONE ? 1 : limit == Limit::CORE ? coreSize() : maximumSize();
        if (seen.workers() >= std::min(most, ControlWord::mostWorkers)) return false;
        if (control_.tryReserveWorker(seen)) return true;
    }
}

[[gnu::noinline]] PoolCore::Start PoolCore::addWorker(Runnable* firstTask, Limit limit) {
    if (!reserveWorker(firstTask != nullptr, limit)) return {};
    isSubclassed();
    Start start;
    std::shared_ptr<Worker> worker;
    start.failure = tryInvoke([&] {
        worker = std::make_shared<Worker>();
        if (firstTask != nullptr) {
            worker->firstTask = std::move(*firstTask);
            worker->beginTask();
        }
        const auto stillWanted = [&] {
            return control().state() < (firstTask != nullptr ? RunState::SHUTDOWN : RunState::STOP);
        };
        start.started = workerSet().start(
            factory.get(), worker, [self = shared_from_this()](Worker& me) { self->work(me); }, stillWanted);
    });
    if (start.started) {
        control_.confirmWorker();
    } else {
        if (worker && firstTask != nullptr) *firstTask = std::move(worker->firstTask);
        control_.cancelReservation();
        control_.honourReliance([this] { ensureWorker(); });
        tryTerminate();
    }
    return start;
}

std::exception_ptr PoolCore::ensureWorker() {
    return control_.ensureWorker([this] { return addWorker(nullptr, Limit::ONE).failure; },
                                 [this] { return hasBacklog(); });
}

void PoolCore::work(Worker& worker) {
    const OwnThread ownThread(*this);
    if (scheduler_ != nullptr) platform::disableTimerSlack();  // it halves the row lateness
    BlockingPolicy::current = &starvationWatch_;
    bool threadExits = true;
    const ScopeGuard leaveIfExiting([&] {
        BlockingPolicy::current = nullptr;
        if (threadExits) leave(worker, true, false);
    });
    while (true) {
        const std::exception_ptr thrown = tryInvoke([&] { runTasks(worker); });
        if (leave(worker, thrown != nullptr, true)) {
            threadExits = false;
            if (thrown) std::rethrow_exception(thrown);
            return;
        }
        if (thrown) reportUncaught(thrown);
    }
}

[[gnu::flatten]] void PoolCore::runTasks(Worker& worker) {
    Parker& parker = Parker::current();
    for (Runnable task = std::move(worker.firstTask); task || (task = nextTask(parker)); worker.endTask()) {
        worker.beginTask();
        // An interrupt meant for the last task ends here. shutdownNow() sets the state before it interrupts, so if
        // it was the one that has just been cleared, the state shows it.
        parker.clearInterrupt();
        if (control().state() >= RunState::STOP) [[unlikely]]
            parker.interruptToStop();
        Runnable running = std::exchange(task, nullptr);
        if (recordsTaskTypes_.load(std::memory_order_relaxed)) [[unlikely]]
            worker.noteTask(running);
        Meters::Run metered(meters(), Access::node(running).get());
        if (ThreadPoolExecutor* hooks = hooks_.load(std::memory_order_acquire)) [[unlikely]] {
            runWithHooks(*hooks, worker, running);
        } else {
            Access::node(running).release()->invokeAndDrop();
        }
        metered.onReturned();
    }
}

void PoolCore::runWithHooks(ThreadPoolExecutor& hooks, const Worker& worker, const Runnable& task) {
    if (const std::exception_ptr thrown = tryInvoke([&] { hooks.beforeExecute(worker.thread(), task); })) {
        abandon(task);
        std::rethrow_exception(thrown);
    }
    const std::exception_ptr thrown = tryInvoke([&] { task.run(); });
    if (ThreadPoolExecutor* stillWhole = hooks_.load(std::memory_order_acquire))
        stillWhole->afterExecute(task, thrown);
    if (thrown) std::rethrow_exception(thrown);
}

// Returns null when the worker is to retire, and has then taken it off the count. Whoever changes what this reads
// nudges the workers afterwards, and a nudge stays pending, so none sleeps on stale settings.
Runnable PoolCore::nextTask(Parker& parker) {
    for (bool timedOut = false;;) {
        const auto seen = control();
        if (!seen.isRunning() && (seen.state() >= RunState::STOP || !hasBacklog())) {
            control_.retireWorker();
            return nullptr;
        }
        const bool mayRetire = seen.workers() > coreSize() || coreTimesOut();
        const bool shouldRetire = seen.workers() > maximumSize() || (mayRetire && timedOut);
        if (shouldRetire && (seen.workers() > 1 || !hasBacklog())) {
            if (control_.tryRetireWorker(seen)) return nullptr;
            continue;
        }
        if (!waitingRoom_.isEmpty()) {
            Runnable task = waitingRoom_.next(*queue_);
            dropContinuationsIfStopped();
            if (task) return task;
            continue;
        }
        std::optional<Runnable> awaited = awaitTask(parker, mayRetire, shouldRetire);
        if (awaited && *awaited) return std::move(*awaited);
        timedOut = awaited.has_value();
    }
}

std::optional<Runnable> PoolCore::awaitTask(Parker& parker, bool mayRetire, bool overdue) {
    try {
        const IdleScope idle(parker);
        const SpinTimeScope spinTime(spinTime_);
        return mayRetire || pollsInSlices_ ? pollQueue(mayRetire, overdue) : queue_->take();
    } catch (const InterruptedException&) {
        return std::nullopt;
    } catch (const std::bad_alloc&) {
        // There was no memory for the InterruptedException, or the queue needs some to give out a task.
        platform::yield();
        return std::nullopt;
    }
}

// The last worker is `overdue` when it would retire but for tasks that the queue does not give out yet. Polling
// those at the keep-alive time, which may be zero, would burn a CPU.
Runnable PoolCore::pollQueue(bool mayRetire, bool overdue) {
    std::optional<Runnable> task;
    if (overdue && scheduler_ != nullptr) {
        task = scheduler_->queue().poll(Duration::forever(), LeaderFollower::IfEmpty::TIME_OUT);
    } else {
        const Duration timeout = !mayRetire ? Duration::forever()
                                 : overdue  ? std::max(keepAlive(), slice)
                                            : keepAlive();
        task = pollsInSlices_ ? pollInSlices(*queue_, timeout) : queue_->poll(timeout);
    }
    return task ? std::move(*task) : nullptr;
}

// Returns false if the worker was needed, no other could be started, and so it stays after all.
bool PoolCore::leave(Worker& worker, bool abruptly, bool couldStay) noexcept {
    worker.endTask();
    if (abruptly) control_.retireWorker();
    workerSet().leave(worker);
    tryTerminate();
    if (control().state() >= RunState::STOP) return true;
    std::exception_ptr failure;
    if (abruptly || (!coreTimesOut() && control().workers() < coreSize()))
        failure = addWorker(nullptr, Limit::MAXIMUM).failure;
    // If another thread has taken the place meanwhile, its start may fail too.
    for (;; failure = nullptr) {
        if (!failure && hasBacklog()) failure = ensureWorker();
        if (!failure || !couldStay) return true;
        if (reserveWorker(false, Limit::MAXIMUM)) break;
    }
    workerSet().rejoin(worker);
    control_.confirmWorker();
    return false;
}

}  // namespace juc::detail
