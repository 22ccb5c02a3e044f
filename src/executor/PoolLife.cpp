#include "executor/PoolLife.hpp"

#include <juc/detail/sync/Replaceable.hpp>

#include "future/Blocking.hpp"
#include "task/Trampoline.hpp"
#include "thread/Uncaught.hpp"

namespace juc::detail {
namespace {

// At exit, a daemon task gets this long to notice its interrupt before the statics that it may use are destroyed.
constexpr Duration graceAtExit(100, TimeUnit::MILLISECONDS);

// How often a thread that waits for termination tries to start a worker that the queue lacks.
constexpr Duration timeBetweenStarts(50, TimeUnit::MILLISECONDS);

// In a forked child, a thread that was a worker waits as any other thread does, without involving its pool.
void clearBlockingHooks() noexcept {
    BlockingPolicy::current = nullptr;
    Replaceable::current = nullptr;
    BlockingScope::resetInChild();
}

}  // namespace

JUC_THREAD_WORD const PoolLife::OwnThread* PoolLife::OwnThread::innermost = nullptr;

PoolLife::PoolLife() {
    process::registerChildHandler<clearBlockingHooks>();
    Parker::current();  // the destructor usually runs on this thread, and needs a parker to sleep
}

PoolStats PoolLife::stats(std::int64_t queued) const {
    PoolStats stats;
    const WorkerSet::WorkerStats figures = workerSet_.figures();
    stats.threads = figures.size;
    stats.active = figures.active;
    stats.completed = figures.completed;
    stats.queued = queued;
    meters_.fill(stats);
    return stats;
}

bool PoolLife::isOwnThread() const noexcept {
    for (const OwnThread* mark = OwnThread::innermost; mark != nullptr; mark = mark->outer_) {
        if (&mark->pool_ == this) return true;
    }
    return false;
}

void PoolLife::refuseCloseOnOwnThread() const {
    if (isOwnThread() && !isTerminated()) {
        throw IllegalStateException(
            "close() on the pool's own thread would wait for itself: call shutdown() there");
    }
}

bool PoolLife::awaitTermination(Duration timeout, FunctionRef<bool()> retryStart) const {
    if (isTerminated() || timeout <= Duration()) return isTerminated();
    const auto deadline = Deadline::after(timeout);
    while (retryStart() && deadline.remaining() > timeBetweenStarts) {
        if (termination_.await(timeBetweenStarts)) return true;
    }
    return isTerminated() || termination_.await(deadline.remaining());
}

Parker& PoolLife::awaitParker() noexcept {
    for (Backoff backoff; tryInvoke(Parker::current);) backoff.pause();
    return *currentParker;
}

[[gnu::noinline]] void PoolLife::throwForked() {
    throw RejectedExecutionException(
        "this pool was made before fork(), and its threads are not in the child: make a new one");
}

bool PoolLife::drain() noexcept {
    const bool expendable = isExpendable();
    if (expendable) {
        abandonedAtExit_ = true;
        if (!isOwnThread()) overflow_.joinNonDaemons();
    } else if (hasVisitors()) {
        const BlockingScope blocking(BlockingScope::Cause::POOL_DESTRUCTOR);  // a caller-runs task may need a stage
        awaitVisitors();
    }
    if (const auto thrown = tryInvoke([&] { expendable ? stop() : windDown(); })) reportUncaught(thrown);
    if (isOwnThread()) return isTerminated();
    const Duration timeout = expendable ? graceAtExit : Duration::forever();
    const auto awaitTerminated = [&] {
        const BlockingScope blocking(BlockingScope::Cause::POOL_DESTRUCTOR);
        Replaceable::run([&] { termination_.wait(timeout, Interruptible::NO); });
    };
    if (!isTerminated() && tryInvoke(awaitTerminated)) {
        // There is no memory for the parker that sleeping takes.
        const Deadline limit = Deadline::after(timeout);
        for (Backoff backoff; !isTerminated() && !limit.hasPassed();) backoff.pause();
    }
    if (!isTerminated()) return false;
    const Deadline deadline = Deadline::after(timeout);
    workerSet_.joinDeparted(deadline);
    overflow_.joinDeparted(deadline);
    return true;
}

void PoolLife::drainAndDelete(Executor* owner) noexcept {
    if (!isInheritedByFork() && !drain()) {
        const std::lock_guard guard(orphanLock_);
        if (!isTerminated()) orphan_ = std::exchange(owner, nullptr);
    }
    if (owner != nullptr) invalidateBorrows(*owner);
    delete owner;
}

void PoolLife::announceTermination() noexcept {
    termination_.countDown();
    std::unique_lock guard(orphanLock_);
    Executor* orphan = std::exchange(orphan_, nullptr);
    guard.unlock();
    if (orphan != nullptr) invalidateBorrows(*orphan);
    delete orphan;
}

void PoolLife::keepIfUnsafeToFree(const std::shared_ptr<PoolLife>& pool) noexcept {
    if (!pool->isInheritedByFork() && !pool->abandonedAtExit_) return;
    static Atomic<PoolLife*> kept{nullptr};  // so that leak checkers can still reach them
    pool->self_ = pool;
    pool->nextKept_ = kept.exchange(pool.get());
}

}  // namespace juc::detail
