#include "support/Tasks.hpp"

#include <boost/thread/exceptions.hpp>

#include <pthread.h>

// A ThreadPoolExecutor's threads, settings and figures.
BOOST_FIXTURE_TEST_SUITE(ThreadPoolTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

using Pool = ThreadPoolExecutor;

void awaitSize(const Pool& pool, int size) {
    waitUntil([&] { return pool.getPoolSize() == size; });
}

BOOST_AUTO_TEST_CASE(constructors_name_a_bad_argument) {
    CHECK_THROWS_SAYING(Pool(-1, 1, 0s, queueOf()), IllegalArgumentException,
                        "corePoolSize must be zero or more, but is -1");
    CHECK_THROWS_SAYING(Pool(0, 0, 0s, queueOf()), IllegalArgumentException, "maximumPoolSize must be positive");
    CHECK_THROWS_SAYING(Pool(3, 2, 0s, queueOf()), IllegalArgumentException, "corePoolSize (3)");
    CHECK_THROWS_SAYING(Pool(1, 1, -5, TimeUnit::SECONDS, queueOf()), IllegalArgumentException, "but is -5 s");
    CHECK_THROWS_SAYING(Pool(1, 1, 0s, nullptr), NullPointerException, "workQueue");
    CHECK_THROWS_SAYING(Pool(1, 1, 0s, queueOf(), ThreadFactory()), NullPointerException, "threadFactory");
    CHECK_THROWS_SAYING(Pool(1, 1, 0, TimeUnit::DAYS, queueOf(), RejectedExecutionHandler()), NullPointerException,
                        "handler");
    CHECK_THROWS_SAYING(Executors::newFixedThreadPool(0), IllegalArgumentException, "nThreads");
    CHECK_THROWS_SAYING(Executors::newScheduledThreadPool(-1), IllegalArgumentException, "corePoolSize");
    CHECK_THROWS_SAYING(Executors::unconfigurableExecutorService(std::shared_ptr<Pool>()), NullPointerException,
                        "executor");
}

BOOST_AUTO_TEST_CASE(a_refused_setting_changes_nothing) {
    const ThreadFactory factory = ThreadFactory::named("mine");
    Pool pool(2, 3, 1s, queueOf(), factory);
    pool.allowCoreThreadTimeOut(true);
    for (const int size : {-1, 4}) BOOST_CHECK_THROW(pool.setCorePoolSize(size), IllegalArgumentException);
    for (const int size : {0, 1}) BOOST_CHECK_THROW(pool.setMaximumPoolSize(size), IllegalArgumentException);
    for (const int time : {-1, 0})
        BOOST_CHECK_THROW(pool.setKeepAliveTime(time, TimeUnit::DAYS), IllegalArgumentException);
    BOOST_CHECK_THROW(pool.setThreadFactory(nullptr), NullPointerException);
    BOOST_CHECK_THROW(pool.setRejectedExecutionHandler(nullptr), NullPointerException);
    BOOST_CHECK(pool.getCorePoolSize() == 2 && pool.getMaximumPoolSize() == 3 && pool.allowsCoreThreadTimeOut());
    BOOST_CHECK(pool.getKeepAliveTime(TimeUnit::MILLISECONDS) == 1000 && pool.getThreadFactory() == factory);
    BOOST_CHECK(pool.getRejectedExecutionHandler().as<Pool::AbortPolicy>());
    CHECK_THROWS_SAYING(Pool(1, 1, 0s, queueOf()).allowCoreThreadTimeOut(true), IllegalArgumentException,
                        "keepAliveTime");
}

BOOST_AUTO_TEST_CASE(the_ready_made_pools_have_javas_settings) {
    const auto cached = Executors::newCachedThreadPool();
    BOOST_CHECK(cached->getCorePoolSize() == 0 && cached->getMaximumPoolSize() == INT_MAX);
    BOOST_CHECK(cached->getKeepAliveTime() == 60s && cached->getQueue().remainingCapacity() == 0);
    BOOST_CHECK_EQUAL(Executors::newFixedThreadPool(3)->getMaximumPoolSize(), 3);
    BOOST_CHECK(!std::dynamic_pointer_cast<Pool>(Executors::newSingleThreadExecutor()));
    BOOST_CHECK(!std::dynamic_pointer_cast<Pool>(Executors::newSingleThreadScheduledExecutor()));
    Executors::unconfigurableExecutorService(*cached)->submit(doNothing).get();
    BOOST_CHECK(!cached->isShutdown() && cached->getPoolSize() == 1);
}

BOOST_AUTO_TEST_CASE(a_task_goes_to_a_core_thread_the_queue_an_extra_thread_and_then_the_handler) {
    Pool pool(1, 2, 1h, queueOf(1));
    const Blocker blocker;
    BOOST_CHECK_EQUAL(pool.getPoolSize(), 0);
    blocker.occupy(pool);
    pool.execute(doNothing);
    BOOST_CHECK(pool.getPoolSize() == 1 && pool.getQueue().size() == 1);
    blocker.occupy(pool);
    CHECK_THROWS_SAYING(pool.execute(doNothing), RejectedExecutionException,
                        "[Running, pool size = 2, active threads = 2, queued tasks = 1, completed tasks = 0]");
    BOOST_CHECK(pool.getActiveCount() == 2 && pool.getTaskCount() == 3 && !pool.isTerminating());
    pool.shutdown();
    BOOST_CHECK(pool.isTerminating() && contains(pool.toString(), "[Shutting down"));
    blocker.open();
    pool.close();
    BOOST_CHECK(says(pool.toString(), "[Terminated, pool size = 0, active threads = 0, queued tasks = 0"));
    BOOST_CHECK(pool.getCompletedTaskCount() == 3 && pool.getLargestPoolSize() == 2 && !pool.isTerminating());
}

BOOST_AUTO_TEST_CASE(one_thread_runs_tasks_in_order) {
    std::vector<int> order;
    const auto pool = Executors::newSingleThreadExecutor();
    for (int index = 0; index < 2000; ++index) pool->execute([&, index] { order.push_back(index); });
    pool->close();
    BOOST_CHECK(order.size() == 2000 && std::ranges::is_sorted(order));
}

BOOST_AUTO_TEST_CASE(a_cached_pool_reuses_an_idle_thread) {
    const auto pool = Executors::newCachedThreadPool();
    const Thread worker = pool->submit(Thread::currentThread).get();
    waitUntilParked(worker);
    BOOST_CHECK(pool->submit(Thread::currentThread).get() == worker);
}

BOOST_AUTO_TEST_CASE(prestart_stops_at_the_core_size_and_uses_the_latest_factory) {
    const ThreadLog log;
    Pool pool(3, 5, 1h, queueOf());
    BOOST_CHECK(pool.prestartCoreThread());
    pool.setThreadFactory(log.factory());
    BOOST_CHECK(pool.prestartAllCoreThreads() == 2 && !pool.prestartCoreThread() && log.threads().size() == 2);
    BOOST_CHECK(pool.getPoolSize() == 3 && pool.getActiveCount() == 0);
    pool.close();
    BOOST_CHECK(!pool.prestartCoreThread());
}

BOOST_AUTO_TEST_CASE(idle_threads_follow_each_new_setting_and_busy_ones_are_not_interrupted) {
    const ThreadLog log;
    Pool pool(5, 5, 1h, queueOf(), log.factory());
    const Blocker blocker;
    blocker.occupy(pool);
    pool.prestartAllCoreThreads();
    log.awaitAllParked();
    pool.setCorePoolSize(3);
    pool.setMaximumPoolSize(4);
    awaitSize(pool, 4);
    pool.setKeepAliveTime(1ms);
    awaitSize(pool, 3);
    pool.setCorePoolSize(2);
    awaitSize(pool, 2);
    pool.allowCoreThreadTimeOut(true);
    awaitSize(pool, 1);
    blocker.open();
    awaitSize(pool, 0);
    BOOST_CHECK(blocker.interrupted() == 0 && pool.getCompletedTaskCount() == 1);
}

BOOST_AUTO_TEST_CASE(a_larger_core_starts_threads_for_the_queued_tasks) {
    Pool pool(1, 9, 1h, queueOf());
    const Blocker blocker;
    for (int count = 0; count < 3; ++count) pool.execute(blocker.task());
    pool.setCorePoolSize(9);
    blocker.awaitStarted(3);
    BOOST_CHECK_EQUAL(pool.getPoolSize(), 3);
}

BOOST_AUTO_TEST_CASE(remove_takes_a_handle_a_pointer_or_a_future_and_purge_the_cancelled) {
    Pool pool(1, 1, 0s, queueOf());
    const Blocker blocker;
    blocker.occupy(pool);
    const Runnable handle = doNothing;
    const auto pointer = std::make_shared<std::function<void()>>(doNothing);
    const FutureTask task(doNothing);
    for (const Runnable& each : std::vector<Runnable>{handle, pointer, task}) pool.execute(each);
    const auto removed = pool.submit(doNothing), kept = pool.submit(doNothing);
    pool.submit(doNothing).cancel(false);
    BOOST_CHECK(pool.remove(pointer) && pool.remove(handle) && pool.remove(task) && pool.remove(removed));
    BOOST_CHECK(!pool.remove(handle) && !pool.remove(Runnable()) && !pool.remove(AnyFuture()));
    BOOST_CHECK(removed.isCancelled() && !task.isDone() && pool.getQueue().size() == 2);
    pool.purge();
    BOOST_CHECK(pool.getQueue().size() == 1 && AnyFuture::from(pool.getQueue().element()) == kept);
}

BOOST_AUTO_TEST_CASE(a_worker_that_an_exception_ends_is_replaced) {
    Pool pool(1, 1, 0s, queueOf());
    const Thread first = pool.submit(Thread::currentThread).get();
    pool.execute(failWithBoom);
    first.join();
    BOOST_CHECK(reports.next() == "std::out_of_range: boom" && pool.getPoolSize() == 1);
    BOOST_CHECK(pool.submit(Thread::currentThread).get() != first);
}

BOOST_AUTO_TEST_CASE(a_task_may_throw_boosts_interruption_or_exit_its_thread) {
    for (const auto& pool : std::vector<std::shared_ptr<Pool>>{Executors::newFixedThreadPool(1),
                                                               Executors::newScheduledThreadPool(1)}) {
        CHECK_THROWS_SAYING(pool->submit([] { throw boost::thread_interrupted(); }).get(), ExecutionException,
                            "thread_interrupted");
        const Thread first = pool->submit(Thread::currentThread).get();
        CHECK_THROWS_SAYING(pool->submit([] { pthread_exit(nullptr); }).get(), ExecutionException, "pthread_exit");
        first.join();
        BOOST_CHECK(pool->getPoolSize() == 1 && pool->submit(Thread::currentThread).get() != first);
    }
}

BOOST_AUTO_TEST_CASE(tasks_that_meet_all_get_a_parked_worker) {
    constexpr int size = 6;
    for (const bool scheduled : {false, true}) {
        const ThreadLog log;
        const std::shared_ptr<Pool> pool = scheduled ? Executors::newScheduledThreadPool(size, log.factory())
                                                     : Executors::newFixedThreadPool(size, log.factory());
        pool->prestartAllCoreThreads();
        for (int round = 0; round < rounds(2000); ++round) {
            if (round % 8 == 0) log.awaitAllParked();
            CountDownLatch barrier(size);
            const auto meet = [&] { return barrier.countDown(), barrier.await(60s); };
            for (const auto& met : pool->invokeAll(std::vector(size, meet))) BOOST_REQUIRE(met.get());
        }
    }
}

BOOST_AUTO_TEST_CASE(workers_that_stood_aside_for_tiny_tasks_come_back_for_tasks_that_meet) {
    constexpr int size = 4;
    constexpr int tinyTasks = 20'000;
    const auto pool = Executors::newFixedThreadPool(size);
    for (int round = 0; round < rounds(100); ++round) {
        CountDownLatch queued(1);
        CountDownLatch barrier(size);
        std::vector<Future<bool>> meetings;
        meetings.reserve(size);
        for (int count = 0; count < size; ++count) pool->execute([&] { queued.await(); });
        for (int count = 0; count < tinyTasks; ++count) pool->execute(doNothing);
        for (int count = 0; count < size; ++count)
            meetings.push_back(pool->submit([&] { return barrier.countDown(), barrier.await(60s); }));
        queued.countDown();
        for (const auto& met : meetings) BOOST_REQUIRE(met.get());
    }
}

BOOST_AUTO_TEST_CASE(a_task_that_arrives_as_the_last_worker_retires_runs) {
    Pool pool(0, 1, 1ns, queueOf(1), Pool::DiscardOldestPolicy());
    for (int round = 0; round < rounds(10'000); ++round) {
        if (round % 2 == 0) pool.execute(doNothing);
        const auto future = pool.submit(doNothing);
        BOOST_REQUIRE_NO_THROW(future.get(60s));
        stagger(round);
    }
}

BOOST_AUTO_TEST_CASE(nothing_drifts_over_many_cycles_of_growing_and_shrinking) {
    Pool pool(0, INT_MAX, 1ns, queueOf(0));
    checkMemoryStaysFlat([&] {
        for (int round = 0; round < rounds(40'000); ++round) {
            const std::vector<Callable<Thread>> tasks(round % 8 == 0 ? 3 : 1, Thread::currentThread);
            for (const auto& worker : pool.invokeAll(tasks)) worker.get().join();
            if (pool.getPoolSize() != 0) BOOST_FAIL("the pool has not shrunk in round " << round);
        }
    });
    BOOST_CHECK(pool.getTaskCount() == rounds(50'000) && pool.getActiveCount() == 0);
    pool.setCorePoolSize(3);
    BOOST_CHECK_EQUAL(pool.prestartAllCoreThreads(), 3);
}

BOOST_AUTO_TEST_CASE(a_bursts_memory_goes_back_whether_the_pool_is_idle_or_lightly_used) {
    const auto large = [load = std::array<char, 1000>()] { std::ignore = load; };
    for (const int laterTasks : {0, 500}) {
        const auto pool = Executors::newFixedThreadPool(1);
        const long before = residentBytes();
        const Blocker blocker;
        blocker.occupy(*pool);
        for (int count = 0; count < 40'000; ++count) pool->execute(large);
        if (!underSanitizer) BOOST_CHECK_GT(residentBytes() - before, 24L << 20);
        blocker.open();
        waitUntil([&] {
            for (int count = 0; count < laterTasks; ++count) pool->execute(large);
            while (!pool->getQueue().isEmpty()) Thread::yield();
            return underSanitizer || residentBytes() - before < 8L << 20;
        });
    }
}

BOOST_AUTO_TEST_SUITE_END()
