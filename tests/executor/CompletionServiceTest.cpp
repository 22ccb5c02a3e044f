#include "support/Support.hpp"

BOOST_AUTO_TEST_SUITE(CompletionServiceTest)

using namespace juc;
using namespace support;

BOOST_AUTO_TEST_CASE(futures_come_back_as_they_become_done) {
    CountDownLatch gate(1);
    ExecutorCompletionService<int> service(Executors::newFixedThreadPool(2));
    const Future<int> slow = service.submit([&] { return gate.await(), 1; });
    BOOST_CHECK(!service.poll() && !service.poll(1, TimeUnit::MILLISECONDS));
    service.submit([] {}, 2);
    BOOST_TEST(service.take().get() == 2);
    service.submit([]() -> int { throw std::range_error("three"); });
    BOOST_CHECK_THROW(service.poll(1h)->get(), ExecutionException);
    gate.countDown();
    BOOST_CHECK(service.take() == slow);
}

BOOST_AUTO_TEST_CASE(a_discarded_task_comes_back_and_a_refused_one_does_not) {
    const auto pool = Executors::newFixedThreadPool(1);
    pool->shutdown();
    CompletionService<void> service(*pool);
    BOOST_CHECK_THROW(service.submit([] {}), RejectedExecutionException);
    BOOST_CHECK(!service.poll());
    pool->setRejectedExecutionHandler(ThreadPoolExecutor::DiscardPolicy());
    service.submit([] {});
    BOOST_CHECK(service.take().isCancelled());
}

BOOST_AUTO_TEST_CASE(its_tasks_may_outlive_it) {
    CountDownLatch gate(1);
    const auto pool = Executors::newFixedThreadPool(1);
    const auto done = std::make_shared<ArrayBlockingQueue<Future<int>>>(1);
    ExecutorCompletionService<int>(pool, done).submit([&] { return gate.await(), 7; });
    gate.countDown();
    BOOST_TEST(done->take().get() == 7);
}

BOOST_AUTO_TEST_SUITE_END()
