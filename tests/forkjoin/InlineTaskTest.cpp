#include "support/Tasks.hpp"

// A task that runs on the stack of another, its host, shares neither interrupts nor failures with it.
BOOST_FIXTURE_TEST_SUITE(InlineTaskTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

struct RunnableAction : RecursiveAction {
    explicit RunnableAction(Runnable action) : body(std::move(action)) {}
    void compute() override { body.run(); }

    Runnable body;
};

/// A CallerRunsPolicy pool whose only worker is occupied.
struct SaturatedPool {
    SaturatedPool() {
        pool.execute([this] { released.await(); });
    }
    ~SaturatedPool() { released.countDown(); }

    CountDownLatch released{1};
    ThreadPoolExecutor pool{1, 1, 0s, std::make_shared<SynchronousQueue<Runnable>>(),
                            ThreadPoolExecutor::CallerRunsPolicy()};
};

/// A way for the only worker of `pool` to run `task` on its own stack.
struct Kind {
    const char* name;
    void (*run)(ForkJoinPool& pool, const Runnable& task);
};

const std::vector<Kind> futureRuns{
    {"get", [](ForkJoinPool& pool, const Runnable& task) { pool.execute(task), AnyFuture::from(task).get(); }},
    {"CallerRunsPolicy", [](ForkJoinPool&, const Runnable& task) { SaturatedPool().pool.execute(task); }}};

const std::vector<Kind> inlineRuns{
    futureRuns[0],
    futureRuns[1],
    {"join of a stage",
     [](ForkJoinPool& pool, const Runnable& task) {
         CompletableFuture<>::runAsync([&] { task.run(); }, pool).copy().join();
     }},
    {"join of a fork", [](ForkJoinPool&, const Runnable& task) { make<RunnableAction>(task)->fork().join(); }},
    {"dependent stage", [](ForkJoinPool&, const Runnable& task) {
         const CompletableFuture<> source;
         source.thenRun([&] { task.run(); });
         source.complete();
     }}};

/// Calls `action`, and returns whether it threw InterruptedException or left the interrupt flag set.
bool isInterruptedBy(const std::function<void()>& action) {
    const std::exception_ptr thrown = detail::tryInvoke(action);
    return Thread::interrupted() || detail::holds<InterruptedException>(thrown);
}

CONTRACT_TEST(cancelling_the_host_interrupts_only_the_host, inlineRuns) {
    CountDownLatch started(1);
    CountDownLatch released(1);
    const FutureTask<bool> inner([&](const std::stop_token& stop) {
        started.countDown();
        return isInterruptedBy([&] { released.await(); }) || stop.stop_requested();
    });
    std::stop_token hostToken;
    const CompletableFuture<bool> isHostInterrupted;
    ForkJoinPool pool(1);
    const auto host = pool.submit([&](const std::stop_token& stop) {
        hostToken = stop;
        isHostInterrupted.complete(isInterruptedBy([&] { kind.run(pool, inner); }));
    });
    started.await();
    host.cancel(true);
    BOOST_CHECK(hostToken.stop_requested());
    released.countDown();
    BOOST_CHECK(!inner.get());
    BOOST_CHECK(isHostInterrupted.get());
}

CONTRACT_TEST(cancelling_the_inner_task_interrupts_only_that_task, inlineRuns) {
    CountDownLatch started(1);
    const FutureTask<void> inner([&](const std::stop_token& stop) {
        started.countDown();
        waitUntil([&] { return stop.stop_requested() && Thread::interrupted(); });
        Thread::currentThread().interrupt();
    });
    ForkJoinPool pool(1);
    const auto host = pool.submit([&](const std::stop_token& stop) {
        return isInterruptedBy([&] { kind.run(pool, inner); }) || stop.stop_requested();
    });
    started.await();
    inner.cancel(true);
    BOOST_CHECK(!host.get());
}

CONTRACT_TEST(shutdown_now_interrupts_both_tasks, inlineRuns) {
    CountDownLatch started(1);
    const FutureTask<bool> inner([&] { return started.countDown(), isInterruptedBy([] { Thread::sleep(1h); }); });
    ForkJoinPool pool(1);
    const auto host = pool.submit([&] { return isInterruptedBy([&] { kind.run(pool, inner); }); });
    started.await();
    pool.shutdownNow();
    BOOST_CHECK(inner.get() && host.get());
}

CONTRACT_TEST(an_interrupt_of_the_thread_that_the_inner_task_ignores_reaches_the_host, futureRuns) {
    const CompletableFuture<Thread> worker;
    const FutureTask<void> inner([&] {
        worker.complete(Thread::currentThread());
        waitUntil([] { return Thread::currentThread().isInterrupted(); });
    });
    ForkJoinPool pool(1);
    const auto host = pool.submit([&](const std::stop_token& stop) {
        return isInterruptedBy([&] { kind.run(pool, inner); }) && stop.stop_requested();
    });
    worker.get().interrupt();
    BOOST_CHECK(host.get());
}

BOOST_AUTO_TEST_CASE(an_interrupt_that_is_pending_for_a_joiner_is_hidden_from_the_task_that_it_runs) {
    ForkJoinPool pool(1);
    const auto joinWhileInterrupted = [&] {
        Thread::currentThread().interrupt();
        return !CompletableFuture<>::supplyAsync(Thread::interrupted, pool).join() && Thread::interrupted();
    };
    BOOST_CHECK(pool.submit(joinWhileInterrupted).get());
}

const std::vector<Kind> subtaskRuns{
    {"invokeAll",
     [](ForkJoinPool& pool, const Runnable& task) { pool.invokeAll(std::vector(2, [&] { task.run(); })); }},
    {"StructuredTaskScope", [](ForkJoinPool& pool, const Runnable& task) {
         StructuredTaskScope scope(pool);
         scope.fork(task);
         scope.fork(task);
         scope.join();
     }}};

CONTRACT_TEST(interrupting_the_owner_of_subtasks_ends_the_one_on_its_stack, subtaskRuns) {
    for (const bool cancels : {false, true}) {
        const CompletableFuture<Thread> worker;
        const CompletableFuture<bool> isHostInterrupted;
        const Runnable subtask = [&] { worker.complete(Thread::currentThread()), Thread::sleep(1h); };
        ForkJoinPool pool(1);
        const auto host =
            pool.submit([&] { isHostInterrupted.complete(isInterruptedBy([&] { kind.run(pool, subtask); })); });
        const Thread& thread = worker.get();
        cancels ? static_cast<void>(host.cancel(true)) : thread.interrupt();
        BOOST_CHECK(isHostInterrupted.get() && pool.getPoolSize() == 1);
    }
}

[[noreturn]] void throwRangeError() {
    throw std::range_error("expected failure");
}

CONTRACT_TEST(the_failure_of_the_inner_task_is_not_counted_for_the_host, inlineRuns) {
    const FutureTask<void> inner(throwRangeError);
    ForkJoinPool pool(1);
    pool.execute([&] { detail::tryInvoke([&] { kind.run(pool, inner); }); });
    pool.close();
    BOOST_CHECK_THROW(inner.get(), ExecutionException);
    BOOST_CHECK(pool.stats().completed == 1 && pool.stats().failed == 0);
}

BOOST_AUTO_TEST_CASE(each_kind_of_task_counts_its_own_failure_and_not_that_of_a_stage_or_a_fork) {
    const auto ignoreFailure = [](const CompletableFuture<>& stage) { stage.exceptionally([](auto) {}); };
    for (const bool isTimed : {false, true}) {
        ForkJoinPool pool(1);
        pool.enableHistograms(isTimed);
        pool.execute([&] { ignoreFailure(CompletableFuture<>::completedFuture(1).thenRun(throwRangeError)); });
        pool.execute([] { detail::tryInvoke([] { make<RunnableAction>(throwRangeError)->fork().join(); }); });
        BOOST_CHECK(pool.awaitQuiescence(1h) && pool.stats().failed == 0);

        ignoreFailure(CompletableFuture<>::runAsync(throwRangeError, pool));
        ignoreFailure(CompletableFuture<>().completeAsync(throwRangeError, pool));
        BOOST_CHECK_THROW(pool.submit(throwRangeError).get(), ExecutionException);
        BOOST_CHECK_THROW(pool.invoke(RunnableAction(throwRangeError)), std::range_error);
        BOOST_CHECK(pool.awaitQuiescence(1h) && pool.stats().failed == 4);
    }
}

BOOST_AUTO_TEST_SUITE_END()
