// A pool's settings, at construction and while it runs.

#include <juc/AbortWithReportPolicy.hpp>
#include <juc/ChainPolicy.hpp>

#include "base/Text.hpp"
#include "threadpool/PoolCore.hpp"

namespace juc::detail {
namespace {

void checkSizes(int coreSize, int maximumSize) {
    requireNonNegative(coreSize, "corePoolSize");
    requirePositive(maximumSize, "maximumPoolSize");
    if (coreSize > maximumSize) {
        throw IllegalArgumentException("corePoolSize (" + std::to_string(coreSize) +
                                       ") must be at most maximumPoolSize (" + std::to_string(maximumSize) + ')');
    }
}

void checkKeepAlive(Duration time, bool coreTimesOut) {
    if (time < Duration()) throwBadDuration("keepAliveTime", "zero or more", time);
    if (time == Duration() && coreTimesOut)
        throwBadDuration("keepAliveTime", "positive if core threads may time out", time);
}

}  // namespace

PoolCore::PoolCore(ThreadPoolExecutor& owner, int coreSize, int maximumSize, Duration keepAlive,
                   ThreadPoolExecutor::Queue queue, ThreadFactory threadFactory,
                   RejectedExecutionHandler rejectionHandler)
    : factory(std::move(threadFactory)),
      handler(nullptr),
      coreSize_(coreSize),
      maximumSize_(maximumSize),
      keepAlive_(keepAlive),
      queue_(std::move(queue)),
      owner_(owner),
      plainType_(&typeid(ThreadPoolExecutor)) {
    checkSizes(coreSize, maximumSize);
    checkKeepAlive(keepAlive, false);
    pollsInSlices_ = !requireNonNull(queue_, "workQueue")->waitsInterruptibly();
    growFirstQueue_ = dynamic_cast<GrowFirstQueue*>(queue_.get());
    setHandler(std::move(rejectionHandler));
    requireNonNull(factory.get(), "threadFactory");
}

void PoolCore::setScheduler(Scheduler& scheduler, const std::type_info& poolType) noexcept {
    scheduler_ = &scheduler;
    plainType_.store(&poolType);
}

// A reporting policy that is wrapped in some other handler turns the recording on at its first call.
void PoolCore::setHandler(RejectedExecutionHandler newHandler) {
    requireNonNull(newHandler, "handler");
    if (newHandler.as<AbortWithReportPolicy>() != nullptr || newHandler.as<ChainPolicy>() != nullptr)
        recordTaskTypes();
    handler.set(std::move(newHandler));
}

void PoolCore::setCoreSize(int size) {
    std::unique_lock guard(settingsMutex_);
    checkSizes(size, maximumSize());
    const int growth = size - coreSize_.exchange(size);
    guard.unlock();
    if (control().workers() > size) {
        workerSet().interruptIdleWorkers();
        return;
    }
    // Threads for the tasks that are waiting, and no more.
    for (int remaining = std::min(growth, queue_->size());
         remaining > 0 && prestartCoreThread() && !queue_->isEmpty();)
        --remaining;
}

void PoolCore::setMaximumSize(int size) {
    const std::lock_guard guard(settingsMutex_);
    checkSizes(coreSize(), size);
    maximumSize_.store(size);
    if (control().workers() > size) workerSet().interruptIdleWorkers();
}

void PoolCore::setKeepAlive(Duration time) {
    const std::lock_guard guard(settingsMutex_);
    checkKeepAlive(time, coreTimesOut());
    if (time < keepAlive_.exchange(time)) workerSet().interruptIdleWorkers();
}

void PoolCore::setCoreTimesOut(bool allow) {
    const std::lock_guard guard(settingsMutex_);
    checkKeepAlive(keepAlive(), allow);
    if (!coreTimesOut_.exchange(allow) && allow) workerSet().interruptIdleWorkers();
}

std::string PoolCore::toString() const {
    std::string text;
    const WorkerSet::WorkerStats figures = workerSet().figures();
    appendIdentity(text, scheduler_ != nullptr ? "ScheduledThreadPoolExecutor" : "ThreadPoolExecutor",
                   reinterpret_cast<std::uintptr_t>(&owner_));
    text += control().isRunning() ? "[Running" : isTerminated() ? "[Terminated" : "[Shutting down";
    appendNumber(text += ", pool size = ", figures.size);
    appendNumber(text += ", active threads = ", figures.active);
    appendNumber(text += ", queued tasks = ", queue_->size());
    appendNumber(text += ", completed tasks = ", figures.completed);
    return text + ']';
}

std::string PoolCore::describeRejection(const Runnable& task) const {
    return join({"Task ", task.toString(), " rejected from ", toString()});
}

}  // namespace juc::detail
