#include <juc/Executors.hpp>
#include <juc/LinkedBlockingQueue.hpp>
#include <juc/Sizing.hpp>
#include <juc/SynchronousQueue.hpp>

#include "executor/Forwarding.hpp"

namespace juc {

std::shared_ptr<ThreadPoolExecutor> Executors::newFixedThreadPool(int nThreads, ThreadFactory threadFactory) {
    detail::requirePositive(nThreads, "nThreads");
    return std::make_shared<ThreadPoolExecutor>(nThreads, nThreads, Duration(),
                                                std::make_shared<LinkedBlockingQueue<Runnable>>(),
                                                std::move(threadFactory));
}

std::shared_ptr<ThreadPoolExecutor> Executors::newCachedThreadPool(ThreadFactory threadFactory) {
    return std::make_shared<ThreadPoolExecutor>(0, INT_MAX, Duration(60, TimeUnit::SECONDS),
                                                std::make_shared<SynchronousQueue<Runnable>>(),
                                                std::move(threadFactory));
}

std::shared_ptr<ExecutorService> Executors::newSingleThreadExecutor(ThreadFactory threadFactory) {
    return unconfigurableExecutorService(newFixedThreadPool(1, std::move(threadFactory)));
}

std::shared_ptr<ScheduledThreadPoolExecutor> Executors::newScheduledThreadPool(int corePoolSize,
                                                                               ThreadFactory threadFactory) {
    return std::make_shared<ScheduledThreadPoolExecutor>(corePoolSize, std::move(threadFactory));
}

std::shared_ptr<ScheduledExecutorService> Executors::newSingleThreadScheduledExecutor(ThreadFactory threadFactory) {
    return unconfigurableScheduledExecutorService(newScheduledThreadPool(1, std::move(threadFactory)));
}

std::shared_ptr<ExecutorService> Executors::unconfigurableExecutorService(ExecutorRef<ExecutorService> executor) {
    return std::make_shared<detail::Forwarding>(executor);
}

std::shared_ptr<ScheduledExecutorService> Executors::unconfigurableScheduledExecutorService(
    ExecutorRef<ScheduledExecutorService> executor) {
    return std::make_shared<detail::ScheduledForwarding>(executor);
}

std::shared_ptr<ForkJoinPool> Executors::newWorkStealingPool() {
    return newWorkStealingPool(availableProcessors());
}

std::shared_ptr<ForkJoinPool> Executors::newWorkStealingPool(int parallelism) {
    return std::make_shared<ForkJoinPool>(parallelism, nullptr, nullptr, true);
}

Callable<void> Executors::callable(Runnable task) {
    return detail::RunnableWithResult<bool>(std::move(task), true);
}

}  // namespace juc
