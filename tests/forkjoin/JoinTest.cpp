#include "support/Tasks.hpp"

#include <algorithm>
#include <random>

// What a fork/join worker does when it waits: helping, compensation and their limits.
BOOST_FIXTURE_TEST_SUITE(JoinTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

struct Constant : RecursiveTask<int> {
    int compute() override { return 1; }
};

struct LatchBlocker {
    bool block() const { return latch.await(), true; }
    bool isReleasable() const { return latch.getCount() == 0; }

    CountDownLatch& latch;
};

constexpr int maxSpares = 256;

CompletableFuture<int> supplyOne(ForkJoinPool& pool) {
    return CompletableFuture<>::supplyAsync([] { return 1; }, pool);
}

int addOne(int value) {
    return value + 1;
}

ThreadFactory makeSingleThreadFactory() {
    return [callCount = std::make_shared<std::atomic<int>>()](Runnable body) {
        return ++*callCount == 1 ? Thread(std::move(body)) : Thread();
    };
}

/// A way to compute 2 from tasks that the caller queues on `pool`.
struct Kind {
    const char* name;
    int (*compute)(ForkJoinPool& pool);
};

const std::vector<Kind> helpedJoins{
    {"thenApply", [](ForkJoinPool& pool) { return supplyOne(pool).thenApply(addOne).join(); }},
    {"thenApplyAsync",
     [](ForkJoinPool& pool) { return supplyOne(pool).thenApplyAsync(addOne, pool).copy().get(); }},
    {"thenCombine",
     [](ForkJoinPool& pool) { return supplyOne(pool).thenCombine(supplyOne(pool), std::plus()).join(); }},
    {"thenCompose",
     [](ForkJoinPool& pool) {
         return supplyOne(pool).thenCompose([&](int) { return supplyOne(pool).thenApply(addOne); }).join();
     }},
    {"allOf",
     [](ForkJoinPool& pool) {
         const std::vector inputs{supplyOne(pool), supplyOne(pool)};
         CompletableFuture<>::allOf(inputs).join();
         return inputs[0].resultNow() + inputs[1].resultNow();
     }},
    {"StructuredTaskScope",
     [](ForkJoinPool& pool) {
         StructuredTaskScope scope(pool);
         const auto first = scope.fork([] { return 1; });
         const auto second = scope.fork([&] { return supplyOne(pool).copy().join(); });
         scope.join();
         return first.resultNow() + second.resultNow();
     }},
    {"between unrelated tasks", [](ForkJoinPool& pool) {
         for (int count = 0; count < 100; ++count) pool.submit(doNothing);
         const auto stage = supplyOne(pool).thenApply(addOne);
         for (int count = 0; count < 100; ++count) pool.submit(doNothing);
         return stage.join();
     }}};

const std::vector<Kind> compensatedJoins{
    {"timed get", [](ForkJoinPool& pool) { return supplyOne(pool).thenApply(addOne).get(1h); }},
    {"applyToEither",
     [](ForkJoinPool& pool) { return supplyOne(pool).applyToEither(CompletableFuture<int>(), addOne).join(); }},
    {"invokeAny", [](ForkJoinPool& pool) { return pool.invokeAny<int>({[] { return 2; }}); }}};

CONTRACT_TEST(a_joiner_runs_the_tasks_that_its_result_depends_on, helpedJoins) {
    ForkJoinPool pool(1);
    BOOST_TEST(pool.submit([&] { return kind.compute(pool); }).get() == 2);
    BOOST_TEST(pool.getPoolSize() == 1);
}

CONTRACT_TEST(a_spare_takes_the_tasks_of_a_blocked_worker_before_submissions, compensatedJoins) {
    ForkJoinPool pool(1);
    CountDownLatch submissionQueued(1);
    std::mutex mutex;
    const auto holder = pool.submit([&] {
        const std::lock_guard guard(mutex);
        submissionQueued.await();
        return kind.compute(pool);
    });
    const auto contender = pool.submit([&] { const std::lock_guard guard(mutex); });
    submissionQueued.countDown();
    BOOST_TEST(holder.get() == 2);
    contender.get();
}

BOOST_AUTO_TEST_CASE(a_joiner_leaves_unrelated_stages_in_its_queue) {
    ForkJoinPool pool(1);
    const auto joinBetweenOthers = [&] {
        const auto older = supplyOne(pool).thenApply(addOne);
        const auto awaited = supplyOne(pool).thenApply(addOne);
        const auto newer = supplyOne(pool).thenCombine(awaited, std::plus());
        return awaited.join() == 2 && !older.isDone() && !newer.isDone();
    };
    BOOST_CHECK(pool.submit(joinBetweenOthers).get());
}

BOOST_AUTO_TEST_CASE(a_joiner_does_not_run_a_task_that_a_timeout_or_a_rival_makes_unnecessary) {
    CountDownLatch released(1);
    ForkJoinPool pool(3);
    const auto supplySlowly = [&] {
        return CompletableFuture<>::supplyAsync([&] { return released.await(), 0; }, pool);
    };
    const auto joinBoth = [&] {
        const int timedOut = supplySlowly().completeOnTimeout(1, 1ms).join();
        return timedOut + supplySlowly().applyToEither(supplyOne(pool), addOne).join();
    };
    BOOST_TEST(pool.submit(joinBoth).get() == 3);
    released.countDown();
}

BOOST_AUTO_TEST_CASE(a_joiner_runs_a_long_chain_of_async_stages) {
    ForkJoinPool pool(1);
    const auto joinChain = [&] {
        auto stage = supplyOne(pool);
        for (int count = 1; count < 20'000; ++count) stage = stage.thenApplyAsync(addOne, pool);
        return stage.join();
    };
    BOOST_CHECK(pool.submit(joinChain).get() == 20'000 && pool.getPoolSize() == 1);
}

BOOST_AUTO_TEST_CASE(joining_forks_in_any_order_leaves_no_gaps_in_the_queue) {
    ForkJoinPool pool(1);
    const auto joinShuffled = [] {
        std::vector<std::shared_ptr<Constant>> forks(600);
        for (auto& fork : forks) (fork = make<Constant>())->fork();
        std::ranges::shuffle(forks, std::mt19937(1));  // NOLINT(cert-msc51-cpp)
        int queuedCount = 600;
        return std::ranges::all_of(forks, [&](const auto& fork) {
            return fork->join() == 1 && ForkJoinTask::getQueuedTaskCount() == --queuedCount;
        });
    };
    BOOST_CHECK(pool.submit(joinShuffled).get() && pool.getPoolSize() == 1);
}

BOOST_AUTO_TEST_CASE(spares_beyond_the_limit_are_added_one_at_a_time_until_the_pool_makes_progress) {
    constexpr int taskCount = 1 + maxSpares + 3;
    CountDownLatch allBlocked(taskCount);
    std::chrono::steady_clock::time_point limitReachedTime;
    ForkJoinPool pool(1);
    for (int index = 0; index < taskCount; ++index) {
        pool.execute([&, index] {
            if (index == maxSpares) limitReachedTime = std::chrono::steady_clock::now();
            allBlocked.countDown();
            ForkJoinPool::managedBlock(LatchBlocker{allBlocked});
        });
    }
    allBlocked.await();
    // A lower bound, so a slow machine cannot fail it.
    BOOST_CHECK(std::chrono::steady_clock::now() - limitReachedTime >= 300ms);
    BOOST_CHECK(pool.awaitQuiescence(1h));
}

BOOST_AUTO_TEST_CASE(a_task_that_resubmits_itself_does_not_keep_spares_from_being_added) {
    CountDownLatch released(1);
    std::function<void()> pollReleased;
    ForkJoinPool pool(2);
    pollReleased = [&] {
        std::this_thread::sleep_for(1ms);
        if (released.getCount() > 0) pool.execute(pollReleased);
    };
    pool.execute(pollReleased);
    for (int count = 0; count < maxSpares + 2; ++count)
        pool.execute([&] { ForkJoinPool::managedBlock(LatchBlocker{released}); });
    pool.submit([&] { released.countDown(); }).get();
    BOOST_CHECK(pool.awaitQuiescence(1h));
}

BOOST_AUTO_TEST_CASE(without_a_spare_a_join_on_a_submission_throws_and_the_pool_recovers) {
    ForkJoinPool pool(1, makeSingleThreadFactory());
    const CompletableFuture<int> reply;
    const auto joiner = pool.submit([&] { return messageOf<RejectedExecutionException>([&] { reply.join(); }); });
    pool.execute([&] { reply.complete(1); });
    BOOST_CHECK(contains(joiner.get(), "no spare thread can be started"));
    BOOST_TEST(reply.get() == 1);
}

BOOST_AUTO_TEST_CASE(await_quiescence_parks_until_the_last_task_ends_and_keeps_an_interrupt) {
    CountDownLatch released(1);
    ForkJoinPool pool(1);
    pool.execute([&] { released.await(); });
    Background waiter([&] { return pool.awaitQuiescence(Duration::forever()) && Thread::interrupted(); });
    waitUntil([&] { return waiter.thread.getState() == Thread::State::WAITING; });
    waiter.thread.interrupt();
    released.countDown();
    BOOST_CHECK(waiter.result.get());
}

BOOST_AUTO_TEST_CASE(await_termination_on_the_common_pool_is_interruptible) {
    const auto released = std::make_shared<CountDownLatch>(1);
    ForkJoinPool::commonPool().execute([released] { released->await(); });
    Background waiter([] { return ForkJoinPool::commonPool().awaitTermination(1h); });
    waiter.parked().thread.interrupt();
    BOOST_CHECK(waiter.throws<InterruptedException>());
    released->countDown();
}

static CompletableFuture<int> awaitAndIncrement(CompletableFuture<int> source) {
    co_return 1 + co_await std::move(source);
}

BOOST_AUTO_TEST_CASE(a_joiner_runs_the_task_that_a_coroutine_awaits) {
    ForkJoinPool pool(1);
    const auto result = pool.submit(
        [&] { return awaitAndIncrement(CompletableFuture<>::supplyAsync([] { return 1; }, pool)).join(); });
    BOOST_TEST(result.get() == 2);
    BOOST_TEST(pool.getPoolSize() == 1);
}

BOOST_AUTO_TEST_SUITE_END()
