#include <juc/ScheduledThreadPoolExecutor.hpp>

#include "threadpool/PoolCore.hpp"

namespace juc {
namespace {

// A scheduled pool's queue never refuses, so this applies only when the core size is zero.
constexpr Duration defaultKeepAlive(10, TimeUnit::MILLISECONDS);

class PoolScheduler final : public detail::Scheduler {
public:
    /// The scheduler's queue, which keeps the scheduler alive.
    static ThreadPoolExecutor::Queue newQueue() {
        const auto scheduler = std::make_shared<detail::Observer<PoolScheduler>>(
            detail::Observer<PoolScheduler>::adopt(new PoolScheduler));
        return {scheduler, &(*scheduler)->queue()};
    }

    std::int64_t now() const noexcept override { return detail::platform::now(); }

    std::weak_ptr<detail::PoolCore> pool;

private:
    void onRequeued() override {
        if (const auto core = pool.lock()) core->startWorkerForTimer();
    }

    void onShrunk() noexcept override {
        if (const auto core = pool.lock()) core->tryTerminate();
    }
};

}  // namespace

ScheduledThreadPoolExecutor::ScheduledThreadPoolExecutor(int corePoolSize, ThreadFactory threadFactory,
                                                         RejectedExecutionHandler handler)
    : ThreadPoolExecutor(corePoolSize, INT_MAX, defaultKeepAlive, PoolScheduler::newQueue(),
                         std::move(threadFactory), std::move(handler)) {
    auto& scheduler = static_cast<PoolScheduler&>(static_cast<detail::DelayedWorkQueue&>(getQueue()).host());
    scheduler.pool = core_;
    core_->setScheduler(scheduler, typeid(ScheduledThreadPoolExecutor));
}

ScheduledThreadPoolExecutor::ScheduledThreadPoolExecutor(int corePoolSize, RejectedExecutionHandler handler)
    : ScheduledThreadPoolExecutor(corePoolSize, detail::newDefaultThreadFactory(), std::move(handler)) {}

// The tasks that are still running may schedule others, so this part of the object has to last until they end.
ScheduledThreadPoolExecutor::~ScheduledThreadPoolExecutor() {
    core_->onOwnerDestroyed();
    core_->invalidateBorrows(*this);
}

void ScheduledThreadPoolExecutor::execute(Runnable task) {
    ScheduledExecutorService::execute(std::move(task));
}

[[gnu::flatten]] void ScheduledThreadPoolExecutor::scheduleOnce(detail::NewTask& task, Duration delay) {
    detail::PoolCore& core = *core_;
    if (core.isSubclassed()) [[unlikely]]
        return ScheduledExecutorService::scheduleOnce(task, delay);
    auto& timer = static_cast<detail::Timer&>(*task.future);
    timer.setHost(core.scheduler());
    timer.start(delay);
    core.schedule(std::move(task.runnable));
}

void ScheduledThreadPoolExecutor::scheduleTask(ScheduledTask task) {
    if (core_->isSubclassed()) task.decorate([this](Runnable body) { return decorateTask(std::move(body)); });
    core_->schedule(core_->scheduler().adopt(std::move(task)));
}

Runnable ScheduledThreadPoolExecutor::decorateTask(Runnable task) {
    return task;
}

bool ScheduledThreadPoolExecutor::getRemoveOnCancelPolicy() const {
    return core_->scheduler().removeOnCancel.load();
}
void ScheduledThreadPoolExecutor::setRemoveOnCancelPolicy(bool remove) {
    core_->scheduler().removeOnCancel.store(remove);
}

bool ScheduledThreadPoolExecutor::getExecuteExistingDelayedTasksAfterShutdownPolicy() const {
    return core_->scheduler().runDelayedAfterShutdown.load();
}

void ScheduledThreadPoolExecutor::setExecuteExistingDelayedTasksAfterShutdownPolicy(bool execute) {
    const auto core = core_;
    core->scheduler().runDelayedAfterShutdown.store(execute);
    if (!execute) core->scheduler().sweep();
}

bool ScheduledThreadPoolExecutor::getContinueExistingPeriodicTasksAfterShutdownPolicy() const {
    return core_->scheduler().runPeriodicAfterShutdown.load();
}

void ScheduledThreadPoolExecutor::setContinueExistingPeriodicTasksAfterShutdownPolicy(bool goOn) {
    const auto core = core_;
    core->scheduler().runPeriodicAfterShutdown.store(goOn);
    if (!goOn) core->scheduler().sweep();
}

}  // namespace juc
