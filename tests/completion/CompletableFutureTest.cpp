#include "support/Support.hpp"

BOOST_AUTO_TEST_SUITE(CompletableFutureTest)

using namespace juc;
using namespace support;
using Number = CompletableFuture<int>;

/// Keeps tasks until it is told to run them.
struct HeldExecutor : Executor {
    void execute(Runnable task) override { tasks.push_back(std::move(task)); }

    std::size_t runAll() {
        std::size_t ran = 0;
        for (; ran < tasks.size(); ++ran) Runnable(tasks[ran]).run();
        tasks.clear();
        return ran;
    }

    std::vector<Runnable> tasks;
};

/// The exception that a dependent stage sees.
template <class T>
std::string seenBy(const CompletableFuture<T>& future) {
    return future.thenRun([] {})
        .handle([](const std::exception_ptr& error) { return describeException(error); })
        .join();
}

BOOST_AUTO_TEST_CASE(the_first_completion_wins) {
    const Number future;
    BOOST_CHECK(!future.isDone() && future.getNow(-1) == -1);
    BOOST_CHECK(future.complete(1) && !future.complete(2) &&
                !future.completeExceptionally(std::range_error("late")));
    BOOST_CHECK(!future.cancel(true) && !future.isCompletedExceptionally());
    BOOST_CHECK(future.join() == 1 && future.getNow(-1) == 1 && Future<int>(future).get() == 1);
    BOOST_CHECK(CompletableFuture<>::completedFuture(std::string("a")).join() == "a" &&
                CompletableFuture<>::completedFuture().isDone());
}

BOOST_AUTO_TEST_CASE(a_failure_is_wrapped_once_for_dependents_and_by_the_method_that_reads_it) {
    const auto failed = Number::failedFuture(std::range_error("cause"));
    const auto dependent = failed.thenApply([](int value) { return value; }).copy();
    for (const Number& future : {failed, dependent}) {
        BOOST_TEST(messageOf<ExecutionException>([&] { future.get(); }) == "std::range_error: cause");
        BOOST_TEST(messageOf<CompletionException>([&] { future.join(); }) == "std::range_error: cause");
        BOOST_TEST(describeException(future.exceptionNow()) == "std::range_error: cause");
        BOOST_TEST(seenBy(future) == "juc::CompletionException: std::range_error: cause");
    }
    BOOST_TEST(failed.handle([](const int*, const std::exception_ptr& error) { return describeException(error); })
                   .join() == "std::range_error: cause");
}

BOOST_AUTO_TEST_CASE(a_cancellation_fails_dependents_and_is_not_reported) {
    Reports reports;
    {
        const Number future;
        const auto unread = future.copy().copy();
        BOOST_CHECK(future.cancel(false) && future.cancel(false) && future.isCompletedExceptionally());
        BOOST_CHECK_THROW(future.join(), CancellationException);
        BOOST_CHECK(unread.state() == FutureState::FAILED && contains(seenBy(future), "CancellationException"));
        BOOST_CHECK(Number::failedFuture(CancellationException("by hand")).isCancelled());
    }
    BOOST_TEST(reports.pending() == 0);
}

BOOST_AUTO_TEST_CASE(an_unread_failure_is_reported_once_from_the_end_of_its_chain) {
    Reports reports;
    Number::failedFuture(std::range_error("lost")).copy().thenRun([] {});
    Number::failedFuture(std::range_error("handled")).exceptionally([](const std::exception_ptr&) { return 0; });
    BOOST_CHECK(reports.pending() == 1 && contains(reports.next(), "lost"));
}

BOOST_AUTO_TEST_CASE(an_exception_is_never_sliced) {
    static_assert(!ExceptionValue<std::exception>);
    const Number future;
    const std::range_error whole("whole");
    BOOST_CHECK_THROW(future.completeExceptionally<std::runtime_error>(whole), IllegalArgumentException);
    BOOST_CHECK_THROW(future.completeExceptionally(std::exception_ptr()), NullPointerException);
    try {
        throw std::range_error("caught");
    } catch (const std::runtime_error& base) {
        future.completeExceptionally(base);
    }
    BOOST_TEST(describeException(future.exceptionNow()) == "std::range_error: caught");
}

