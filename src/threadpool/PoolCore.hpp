#pragma once

#include <juc/Semaphore.hpp>
#include <juc/ThreadPoolExecutor.hpp>

#include "executor/ControlWord.hpp"
#include "executor/PoolLife.hpp"
#include "executor/Scheduler.hpp"
#include "threadpool/GrowFirstQueue.hpp"
#include "threadpool/Guarded.hpp"
#include "threadpool/StarvationWatch.hpp"
#include "threadpool/WaitingRoom.hpp"

namespace juc::detail {

/// The machinery of ThreadPoolExecutor, in four files: Submission.cpp, Workers.cpp, Settings.cpp and Shutdown.cpp.
///
/// No accepted task is stranded, because whoever could strand one writes and then looks:
///  - a submitter queues its task and then reads the control word. If the pool has shut down it takes the task
///    back, and if no worker has started it starts one;
///  - shutdown, and a worker that retires, change the control word and then look at the queue.
///
/// Both steps are sequentially consistent, so at least one side sees the other. Taking the task back is an ordinary
/// removal from the queue, so it either wins against the workers and shutdownNow(), or leaves the task to them.
class PoolCore final : public PoolLife, public std::enable_shared_from_this<PoolCore> {
public:
    PoolCore(ThreadPoolExecutor& owner, int coreSize, int maximumSize, Duration keepAlive,
             ThreadPoolExecutor::Queue queue, ThreadFactory factory, RejectedExecutionHandler handler);

    static PoolCore& of(const ThreadPoolExecutor& pool) noexcept { return *pool.core_; }

    /// Makes this the core of a scheduled pool, whose queue is `scheduler`'s.
    void setScheduler(Scheduler& scheduler, const std::type_info& poolType) noexcept;
    Scheduler& scheduler() const noexcept { return *scheduler_; }

    // Submission.cpp

    /// How an attempt to add a worker ended.
    struct Start {
        bool started = false;
        std::exception_ptr failure;  // null if the pool had no use for one
    };

    void execute(Runnable&& task);
    void schedule(Runnable&& task);

    /// Queues `task` by calling `offer`, and makes sure that it will run. Returns false, with `task` still the
    /// caller's, if the queue refuses it or the pool has shut down.
    template <std::predicate Offer>
    [[gnu::always_inline]] bool enqueue(Runnable& task, const Offer& offer) {
        // Once it is queued, the task can run and be freed, and another can have its address.
        const std::uint64_t id = Access::node(task)->id();
        const bool isContinuation = Access::node(task)->isContinuation();
        if (!control().isRunning() || !offer()) [[unlikely]]
            return false;
        if (const auto now = control(); now.isRunning() && now.hasStartedWorker()) [[likely]]
            return true;
        task = takeBackIfStranded(id, isContinuation);
        return !task;
    }

    /// Up to the maximum size. It moves from `task` only if the worker starts.
    Start runOnNewWorker(Runnable& task);

    /// Runs `task` on a thread that is no worker, but that termination waits for. False if the pool has shut down.
    bool runOnOverflowThread(const Runnable& task, const ThreadFactory& threads);

    /// Accepts a Continuation that would be rejected, unless the pool has stopped.
    [[gnu::noinline]] void putInWaitingRoom(Runnable task,
                                            WaitingRoom::Position position = WaitingRoom::Position::BEHIND_QUEUE);

    /// Runs `task` here, or discards it after shutdown.
    void runOnCaller(const Runnable& task);

    /// Takes out the first task that matches, or else gives null.
    Runnable extract(BlockingQueue<Runnable>::Predicate matches);
    bool remove(FutureCore& future);
    void purge();

    // Workers.cpp

    bool prestartCoreThread();

    /// A scheduled pool grows to its core size, or to one thread, as timers are queued.
    void startWorkerForTimer() {
        if (control().workers() < std::max(coreSize(), 1)) [[unlikely]]
            addWorker(nullptr, coreSize() > 0 ? Limit::CORE : Limit::ONE);
    }

    /// Whether the user's object is of a subclass, which may have hooks. That is decided at its first use.
    bool isSubclassed() noexcept;

    // Settings.cpp

