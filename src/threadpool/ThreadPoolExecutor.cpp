#include <juc/ThreadPoolExecutor.hpp>

#include "threadpool/PoolCore.hpp"

// A method whose effect can let another thread destroy the pool works on a copy of core_.

namespace juc {

ThreadPoolExecutor::ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, Duration keepAliveTime,
                                       Queue workQueue, ThreadFactory threadFactory,
                                       RejectedExecutionHandler handler)
    : core_(std::make_shared<detail::PoolCore>(*this, corePoolSize, maximumPoolSize, keepAliveTime,
                                               std::move(workQueue), std::move(threadFactory),
                                               std::move(handler))) {}

ThreadPoolExecutor::ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, Duration keepAliveTime,
                                       Queue workQueue, RejectedExecutionHandler handler)
    : ThreadPoolExecutor(corePoolSize, maximumPoolSize, keepAliveTime, std::move(workQueue),
                         detail::newDefaultThreadFactory(), std::move(handler)) {}

ThreadPoolExecutor::ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, std::int64_t keepAliveTime,
                                       TimeUnit unit, Queue workQueue, ThreadFactory threadFactory,
                                       RejectedExecutionHandler handler)
    : ThreadPoolExecutor(corePoolSize, maximumPoolSize, {keepAliveTime, unit}, std::move(workQueue),
                         std::move(threadFactory), std::move(handler)) {}

ThreadPoolExecutor::ThreadPoolExecutor(int corePoolSize, int maximumPoolSize, std::int64_t keepAliveTime,
                                       TimeUnit unit, Queue workQueue, RejectedExecutionHandler handler)
    : ThreadPoolExecutor(corePoolSize, maximumPoolSize, {keepAliveTime, unit}, std::move(workQueue),
                         std::move(handler)) {}

ThreadPoolExecutor::~ThreadPoolExecutor() {
    core_->onOwnerDestroyed();
    core_->invalidateBorrows(*this);
    detail::PoolLife::keepIfUnsafeToFree(core_);
}

void ThreadPoolExecutor::dispose() noexcept {
    std::shared_ptr(core_)->drainAndDelete(this);
}

[[gnu::flatten]] void ThreadPoolExecutor::execute(Runnable task) {
    core_->execute(std::move(task));
}

void ThreadPoolExecutor::shutdown() {
    std::shared_ptr(core_)->shutdown();
}
std::vector<Runnable> ThreadPoolExecutor::shutdownNow() {
    return std::shared_ptr(core_)->shutdownNow();
}
bool ThreadPoolExecutor::isShutdown() const {
    return !core_->control().isRunning() || core_->isInheritedByFork();
}
bool ThreadPoolExecutor::isTerminating() const {
    return isShutdown() && !core_->isTerminated();
}
bool ThreadPoolExecutor::isTerminated() const {
    return core_->isTerminated();
}
bool ThreadPoolExecutor::awaitTermination(Duration timeout) {
    const auto core = core_;
    const auto lacksWorker = [&] {
        const auto seen = core->control();
        return seen.state() == detail::RunState::SHUTDOWN && !seen.hasStartedWorker();
    };
    return core->awaitTermination(timeout, [&] {
        if (lacksWorker()) core->shutdown();
        return lacksWorker();
    });
}

void ThreadPoolExecutor::close() {
    if (core_->isInheritedByFork()) return;  // no worker is left to terminate it
    core_->refuseCloseOnOwnThread();
    ExecutorService::close();
}

bool ThreadPoolExecutor::prestartCoreThread() {
    return std::shared_ptr(core_)->prestartCoreThread();
}

int ThreadPoolExecutor::prestartAllCoreThreads() {
    int started = 0;
    for (const auto core = core_; core->prestartCoreThread();) ++started;
    return started;
}

bool ThreadPoolExecutor::remove(const Runnable& task) {
    if (detail::Timer* timer = detail::Timer::of(task)) return std::shared_ptr(core_)->remove(*timer);
    return static_cast<bool>(
        std::shared_ptr(core_)->extract([&](const Runnable& queued) { return queued == task; }));
}

bool ThreadPoolExecutor::remove(const AnyFuture& future) {
    return future && std::shared_ptr(core_)->remove(*detail::Access::node(future));
}

void ThreadPoolExecutor::purge() {
    std::shared_ptr(core_)->purge();
}
BlockingQueue<Runnable>& ThreadPoolExecutor::getQueue() const {
    return core_->queue();
}
int ThreadPoolExecutor::getCorePoolSize() const {
    return core_->coreSize();
}
void ThreadPoolExecutor::setCorePoolSize(int corePoolSize) {
    std::shared_ptr(core_)->setCoreSize(corePoolSize);
}
int ThreadPoolExecutor::getMaximumPoolSize() const {
    return core_->maximumSize();
}
void ThreadPoolExecutor::setMaximumPoolSize(int maximumPoolSize) {
    core_->setMaximumSize(maximumPoolSize);
}
Duration ThreadPoolExecutor::getKeepAliveTime() const {
    return core_->keepAlive();
}
void ThreadPoolExecutor::setKeepAliveTime(Duration keepAliveTime) {
    core_->setKeepAlive(keepAliveTime);
}
bool ThreadPoolExecutor::allowsCoreThreadTimeOut() const {
    return core_->coreTimesOut();
}
void ThreadPoolExecutor::allowCoreThreadTimeOut(bool allow) {
    core_->setCoreTimesOut(allow);
}
ThreadFactory ThreadPoolExecutor::getThreadFactory() const {
    return core_->factory.get();
}

void ThreadPoolExecutor::setThreadFactory(ThreadFactory threadFactory) {
    core_->factory.set(detail::requireNonNull(std::move(threadFactory), "threadFactory"));
}

RejectedExecutionHandler ThreadPoolExecutor::getRejectedExecutionHandler() const {
    return core_->handler.get();
}

void ThreadPoolExecutor::setRejectedExecutionHandler(RejectedExecutionHandler handler) {
    core_->setHandler(std::move(handler));
}

int ThreadPoolExecutor::getPoolSize() const {
    return core_->workerSet().size();
}
int ThreadPoolExecutor::getLargestPoolSize() const {
    return core_->workerSet().largestSize();
}
int ThreadPoolExecutor::getActiveCount() const {
    return core_->workerSet().figures().active;
}
std::int64_t ThreadPoolExecutor::getCompletedTaskCount() const {
    return core_->workerSet().figures().completed;
}

std::int64_t ThreadPoolExecutor::getTaskCount() const {
    const auto figures = core_->workerSet().figures();
    return figures.completed + figures.active + core_->queue().size();
}

PoolStats ThreadPoolExecutor::stats() const {
    return core_->stats(core_->queue().size());
}

void ThreadPoolExecutor::enableHistograms(bool enable) {
    core_->meters().enableHistograms(enable);
}

std::string ThreadPoolExecutor::toString() const {
    return core_->toString();
}

void ThreadPoolExecutor::beforeExecute(const Thread& /*worker*/, const Runnable& /*task*/) {}
// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is what subclasses override.
void ThreadPoolExecutor::afterExecute(const Runnable& /*task*/, std::exception_ptr /*thrown*/) {}
void ThreadPoolExecutor::terminated() {}

}  // namespace juc
