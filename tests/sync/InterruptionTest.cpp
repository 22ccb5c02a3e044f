#include "support/Tasks.hpp"

#include <boost/thread/condition_variable.hpp>
#include <boost/thread/thread_only.hpp>

BOOST_FIXTURE_TEST_SUITE(InterruptionTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

void sleepInBoost() {
    boost::this_thread::sleep_for(boost::chrono::hours(1));
}

void waitInBoost() {
    boost::mutex mutex;
    boost::unique_lock<boost::mutex> lock(mutex);
    boost::condition_variable().wait(lock, [] { return false; });
}

BOOST_AUTO_TEST_CASE(only_interrupted_clears_the_flag) {
    const Thread self = Thread::currentThread();
    self.interrupt();
    Thread::yield();
    BOOST_CHECK(self.isInterrupted() && self.isInterrupted() && Thread::interrupted());
    BOOST_CHECK(!self.isInterrupted() && !Thread::interrupted());
}

BOOST_AUTO_TEST_CASE(a_wait_that_finds_the_flag_set_throws_and_clears_it) {
    const FutureTask pending(doNothing);
    const auto pool = Executors::newFixedThreadPool(1);
    const std::vector<std::function<void()>> waits{[] { Thread::sleep(0); },
                                                   [] { Thread::currentThread().join(); },
                                                   [] { CountDownLatch(0).await(); },
                                                   [] { Semaphore(1).acquire(); },
                                                   [] { LinkedBlockingQueue<int>().put(1); },
                                                   [] { SynchronousQueue<int>().put(1); },
                                                   [] { SynchronousQueue<int>().poll(0s); },
                                                   [&] { pending.get(0s); },
                                                   [&] { pool->awaitTermination(1h); }};
    for (const auto& wait : waits) {
        Thread::currentThread().interrupt();
        BOOST_CHECK_THROW(wait(), InterruptedException);
        BOOST_CHECK(!Thread::interrupted());
    }
}

BOOST_AUTO_TEST_CASE(an_interrupt_before_start_is_kept) {
    for (const auto sleep : {sleepForEver, sleepInBoost}) {
        const Thread thread(sleep);
        thread.interrupt();
        BOOST_CHECK(thread.isInterrupted());
        thread.start();
        thread.join();
        BOOST_CHECK(says(reports.next(), "nterrupted"));
    }
}

BOOST_AUTO_TEST_CASE(a_thread_that_juc_did_not_start_can_be_interrupted) {
    const FutureTask identify(Thread::currentThread);
    std::string message;
    std::thread foreign([&] { identify.run(), message = messageOf<InterruptedException>(sleepForEver); });
    waitUntilParked(identify.get());
    identify.get().interrupt();
    foreign.join();
    BOOST_CHECK(says(message, "interrupted"));
}

BOOST_AUTO_TEST_CASE(an_interrupt_ends_boosts_waits_and_is_used_up) {
    for (const auto wait : {sleepInBoost, waitInBoost}) {
        Background waiter([=] {
            try {
                wait();
            } catch (const boost::thread_interrupted&) {
                Thread::sleep(1ms);
                return !Thread::interrupted();
            }
            return false;
        });
        Thread::sleep(2ms);  // either order is right, and this one is the more telling
        waiter.thread.interrupt();
        BOOST_CHECK(waiter.result.get());
    }
}

BOOST_AUTO_TEST_CASE(clearing_the_flag_clears_boosts) {
    Background checker([] {
        Thread::currentThread().interrupt();
        return boost::this_thread::interruption_requested() && Thread::interrupted() &&
               !boost::this_thread::interruption_requested();
    });
    BOOST_CHECK(checker.result.get());
}

BOOST_AUTO_TEST_CASE(an_interrupt_that_boost_held_back_does_not_reach_the_next_task) {
    const auto pool = Executors::newFixedThreadPool(1);
    const auto first = pool->submit([] {
        const boost::this_thread::disable_interruption held;
        Thread::currentThread().interrupt();
        return Thread::interrupted() && !Thread::interrupted();
    });
    BOOST_CHECK(first.get() && !pool->submit(boost::this_thread::interruption_requested).get());
}

BOOST_AUTO_TEST_CASE(a_stop_token_is_stopped_for_that_run_only) {
    const auto pool = Executors::newFixedThreadPool(1);
    for (const bool cancels : {true, false}) {
        CountDownLatch started(1), stopped(1);
        const auto future = pool->submit([&](const std::stop_token& token) {
            if (!token.stop_requested()) started.countDown();
            while (!token.stop_requested()) std::this_thread::yield();
            stopped.countDown();
        });
        started.await();
        cancels ? static_cast<void>(future.cancel(true)) : static_cast<void>(pool->shutdownNow());
        BOOST_CHECK(stopped.await(1h));
    }
}

BOOST_AUTO_TEST_CASE(a_stop_callback_may_use_the_future_and_the_pool) {
    const auto pool = Executors::newFixedThreadPool(1);
    const Blocker blocker;
    const Tally tally;
    FutureTask<void> task;
    task = FutureTask<void>([&](const std::stop_token& token) {
        const std::stop_callback callback(token, [&] { task.cancel(true), pool->execute(tally.task()); });
        blocker.task().run();
    });
    pool->execute(task);
    blocker.awaitStarted();
    BOOST_CHECK(task.cancel(true));
    tally.awaitRuns(1);
}

BOOST_AUTO_TEST_CASE(a_late_cancel_never_interrupts_the_next_task) {
    const std::vector<std::shared_ptr<ExecutorService>> pools{
        Executors::newFixedThreadPool(1), Executors::newScheduledThreadPool(1), std::make_shared<ForkJoinPool>(1)};
    for (int round = 0; round < rounds(45'000); ++round) {
        ExecutorService& pool = *pools[static_cast<std::size_t>(round / 5 % 3)];
        std::atomic<bool> cancelReturned = false;
        const auto first = pool.submit([=] { stagger(round / 64); });
        const auto next = pool.submit([&] {
            while (!cancelReturned) std::this_thread::yield();
            return Thread::interrupted();
        });
        stagger(round);
        first.cancel(true);
        cancelReturned = true;
        BOOST_REQUIRE(!next.get());
    }
}

BOOST_AUTO_TEST_CASE(an_interrupt_that_races_with_completion_is_seen_exactly_once) {
    const auto pool = Executors::newFixedThreadPool(2);
    for (int round = 0; round < rounds(10'000); ++round) {
        const auto interrupter =
            pool->submit([round, main = Thread::currentThread()] { stagger(round), main.interrupt(); });
        const auto future = pool->submit([=] { stagger(round / 64); });
        int seen = 0;
        try {
            future.get(round % 2 == 0 ? Duration::forever() : 1h);
        } catch (const InterruptedException&) {
            ++seen;
        }
        while (!interrupter.isDone()) std::this_thread::yield();
        BOOST_REQUIRE_EQUAL(seen + (Thread::interrupted() ? 1 : 0), 1);
    }
}

BOOST_AUTO_TEST_SUITE_END()
