// A request server that prefers a new thread to a wait: its queue declines work while the pool can still grow.
// When two acceptors race for the last thread, the loser's request is rejected and then forced into the queue.
#include <juc/juc.hpp>

#include "Java.hpp"

#include <algorithm>
#include <atomic>
#include <memory>

using namespace juc;

struct EagerPool;

struct GrowFirstQueue : LinkedBlockingQueue<Runnable> {
    EagerPool* pool = nullptr;
    std::unique_ptr<CyclicBarrier> collision;  // when set, holds declined submitters until they can race each other

    explicit GrowFirstQueue(int capacity) : LinkedBlockingQueue(capacity) {}

    using LinkedBlockingQueue::offer;
    bool offer(Runnable&& task) override;

    bool force(Runnable task) { return LinkedBlockingQueue::offer(std::move(task)); }
};

struct EagerPool : ThreadPoolExecutor {
    const std::shared_ptr<GrowFirstQueue> backlog;
    std::atomic<int> unfinished = 0;
    std::atomic<int> forcedCount = 0;
    Runnable lastForced;

    EagerPool(int core, int max, const std::shared_ptr<GrowFirstQueue>& backlog)
        : ThreadPoolExecutor(core, max, 1, TimeUnit::MINUTES, backlog), backlog(backlog) {
        backlog->pool = this;
    }

    void execute(Runnable task) override {
        ++unfinished;
        try {
            ThreadPoolExecutor::execute(task);
        } catch (const RejectedExecutionException&) {
            if (isShutdown() || !backlog->force(task)) {
                --unfinished;
                throw;
            }
            lastForced = task;
            ++forcedCount;
        }
    }

protected:
    void afterExecute(const Runnable& /*task*/, std::exception_ptr /*thrown*/) override { --unfinished; }
};

bool GrowFirstQueue::offer(Runnable&& task) {
    int threads = pool->getPoolSize();
    bool everyThreadBusy = pool->unfinished > threads;
    if (!everyThreadBusy || threads == pool->getMaximumPoolSize())
        return LinkedBlockingQueue::offer(std::move(task));
    try {
        if (collision) collision->await();
    } catch (const Exception&) {  // InterruptedException or BrokenBarrierException
        throw IllegalStateException("the other acceptor is gone");
    }
    return false;
}

Semaphore started(0);
CountDownLatch database(1);
LinkedBlockingQueue<int> served;

bool accept(EagerPool& pool, int id) {
    try {
        pool.submit([id] {
            started.release();
            database.await();
            return served.add(id);
        });
        return true;
    } catch (const RejectedExecutionException&) {
        return false;
    }
}

void report(const std::string& event, const EagerPool& pool) {
    println({event, ": pool=", pool.getPoolSize(), " queue=", pool.getQueue().size(),
             " unfinished=", pool.unfinished.load(), " forced=", pool.forcedCount.load()});
}

int main() {
    auto backlog = make<GrowFirstQueue>(3);
    auto pool = make<EagerPool>(2, 5, backlog);  // from make, a subclass drains before its destructor runs
    report(concat({"prestarted ", pool->prestartAllCoreThreads()}), *pool);
    for (int id = 1; id <= 4; id++) {
        accept(*pool, id);
        started.acquire();
        report(concat({"request ", id, " running"}), *pool);
    }

    backlog->collision = std::make_unique<CyclicBarrier>(2);
    Thread secondAcceptor([&] { accept(*pool, 5); }, "acceptor-2");
    secondAcceptor.start();
    accept(*pool, 6);
    secondAcceptor.join();
    backlog->collision = nullptr;
    started.acquire();
    report("requests 5 and 6 raced", *pool);
    println({"the rejected task itself is queued: ", pool->getQueue().peek() == pool->lastForced});

    for (int id = 7; id <= 9; id++) {
        report(concat({"request ", id, accept(*pool, id) ? " queued" : " refused"}), *pool);
    }

    pool->shutdown();
    database.countDown();
    pool->awaitTermination(10, TimeUnit::SECONDS);
    report(concat({"request 10 after shutdown", accept(*pool, 10) ? " queued" : " refused"}), *pool);
    std::vector<int> ids;
    served.drainTo(ids);
    std::sort(ids.begin(), ids.end());
    println({"served ", ids, ", largest pool ", pool->getLargestPoolSize()});
}
