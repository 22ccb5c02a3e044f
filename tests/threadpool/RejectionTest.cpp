#include "support/Tasks.hpp"

// What becomes of a task that a pool has no room or no thread for.
BOOST_FIXTURE_TEST_SUITE(RejectionTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

using Pool = ThreadPoolExecutor;

/// One busy worker and a full queue.
struct Saturated {
    explicit Saturated(RejectedExecutionHandler handler, int room = 1)
        : pool(1, 1, 0s, queueOf(room), std::move(handler)) {
        blocker.occupy(pool);
        if (room > 0) queued = pool.submit(doNothing);
    }

    Pool pool;
    Blocker blocker;
    Future<void> queued;
};

/// Each way in which a factory can fail.
const std::vector<ThreadFactory> brokenFactories{
    [](const Runnable&) { return Thread(); }, [](const Runnable&) { return failWithBoom(), Thread(); },
    [](const Runnable& body) { return Thread(body, "huge", SIZE_MAX); },
    [](const Runnable& body) { return body.run(), Thread::currentThread(); }};

BOOST_AUTO_TEST_CASE(abort_cancels_nothing_so_the_task_can_be_offered_again) {
    Saturated full{Pool::AbortPolicy()};
    const FutureTask task([] { return 7; });
    CHECK_THROWS_SAYING(full.pool.execute(task), RejectedExecutionException, "rejected from ThreadPoolExecutor@");
    full.blocker.open();
    full.queued.get();
    full.pool.execute(task);
    BOOST_CHECK_EQUAL(task.get(), 7);
}

BOOST_AUTO_TEST_CASE(caller_runs_runs_on_the_submitter_and_throws_to_it) {
    Saturated full{Pool::CallerRunsPolicy()};
    BOOST_CHECK(full.pool.submit(Thread::currentThread).resultNow() == Thread::currentThread());
    BOOST_CHECK_THROW(full.pool.execute(failWithBoom), std::out_of_range);
}

BOOST_AUTO_TEST_CASE(caller_runs_asks_an_overridden_is_shutdown) {
    struct Draining : ThreadPoolExecutor {
        Draining()
            : ThreadPoolExecutor(1, 1, 0s, std::make_shared<SynchronousQueue<Runnable>>(), CallerRunsPolicy()) {}

        bool isShutdown() const override { return true; }
    };
    const auto pool = make<Draining>();
    const Blocker blocker;
    blocker.occupy(*pool);
    BOOST_CHECK(pool->submit(doNothing).isCancelled());
}

BOOST_AUTO_TEST_CASE(discard_cancels_even_a_task_that_is_still_held) {
    Saturated full{Pool::DiscardPolicy()};
    const FutureTask task(doNothing);
    full.pool.execute(task);
    BOOST_CHECK(task.isCancelled() && full.pool.invokeAll<void>({doNothing})[0].isCancelled());
    BOOST_CHECK_THROW(full.pool.submit(doNothing).get(), CancellationException);
    CHECK_THROWS_SAYING(full.pool.invokeAny<void>({doNothing}), ExecutionException, "discarded");
}

BOOST_AUTO_TEST_CASE(discard_oldest_cancels_the_head_or_with_none_the_new_task) {
    Saturated full{Pool::DiscardOldestPolicy()};
    const auto newer = full.pool.submit(doNothing);
    BOOST_CHECK(full.queued.isCancelled() && AnyFuture::from(full.pool.getQueue().element()) == newer);
    BOOST_CHECK(Saturated(Pool::DiscardOldestPolicy(), 0).pool.submit(doNothing).isCancelled());
}

BOOST_AUTO_TEST_CASE(after_shutdown_the_quiet_policies_cancel_the_new_task) {
    for (const auto& policy : std::vector<RejectedExecutionHandler>{Pool::CallerRunsPolicy(), Pool::DiscardPolicy(),
                                                                    Pool::DiscardOldestPolicy()}) {
        Saturated full(policy);
        ScheduledThreadPoolExecutor timers(1, policy);
        for (Pool* pool : std::initializer_list<Pool*>{&full.pool, &timers}) {
            const FutureTask task(doNothing);
            pool->shutdown();
            pool->execute(task);
            BOOST_CHECK(task.isCancelled() && pool->submit(doNothing).isCancelled() && !full.queued.isDone());
        }
    }
}

BOOST_AUTO_TEST_CASE(a_handler_may_wait_for_room) {
    Saturated full([](Runnable task, Pool& pool) { pool.getQueue().put(std::move(task)); });
    Background submitter([&] { return full.pool.submit([] { return 7; }).get(); });
    submitter.parked();
    full.blocker.open();
    BOOST_CHECK_EQUAL(submitter.result.get(), 7);
}

BOOST_AUTO_TEST_CASE(a_handler_may_replace_itself_and_execute_again) {
    Saturated full([](Runnable task, Pool& pool) {
        pool.setRejectedExecutionHandler(Pool::AbortPolicy());
        pool.setMaximumPoolSize(2);
        pool.execute(std::move(task));
    });
    BOOST_CHECK(full.pool.submit(Thread::currentThread).get() != Thread::currentThread());
}

BOOST_AUTO_TEST_CASE(a_handler_that_keeps_the_task_keeps_its_future_open) {
    struct Keeper {
        void rejectedExecution(Runnable task, Pool& /*pool*/) { kept = std::move(task); }
        Runnable kept;
    };
    const auto keeper = std::make_shared<Keeper>();
    Saturated full(keeper);
    const auto future = full.pool.submit([] { return 7; });
    keeper->kept.run();
    BOOST_CHECK_EQUAL(future.resultNow(), 7);
}

BOOST_AUTO_TEST_CASE(with_no_thread_at_all_the_task_is_refused_and_the_pool_recovers) {
    for (const ThreadFactory& factory : brokenFactories) {
        for (const auto& pool : std::vector<std::shared_ptr<Pool>>{Executors::newFixedThreadPool(2, factory),
                                                                   Executors::newCachedThreadPool(factory),
                                                                   Executors::newScheduledThreadPool(1, factory)}) {
            const Tally tally;
            pool->setRejectedExecutionHandler(Pool::CallerRunsPolicy());
            CHECK_THROWS_SAYING(pool->execute(tally.task()), RejectedExecutionException,
                                "no thread could be started");
            BOOST_CHECK(pool->getLargestPoolSize() == 0 && pool->getTaskCount() == 0 &&
                        !pool->prestartCoreThread());
            pool->setThreadFactory(Executors::defaultThreadFactory());
            pool->submit(doNothing).get();
            pool->close();
            BOOST_CHECK(tally.runs() == 0 && tally.alive() == 0);
        }
    }
}

BOOST_AUTO_TEST_CASE(with_a_worker_alive_a_broken_factory_only_stops_growth) {
    for (const ThreadFactory& factory : brokenFactories) {
        Pool pool(2, 3, 1h, queueOf(2));
        const Blocker blocker;
        blocker.occupy(pool);
        pool.setThreadFactory(factory);
        pool.execute(failWithBoom);
        const auto queued = pool.submit(doNothing);
        CHECK_THROWS_SAYING(pool.execute(doNothing), RejectedExecutionException, "pool size = 1");
        blocker.open();
        queued.get();
        BOOST_CHECK(says(reports.next(), "boom"));
    }
}

BOOST_AUTO_TEST_CASE(a_refusal_says_why_the_pool_could_not_grow) {
    Pool pool(1, 2, 1h, std::make_shared<SynchronousQueue<Runnable>>());
    const Blocker blocker;
    blocker.occupy(pool);
    pool.setThreadFactory([](const Runnable& /*body*/) -> Thread { throw std::runtime_error("over quota"); });
    const auto refusal = [&] { return messageOf<RejectedExecutionException>([&] { pool.submit(doNothing); }); };
    BOOST_CHECK(says(refusal(), "no thread could be started: std::runtime_error: over quota"));
    pool.setMaximumPoolSize(1);
    BOOST_CHECK(!contains(refusal(), "no thread"));
}

BOOST_AUTO_TEST_CASE(with_a_fitful_factory_each_task_runs_or_is_refused) {
    const Tally tally;
    std::atomic<int> calls = 0, refused = 0;
    Pool pool(0, 2, 1ns, queueOf(4),
              [&](const Runnable& body) { return ++calls % 3 == 0 ? Thread(body) : Thread(); });
    inParallel(3, [&](int) {
        for (int round = 0; round < rounds(3000); ++round) {
            try {
                pool.submit(tally.task()).get();
            } catch (const RejectedExecutionException&) {
                ++refused;
            }
            stagger(round);
        }
    });
    pool.close();
    BOOST_CHECK(refused > 0 && tally.runs() + refused == 3 * rounds(3000));
}

BOOST_AUTO_TEST_CASE(a_failing_factory_that_uses_its_own_pool_is_not_called_for_ever) {
    std::shared_ptr<ThreadPoolExecutor> pool;
    bool broken = true;
    pool = Executors::newFixedThreadPool(1, [&](Runnable body) {
        if (broken) pool->execute(doNothing);
        return broken ? Thread() : Thread(std::move(body));
    });
    BOOST_CHECK_THROW(pool->execute(doNothing), RejectedExecutionException);
    broken = false;
    pool->close();
}

BOOST_AUTO_TEST_CASE(a_handler_that_only_resembles_a_built_in_policy_is_called) {
    struct Quiet : Pool::AbortPolicy, Task {
        static void rejectedExecution(const Runnable& /*task*/, Pool& /*pool*/) {}
        void run() override {}
    };
    BOOST_CHECK(Saturated(Quiet()).pool.submit(doNothing).isCancelled());
    const auto changing = std::make_shared<RejectedExecutionHandler>(Pool::AbortPolicy());
    Saturated saturated(changing);
    *changing = Pool::DiscardPolicy();
    BOOST_CHECK(saturated.pool.submit(doNothing).isCancelled());
}

BOOST_AUTO_TEST_SUITE_END()