BOOST_AUTO_TEST_CASE(each_plain_form_runs_on_the_completer_and_each_async_form_on_the_executor) {
    HeldExecutor held;
    const Number a;
    const Number b;
    const Number bad;
    int calls = 0;
    const auto one = [&](int value) { return ++calls, value + 1; };
    const auto two = [&](int left, int right) { return ++calls, left * 10 + right; };
    const auto none = [&] { ++calls; };
    const auto next = [&](int value) { return Number::completedFuture(one(value)); };
    const auto outcome = [&](const int* value, const std::exception_ptr&) { return one(*value); };
    const auto mend = [&](const std::exception_ptr&) { return one(6); };
    const auto retry = [&](const std::exception_ptr&) { return next(7); };
    const std::vector<std::pair<Number, int>> values{{a.thenApply(one), 2},
                                                     {a.thenApplyAsync(one, held), 2},
                                                     {a.thenCompose(next), 2},
                                                     {a.thenComposeAsync(next, held), 2},
                                                     {a.thenCombine(b, two), 12},
                                                     {a.thenCombineAsync(b, two, held), 12},
                                                     {b.applyToEither(a, one), 2},
                                                     {b.applyToEitherAsync(a, one, held), 2},
                                                     {a.handle(outcome), 2},
                                                     {a.handleAsync(outcome, held), 2},
                                                     {a.whenComplete(outcome), 1},
                                                     {a.whenCompleteAsync(outcome, held), 1},
                                                     {bad.exceptionally(mend), 7},
                                                     {bad.exceptionallyAsync(mend, held), 7},
                                                     {bad.exceptionallyCompose(retry), 8},
                                                     {bad.exceptionallyComposeAsync(retry, held), 8}};
    const auto effects = CompletableFuture<>::allOf(
        a.thenAccept(one), a.thenAcceptAsync(one, held), a.thenRun(none), a.thenRunAsync(none, held),
        a.thenAcceptBoth(b, two), a.thenAcceptBothAsync(b, two, held), a.runAfterBoth(b, none),
        a.runAfterBothAsync(b, none, held), a.acceptEither(b, one), a.acceptEitherAsync(b, one, held),
        a.runAfterEither(b, none), a.runAfterEitherAsync(b, none, held));
    a.complete(1);
    b.complete(2);
    bad.completeExceptionally(std::range_error("bad"));
    BOOST_CHECK(calls == 14 && !effects.isDone());
    BOOST_CHECK(held.runAll() == 14 && calls == 28 && effects.state() == FutureState::SUCCESS);
    for (const auto& [future, expected] : values) BOOST_TEST(future.resultNow() == expected);
}

BOOST_AUTO_TEST_CASE(async_forms_default_to_the_common_pool) {
    const auto onCommonPool = [] { return ForkJoinTask::getPool() == &ForkJoinPool::commonPool(); };
    BOOST_CHECK(CompletableFuture<>::supplyAsync(onCommonPool).join());
    BOOST_CHECK(CompletableFuture<>::runAsync([] {}).thenApplyAsync(onCommonPool).join());
    BOOST_CHECK(CompletableFuture<bool>().completeAsync(onCommonPool).join());
}

BOOST_AUTO_TEST_CASE(void_and_move_only_values_pass_through) {
    using Box = std::unique_ptr<int>;
    const CompletableFuture<> start;
    auto box = start.thenApply([] { return std::make_unique<int>(5); });
    auto passed = start.thenCompose([&] { return box; })
                      .whenComplete([](const Box*, const std::exception_ptr&) {})
                      .exceptionally([](const std::exception_ptr&) { return Box(); });
    const auto sum = start.thenCombine(passed, [](const Box& value) { return *value + 1; });
    start.complete();
    BOOST_CHECK(sum.join() == 6 && *box.join() == 5);
    const Box taken = std::move(passed).take();
    BOOST_TEST(*taken == 5);
    BOOST_CHECK_THROW(box.join(), IllegalStateException);
    BOOST_TEST(CompletableFuture<std::vector<Box>>().completeOnTimeout({}, 1ms).join().size() == 0U);
}

BOOST_AUTO_TEST_CASE(all_of_waits_for_all_and_any_of_for_one) {
    const std::vector<Number> parts(3);
    const auto all = CompletableFuture<>::allOf(parts);
    const Number any = CompletableFuture<>::anyOf(parts);
    const CompletableFuture<void> mixed = CompletableFuture<>::anyOf(parts[2], CompletableFuture<std::string>());
    parts[2].complete(2);
    parts[1].completeExceptionally(std::range_error("second"));
    BOOST_CHECK(any.join() == 2 && mixed.isDone() && !all.isDone());
    parts[0].completeExceptionally(std::range_error("first"));
    BOOST_CHECK(contains(seenBy(all), "first"));
    BOOST_CHECK(CompletableFuture<>::allOf().isDone() &&
                !CompletableFuture<>::anyOf(std::vector<Number>()).isDone());
}

