#include "executor/MinimalService.hpp"
#include "support/Tasks.hpp"

#include <deque>

// What every ExecutorService does.
BOOST_FIXTURE_TEST_SUITE(ExecutorContractTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

using Service = std::shared_ptr<ExecutorService>;

struct Kind {
    const char* name;
    int threads;  // how many tasks it runs at once; 0 for any number
    Service (*make)();
    bool returnsUnstarted = true;  // from shutdownNow(), where a ForkJoinPool cancels them
};

const std::vector<Kind> kinds{
    {"fixed", 2, []() -> Service { return Executors::newFixedThreadPool(2); }},
    {"cached", 0, []() -> Service { return Executors::newCachedThreadPool(); }},
    {"single", 1, []() -> Service { return Executors::newSingleThreadExecutor(); }},
    {"scheduled", 2, []() -> Service { return Executors::newScheduledThreadPool(2); }},
    {"scheduled with no core", 1, []() -> Service { return Executors::newScheduledThreadPool(0); }},
    {"single scheduled", 1, []() -> Service { return Executors::newSingleThreadScheduledExecutor(); }},
    {"wrapper", 3, [] { return Executors::unconfigurableExecutorService(Executors::newFixedThreadPool(3)); }},
    {"fork/join", 2, []() -> Service { return std::make_shared<ForkJoinPool>(2); }, false},
    {"work-stealing", 1, []() -> Service { return Executors::newWorkStealingPool(1); }, false},
    {"user-written", 1, []() -> Service { return std::make_shared<MinimalService>(); }},
};

std::vector<Kind> kindsThat(bool (*qualify)(const Kind&)) {
    std::vector<Kind> found;
    std::copy_if(kinds.begin(), kinds.end(), std::back_inserter(found), qualify);
    return found;
}

const std::vector<Kind> queueing = kindsThat([](const Kind& kind) { return kind.threads > 0; });
const std::vector<Kind> parallel = kindsThat([](const Kind& kind) { return kind.threads != 1; });

Callable<int> giving(int value) {
    return [=] { return value; };
}

CONTRACT_TEST(a_task_runs_on_another_thread_and_its_future_gives_the_result, kinds) {
    const Service service = kind.make();
    const Tally tally;
    service->execute(tally.task());
    BOOST_CHECK(service->submit(Thread::currentThread).get() != Thread::currentThread());
    BOOST_CHECK(service->submit(giving(7)).get() == 7 && service->submit(tally.task(), 8).get() == 8);
    service->submit(tally.task()).get();
    service->close();
    BOOST_CHECK(tally.runs() == 3 && tally.alive() == 0);
}

CONTRACT_TEST(an_exception_goes_to_the_future_and_the_executor_goes_on, kinds) {
    const Service service = kind.make();
    CHECK_THROWS_SAYING(service->submit(failWithBoom).get(), ExecutionException, "std::out_of_range: boom");
    CHECK_THROWS_SAYING(service->submit([] { throw 42; }).get(), ExecutionException, "int: 42");
    BOOST_CHECK(service->submit(giving(1)).get() == 1);
}

CONTRACT_TEST(null_tasks_are_refused_before_anything_runs, kinds) {
    const Service service = kind.make();
    const Tally tally;
    const std::vector<Runnable> batch{tally.task(), nullptr};
    CHECK_THROWS_SAYING(service->execute(nullptr), NullPointerException, "task is null");
    CHECK_THROWS_SAYING(service->submit(Callable<int>()), NullPointerException, "task is null");
    BOOST_CHECK_THROW(service->submit(Runnable(), 1), NullPointerException);
    BOOST_CHECK_THROW(service->invokeAll(batch), NullPointerException);
    BOOST_CHECK_THROW(service->invokeAny(batch), NullPointerException);
    CHECK_THROWS_SAYING(service->invokeAny<int>({}), IllegalArgumentException, "empty");
    service->close();
    BOOST_CHECK_EQUAL(tally.runs(), 0);
}

CONTRACT_TEST(cancel_interrupts_a_running_task_and_not_the_next, kinds) {
    const Service service = kind.make();
    const Blocker blocker;
    const auto running = service->submit(blocker.task());
    blocker.awaitStarted();
    BOOST_CHECK(running.cancel(true) && running.isCancelled());
    waitUntil([&] { return blocker.interrupted() == 1; });
    service->submit([] { Thread::currentThread().interrupt(); }).get();
    BOOST_CHECK(!service->submit(Thread::interrupted).get());
}

CONTRACT_TEST(a_task_cancelled_in_the_queue_never_runs, queueing) {
    const Service service = kind.make();
    const Blocker blocker;
    const Tally tally;
    blocker.occupy(*service, kind.threads);
    BOOST_CHECK(service->submit(tally.task()).cancel(true));
    blocker.open();
    service->close();
    BOOST_CHECK(tally.runs() == 0 && tally.alive() == 0 && blocker.interrupted() == 0);
}

CONTRACT_TEST(invoke_all_gives_done_futures_in_order, kinds) {
    const Service service = kind.make();
    const auto futures = service->invokeAll<int>({giving(1), failWithBoom, giving(3)});
    BOOST_CHECK(futures.size() == 3 && futures[0].resultNow() == 1 && futures[2].resultNow() == 3);
    BOOST_CHECK_THROW(futures[1].get(), ExecutionException);
    const std::vector tasks{giving(4), giving(5)};
    BOOST_CHECK(service->invokeAll(tasks, 1, TimeUnit::HOURS)[1].resultNow() == 5 && tasks[0].call() == 4);
    BOOST_CHECK(service->invokeAll<int>({giving(6)}, LLONG_MAX, TimeUnit::DAYS)[0].resultNow() == 6);
    BOOST_CHECK(service->invokeAll<int>({}).empty());
}

CONTRACT_TEST(invoke_all_cancels_what_is_unfinished_at_the_timeout, kinds) {
    const Service service = kind.make();
    for (const Duration timeout : {5ms, 0ms, -1ms}) {
        const auto futures = service->invokeAll<void>({sleepForEver, sleepForEver}, timeout);
        BOOST_CHECK(futures.size() == 2 && futures[0].isCancelled() && futures[1].isCancelled());
    }
    service->close();
}

CONTRACT_TEST(an_interrupt_ends_a_batch_and_its_tasks, kinds) {
    for (const bool all : {true, false}) {
        const Service service = kind.make();
        const Blocker blocker;
        const std::vector tasks{blocker.task()};
        Background caller([&] { all ? static_cast<void>(service->invokeAll(tasks)) : service->invokeAny(tasks); });
        blocker.awaitStarted();
        caller.thread.interrupt();
        BOOST_CHECK(caller.throws<InterruptedException>());
        service->close();
        BOOST_CHECK_EQUAL(blocker.interrupted(), 1);
    }
}

CONTRACT_TEST(invoke_any_gives_a_success_or_else_a_failure, kinds) {
    const Service service = kind.make();
    BOOST_CHECK(service->invokeAny<int>({failWithBoom, giving(2), failWithBoom}) == 2);
    BOOST_CHECK(service->invokeAny(std::vector{giving(3)}, 1, TimeUnit::HOURS) == 3);
    CHECK_THROWS_SAYING(service->invokeAny<int>({failWithBoom, failWithBoom}), ExecutionException, "boom");
    CHECK_THROWS_SAYING(service->invokeAny<void>({sleepForEver}, 2, TimeUnit::MILLISECONDS), TimeoutException,
                        "2 ms");
    service->close();
}

CONTRACT_TEST(invoke_any_interrupts_the_losers, parallel) {
    const Service service = kind.make();
    const Blocker loser;
    service->invokeAny<void>({Executors::callable(loser.task()), [&] { loser.awaitStarted(); }});
    service->close();
    BOOST_CHECK_EQUAL(loser.interrupted(), 1);
}

CONTRACT_TEST(a_batch_can_be_move_only_in_tasks_and_results, kinds) {
    const Service service = kind.make();
    const auto batch = [] {
        const auto owning = [](int value) {
            return [owned = std::make_unique<int>(value)]() mutable { return std::move(owned); };
        };
        std::vector<decltype(owning(0))> tasks;
        tasks.push_back(owning(5));
        return tasks;
    };
    BOOST_CHECK(*service->invokeAll(batch())[0].get() == 5 && *service->invokeAny(batch()) == 5);
}

CONTRACT_TEST(shutdown_refuses_new_tasks_and_finishes_the_rest, kinds) {
    const Service service = kind.make();
    const Blocker blocker;
    const Tally tally;
    blocker.occupy(*service, std::max(kind.threads, 1));
    service->execute(tally.task());
    BOOST_CHECK(!service->isShutdown() && !service->awaitTermination(1ms));
    service->shutdown();
    service->shutdown();
    BOOST_CHECK(service->isShutdown() && !service->isTerminated() && !service->awaitTermination(-1s));
    BOOST_CHECK_THROW(service->execute(tally.task()), RejectedExecutionException);
    BOOST_CHECK_THROW(service->submit(tally.task()), RejectedExecutionException);
    BOOST_CHECK_THROW(service->invokeAll(std::vector{tally.task()}), RejectedExecutionException);
    BOOST_CHECK_THROW(service->invokeAny(std::vector{tally.task()}), RejectedExecutionException);
    blocker.open();
    BOOST_CHECK(service->awaitTermination(LLONG_MAX, TimeUnit::DAYS) && service->isTerminated());
    BOOST_CHECK(tally.runs() == 1 && blocker.interrupted() == 0);
}

CONTRACT_TEST(shutdown_now_interrupts_and_an_ignored_list_cancels, queueing) {
    const Service service = kind.make();
    const Blocker blocker;
    blocker.occupy(*service, kind.threads);
    const auto queued = service->submit(giving(1));
    {
        const auto unstarted = service->shutdownNow();
        if (kind.returnsUnstarted)
            BOOST_CHECK(unstarted.size() == 1 && AnyFuture::from(unstarted[0]) == queued && !queued.isDone());
    }
    BOOST_CHECK(service->awaitTermination(1h) && blocker.interrupted() == kind.threads && queued.isCancelled());
    BOOST_CHECK(service->shutdownNow().empty());
}

CONTRACT_TEST(a_second_shutdown_now_interrupts_again, kinds) {
    const Service service = kind.make();
    const Blocker blocker;
    service->execute([task = blocker.task()] { task.run(), task.run(); });
    for (int call = 1; call <= 2; ++call) {
        blocker.awaitStarted(call);
        service->shutdownNow();
    }
    BOOST_CHECK(service->awaitTermination(1h) && blocker.interrupted() == 2);
}

CONTRACT_TEST(every_thread_that_awaits_termination_returns, kinds) {
    const Service service = kind.make();
    std::deque<Background<bool>> waiters;
    for (int index = 0; index < 4; ++index)
        waiters.emplace_back([&] { return service->awaitTermination(std::chrono::seconds::max()); }).parked();
    waiters[0].thread.interrupt();
    BOOST_CHECK(waiters[0].throws<InterruptedException>());
    service->shutdown();
    BOOST_CHECK(waiters[1].result.get() && waiters[2].result.get() && waiters[3].result.get());
}

CONTRACT_TEST(an_interrupt_turns_close_into_shutdown_now_and_stays_pending, kinds) {
    const Service service = kind.make();
    const Blocker blocker;
    blocker.occupy(*service);
    Thread::currentThread().interrupt();
    service->close();
    BOOST_CHECK(Thread::interrupted() && service->isTerminated() && blocker.interrupted() == 1);
}

CONTRACT_TEST(the_destructor_finishes_ready_work, kinds) {
    const Tally tally;
    Service service = kind.make();
    for (int count = 0; count < 50; ++count) service->execute(tally.task());
    service.reset();
    BOOST_CHECK(tally.runs() == 50 && tally.alive() == 0);
}

CONTRACT_TEST(in_a_race_with_shutdown_each_task_has_exactly_one_fate, kinds) {
    for (int round = 0; round < rounds(200); ++round) {
        const Service service = kind.make();
        std::atomic<int> submitted = 0, ran = 0, rejected = 0;
        LinkedBlockingQueue<AnyFuture> accepted;
        std::function<bool(bool)> submit = [&](bool submitsAnother) {
            try {
                ++submitted;
                return accepted.add(
                    service->submit([&, submitsAnother] { ++ran, submitsAnother&& submit(false); }));
            } catch (const RejectedExecutionException&) {
                return ++rejected, false;
            }
        };
        inParallel(3, [&](int index) {
            for (int count = 0; index > 0 && count < 40 && submit(count % 2 == 0);) ++count;
            if (index > 0) return;
            while (submitted < round % 40) std::this_thread::yield();
            round % 2 == 0 ? service->shutdown() : static_cast<void>(service->shutdownNow());
        });
        BOOST_REQUIRE(service->awaitTermination(1h));
        const auto futures = accepted.toArray();
        const auto cancelled = std::ranges::count_if(futures, &AnyFuture::isCancelled);
        BOOST_REQUIRE(std::ranges::all_of(futures, &AnyFuture::isDone));
        BOOST_REQUIRE_EQUAL(submitted, ran + rejected + cancelled);
        if (round % 2 == 0) BOOST_REQUIRE_EQUAL(cancelled, 0);
    }
}

BOOST_AUTO_TEST_SUITE_END()
