#include "support/Tasks.hpp"

#include <deque>
#include <unordered_set>

BOOST_FIXTURE_TEST_SUITE(FutureTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

template <class F>
Future<ResultOf<F>> afterRunning(F body) {
    FutureTask task(std::move(body));
    task.run();
    return task;
}

int seven() {
    return 7;
}

BOOST_AUTO_TEST_CASE(a_null_future_throws) {
    const Future<int> future;
    BOOST_CHECK(!future && future == AnyFuture() && !FutureTask<int>() && !ScheduledFuture<int>());
    CHECK_THROWS_SAYING(future.get(), NullPointerException, "the future is null");
    BOOST_CHECK_THROW(future.cancel(true), NullPointerException);
    BOOST_CHECK_THROW(FutureTask<int>().run(), NullPointerException);
    BOOST_CHECK_THROW(FutureTask<int>{Callable<int>()}, NullPointerException);
}

BOOST_AUTO_TEST_CASE(a_pending_future_has_nothing_to_read) {
    const FutureTask task(seven);
    BOOST_CHECK(!task.isDone() && !task.isCancelled() && task.state() == FutureState::RUNNING);
    CHECK_THROWS_SAYING(task.get(2, TimeUnit::MILLISECONDS), TimeoutException, "2 ms");
    BOOST_CHECK_THROW(AnyFuture(task).get(LLONG_MIN, TimeUnit::DAYS), TimeoutException);
    CHECK_THROWS_SAYING(task.resultNow(), IllegalStateException, "Not completed");
    CHECK_THROWS_SAYING(task.exceptionNow(), IllegalStateException, "Not completed");
}

BOOST_AUTO_TEST_CASE(a_task_runs_once_and_then_cannot_be_cancelled) {
    const Tally tally;
    const FutureTask task(tally.task(), 7);
    task.run();
    task.run();
    BOOST_CHECK(tally.runs() == 1 && !task.cancel(true) && task.state() == FutureState::SUCCESS);
    BOOST_CHECK(task.get(0s) == 7 && &task.get() == &task.resultNow());
    BOOST_CHECK(says(task.toString(), "[Completed normally]"));
    BOOST_CHECK_THROW(task.exceptionNow(), IllegalStateException);
}

BOOST_AUTO_TEST_CASE(a_failure_keeps_its_type_beyond_the_future) {
    const auto future = afterRunning(failWithBoom);
    BOOST_CHECK(future.state() == FutureState::FAILED && future.isDone() && !future.cancel(false));
    BOOST_CHECK_THROW(std::rethrow_exception(future.exceptionNow()), std::out_of_range);
    CHECK_THROWS_SAYING(future.resultNow(), IllegalStateException, "exceptionally");
    try {
        afterRunning(failWithBoom).get();
        BOOST_ERROR("nothing thrown");
    } catch (const ExecutionException& error) {
        CHECK_THROWS_SAYING(error.rethrowCause(), std::out_of_range, "boom");
    }
}

BOOST_AUTO_TEST_CASE(a_cancelled_task_never_runs) {
    const Tally tally;
    const FutureTask task(tally.task());
    BOOST_CHECK(task.cancel(true) && !task.cancel(true) && task.isDone() && task.isCancelled());
    task.run();
    BOOST_CHECK(tally.runs() == 0 && !Thread::interrupted());
    CHECK_THROWS_SAYING(task.get(), CancellationException, "cancelled");
}

BOOST_AUTO_TEST_CASE(cancel_without_interrupt_ends_the_future_and_lets_the_task_go_on) {
    const Blocker blocker;
    Background running([task = blocker.task()] { return task.run(), failWithBoom(); });
    blocker.awaitStarted();
    BOOST_CHECK(running.result.cancel(false));
    BOOST_CHECK_THROW(running.result.get(), CancellationException);
    blocker.open();
    running.thread.join();
    BOOST_CHECK(blocker.interrupted() == 0 && running.result.isCancelled());
}

BOOST_AUTO_TEST_CASE(a_temporary_gives_a_value_and_spoils_no_other_handle) {
    const auto future = afterRunning([] { return std::string(100, 'x'); });
    static_assert(std::is_same_v<decltype(future.get()), const std::string&>);
    static_assert(std::is_same_v<decltype(Future(future).get()), std::string>);
    BOOST_CHECK(Future(future).get().size() == 100 && Future(future).resultNow().size() == 100);
    BOOST_CHECK(Future(future).get(1, TimeUnit::SECONDS) == future.get());
    BOOST_CHECK_EQUAL(Future(future).take().size(), 100U);
    CHECK_THROWS_SAYING(future.get(), IllegalStateException, "moved out");
    BOOST_CHECK_THROW(future.resultNow(), IllegalStateException);
    BOOST_CHECK_THROW(Future(future).take(), IllegalStateException);
}

BOOST_AUTO_TEST_CASE(results_may_be_move_only_or_lack_a_default) {
    const auto future = afterRunning([] { return std::vector<std::unique_ptr<int>>(3); });
    BOOST_CHECK(future.get().size() == 3 && Future(future).get().size() == 3);
    BOOST_CHECK_THROW(future.get(), IllegalStateException);
    BOOST_CHECK(afterRunning([] { return TimeUnit::DAYS; }).get() == TimeUnit::DAYS);
}

BOOST_AUTO_TEST_CASE(all_handles_to_one_task_are_equal) {
    const FutureTask task(seven);
    const std::unordered_set<AnyFuture> futures{task, Future<int>(task), AnyFuture::from(task)};
    BOOST_CHECK(futures.size() == 1 && !futures.contains(FutureTask(seven)) && Runnable(task) == Runnable(task));
}

BOOST_AUTO_TEST_CASE(the_last_runnable_handle_takes_the_callable_with_it_and_cancels) {
    const Tally tally;
    Runnable handle = FutureTask(tally.task());
    const AnyFuture future = AnyFuture::from(handle);
    BOOST_CHECK(tally.alive() == 1 && !future.isDone());
    handle = nullptr;
    BOOST_CHECK_EQUAL(tally.alive(), 0);
    CHECK_THROWS_SAYING(future.get(), CancellationException, "never run");
}

BOOST_AUTO_TEST_CASE(when_done_fires_once_however_it_ends) {
    std::vector<FutureState> seen;
    const auto note = [&](const Future<int>& future) { seen.push_back(future.state()); };
    const FutureTask task(seven);
    task.whenDone([](const Future<int>&) { failWithBoom(); });
    task.whenDone(note);
    FutureTask(seven).whenDone(note);
    task.run();
    task.whenDone(note);
    BOOST_CHECK(seen == (std::vector{FutureState::CANCELLED, FutureState::SUCCESS, FutureState::SUCCESS}));
    BOOST_CHECK(says(reports.next(), "boom"));
}

BOOST_AUTO_TEST_CASE(a_failure_is_reported_once_if_nobody_read_it) {
    BOOST_CHECK_THROW(afterRunning(failWithBoom).get(), ExecutionException);
    BOOST_CHECK(afterRunning(failWithBoom).exceptionNow());
    std::vector<AnyFuture> handles(2, afterRunning(failWithBoom));
    BOOST_CHECK(handles[0].state() == FutureState::FAILED);
    handles.pop_back();
    BOOST_CHECK_EQUAL(reports.pending(), 0);
    handles.pop_back();
    BOOST_CHECK_EQUAL(reports.next(), "std::out_of_range: boom");
}

BOOST_AUTO_TEST_CASE(the_interruption_from_shutdown_now_is_not_reported) {
    const auto pool = Executors::newFixedThreadPool(2);
    pool->submit(sleepForEver);
    pool->execute(sleepForEver);
    BOOST_CHECK(pool->shutdownNow().empty());
}

BOOST_AUTO_TEST_CASE(every_waiter_returns) {
    for (const bool cancels : {false, true}) {
        const FutureTask task(seven);
        std::deque<Background<int>> waiters;
        for (int index = 0; index < 5; ++index)
            waiters.emplace_back([&] { return task.get(std::chrono::seconds::max()); }).parked();
        waiters[0].thread.interrupt();
        BOOST_CHECK(waiters[0].throws<InterruptedException>());
        waiters.pop_front();
        cancels ? static_cast<void>(task.cancel(false)) : task.run();
        for (auto& waiter : waiters)
            BOOST_CHECK(cancels ? waiter.throws<CancellationException>() : waiter.result.get() == 7);
    }
}

BOOST_AUTO_TEST_CASE(racing_runs_and_a_cancel_agree_on_one_outcome) {
    const auto pool = Executors::newFixedThreadPool(2);
    for (int round = 0; round < rounds(20'000); ++round) {
        const Tally tally;
        const FutureTask task(tally.task());
        const std::array runs{pool->submit(task), pool->submit(task)};
        stagger(round);
        const bool cancelled = task.cancel(true);
        for (const auto& run : runs) run.get();
        BOOST_REQUIRE(task.isCancelled() == cancelled && (tally.runs() == 1 || (cancelled && tally.runs() == 0)));
    }
}

BOOST_AUTO_TEST_SUITE_END()
