// Execute against shutdown, a retiring worker and the destructor.

#include "Ledger.hpp"

namespace schedules {
namespace {

ThreadPoolExecutor::Queue anyQueue() {
    if (oneIn(5)) return std::make_shared<SynchronousQueue<Runnable>>();
    return std::make_shared<LinkedBlockingQueue<Runnable>>(oneOf({1, 2, INT_MAX, INT_MAX}));
}

std::shared_ptr<ThreadPoolExecutor> anyPool(const ThreadFactory& factory = ThreadFactory::named("worker")) {
    const int core = oneOf({0, 0, 1, 2});
    const int maximum = std::max(core, 1 + below(2));
    const Duration keepAlive = shortTime();
    const auto pool = std::make_shared<ThreadPoolExecutor>(core, maximum, keepAlive, anyQueue(), factory);
    pool->allowCoreThreadTimeOut(oneIn(3));
    if (oneIn(4)) pool->setRejectedExecutionHandler(WaitForRoomPolicy(shortTime()));
    return pool;
}

std::shared_ptr<ExecutorService> anyService() {
    if (oneIn(4)) return std::make_shared<ScheduledThreadPoolExecutor>(below(3));
    if (oneIn(3)) return std::make_shared<ForkJoinPool>(1 + below(2));
    return anyPool();
}

void addSubmitters(Actors& actors, Ledger& ledger, Executor& pool) {
    for (int threads = 1 + below(2); threads > 0; --threads) {
        actors.add([&] {
            for (int tasks = 1 + below(3); tasks > 0; --tasks) {
                dawdle();
                ledger.submit([&](Ledger::Task task) { pool.execute(std::move(task)); });
            }
        });
    }
}

void requireTermination(ExecutorService& pool) {
    require(pool.awaitTermination(1h), "the pool terminates");
}

}  // namespace

// Nothing comes afterwards that could rescue a stranded task.
SCENARIO(execute_against_retiring) {
    Ledger ledger;
    const auto pool = anyPool();
    Actors actors;
    addSubmitters(actors, ledger, *pool);
    if (oneIn(3)) dawdle(), pool->setCorePoolSize(below(2));
    if (oneIn(4)) throws<RejectedExecutionException>([&] { pool->execute([] { throw Deliberate(); }); });
    settle();
    ledger.check();
    require(pool->getPoolSize() <= pool->getCorePoolSize(), "surplus workers retire");
}

SCENARIO(execute_against_shutdown) {
    Ledger ledger;
    const auto pool = anyPool();
    if (oneIn(2)) pool->prestartCoreThread();
    Actors actors;
    addSubmitters(actors, ledger, *pool);
    actors.add([&] { requireTermination(*pool); });
    dawdle();
    const int ways = 1 + below(3);
    if ((ways & 1) != 0) pool->shutdown();
    if ((ways & 2) != 0) dawdle(), Ledger::takeBack(pool->shutdownNow());
    requireTermination(*pool);
    require(pool->getPoolSize() == 0, "a terminated pool has no workers");
    actors.join();
    ledger.check();
}

SCENARIO(execute_against_failing_factory) {
    Ledger ledger;
    Count calls;
    const int failing = 1 + below(3);
    const ThreadFactory factory = [&](Runnable body) {
        dawdle();
        if (oneIn(8)) Thread::sleep(300ms);
        return ++calls == failing ? Thread() : Thread(std::move(body), "worker");
    };
    const auto pool = oneIn(3)
                          ? std::shared_ptr<ExecutorService>(std::make_shared<ForkJoinPool>(1 + below(2), factory))
                          : anyPool(factory);
    Actors actors;
    addSubmitters(actors, ledger, *pool);
    if (oneIn(3)) dawdle(), pool->shutdown(), requireTermination(*pool);
    actors.join();
    settle();
    ledger.check();
}

SCENARIO(shutdown_now_interrupts) {
    const auto pool = anyPool();
    Count started;
    Count interrupted;
    Actors actors;
    actors.add([&] {
        for (int count = 0; count < 2; ++count) {
            throws<RejectedExecutionException>([&] {
                pool->execute([&] {
                    ++started;
                    if (throws<InterruptedException>([] { Thread::sleep(1h); })) ++interrupted;
                });
            });
        }
    });
    dawdle();
    pool->shutdownNow();
    requireTermination(*pool);
    require(started == interrupted, "every task that starts is interrupted");
}

static void meetOn(ExecutorService& pool, int tasks) {
    CountDownLatch barrier(tasks);
    std::vector<Future<void>> futures(static_cast<std::size_t>(tasks));
    for (auto& future : futures) future = pool.submit([&] { barrier.countDown(), barrier.await(); });
    for (const auto& future : futures) future.get();
}

// Each worker that is woken has to wake the next.
SCENARIO(barrier_on_idle_workers) {
    const int size = 2 + below(2);
    const auto pool = oneIn(2)   ? std::shared_ptr<ExecutorService>(Executors::newFixedThreadPool(size))
                      : oneIn(2) ? std::shared_ptr<ExecutorService>(Executors::newScheduledThreadPool(size))
                                 : Executors::newWorkStealingPool(size);
    for (int round = 0; round < 2; ++round) {
        meetOn(*pool, size);
        oneIn(3) ? settle() : dawdle();
    }
}

// Workers stand aside for each other in the stream, and have to come back.
SCENARIO(barrier_behind_a_stream) {
    const int size = 2 + below(2);
    const auto pool = Executors::newFixedThreadPool(size);
    for (int tasks = 10 + below(20); tasks > 0; --tasks) pool->execute([] {});
    oneIn(4) ? static_cast<void>(pool->shutdownNow()) : meetOn(*pool, size);
}

SCENARIO(destroyed_while_execute_returns) {
    Ledger ledger;
    CountDownLatch ran(1);
    Actors actors;
    auto pool = anyService();
    actors.add([&, &pool = *pool] {
        ledger.submit(
            [&](Ledger::Task task) { pool.execute([&, task = std::move(task)] { ran.countDown(), task.run(); }); });
    });
    ran.await();
    pool.reset();
    ledger.check();
}

SCENARIO(destroyed_by_its_own_task) {
    Ledger ledger;
    auto pool = anyService();
    for (int tasks = 1 + below(3); tasks > 0; --tasks) {
        ledger.submit([&](Ledger::Task task) { pool->execute([pool, task = std::move(task)] { task.run(); }); });
    }
    dawdle();
    pool.reset();
    settle();
    ledger.check();
}

}  // namespace schedules