BOOST_AUTO_TEST_CASE(deadlines_complete_only_what_is_not_done) {
    BOOST_CHECK(contains(seenBy(Number().orTimeout(1, TimeUnit::MILLISECONDS)), "TimeoutException"));
    BOOST_TEST(Number().completeOnTimeout(9, 1, TimeUnit::MILLISECONDS).join() == 9);
    BOOST_CHECK_NO_THROW(CompletableFuture<>().completeOnTimeout(1ms).join());
    BOOST_TEST(Number::completedFuture(1).orTimeout(0s).join() == 1);
    const auto orphan = Number().copy();
    BOOST_CHECK(contains(seenBy(orphan.orTimeout(1ms)), "TimeoutException"));

    const auto start = std::chrono::steady_clock::now();
    const auto later = CompletableFuture<>::delayedExecutor(5, TimeUnit::MILLISECONDS);
    BOOST_CHECK(CompletableFuture<>::supplyAsync(std::chrono::steady_clock::now, later).join() - start >= 5ms);
}

BOOST_AUTO_TEST_CASE(a_rejected_stage_fails_and_a_dropped_one_is_cancelled) {
    const auto pool = Executors::newFixedThreadPool(1);
    pool->submit([] { Thread::sleep(1h); });
    const auto queued = CompletableFuture<>::supplyAsync([] { return 1; }, pool);
    const auto queuedToo = Number().completeAsync([] { return 1; }, pool);
    const Number never;
    const auto either = Number::completedFuture(1).acceptEitherAsync(never, [](int) {}, pool);
    const auto fallback = queued.exceptionally([](const std::exception_ptr&) { return 2; });
    pool->shutdownNow();
    BOOST_CHECK(either.isCancelled() && queued.isCancelled() && queuedToo.isCancelled() &&
                fallback.resultNow() == 2);

    BOOST_CHECK(contains(seenBy(fallback.thenRunAsync([] {}, pool)), "RejectedExecutionException"));
    BOOST_CHECK_THROW(CompletableFuture<>::runAsync([] {}, pool), RejectedExecutionException);
    const Number untouched;
    BOOST_CHECK_THROW(untouched.completeAsync([] { return 1; }, pool), RejectedExecutionException);
    BOOST_CHECK(!untouched.isDone());
}

BOOST_AUTO_TEST_CASE(a_million_stages_complete_fail_and_are_freed_in_constant_stack) {
    const auto chainFrom = [](Number stage, int length, const auto& extend) {
        for (int step = 0; step < length; ++step) stage = extend(stage);
        return stage;
    };
    const auto addOne = [](const Number& stage) { return stage.thenApply([](int value) { return value + 1; }); };
    constexpr int million = 1'000'000;
    const Number succeeds;
    const Number sum = chainFrom(succeeds, million, addOne);
    succeeds.complete(0);
    BOOST_TEST(sum.resultNow() == million);

    const Number fails;
    const Number failure = chainFrom(fails, million, addOne);
    fails.completeExceptionally(std::range_error("root"));
    BOOST_TEST(seenBy(failure) == "juc::CompletionException: std::range_error: root");

    const auto capture = std::make_shared<int>();
    std::optional<Number> dropped(std::in_place);
    chainFrom(*dropped, million, addOne).thenRun([capture] {});
    dropped.reset();
    BOOST_TEST(capture.use_count() == 1);

    const auto discards = ThreadPoolBuilder().policy(ThreadPoolExecutor::DiscardPolicy()).build();
    discards->shutdown();
    const Number discarded;
    const Number last = chainFrom(discarded, 50'000, [&](const Number& stage) {
        return stage.handleAsync([](const int*, const std::exception_ptr&) { return 0; }, *discards);
    });
    discarded.complete(0);
    BOOST_CHECK(last.isCancelled());
}

BOOST_AUTO_TEST_CASE(races_and_deadlines_leave_nothing_behind) {
    const CompletableFuture<std::shared_ptr<int>> neverDone;
    const auto value = std::make_shared<int>();
    for (int round = 0; round < 1000; ++round) {
        const CompletableFuture<std::shared_ptr<int>> quick;
        CompletableFuture<>::anyOf(neverDone, quick).orTimeout(1h);
        neverDone.applyToEither(quick, [value](const auto&) {});
        neverDone.thenRun([value] {}).cancel(false);
        quick.orTimeout(1h).complete(value);
    }
    BOOST_TEST(value.use_count() == 1);
}

