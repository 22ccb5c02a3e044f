#include <juc/asio/AsioExecutor.hpp>

#include "support/Tasks.hpp"

// Each holder of an ExecutorRef, after the executor that it has borrowed is destroyed.
BOOST_FIXTURE_TEST_SUITE(BorrowedExecutorTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;
using Step = CompletableFuture<>;

struct InlineExecutor final : Executor {
    void execute(Runnable task) override { task.run(); }
};

bool isRejected(const AnyFuture& future) {
    return contains(describeException(future.exceptionNow()), "RejectedExecutionException");
}

Step resumeAfter(Step signal, ExecutorRef<> executor) {
    co_await signal;
    co_await resumeOn(executor);
}

BOOST_AUTO_TEST_CASE(every_holder_rejects_tasks_once_any_kind_of_executor_is_destroyed) {
    std::vector<std::shared_ptr<Executor>> executors{Executors::newFixedThreadPool(1),
                                                     Executors::newScheduledThreadPool(1),
                                                     Executors::newSingleThreadExecutor(),
                                                     Executors::newSingleThreadScheduledExecutor(),
                                                     make<ForkJoinPool>(1),
                                                     std::make_shared<InlineExecutor>()};
    for (std::shared_ptr<Executor>& executor : executors) {
        const Step source;
        const Step stage = source.thenRunAsync(doNothing, *executor);
        const Step coroutine = resumeAfter(source, *executor);
        const ExecutorRef<> reference = *executor;
        StructuredTaskScope scope(*executor);
        ExecutorCompletionService<void> completions(*executor);
        executor.reset();

        source.complete();
        BOOST_TEST(isRejected(stage));
        BOOST_TEST(isRejected(coroutine));
        BOOST_CHECK_THROW(scope.fork(doNothing), RejectedExecutionException);
        BOOST_CHECK_THROW(completions.submit(doNothing), RejectedExecutionException);
        BOOST_CHECK_THROW(Step::runAsync(doNothing, reference), RejectedExecutionException);
        BOOST_CHECK_THROW(reference->execute(doNothing), RejectedExecutionException);
    }
}

BOOST_AUTO_TEST_CASE(a_new_executor_at_the_same_address_does_not_receive_the_task) {
    std::optional<InlineExecutor> executor(std::in_place);
    const Step source;
    const Step stale = source.thenRunAsync(doNothing, *executor);
    executor.emplace();
    const Step current = source.thenRunAsync(doNothing, *executor);
    source.complete();
    BOOST_CHECK(current.state() == FutureState::SUCCESS);
    BOOST_TEST(isRejected(stale));
}

BOOST_AUTO_TEST_CASE(a_delayed_executor_reports_the_rejection_and_cancels_the_task) {
    auto pool = Executors::newFixedThreadPool(1);
    const auto delayed = Step::delayedExecutor(1ms, *pool);
    pool.reset();
    BOOST_CHECK_THROW(Step::runAsync(doNothing, delayed).join(), CancellationException);
    BOOST_CHECK(says(reports.next(), "has been destroyed"));
}

BOOST_AUTO_TEST_CASE(an_unconfigurable_wrapper_of_a_destroyed_pool_is_terminated) {
    auto pool = Executors::newScheduledThreadPool(1);
    const auto wrapper = Executors::unconfigurableScheduledExecutorService(*pool);
    pool.reset();
    BOOST_CHECK_THROW(wrapper->submit(doNothing), RejectedExecutionException);
    BOOST_CHECK_THROW(wrapper->schedule(doNothing, 1h), RejectedExecutionException);
    BOOST_CHECK(wrapper->isShutdown() && wrapper->awaitTermination(1h) && wrapper->shutdownNow().empty());
    BOOST_CHECK_NO_THROW(wrapper->close());
}

BOOST_AUTO_TEST_CASE(an_asio_handler_for_a_destroyed_pool_is_destroyed_without_being_run) {
    auto pool = Executors::newFixedThreadPool(1);
    const AsioExecutor executor(*pool);
    pool.reset();
    const Tally tally;
    executor.execute([task = tally.task()] { task.run(); });
    BOOST_CHECK(tally.runs() == 0 && tally.alive() == 0);
}

BOOST_AUTO_TEST_CASE(a_stage_is_run_or_rejected_while_its_pool_is_being_destroyed) {
    for (int round = 0; round < rounds(200); ++round) {
        std::shared_ptr<Executor> pool = Executors::newSingleThreadExecutor();
        if (round % 2 == 0) pool = Executors::newFixedThreadPool(1);
        const Step source;
        const Step stage = source.thenRunAsync(doNothing, *pool);
        inParallel(2, [&](int index) {
            stagger(round * index);
            index == 0 ? pool.reset() : static_cast<void>(source.complete());
        });
        BOOST_REQUIRE(stage.state() == FutureState::SUCCESS || isRejected(stage));
    }
}

BOOST_AUTO_TEST_SUITE_END()
