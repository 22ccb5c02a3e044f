#include "support/Support.hpp"

BOOST_AUTO_TEST_SUITE(ScopeTest)

using namespace juc;
using namespace support;

/// A subtask that runs until it is interrupted, and is then slow to leave.
struct Straggler {
    CountDownLatch started{1};
    std::atomic<bool> left = false;

    int call() {
        started.countDown();
        messageOf<InterruptedException>([] { Thread::sleep(1h); });
        std::this_thread::sleep_for(5ms);
        left = true;
        return -1;
    }
};

BOOST_AUTO_TEST_CASE(join_waits_for_all_and_subtasks_can_fork) {
    ForkJoinPool pool(1);
    const auto fanOut = [&] {
        int nested = 0;
        StructuredTaskScope scope(pool);
        const auto number = scope.fork([] { return 1; });
        const auto box = scope.fork([](const std::stop_token&) { return std::make_unique<int>(2); });
        scope.fork([&] { scope.fork([&] { nested = 4; }); });
        scope.join();
        const bool closed =
            contains(messageOf<IllegalStateException>([&] { scope.fork([] {}); }), "after join()") &&
            contains(messageOf<IllegalStateException>([&] { scope.join(); }), "already");
        return closed ? number.resultNow() + *box.resultNow() + nested : 0;
    };
    BOOST_TEST(pool.submit(fanOut).get() == 7);
}

BOOST_AUTO_TEST_CASE(a_failure_cancels_the_siblings_before_join_and_join_outlasts_them) {
    Reports reports;
    const auto capture = std::make_shared<int>();
    Straggler straggler;
    StructuredTaskScope scope(Executors::newFixedThreadPool(2));
    const auto slow = scope.fork(std::ref(straggler));
    CountDownLatch forked(1);
    scope.fork([&] {
        straggler.started.await();
        forked.await();
        throw std::range_error("first");
    });
    const auto queued = scope.fork([capture] { ++*capture; });
    forked.countDown();
    waitUntil([&] { return slow.isCancelled(); });
    BOOST_CHECK(scope.isCancelled() && scope.fork([capture] { ++*capture; }).isCancelled());
    BOOST_TEST(messageOf<ExecutionException>([&] { scope.join(); }) == "std::range_error: first");
    BOOST_CHECK(straggler.left && queued.isCancelled() && *capture == 0 && capture.use_count() == 1 &&
                reports.pending() == 0);
}

BOOST_AUTO_TEST_CASE(no_way_out_leaves_a_body_running) {
    const auto pool = Executors::newCachedThreadPool();
    const std::vector<std::function<void(StructuredTaskScope&)>> exits{
        [](auto&) {}, [](auto& scope) { BOOST_CHECK_THROW(scope.join(1ms), TimeoutException); },
        [](auto& scope) {
            scope.cancel();
            BOOST_CHECK_THROW(scope.join(), CancellationException);
        },
        [](auto& scope) {
            Thread::currentThread().interrupt();
            BOOST_CHECK_THROW(scope.join(), InterruptedException);
        }};
    for (const auto& leave : exits) {
        Straggler straggler;
        {
            StructuredTaskScope scope(pool);
            scope.fork(std::ref(straggler));
            straggler.started.await();
            leave(scope);
        }
        BOOST_CHECK(straggler.left);
    }
}

BOOST_AUTO_TEST_CASE(the_first_success_wins_over_failures_and_stragglers) {
    const auto pool = Executors::newCachedThreadPool();
    Straggler straggler;
    FirstSuccessScope<long> race(pool);
    race.fork(std::ref(straggler));
    const auto failed = race.fork([]() -> int { throw std::range_error("down"); });
    waitUntil([&] { return failed.isDone(); });
    race.fork([&] { return straggler.started.await(), 5; });
    BOOST_CHECK(race.join() == 5 && straggler.left);

    FirstSuccessScope<void> outage(pool);
    outage.fork([] { throw std::range_error("down"); });
    BOOST_CHECK_THROW(outage.join(), ExecutionException);
    BOOST_CHECK_THROW(FirstSuccessScope<int>(pool).join(), NoSuchElementException);
}

BOOST_AUTO_TEST_CASE(a_refused_or_discarded_subtask_does_not_hang_the_scope) {
    const auto pool = Executors::newFixedThreadPool(1);
    pool->shutdown();
    StructuredTaskScope refused(pool);
    BOOST_CHECK_THROW(refused.fork([] {}), RejectedExecutionException);
    BOOST_CHECK_NO_THROW(refused.join());

    pool->setRejectedExecutionHandler(ThreadPoolExecutor::DiscardPolicy());
    StructuredTaskScope discarded(pool);
    discarded.fork([] {});
    BOOST_CHECK(contains(messageOf<ExecutionException>([&] { discarded.join(); }), "discarded"));
}

BOOST_AUTO_TEST_CASE(a_failure_is_reported_if_the_scope_is_never_joined) {
    Reports reports;
    {
        StructuredTaskScope scope(ForkJoinPool::commonPool());
        scope.fork([] { throw std::range_error("unjoined"); });
        waitUntil([&] { return scope.isCancelled(); });
    }
    BOOST_CHECK(contains(reports.next(), "unjoined"));
}

BOOST_AUTO_TEST_CASE(an_open_scope_releases_finished_and_rejected_subtasks) {
    ManualScheduledExecutor executor;
    StructuredTaskScope scope(executor);
    auto resource = std::make_shared<int>();
    scope.fork([resource] { return resource; });
    executor.advance(0s);
    BOOST_TEST(resource.use_count() == 1);
    executor.shutdown();
    BOOST_CHECK_THROW(scope.fork([resource] {}), RejectedExecutionException);
    BOOST_TEST(resource.use_count() == 1);
    BOOST_CHECK_NO_THROW(scope.join());
}

BOOST_AUTO_TEST_SUITE_END()
