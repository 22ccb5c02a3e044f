#include <juc/LinkedBlockingQueue.hpp>
#include <juc/Sizing.hpp>
#include <juc/ThreadPoolBuilder.hpp>

#include "base/Text.hpp"
#include "threadpool/PoolCore.hpp"

namespace juc {
namespace {

int requireBounded(int value, const char* name, const char* requirement) {
    if (value == INT_MAX) detail::throwBadArgument(name, requirement, value);
    return value;
}

}  // namespace

ThreadPoolBuilder& ThreadPoolBuilder::name(std::string name) {
    if (name.empty()) throw IllegalArgumentException("name must have some text, but is empty");
    name_ = std::move(name);
    return *this;
}

ThreadPoolBuilder& ThreadPoolBuilder::daemon(bool daemon) {
    daemon_ = daemon;
    return *this;
}

ThreadPoolBuilder& ThreadPoolBuilder::threadFactory(ThreadFactory factory) {
    factory_ = std::move(detail::requireNonNull(factory, "factory"));
    return *this;
}

ThreadPoolBuilder& ThreadPoolBuilder::threads(int count) {
    return maxThreads(detail::requirePositive(count, "threads")).coreThreads(count);
}

ThreadPoolBuilder& ThreadPoolBuilder::coreThreads(int count) {
    coreThreads_ = requireBounded(detail::requireNonNegative(count, "coreThreads"), "coreThreads", "a real limit");
    return *this;
}

ThreadPoolBuilder& ThreadPoolBuilder::maxThreads(int count) {
    maxThreads_ = requireBounded(detail::requirePositive(count, "maxThreads"), "maxThreads",
                                 "a real limit (or call unboundedThreads())");
    return *this;
}

ThreadPoolBuilder& ThreadPoolBuilder::unboundedThreads() {
    maxThreads_ = INT_MAX;
    return *this;
}

ThreadPoolBuilder& ThreadPoolBuilder::keepAlive(Duration time) {
    if (time < Duration()) detail::throwBadDuration("keepAlive", "zero or more", time);
    keepAlive_ = time;
    return *this;
}

ThreadPoolBuilder& ThreadPoolBuilder::allowCoreThreadTimeOut(bool allow) {
    coreTimesOut_ = allow;
    return *this;
}

ThreadPoolBuilder& ThreadPoolBuilder::queueCapacity(int capacity) {
    detail::requireNonNegative(capacity, "queueCapacity");
    queueCapacity_ = requireBounded(capacity, "queueCapacity", "a real limit (or call unboundedQueue())");
    return *this;
}

ThreadPoolBuilder& ThreadPoolBuilder::unboundedQueue() {
    queueCapacity_ = INT_MAX;
    return *this;
}

ThreadPoolBuilder& ThreadPoolBuilder::growBeforeQueueing(bool grow) {
    growsFirst_ = grow;
    return *this;
}

ThreadPoolBuilder& ThreadPoolBuilder::spinTime(Duration time) {
    if (time < Duration()) detail::throwBadDuration("spinTime", "zero or more", time);
    spinTime_ = time;
    return *this;
}

ThreadPoolBuilder& ThreadPoolBuilder::policy(RejectedExecutionHandler handler) {
    policy_ = std::move(detail::requireNonNull(handler, "handler"));
    return *this;
}

ThreadPoolBuilder& ThreadPoolBuilder::histograms(bool enable) {
    histograms_ = enable;
    return *this;
}

ThreadFactory ThreadPoolBuilder::makeFactory() const {
    if (factory_ && (name_ || daemon_))
        throw IllegalArgumentException("name() and daemon() have no effect beside threadFactory()");
    if (factory_) return factory_;
    return name_ ? ThreadFactory::named(*name_, daemon_) : detail::newDefaultThreadFactory(daemon_);
}

std::shared_ptr<ThreadPoolExecutor> ThreadPoolBuilder::build() const {
    const int core = coreThreads_ ? *coreThreads_ : std::min(availableProcessors(), maxThreads_.value_or(INT_MAX));
    const int maximum = maxThreads_.value_or(std::max(core, 1));
    if (core > maximum) {
        throw IllegalArgumentException("coreThreads (" + std::to_string(core) + ") must be at most maxThreads (" +
                                       std::to_string(maximum) + ')');
    }
    if (queueCapacity_ == INT_MAX && !growsFirst_ && maximum > std::max(core, 1)) {
        throw IllegalArgumentException("maxThreads (" + std::to_string(maximum) +
                                       ") can never be reached, since a pool grows past " + "coreThreads (" +
                                       std::to_string(core) + ") only when its queue is full: call " +
                                       "queueCapacity(n) or growBeforeQueueing()");
    }
    ThreadPoolExecutor::Queue queue;
    if (growsFirst_ || queueCapacity_ == 0) {
        queue = std::make_shared<detail::GrowFirstQueue>(queueCapacity_);
    } else {
        queue = std::make_shared<LinkedBlockingQueue<Runnable>>(queueCapacity_);
    }
    auto pool =
        std::make_shared<ThreadPoolExecutor>(core, maximum, keepAlive_, std::move(queue), makeFactory(), policy_);
    if (spinTime_) detail::PoolCore::of(*pool).setSpinTime(*spinTime_);
    pool->allowCoreThreadTimeOut(coreTimesOut_);
    pool->enableHistograms(histograms_);
    return pool;
}

}  // namespace juc