    int coreSize() const noexcept { return coreSize_.load(); }
    int maximumSize() const noexcept { return maximumSize_.load(); }
    Duration keepAlive() const noexcept { return keepAlive_.load(); }
    bool coreTimesOut() const noexcept { return coreTimesOut_.load(); }
    void setCoreSize(int size);
    void setMaximumSize(int size);
    void setKeepAlive(Duration time);
    void setCoreTimesOut(bool allow);
    void setHandler(RejectedExecutionHandler newHandler);
    /// Makes the workers record the type of each task, for AbortWithReportPolicy.
    void recordTaskTypes() noexcept { recordsTaskTypes_.store(true, std::memory_order_relaxed); }
    /// Call this before any worker has started.
    void setSpinTime(Duration time) noexcept { spinTime_ = time; }
    std::string toString() const;

    /// "Task <task> rejected from <pool>".
    std::string describeRejection(const Runnable& task) const;

    BlockingQueue<Runnable>& queue() const noexcept { return *queue_; }
    ControlWord::Value control() const noexcept { return control_.load(); }

    // Shutdown.cpp

    void shutdown();
    std::vector<Runnable> shutdownNow();

    /// Call this after anything that may have emptied the queue or removed the last worker.
    void tryTerminate() noexcept;

    /// The user's object is in its destructor, where its subclass parts have gone.
    void onOwnerDestroyed() noexcept;

    Guarded<ThreadFactory> factory;
    Guarded<RejectedExecutionHandler> handler;

    /// WaitForRoomPolicy holds it while it blocks on the queue. It is fair.
    Semaphore blockedSubmitterPermit{1, true};

private:
    enum class Limit { ONE, CORE, MAXIMUM };

    [[gnu::noinline]] bool runOnNewCoreWorker(Runnable& task);
    [[gnu::noinline]] bool runOnIdleOrNewWorker(Runnable& task);
    void executeOnNewWorkerOrReject(Runnable& task);
    [[gnu::noinline]] Runnable takeBackIfStranded(std::uint64_t id, bool isContinuation);
    [[noreturn, gnu::noinline]] void throwNoThread(const std::exception_ptr& cause);
    void reject(Runnable& task, const std::exception_ptr& noThread = {});

    [[gnu::noinline]] void dropContinuationsIfStopped();
    bool hasBacklog() const { return !waitingRoom_.isEmpty() || !queue_->isEmpty(); }
    bool reserveWorker(bool hasTask, Limit limit);
    /// Moves from `firstTask`, which may be null, only if it starts.
    Start addWorker(Runnable* firstTask, Limit limit);
    /// Returns why not, if the queue needs a worker and there is none.
    std::exception_ptr ensureWorker();
    void work(Worker& worker);
    void runTasks(Worker& worker);
    Runnable nextTask(Parker& parker);
    /// Null after a timeout, and empty if the wait was cut short.
    std::optional<Runnable> awaitTask(Parker& parker, bool mayRetire, bool overdue);
    Runnable pollQueue(bool mayRetire, bool overdue);
    [[gnu::noinline]] void runWithHooks(ThreadPoolExecutor& hooks, const Worker& worker, const Runnable& task);
    bool leave(Worker& worker, bool abruptly, bool couldStay) noexcept;

    void windDown() override;
    void stop() override { shutdownNow(); }

    // Read for every task, and seldom written.
    alignas(falseSharingRange) ControlWord control_;
    Atomic<int> coreSize_;
    Atomic<int> maximumSize_;
    Atomic<Duration> keepAlive_;
    Atomic<bool> coreTimesOut_{false};
    Atomic<bool> recordsTaskTypes_{false};
    const ThreadPoolExecutor::Queue queue_;
    GrowFirstQueue* growFirstQueue_ = nullptr;  // queue_, if it is one
    Duration spinTime_ = getDefaultSpinTime();
    bool pollsInSlices_ = false;
    Scheduler* scheduler_ = nullptr;  // queue_ keeps it alive
    ThreadPoolExecutor& owner_;
    Atomic<ThreadPoolExecutor*> hooks_{nullptr};  // the owner, while it is a whole subclass
    Atomic<const std::type_info*> plainType_;     // null once the owner's type has been looked at

    alignas(falseSharingRange) Mutex settingsMutex_;
    WaitingRoom waitingRoom_;
    bool ownerDestroyed_ = false;
    alignas(falseSharingRange) StarvationWatch starvationWatch_{*this};  // written whenever a worker blocks
};

}  // namespace juc::detail
