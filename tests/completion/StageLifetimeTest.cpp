#include "support/Tasks.hpp"

// What a stage keeps alive, and when it lets go.
BOOST_FIXTURE_TEST_SUITE(StageLifetimeTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

using Step = CompletableFuture<>;
using Service = std::shared_ptr<ExecutorService>;

/// Has a task of a new pool wait for the future that `build` returns. `build` is given the last pointer to that
/// pool, whose destructor waits for the task. Returns whether `fire` ends the future before it ends the pool.
bool firesBeforeThePoolIsDestroyed(const std::function<Step(Service)>& build, const std::function<void()>& fire) {
    Service pool = Executors::newFixedThreadPool(2);
    const CompletableFuture<Step> awaited;
    const auto waiting = pool->submit([awaited] {
        try {
            awaited.get().handle([](const std::exception_ptr&) {}).get(20s);
            return true;
        } catch (const TimeoutException&) {
            return false;
        }
    });
    const std::weak_ptr<ExecutorService> weak = pool;
    awaited.complete(build(std::move(pool)));
    fire();
    waitUntil([&] { return weak.expired(); });
    return waiting.get();
}

BOOST_AUTO_TEST_CASE(dependents_fire_before_a_pool_in_the_functions_captures_is_destroyed) {
    const Step source;
    BOOST_CHECK(firesBeforeThePoolIsDestroyed(
        [&](const Service& pool) { return source.thenRun([pool] {}).thenRun(doNothing).thenRun(doNothing); },
        [&] { source.complete(); }));
}

BOOST_AUTO_TEST_CASE(dependents_fire_before_the_executor_is_destroyed) {
    const Step source;
    BOOST_CHECK(firesBeforeThePoolIsDestroyed(
        [&](const Service& pool) { return source.thenRunAsync(doNothing, pool).thenRun(doNothing); },
        [&] { source.completeExceptionally(std::range_error("skips the executor")); }));
}

BOOST_AUTO_TEST_CASE(so_do_the_other_dependents_of_its_source) {
    const Step source;
    const auto build = [&](const Service& pool) {
        Step firesSecond = source.thenRun(doNothing);
        source.thenRun([pool] {});
        return firesSecond;
    };
    BOOST_CHECK(firesBeforeThePoolIsDestroyed(build, [&] { source.complete(); }));
}

BOOST_AUTO_TEST_CASE(so_do_the_dependents_of_a_stage_that_is_cancelled_while_it_waits) {
    const Step never;
    Step holder;
    BOOST_CHECK(firesBeforeThePoolIsDestroyed(
        [&](const Service& pool) { return (holder = never.thenRun([pool] {})).thenRun(doNothing); },
        [&] { holder.cancel(false); }));
}

BOOST_AUTO_TEST_CASE(so_do_the_dependents_of_a_stage_that_composes) {
    for (const bool async : {false, true}) {
        const Step source;
        const auto build = [&](const Service& pool) {
            const auto next = [pool] { return Step::completedFuture(); };
            return (async ? source.thenComposeAsync(next) : source.thenCompose(next)).thenRun(doNothing);
        };
        BOOST_CHECK(firesBeforeThePoolIsDestroyed(build, [&] { source.complete(); }));
    }
}

Step after(Future<void> input) {
    co_await input;
}

BOOST_AUTO_TEST_CASE(so_do_the_dependents_of_a_coroutine_that_a_plain_future_resumes) {
    const FutureTask task(doNothing);
    BOOST_CHECK(firesBeforeThePoolIsDestroyed(
        [&](const Service& pool) { return after(task).thenRun([pool] {}).thenRun(doNothing); },
        [&] { task.run(); }));
}

BOOST_AUTO_TEST_CASE(dependents_fire_while_a_callback_destroys_a_pool) {
    const FutureTask task(doNothing);
    const auto build = [&](const Service& pool) {
        const Step later;
        task.whenDone([pool](const auto&) {});
        task.whenDone([later](const auto&) { later.complete(); });
        return later;
    };
    BOOST_CHECK(firesBeforeThePoolIsDestroyed(build, [&] { task.run(); }));
}

Step holdAsParameter(Step input, Service /*pool*/) {
    co_await input;
}

Step holdAsLocal(Step input, Service pool) {
    const Service local = std::move(pool);
    co_await input;
}

BOOST_AUTO_TEST_CASE(dependents_fire_while_a_coroutine_frame_destroys_a_pool) {
    const Step source;
    BOOST_CHECK(firesBeforeThePoolIsDestroyed(
        [&](const Service& pool) { return holdAsParameter(source, pool).thenRun(doNothing); },
        [&] { source.complete(); }));

    const Step shared;
    const auto build = [&](const Service& pool) {
        Step firesSecond = shared.thenRun(doNothing);
        holdAsLocal(shared, pool);
        return firesSecond;
    };
    BOOST_CHECK(firesBeforeThePoolIsDestroyed(build, [&] { shared.complete(); }));
}

BOOST_AUTO_TEST_CASE(dependents_fire_while_a_stages_value_destroys_a_pool) {
    const Step source;
    Service lastPointer;
    const auto build = [&](Service pool) {
        lastPointer = std::move(pool);
        return source.thenApply([&] { return std::move(lastPointer); }).thenRun(doNothing).thenRun(doNothing);
    };
    BOOST_CHECK(firesBeforeThePoolIsDestroyed(build, [&] { source.complete(); }));
}

BOOST_AUTO_TEST_CASE(dependents_fire_while_a_compose_function_that_ran_inline_destroys_a_pool) {
    struct Inline final : Executor {
        void execute(Runnable task) override { task.run(); }
    } executor;
    const Step source;
    const auto build = [&](const Service& pool) {
        Step firesSecond = source.thenRun(doNothing);
        source.thenComposeAsync([pool] { return Step::completedFuture(); }, executor);
        return firesSecond;
    };
    BOOST_CHECK(firesBeforeThePoolIsDestroyed(build, [&] { source.complete(); }));
}

BOOST_AUTO_TEST_CASE(dependents_of_an_outer_future_fire_while_a_nested_completion_destroys_a_pool) {
    const Step outer;
    const auto build = [&](const Service& pool) {
        const Step inner;
        inner.thenRun([pool] {});
        Step firesSecond = outer.thenRun(doNothing);
        outer.thenRun([inner] { inner.complete(); });
        return firesSecond;
    };
    BOOST_CHECK(firesBeforeThePoolIsDestroyed(build, [&] { outer.complete(); }));
}

BOOST_AUTO_TEST_CASE(dependents_fire_while_a_captures_destructor_joins_a_thread) {
    const Step source;
    CountDownLatch dependentRan(1);
    bool sawDependent = false;
    const Thread waiter([&] { sawDependent = dependentRan.await(20s); });
    waiter.start();
    source.thenRun([capture = whenDropped([&] { waiter.join(); })] {}).thenRun([&] { dependentRan.countDown(); });
    source.complete();
    BOOST_TEST(sawDependent);
}

BOOST_AUTO_TEST_CASE(a_function_that_blocks_is_not_interleaved_with_the_other_dependents) {
    const Step source;
    const Step sibling = source.thenRun(doNothing);
    const auto sawSibling = source.thenApply([&] {
        Executors::newFixedThreadPool(1)->submit([] { Thread::sleep(1ms); }).get();
        return sibling.isDone();
    });
    source.complete();
    BOOST_TEST(!sawSibling.resultNow());
}

BOOST_AUTO_TEST_CASE(timeouts_fire_while_the_delay_thread_destroys_a_pool) {
    // The pool's task needs a timeout that is scheduled only after its destructor has begun.
    auto pool = Executors::newFixedThreadPool(1);
    const auto outcome = pool->submit([&shuttingDown = *pool] {
        waitUntil([&] { return shuttingDown.isShutdown(); });
        return CompletableFuture<int>().completeOnTimeout(7, 1ms).get(20s);
    });
    CompletableFuture<Service>().completeOnTimeout(std::move(pool), 20ms);
    BOOST_TEST(outcome.get() == 7);
}

BOOST_AUTO_TEST_CASE(captures_are_released_before_the_next_stage_runs) {
    ManualScheduledExecutor executor;
    const Tally tally;
    const auto aliveCount = Step::runAsync([task = tally.task()] {}, executor)
                                .thenRun([task = tally.task()] {})
                                .thenCompose([task = tally.task()] { return Step::completedFuture(); })
                                .thenApply([&] { return tally.alive(); });
    executor.advance(0s);
    BOOST_TEST(aliveCount.resultNow() == 0);
}

BOOST_AUTO_TEST_CASE(captures_are_gone_when_complete_returns_even_inside_another_stage) {
    const Tally tally;
    const auto completeAndCount = [&] {
        const Step inner;
        inner.thenRun([task = tally.task()] {}).thenCompose([task = tally.task()] { return Step(); });
        inner.complete();
        return tally.alive();
    };
    const Step outer;
    const auto alive = outer.thenApply(completeAndCount);
    outer.complete();
    BOOST_TEST(alive.resultNow() == 0);
}

BOOST_AUTO_TEST_CASE(a_stage_that_its_executor_drops_is_cancelled_before_the_next_dependent_fires) {
    struct Dropping final : Executor {
        void execute(Runnable /*task*/) override {}
    };
    const Step source;
    Step dropped;
    const auto sawCancelled = source.thenApply([&] { return dropped.isCancelled(); });
    dropped = source.thenRunAsync(doNothing, std::make_shared<Dropping>());
    source.complete();
    BOOST_CHECK(sawCancelled.resultNow());
}

BOOST_AUTO_TEST_CASE(a_long_chain_of_stages_with_captures_is_freed_in_constant_stack) {
    const auto capture = std::make_shared<int>();
    const Step source;
    Step last = source;
    for (int link = 0; link < 100'000; ++link) last = last.thenRun([capture] { ++*capture; });
    source.complete();
    BOOST_CHECK(*capture == 100'000 && capture.use_count() == 1);
}

BOOST_AUTO_TEST_CASE(a_chain_with_captures_keeps_only_its_latest_values) {
    using Value = std::shared_ptr<long>;
    const auto mostAlive = std::make_shared<long>();
    const CompletableFuture<Value> source;
    auto last = source;
    for (int link = 0; link < 1000; ++link) {
        last = last.thenApply([capture = std::make_shared<int>()](const Value& value) {
            *value = std::max(*value, value.use_count());
            return value;
        });
    }
    source.complete(mostAlive);
    BOOST_CHECK(*mostAlive > 0 && *mostAlive < 10);
}

BOOST_AUTO_TEST_CASE(memory_stays_flat_over_races_with_a_future_that_never_ends_and_over_unused_deadlines) {
    const Step neverDone;
    checkMemoryStaysFlat([&] {
        for (int round = 0; round < rounds(100'000); ++round) {
            const Step quick;
            Step::anyOf(neverDone, quick);
            quick.orTimeout(1h).complete();
        }
    });
}

BOOST_AUTO_TEST_CASE(a_supplier_is_asked_to_stop_before_a_dependent_waits_for_it) {
    for (const bool usesCompleteAsync : {false, true}) {
        const auto pool = Executors::newFixedThreadPool(1);
        CountDownLatch started(1);
        const auto supplier = [&](const std::stop_token& token) {
            started.countDown();
            waitUntil([&] { return token.stop_requested(); });
        };
        const Step future =
            usesCompleteAsync ? Step().completeAsync(supplier, *pool) : Step::runAsync(supplier, *pool);
        started.await();
        future.whenComplete([&](const std::exception_ptr&) { pool->close(); });
        future.cancel(true);
        BOOST_CHECK(pool->isTerminated());
    }
}

BOOST_AUTO_TEST_SUITE_END()
