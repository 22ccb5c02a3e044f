#include "support/Checks.hpp"

#include <list>

BOOST_AUTO_TEST_SUITE(OverloadPolicyTest)

using namespace juc;
using namespace support;

struct StuckQuery {
    CountDownLatch* gate;

    void run() const { gate->await(); }
};

/// A pool whose one thread is busy until the gate opens, and whose queue is full.
struct FullPool {
    explicit FullPool(RejectedExecutionHandler policy, int capacity = 1)
        : pool(ThreadPoolBuilder()
                   .name("busy")
                   .threads(1)
                   .queueCapacity(capacity)
                   .policy(std::move(policy))
                   .build()) {
        for (int task = 0; task <= capacity; ++task) pool->submit(StuckQuery{&gate});
    }

    ~FullPool() { gate.countDown(); }

    std::string refusal() const {
        return messageOf<RejectedExecutionException>([&] { pool->execute([] {}); });
    }

    CountDownLatch gate{1};
    std::shared_ptr<ThreadPoolExecutor> pool;
};

BOOST_AUTO_TEST_CASE(the_report_shows_the_workers_and_the_caller_and_is_rate_limited) {
    std::vector<std::string> reports;
    const auto collect = [&](const std::string& report) { reports.push_back(report); };
    const FullPool full(AbortWithReportPolicy(collect, 0s));
    waitUntil([&] { return contains(full.refusal(), "rejected from") && contains(reports.back(), "WAITING"); });
    for (const char* part :
         {"queued tasks = 1", "maximum 1", "\"busy-1\" WAITING, running ", "StuckQuery", "\"main\":\n 0# "}) {
        BOOST_TEST(contains(reports.back(), part), reports.back() + " lacks " + part);
    }

    reports.clear();
    full.pool->setRejectedExecutionHandler(AbortWithReportPolicy(collect, 1h));
    BOOST_CHECK(contains(full.refusal(), "rejected from") && contains(full.refusal(), "rejected from"));
    BOOST_TEST(reports.size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_reporting_policy_does_not_make_other_pools_record_their_tasks) {
    std::string report;
    const AbortWithReportPolicy policy([&](const std::string& text) { report = text; }, 0s);
    const auto unrelated = Executors::newFixedThreadPool(1);
    BOOST_CHECK_THROW(unrelated->submit([&] { policy.rejectedExecution([] {}, *unrelated); }).get(),
                      ExecutionException);
    BOOST_CHECK(says(report, ", running a task"));
}

BOOST_AUTO_TEST_CASE(a_sink_that_throws_does_not_hide_the_rejection) {
    Reports reports;
    const FullPool full(AbortWithReportPolicy([](const std::string&) { throw std::runtime_error("disk full"); }));
    BOOST_CHECK(contains(full.refusal(), "rejected from"));
    BOOST_CHECK(contains(reports.next(), "disk full"));
}

BOOST_AUTO_TEST_CASE(termination_waits_for_a_task_on_a_new_thread) {
    FullPool full{RunOnNewThreadPolicy()};
    const auto overflow = full.pool->submit([] {
        messageOf<InterruptedException>([] { Thread::sleep(1h); });
        return Thread::currentThread().getName();
    });
    full.gate.countDown();
    full.pool->shutdown();
    BOOST_CHECK(contains(full.refusal(), "it is shut down"));
    waitUntil([&] { return full.pool->getPoolSize() == 0; });
    BOOST_CHECK(!full.pool->awaitTermination(5ms));
    full.pool->shutdownNow();
    BOOST_CHECK(full.pool->awaitTermination(1h));
    BOOST_TEST(overflow.resultNow() == "overflow-1");
}

BOOST_AUTO_TEST_CASE(a_new_thread_that_cannot_be_made_refuses_the_task) {
    const FullPool full(RunOnNewThreadPolicy([](const Runnable&) { return Thread(); }));
    BOOST_CHECK(contains(full.refusal(), "the ThreadFactory returned null"));
}

BOOST_AUTO_TEST_CASE(waiting_for_room_ends_with_room_time_shutdown_or_an_interrupt) {
    for (const int capacity : {0, 1}) {
        BOOST_CHECK(contains(FullPool(WaitForRoomPolicy(2ms), capacity).refusal(), "no room within 2 ms"));

        FullPool full(WaitForRoomPolicy(), capacity);
        Background interrupted([&] { return contains(full.refusal(), "interrupted") && Thread::interrupted(); });
        interrupted.parked().thread.interrupt();
        BOOST_CHECK(interrupted.result.get());
        Background patient(
            [&] { return full.pool->submit([] { return Thread::currentThread().getName(); }).get(); });
        patient.parked();
        full.gate.countDown();
        BOOST_TEST(patient.result.get() == "busy-1");

        const FullPool closing(WaitForRoomPolicy(1h), capacity);
        Background late([&] { return closing.refusal(); });
        late.parked();
        closing.pool->shutdown();
        BOOST_CHECK(contains(late.result.get(), "it is shut down"));
    }
}

BOOST_AUTO_TEST_CASE(submitters_that_wait_for_capacity_are_accepted_in_arrival_order) {
    for (const int capacity : {0, 1}) {
        std::vector<int> order;
        FullPool full(WaitForRoomPolicy(), capacity);
        std::list<Background<void>> submitters;
        for (int index = 0; index < 6; ++index) {
            submitters.emplace_back([&, index] { full.pool->execute([&, index] { order.push_back(index); }); })
                .parked();
            Thread::sleep(7ms);  // so that the submitters' polls for shutdown fall at different times
        }
        full.gate.countDown();
        submitters.clear();
        full.pool->close();
        BOOST_TEST(order == (std::vector{0, 1, 2, 3, 4, 5}), boost::test_tools::per_element());
    }
}

BOOST_AUTO_TEST_CASE(a_waiting_task_runs_though_the_last_worker_keeps_retiring) {
    for (const int capacity : {0, 1}) {
        std::atomic<int> ran = 0;
        const auto pool = ThreadPoolBuilder()
                              .coreThreads(0)
                              .keepAlive(1us)
                              .queueCapacity(capacity)
                              .policy(WaitForRoomPolicy())
                              .build();
        for (int task = 0; task < 100; ++task) pool->execute([&] { ++ran; });
        waitUntil([&] { return ran == 100; });
        BOOST_CHECK(pool->getQueue().isEmpty());
    }
}

BOOST_AUTO_TEST_CASE(every_task_runs_or_is_refused_when_shutdown_races_with_a_policy) {
    for (int round = 0; round < 60; ++round) {
        const auto policy = round % 2 == 0 ? RejectedExecutionHandler(WaitForRoomPolicy()) : RunOnNewThreadPolicy();
        const auto pool = ThreadPoolBuilder().threads(1).queueCapacity(1).policy(policy).build();
        std::atomic<int> ran = 0;
        Background submitter([&] {
            for (int accepted = 0;; ++accepted) {
                if (messageOf<RejectedExecutionException>([&] { pool->execute([&] { ++ran; }); }) !=
                    "nothing thrown")
                    return accepted;
            }
        });
        waitUntil([&] { return ran > round / 4; });
        pool->close();
        const int ranByTermination = ran;
        BOOST_REQUIRE_EQUAL(submitter.result.get(), ranByTermination);
    }
}

BOOST_AUTO_TEST_CASE(a_chain_goes_past_observers_and_refusals_and_stops_at_the_first_taker) {
    int seen = 0;
    const auto count = ChainPolicy::observer([&](const Runnable&, ThreadPoolExecutor&) { ++seen; });
    const FullPool full(ChainPolicy{count, WaitForRoomPolicy(1ms), ThreadPoolExecutor::CallerRunsPolicy(), count});
    BOOST_TEST(full.pool->submit([] { return Thread::currentThread().getName(); }).resultNow() == "main");
    BOOST_TEST(seen == 1);

    BOOST_CHECK(contains(FullPool(ChainPolicy{WaitForRoomPolicy(1ms), count}).refusal(), "no room"));
    BOOST_CHECK(contains(FullPool(ChainPolicy{count}).refusal(), "no handler in the chain took it"));
    BOOST_CHECK_THROW(ChainPolicy({count, nullptr}), NullPointerException);
}

BOOST_AUTO_TEST_CASE(a_chain_does_not_run_a_task_twice) {
    const FullPool full(
        ChainPolicy{ChainPolicy{ThreadPoolExecutor::CallerRunsPolicy()}, ThreadPoolExecutor::CallerRunsPolicy()});
    int runs = 0;
    const auto refusedElsewhere = [&] {
        ++runs;
        throw RejectedExecutionException("by another pool");
    };
    BOOST_CHECK_THROW(full.pool->execute(refusedElsewhere), RejectedExecutionException);
    BOOST_TEST(runs == 1);
}

BOOST_AUTO_TEST_SUITE_END()