BOOST_AUTO_TEST_CASE(completing_dropping_and_attaching_can_race) {
    const auto pool = Executors::newFixedThreadPool(3);
    for (int round = 0; round < 3000; ++round) {
        const Number first;
        const Number second;
        std::optional<Number> dropped(std::in_place);
        std::atomic<int> calls = 0;
        const Number any = CompletableFuture<>::anyOf(*dropped, first, second);
        const auto won = pool->submit([=] { return first.complete(1); });
        const auto wonToo = pool->submit([=] { return second.complete(2), first.complete(3); });
        const auto both = first.thenCombine(second, [&](int left, int right) { return ++calls, left + right; });
        const auto either = first.acceptEitherAsync(second, [&](int) { ++calls; }, *pool);
        dropped.reset();
        either.join();
        BOOST_REQUIRE(won.get() != wonToo.get() && both.join() == first.join() + 2 && calls == 2);
        BOOST_REQUIRE(any.join() == 2 || any.join() == first.join());
    }
}

BOOST_AUTO_TEST_CASE(join_keeps_an_interrupt) {
    const Number future;
    Background joiner([&] { return future.join() == 1 && Thread::interrupted(); });
    joiner.parked().thread.interrupt();
    future.complete(1);
    BOOST_CHECK(joiner.result.get());
}

BOOST_AUTO_TEST_CASE(a_stage_that_holds_the_last_pointer_to_a_pool_wakes_its_waiters_first) {
    const Number source;
    auto pool = Executors::newFixedThreadPool(1);
    const auto stage = source.thenRunAsync([] {}, pool);
    const Thread worker = pool->submit(Thread::currentThread).get();
    const auto waiting = pool->submit([stage] { return messageOf<CompletionException>([&] { stage.join(); }); });
    waitUntil([&] { return pool->getQueue().isEmpty() && pool->getActiveCount() == 1; });
    waitUntilParked(worker);
    pool.reset();
    source.completeExceptionally(std::range_error("source"));
    BOOST_CHECK(contains(waiting.get(), "source"));
}

BOOST_AUTO_TEST_CASE(following_a_future_that_is_dropped_leaks_nothing) {
    const auto capture = std::make_shared<int>();
    Number::completedFuture(1).thenCompose([gate = Number(), capture](int) { return gate; }).thenRun([capture] {});
    BOOST_TEST(capture.use_count() == 1);
}

BOOST_AUTO_TEST_CASE(a_discarded_stage_is_cancelled_though_its_task_is_kept) {
    Runnable kept;
    const auto keep = ChainPolicy::observer([&](const Runnable& task, ThreadPoolExecutor&) { kept = task; });
    const auto pool = ThreadPoolBuilder().policy(ChainPolicy{keep, ThreadPoolExecutor::DiscardPolicy()}).build();
    pool->shutdown();
    BOOST_CHECK(CompletableFuture<>::runAsync([] {}, pool).isCancelled() && kept);
}

BOOST_AUTO_TEST_CASE(a_stage_can_follow_a_future_that_only_its_input_holds) {
    ManualScheduledExecutor executor;
    const auto outcome = CompletableFuture<>::completedFuture(CompletableFuture<>::completedFuture(7))
                             .thenComposeAsync(std::identity(), executor);
    executor.advance(0s);
    BOOST_TEST(outcome.join() == 7);
}

BOOST_AUTO_TEST_CASE(when_complete_reads_a_failure_unless_its_callback_rethrows_it) {
    Reports reports;
    const auto fail = [](const char* message) { return Number::failedFuture(std::range_error(message)); };
    const auto ignore = [](const int*, const std::exception_ptr&) {};
    fail("direct").whenComplete(ignore);
    fail("relayed").copy().whenComplete(ignore).thenRun([] {});
    BOOST_TEST(reports.pending() == 0);
    fail("rethrown").whenComplete([](const int*, const std::exception_ptr& error) {
        std::rethrow_exception(error);
    });
    BOOST_CHECK(reports.pending() == 1 && contains(reports.next(), "rethrown"));
    fail("source").whenComplete([](const int*, const std::exception_ptr&) { throw std::range_error("callback"); });
    BOOST_CHECK(reports.pending() == 1 && contains(reports.next(), "callback"));
}

template <class Future>
concept HasGetNow = requires(Future&& future) { std::forward<Future>(future).getNow(nullptr); };

