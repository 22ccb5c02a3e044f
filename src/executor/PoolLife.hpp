#pragma once

#include <juc/CountDownLatch.hpp>
#include <juc/Executor.hpp>

#include "base/Process.hpp"
#include "executor/Meters.hpp"
#include "executor/WorkerSet.hpp"
#include "sync/Visit.hpp"

namespace juc::detail {

/// The part of a pool that its workers share, and that outlives the user's object if it has to. This base holds the
/// lifetime rules, which are the same for every kind of pool.
class PoolLife : public Visited {
public:
    PoolLife(const PoolLife&) = delete;
    PoolLife& operator=(const PoolLife&) = delete;

    WorkerSet& workerSet() noexcept { return workerSet_; }
    const WorkerSet& workerSet() const noexcept { return workerSet_; }

    /// The threads that a rejection policy has started.
    WorkerSet& overflow() noexcept { return overflow_; }

    Meters& meters() noexcept { return meters_; }
    PoolStats stats(std::int64_t queued) const;

    /// Whether the calling thread is one that termination has to wait for.
    bool isOwnThread() const noexcept;

    /// @throws IllegalStateException if it is
    void refuseCloseOnOwnThread() const;

    /// A pool that was inherited by fork() counts as terminated: it will never run a task in this process.
    bool isTerminated() const noexcept { return termination_.getCount() == 0 || isInheritedByFork(); }

    /// `retryStart` is for a pool that has shut down with tasks and no thread: it tries to start one, and returns
    /// whether it has to be called again.
    bool awaitTermination(Duration timeout, FunctionRef<bool()> retryStart) const;

    /// In a forked child the workers are gone, and any lock may be held.
    bool isInheritedByFork() const noexcept { return forkDetector_.isInherited(); }

    /// @throws RejectedExecutionException in a forked child
    void refuseAfterFork() const {
        if (isInheritedByFork()) throwForked();
    }

    /// For the destructor: whether exit() need not wait for this pool, because it has static storage duration or a
    /// static owner, and only daemon threads. Such a pool is destroyed by the thread inside exit(). A local of a
    /// static destructor is too, but that same destructor has started it.
    bool isExpendable() const {
        return workerSet_.areDaemons() && process::getExitHandlerId() > workerSet_.getStartingExitHandlerId();
    }

    /// What the destructor does. Returns false if the pool has to be left to terminate by itself.
    bool drain() noexcept;

    /// Drains, and deletes the user's object: now, or on the thread that terminates the pool.
    void drainAndDelete(Executor* owner) noexcept;

    /// Call this after drain(), before any part of `owner` is destroyed.
    void invalidateBorrows(Executor& owner) const noexcept {
        Borrow::invalidateAll(owner, !isInheritedByFork() && !abandonedAtExit_);
    }

    /// The destructor's last step. In a forked child nothing of the pool can be trusted, and at exit daemon threads
    /// may go on calling it; then it is never freed.
    static void keepIfUnsafeToFree(const std::shared_ptr<PoolLife>& pool) noexcept;

protected:
    PoolLife();
    ~PoolLife() = default;

    /// Marks the calling thread as one that termination waits for.
    class OwnThread {
    public:
        explicit OwnThread(const PoolLife& pool) noexcept : pool_(pool), outer_(std::exchange(innermost, this)) {}
        OwnThread(const OwnThread&) = delete;
        OwnThread& operator=(const OwnThread&) = delete;
        ~OwnThread() { innermost = outer_; }

    private:
        friend class PoolLife;

        static JUC_THREAD_WORD const OwnThread* innermost;

        const PoolLife& pool_;
        const OwnThread* outer_;
    };

    /// The calling thread's parker, without which it cannot run a task. It waits for the memory if need be.
    static Parker& awaitParker() noexcept;

    /// Call this once. The caller keeps this object alive, since the user's may be deleted.
    void announceTermination() noexcept;

private:
    /// Shuts down for the destructor, so that ready work finishes and nothing else holds up termination.
    virtual void windDown() = 0;
    /// As shutdownNow().
    virtual void stop() = 0;

    [[noreturn]] static void throwForked();

    process::ForkDetector forkDetector_;
    Meters meters_;
    WorkerSet workerSet_;
    WorkerSet overflow_;
    CountDownLatch termination_{1};
    bool abandonedAtExit_ = false;
    std::shared_ptr<PoolLife> self_;
    PoolLife* nextKept_ = nullptr;
    Executor* orphan_ = nullptr;
    AdaptiveMutex orphanLock_;
};

}  // namespace juc::detail
