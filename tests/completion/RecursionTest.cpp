#include "support/Tasks.hpp"

#include <any>

// Chains and loops that overflow the stack if each step nests in the previous one.
BOOST_FIXTURE_TEST_SUITE(RecursionTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;
using Number = CompletableFuture<int>;

constexpr int stepCount = 20'000;

/// Returns the result of `body`, which runs on a stack of about 50 bytes for each step.
int runOnSmallStack(const std::function<int()>& body) {
    const FutureTask<int> task(body);
    const Thread thread(task, "small-stack", 1 << 20);
    thread.start();
    thread.join();
    return task.get();
}

struct InlineExecutor final : Executor {
    void execute(Runnable task) override {
        ++activeCallCount;
        task.run();
        --activeCallCount;
    }

    int activeCallCount = 0;
};

/// Calls `step(index, next)` for each index, where `next()` starts the following step and returns its future.
template <class Step>
Number loopFrom(int index, Step step) {
    if (index == stepCount) return Number::completedFuture(index);
    return step(index, [=] { return loopFrom(index + 1, step); });
}

template <class Step>
int runLoop(Step step) {
    return runOnSmallStack([=] { return loopFrom(0, step).resultNow(); });
}

BOOST_AUTO_TEST_CASE(loops_over_completed_futures_use_bounded_stack) {
    InlineExecutor executor;
    const auto done = CompletableFuture<>::completedFuture();
    const auto failed = Number::failedFuture(std::range_error("retry"));
    BOOST_TEST(runLoop([&](int, auto next) { return done.thenCompose(next); }) == stepCount);
    BOOST_TEST(runLoop([&](int, auto next) { return done.thenComposeAsync(next, executor); }) == stepCount);
    BOOST_TEST(runLoop([&](int, auto next) {
                   return failed.exceptionallyCompose([=](const std::exception_ptr&) { return next(); });
               }) == stepCount);
    BOOST_TEST(runLoop([&](int, auto next) {
                   Number result;
                   done.thenRun([=] { next().thenAccept([=](int value) { result.complete(value); }); });
                   return result;
               }) == stepCount);
}

BOOST_AUTO_TEST_CASE(other_calls_in_a_compose_loop_still_finish_before_they_return) {
    int immediateCount = 0;
    const auto done = CompletableFuture<>::completedFuture();
    runLoop([&](int, auto next) {
        immediateCount += done.thenApply([] { return 1; }).getNow(0);
        return done.thenCompose(next);
    });
    BOOST_TEST(immediateCount == stepCount);
}

BOOST_AUTO_TEST_CASE(a_wait_runs_the_calls_that_were_deferred) {
    int joinedCount = 0;
    const auto done = CompletableFuture<>::completedFuture();
    runLoop([&](int, auto next) {
        joinedCount += done.thenCompose([] { return Number::completedFuture(1); }).get(0s);
        return done.thenCompose(next);
    });
    BOOST_TEST(joinedCount == stepCount);
}

BOOST_AUTO_TEST_CASE(a_chain_on_an_inline_executor_uses_bounded_stack_and_runs_inside_execute) {
    InlineExecutor executor;
    const Number first;
    Number last = first;
    for (int index = 0; index < stepCount; ++index)
        last = last.thenApplyAsync([&](int value) { return value + (executor.activeCallCount > 0); }, executor);
    BOOST_TEST(runOnSmallStack([&] { return first.complete(0), last.resultNow(); }) == stepCount);
}

BOOST_AUTO_TEST_CASE(callbacks_that_complete_the_next_future_use_bounded_stack) {
    const Number first;
    Number last = first;
    for (int index = 0; index < stepCount; ++index) {
        const Number next;
        const FutureTask task([] { return 1; });
        task.whenDone([next, previous = last](const auto&) { next.complete(previous.resultNow() + 1); });
        last.thenRun([task] { task.run(); });
        last = next;
    }
    BOOST_TEST(runOnSmallStack([&] { return first.complete(0), last.resultNow(); }) == stepCount);
}

BOOST_AUTO_TEST_CASE(callbacks_that_add_a_callback_to_a_done_task_use_bounded_stack) {
    const FutureTask task(doNothing);
    task.run();
    int callCount = 0;
    const std::function<void(const Future<void>&)> callback = [&](const auto&) {
        if (++callCount < stepCount) task.whenDone(callback);
    };
    BOOST_TEST(runOnSmallStack([&] { return task.whenDone(callback), callCount; }) == stepCount);
}

Number countByRecursion(int index, Executor* executor) {
    if (index == stepCount) co_return index;
    const auto page = CompletableFuture<>::completedFuture();
    if (executor != nullptr) {
        co_await resumeOn(*executor);
    } else {
        co_await page;
    }
    const Number rest = countByRecursion(index + 1, executor);
    co_return co_await rest;
}

BOOST_AUTO_TEST_CASE(recursive_coroutines_use_bounded_stack) {
    InlineExecutor executor;
    BOOST_TEST(runOnSmallStack([&] { return countByRecursion(0, nullptr).resultNow(); }) == stepCount);
    BOOST_TEST(runOnSmallStack([&] { return countByRecursion(0, &executor).resultNow(); }) == stepCount);
}

/// Returns the number of exceptions that `resumeOn` has thrown.
Number countFailedResumptions(Executor& executor) {
    int failureCount = 0;
    for (int index = 0; index < stepCount; ++index) {
        try {
            co_await resumeOn(executor);
        } catch (const RuntimeException&) {
            ++failureCount;
        }
    }
    co_return failureCount;
}

BOOST_AUTO_TEST_CASE(a_resume_on_loop_uses_bounded_stack_whether_it_is_run_rejected_or_discarded) {
    struct Rotating final : Executor {
        void execute(Runnable task) override {
            const int phase = callCount++ % 4;
            if (phase < 2) task.run();
            if (phase == 2) throw RejectedExecutionException("full");
        }

        int callCount = 0;
    } executor;
    BOOST_TEST(runOnSmallStack([&] { return countFailedResumptions(executor).resultNow(); }) == stepCount / 2);
}

Number addOne(Number input) {
    co_return co_await std::move(input) + 1;
}

BOOST_AUTO_TEST_CASE(chains_of_handles_are_destroyed_in_bounded_stack) {
    using Extend = std::function<std::any(std::any)>;
    const std::vector<Extend> kinds{
        [](std::any previous) { return Runnable([previous = std::move(previous)] {}); },
        [](std::any previous) { return FutureTask([previous = std::move(previous)] {}); },
        [](std::any previous) { return CompletableFuture<std::any>::completedFuture(std::move(previous)); },
        [](std::any previous) {
            const FutureTask task(doNothing);
            task.whenDone([previous = std::move(previous)](const auto&) {});
            return task;
        }};
    for (const Extend& extend : kinds) {
        const Tally tally;
        std::any head = tally.task();
        for (int index = 0; index < stepCount; ++index) head = extend(std::move(head));
        BOOST_TEST(runOnSmallStack([&] { return head.reset(), static_cast<int>(tally.alive()); }) == 0);
    }
}

BOOST_AUTO_TEST_CASE(an_abandoned_chain_of_coroutines_and_stages_is_destroyed_in_bounded_stack) {
    const Tally tally;
    std::optional<Number> first(std::in_place);
    Number last = *first;
    for (int index = 0; index < stepCount; ++index) last = addOne(last).copy();
    last.thenRun([task = tally.task()] {});
    last = {};
    BOOST_TEST(runOnSmallStack([&] { return first.reset(), static_cast<int>(tally.alive()); }) == 0);
}

BOOST_AUTO_TEST_CASE(a_chain_whose_captures_all_block_in_their_destructors_uses_bounded_stack) {
    const Number never;
    int timeoutCount = 0;
    const auto waitBriefly = [&] {
        timeoutCount += contains(messageOf<TimeoutException>([&] { never.get(0s); }), "not done");
    };
    const CompletableFuture<> first;
    auto last = first;
    for (int index = 0; index < stepCount / 10; ++index)
        last = last.thenRun([capture = whenDropped(waitBriefly)] {});
    BOOST_TEST(runOnSmallStack([&] { return first.complete(), timeoutCount; }) == stepCount / 10);
}

BOOST_AUTO_TEST_SUITE_END()