BOOST_AUTO_TEST_CASE(only_an_rvalue_future_gives_up_a_move_only_value) {
    using Box = std::unique_ptr<int>;
    static_assert(!HasGetNow<CompletableFuture<Box>&> && HasGetNow<CompletableFuture<std::shared_ptr<int>>&>);
    static_assert(std::is_final_v<Number> && !std::is_constructible_v<bool, Number>);
    const auto makeBox = [](int value) {
        return CompletableFuture<>::completedFuture(std::make_unique<int>(value));
    };
    const auto unbox = [](Box box) { return *box; };
    BOOST_TEST(*makeBox(1).getNow(nullptr) == 1);
    BOOST_TEST(makeBox(2).thenCompose([&](Box box) { return makeBox(*box); }).thenApplyAsync(unbox).join() == 2);
    BOOST_TEST(CompletableFuture<Box>().applyToEither(makeBox(3), unbox).join() == 3);
    BOOST_TEST(makeBox(4).thenCombine(makeBox(5), [](Box left, Box right) { return *left + *right; }).join() == 9);

    auto named = makeBox(6);
    Box kept;
    makeBox(7).thenAcceptBoth(named, [&](Box left, const Box&) { kept = std::move(left); });
    CompletableFuture<Box>(named).thenAccept([](const Box&) {});
    BOOST_CHECK(*kept == 7 && *named.join() == 6);
    CompletableFuture<Box>(named).thenAccept(unbox);
    BOOST_CHECK_THROW(named.join(), IllegalStateException);
}

BOOST_AUTO_TEST_CASE(runnable_and_callable_handles_are_accepted_as_functions) {
    int runCount = 0;
    const Runnable action = [&] { ++runCount; };
    const Callable<int> supplier = [] { return 7; };
    const Callable<Number> composer = [] { return Number::completedFuture(8); };
    const auto done = Number::completedFuture(1).thenRun(action);
    done.runAfterEitherAsync(done, action).join();
    BOOST_TEST(runCount == 2);
    BOOST_CHECK(done.thenApply(supplier).join() == 7 && done.thenCompose(composer).join() == 8);
    BOOST_CHECK_THROW(done.thenRun(Runnable()), NullPointerException);
}

BOOST_AUTO_TEST_CASE(a_suppliers_token_is_stopped_only_if_its_future_is_completed_another_way) {
    HeldExecutor held;
    Number future;
    std::function<void()> duringCall;
    std::stop_token token;
    const auto supplier = [&](std::stop_token stop) { return token = std::move(stop), duringCall(), 1; };
    const auto isStoppedBy = [&](std::function<void()> action, bool usesCompleteAsync) {
        duringCall = std::move(action);
        future = usesCompleteAsync ? Number().completeAsync(supplier, held) : Number::supplyAsync(supplier, held);
        held.runAll();
        return token.stop_requested();
    };
    for (const bool usesCompleteAsync : {false, true}) {
        BOOST_TEST(isStoppedBy([&] { future.cancel(false); }, usesCompleteAsync));
        BOOST_TEST(isStoppedBy([&] { future.complete(2); }, usesCompleteAsync));
        BOOST_TEST(!isStoppedBy([] {}, usesCompleteAsync));
        BOOST_TEST(future.resultNow() == 1);
    }
}

BOOST_AUTO_TEST_CASE(to_string_shows_the_dependents_or_the_failure_and_does_not_read_it) {
    Reports reports;
    const Number future;
    BOOST_CHECK(future.toString().starts_with("CompletableFuture@") &&
                future.toString().ends_with("[Not completed]"));
    future.thenRun([] {});
    future.copy();
    BOOST_CHECK(AnyFuture(future).toString().ends_with("[Not completed, 2 dependents]"));
    future.cancel(false);
    BOOST_CHECK(contains(future.toString(), "[Completed exceptionally: juc::CancellationException"));
    BOOST_CHECK(Number::failedFuture(std::range_error("unread")).toString().ends_with("std::range_error: unread]"));
    BOOST_TEST(reports.pending() == 1);
}

BOOST_AUTO_TEST_CASE(purge_removes_the_tasks_of_stages_that_are_done) {
    const auto pool = Executors::newFixedThreadPool(1);
    pool->submit([] { Thread::sleep(1h); });
    const auto supplier = [] { return 1; };
    const auto pending = Number::supplyAsync(supplier, pool);
    BOOST_CHECK_THROW(Number::supplyAsync(supplier, pool).orTimeout(0s).join(), CompletionException);
    Number::completedFuture(1).thenApplyAsync(std::negate(), pool).complete(2);
    Number().completeAsync(supplier, pool).complete(2);
    pool->purge();
    BOOST_TEST(pool->shutdownNow().size() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()
