#include "support/Support.hpp"

BOOST_AUTO_TEST_SUITE(StatsTest)

using namespace juc;
using namespace support;

BOOST_AUTO_TEST_CASE(the_snapshot_accounts_for_every_task) {
    Reports reports;
    CountDownLatch gate(1);
    const auto pool = ThreadPoolBuilder().threads(1).queueCapacity(3).build();
    pool->execute([&] { gate.await(); });
    const auto failing = pool->submit([] { throw std::range_error("into the future"); });
    pool->execute([] { throw std::range_error("out of the worker"); });
    pool->execute([] {});
    BOOST_CHECK_THROW(pool->execute([] {}), RejectedExecutionException);
    PoolStats stats = pool->stats();
    BOOST_CHECK(stats.threads == 1 && stats.active == 1 && stats.queued == 3 && stats.completed == 0 &&
                stats.rejected == 1);

    gate.countDown();
    BOOST_CHECK_THROW(failing.get(), ExecutionException);
    BOOST_CHECK(contains(reports.next(), "out of the worker"));
    pool->close();
    stats = pool->stats();
    BOOST_CHECK(stats.threads == 0 && stats.active == 0 && stats.queued == 0 && stats.completed == 4 &&
                stats.failed == 2);
    BOOST_TEST(stats.queueWait.count() + stats.runTime.count() == 0);
}

BOOST_AUTO_TEST_CASE(histograms_time_waiting_and_running_and_leave_identity_alone) {
    CountDownLatch gate(1);
    const auto pool = ThreadPoolBuilder().threads(1).histograms().build();
    pool->execute([&] {
        gate.await();
        Thread::sleep(5ms);
    });
    const Runnable withdrawn = [] {};
    pool->execute(withdrawn);
    const auto unwanted = pool->submit([] {});
    pool->execute([] {});
    BOOST_CHECK(pool->getQueue().peek() == withdrawn && pool->remove(withdrawn) && pool->remove(unwanted));
    BOOST_CHECK(unwanted.isCancelled());
    gate.countDown();
    pool->close();
    const PoolStats stats = pool->stats();
    BOOST_CHECK(stats.runTime.count() == 2 && stats.runTime.sum >= 5ms && stats.runTime.quantile(1) >= 5ms);
    BOOST_CHECK(stats.queueWait.count() == 2 && stats.queueWait.sum >= 5ms);
}

BOOST_AUTO_TEST_CASE(a_scheduled_pool_tells_lateness_from_queue_wait) {
    ScheduledThreadPoolExecutor timers(1);
    timers.enableHistograms();
    timers.schedule([] { Thread::sleep(20ms); }, 0s);
    const auto earliestDue = std::chrono::steady_clock::now() + 1ms;
    timers.schedule([] {}, 1ms);
    timers.close();
    const PoolStats stats = timers.stats();
    BOOST_CHECK(stats.queueWait.count() == 1 && stats.timerLateness.count() == 1);
    BOOST_CHECK(stats.timerLateness.sum > 0s &&
                stats.timerLateness.sum <= std::chrono::steady_clock::now() - earliestDue);
}

BOOST_AUTO_TEST_CASE(a_quantile_is_the_upper_bound_of_its_bucket) {
    DurationHistogram histogram;
    BOOST_CHECK(histogram.quantile(0.5) == 0s);
    histogram.buckets[0] = 99;
    histogram.buckets[3] = 1;
    BOOST_CHECK(histogram.quantile(0) == 1024ns && histogram.quantile(0.99) == 1024ns &&
                histogram.quantile(1) == 8192ns);
    BOOST_CHECK_THROW(histogram.quantile(99), IllegalArgumentException);
}

BOOST_AUTO_TEST_SUITE_END()
