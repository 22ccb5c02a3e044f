#include "support/Support.hpp"

BOOST_AUTO_TEST_SUITE(BuilderTest)

using namespace juc;
using namespace support;

std::string complaint(const std::function<void(ThreadPoolBuilder&)>& configure) {
    return messageOf<IllegalArgumentException>([&] {
        ThreadPoolBuilder builder;
        configure(builder);
        builder.build();
    });
}

BOOST_AUTO_TEST_CASE(the_default_pool_is_bounded) {
    const auto pool = ThreadPoolBuilder().build();
    BOOST_TEST(pool->getMaximumPoolSize() == availableProcessors());
    BOOST_TEST(pool->getCorePoolSize() == availableProcessors());
    BOOST_TEST(pool->getQueue().remainingCapacity() == 1000);
    BOOST_CHECK(pool->getRejectedExecutionHandler().as<ThreadPoolExecutor::AbortPolicy>() != nullptr);
}

BOOST_AUTO_TEST_CASE(each_setting_reaches_the_pool) {
    const auto pool = ThreadPoolBuilder()
                          .name("io")
                          .daemon()
                          .coreThreads(2)
                          .maxThreads(5)
                          .keepAlive(3s)
                          .allowCoreThreadTimeOut()
                          .queueCapacity(7)
                          .policy(WaitForRoomPolicy())
                          .build();
    BOOST_CHECK(pool->getCorePoolSize() == 2 && pool->getMaximumPoolSize() == 5 && pool->getKeepAliveTime() == 3s);
    BOOST_CHECK(pool->allowsCoreThreadTimeOut() && pool->getQueue().remainingCapacity() == 7);
    BOOST_CHECK(pool->getRejectedExecutionHandler().as<WaitForRoomPolicy>() != nullptr);
    const Thread worker = pool->submit([] { return Thread::currentThread(); }).get();
    BOOST_CHECK(worker.getName() == "io-1" && worker.isDaemon());

    const ThreadFactory factory = ThreadFactory::named("own");
    BOOST_CHECK(ThreadPoolBuilder().threadFactory(factory).build()->getThreadFactory() == factory);
    BOOST_TEST(ThreadPoolBuilder().unboundedQueue().build()->getQueue().remainingCapacity() == INT_MAX);
    BOOST_TEST(ThreadPoolBuilder().unboundedThreads().queueCapacity(0).build()->getMaximumPoolSize() == INT_MAX);
}

BOOST_AUTO_TEST_CASE(it_refuses_what_makes_no_sense) {
    BOOST_CHECK(contains(complaint([](auto& b) { b.coreThreads(2).maxThreads(8).unboundedQueue(); }),
                         "(8) can never be reached"));
    BOOST_CHECK(contains(complaint([](auto& b) { b.queueCapacity(INT_MAX); }), "unboundedQueue()"));
    BOOST_CHECK(contains(complaint([](auto& b) { b.maxThreads(INT_MAX); }), "unboundedThreads()"));
    BOOST_CHECK(contains(complaint([](auto& b) { b.coreThreads(3).maxThreads(2); }),
                         "coreThreads (3) must be at most maxThreads (2)"));
    BOOST_CHECK(
        contains(complaint([](auto& b) { b.name("a").threadFactory(ThreadFactory::named("b")); }), "no effect"));
    BOOST_TEST(complaint([](auto& b) { b.threads(0); }) == "threads must be positive, but is 0");
    BOOST_TEST(complaint([](auto& b) { b.keepAlive(-1s); }) == "keepAlive must be zero or more, but is -1 s");
}

BOOST_AUTO_TEST_CASE(it_can_grow_before_queueing_and_reuses_an_idle_thread_first) {
    CountDownLatch gate(1);
    const auto pool =
        ThreadPoolBuilder().coreThreads(1).maxThreads(3).queueCapacity(1).growBeforeQueueing().build();
    waitUntilParked(pool->submit([] { return Thread::currentThread(); }).get());
    for (const auto& [threads, queued] : {std::pair(1, 0), {2, 0}, {3, 0}, {3, 1}}) {
        pool->execute([&] { gate.await(); });
        BOOST_TEST(pool->getPoolSize() == threads);
        BOOST_TEST(pool->getQueue().size() == queued);
    }
    BOOST_CHECK_THROW(pool->execute([] {}), RejectedExecutionException);
    gate.countDown();
}

BOOST_AUTO_TEST_CASE(submitters_that_race_for_the_last_thread_are_not_refused) {
    for (int round = 0; round < 100; ++round) {
        CountDownLatch gate(1);
        CyclicBarrier start(2);
        const auto pool =
            ThreadPoolBuilder().coreThreads(0).maxThreads(2).unboundedQueue().growBeforeQueueing().build();
        const auto submitTwo = [&] {
            start.await();
            for (int task = 0; task < 2; ++task) pool->execute([&] { gate.await(); });
        };
        Background other(submitTwo);
        submitTwo();
        other.result.get();
        BOOST_CHECK(pool->getPoolSize() == 2 && pool->getQueue().size() == 2);
        gate.countDown();
    }
}

BOOST_AUTO_TEST_SUITE_END()
