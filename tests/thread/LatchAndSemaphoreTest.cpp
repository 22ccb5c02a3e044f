#include "support/Tasks.hpp"

#include <deque>

BOOST_AUTO_TEST_SUITE(LatchAndSemaphoreTest)

using namespace juc;
using namespace support;

BOOST_AUTO_TEST_CASE(a_latch_opens_for_everyone_at_zero_and_stays_open) {
    CountDownLatch latch(2);
    std::deque<Background<void>> waiters;
    for (int index = 0; index < 4; ++index) waiters.emplace_back([&] { latch.await(); }).parked();
    latch.countDown();
    BOOST_CHECK(!latch.await(1, TimeUnit::MILLISECONDS) && !latch.await(-1s));
    BOOST_CHECK_EQUAL(latch.toString(), "CountDownLatch[Count = 1]");
    waiters[1].thread.interrupt();
    BOOST_CHECK(waiters[1].throws<InterruptedException>() && !waiters[0].result.isDone());
    latch.countDown();
    latch.countDown();
    waiters.clear();
    BOOST_CHECK(latch.getCount() == 0 && latch.await(0s));
    CHECK_THROWS_SAYING(CountDownLatch(-1), IllegalArgumentException, "count must be zero or more, but is -1");
}

BOOST_AUTO_TEST_CASE(the_released_thread_may_destroy_either_at_once) {
    const auto pool = Executors::newFixedThreadPool(2);
    for (int round = 0; round < rounds(10'000); ++round) {
        const auto latch = std::make_unique<CountDownLatch>(2);
        const auto semaphore = std::make_unique<Semaphore>(0, round % 2 == 0);
        for (int count = 0; count < 2; ++count)
            pool->execute(
                [latch = latch.get(), permits = semaphore.get()] { latch->countDown(), permits->release(); });
        stagger(round);
        BOOST_REQUIRE(latch->await(1h) && semaphore->tryAcquire(2, 1h));
    }
}

BOOST_AUTO_TEST_CASE(a_semaphore_counts_permits) {
    struct Reducible : Semaphore {
        using Semaphore::reducePermits;
        using Semaphore::Semaphore;
    } semaphore(6);
    semaphore.acquire();
    semaphore.acquireUninterruptibly(2);
    BOOST_CHECK(!semaphore.isFair() && !semaphore.tryAcquire(4) &&
                !semaphore.tryAcquire(4, 1, TimeUnit::MILLISECONDS));
    BOOST_CHECK(semaphore.tryAcquire() && semaphore.tryAcquire(0s) && semaphore.tryAcquire(1, TimeUnit::DAYS));
    semaphore.release(3);
    BOOST_CHECK(semaphore.drainPermits() == 3 && semaphore.availablePermits() == 0);
    semaphore.reducePermits(2);
    BOOST_CHECK(semaphore.toString() == "Semaphore[Permits = -2]" && !semaphore.tryAcquire(0));
    BOOST_CHECK(semaphore.drainPermits() == -2 && semaphore.tryAcquire(0));
    CHECK_THROWS_SAYING(semaphore.reducePermits(-1), IllegalArgumentException, "reduction");
}

BOOST_AUTO_TEST_CASE(a_semaphore_refuses_bad_counts_and_stays_as_it_was) {
    Semaphore semaphore(INT_MAX);
    CHECK_THROWS_SAYING(semaphore.acquire(-1), IllegalArgumentException, "permits must be zero or more, but is -1");
    BOOST_CHECK_THROW(semaphore.tryAcquire(-1), IllegalArgumentException);
    BOOST_CHECK_THROW(semaphore.release(-1), IllegalArgumentException);
    CHECK_THROWS_SAYING(semaphore.release(), IllegalStateException, "2147483648");
    BOOST_CHECK_EQUAL(semaphore.availablePermits(), INT_MAX);
}

BOOST_AUTO_TEST_CASE(a_fair_semaphore_keeps_its_line_until_the_first_leaves) {
    Semaphore semaphore(2, true);
    Background greedy([&] { semaphore.acquire(3); });
    greedy.parked();
    Background modest([&] { semaphore.acquire(); });
    modest.parked();
    BOOST_CHECK(semaphore.isFair() && semaphore.hasQueuedThreads() && semaphore.getQueueLength() == 2);
    BOOST_CHECK(!semaphore.tryAcquire(0s) && semaphore.tryAcquire());
    greedy.thread.interrupt();
    modest.result.get();
    BOOST_CHECK(greedy.throws<InterruptedException>() && !semaphore.hasQueuedThreads());
}

BOOST_AUTO_TEST_CASE(one_release_serves_several_and_an_uninterruptible_wait_keeps_the_flag) {
    Semaphore semaphore(0);
    std::deque<Background<bool>> waiters;
    for (int index = 0; index < 4; ++index) {
        waiters.emplace_back([&] { return semaphore.acquireUninterruptibly(), Thread::interrupted(); });
        waiters.back().parked().thread.interrupt();
    }
    semaphore.release(4);
    for (auto& waiter : waiters) BOOST_CHECK(waiter.result.get());
}

BOOST_AUTO_TEST_CASE(under_contention_permits_are_neither_lost_nor_made) {
    for (const bool fair : {false, true}) {
        Semaphore semaphore(3, fair);
        std::atomic<int> held = 0, excesses = 0;
        inParallel(5, [&](int index) {
            for (int round = 0; round < rounds(3000); ++round) {
                const int permits = 1 + round % 3;
                if (!semaphore.tryAcquire(permits, index < 3 ? Duration::forever() : 10us)) continue;
                if (held.fetch_add(permits) + permits > 3) ++excesses;
                stagger(round);
                held -= permits;
                semaphore.release(permits);
            }
        });
        BOOST_CHECK(excesses == 0 && semaphore.availablePermits() == 3 && !semaphore.hasQueuedThreads());
    }
}

BOOST_AUTO_TEST_SUITE_END()
