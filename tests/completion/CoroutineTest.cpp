#include "support/Support.hpp"

BOOST_AUTO_TEST_SUITE(CoroutineTest)

using namespace juc;
using namespace support;

CompletableFuture<int> plusOne(Future<int> input) {
    co_return co_await input + 1;
}

CompletableFuture<std::string> hop(Executor& executor) {
    co_await resumeOn(executor);
    co_return Thread::currentThread().getName();
}

CompletableFuture<std::unique_ptr<int>> awaitEachKind(ScheduledExecutorService& pool) {
    const AnyFuture any = pool.submit([] { return 'x'; });
    co_await any;
    const auto scheduled = pool.schedule([] { return 1; }, 1ms);
    const auto boxed = pool.submit([] { return std::make_unique<int>(2); });
    const int first = co_await scheduled;
    std::unique_ptr<int> second = co_await boxed;
    *second += first + co_await CompletableFuture<>::completedFuture(4);
    co_return second;
}

CompletableFuture<> catchOwnType(Future<int> failing, std::string& caught) {
    try {
        co_await failing;
    } catch (const std::range_error& error) {
        caught = error.what();
    }
}

BOOST_AUTO_TEST_CASE(any_future_can_be_awaited) {
    BOOST_TEST(*awaitEachKind(*Executors::newScheduledThreadPool(1)).join() == 7);
}

BOOST_AUTO_TEST_CASE(a_failure_arrives_with_its_own_type_and_leaves_as_a_stages_does) {
    const CompletableFuture<int> input;
    const auto inner = plusOne(input);
    std::string caught;
    const auto outer = catchOwnType(inner, caught);
    input.completeExceptionally(std::range_error("own"));
    BOOST_CHECK(outer.state() == FutureState::SUCCESS && caught == "own");
    BOOST_TEST(messageOf<CompletionException>([&] { inner.join(); }) == "std::range_error: own");
}

BOOST_AUTO_TEST_CASE(a_hop_runs_on_the_executor_or_throws_in_the_coroutine) {
    const auto pool = ThreadPoolBuilder().name("hop").threads(1).build();
    BOOST_TEST(hop(*pool).join() == "hop-1");
    pool->submit([] { Thread::sleep(1h); });
    waitUntil([&] { return pool->getQueue().isEmpty(); });
    const auto dropped = hop(*pool);
    pool->shutdownNow();
    BOOST_CHECK(contains(describeException(dropped.exceptionNow()), "CancellationException"));
    BOOST_CHECK(contains(describeException(hop(*pool).exceptionNow()), "RejectedExecutionException"));
}

BOOST_AUTO_TEST_CASE(a_long_chain_of_coroutines_ends_in_constant_stack) {
    const CompletableFuture<int> first;
    CompletableFuture<int> last = first;
    for (int link = 0; link < 200'000; ++link) last = plusOne(last);
    first.complete(0);
    BOOST_TEST(last.resultNow() == 200'000);
}

/// A coroutine type that destroys its frame, finished or not.
struct Owned {
    struct promise_type {
        Owned get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        static std::suspend_never initial_suspend() { return {}; }
        static std::suspend_always final_suspend() noexcept { return {}; }
        static void return_void() {}
        static void unhandled_exception() { std::terminate(); }
    };

    std::coroutine_handle<> frame;
};

Owned store(Future<int> input, int& into) {
    into = co_await input;
}

BOOST_AUTO_TEST_CASE(a_suspended_coroutine_can_be_destroyed) {
    const CompletableFuture<int> input;
    int stored = 0;
    store(input, stored).frame.destroy();
    input.complete(1);
    BOOST_TEST(stored == 0);
}

BOOST_AUTO_TEST_CASE(a_coroutine_can_be_destroyed_by_an_earlier_listener) {
    const CompletableFuture<int> input;
    int stored = 0;
    input.thenRun([frame = store(input, stored).frame] { frame.destroy(); });
    input.complete(1);
    BOOST_TEST(stored == 0);
}

BOOST_AUTO_TEST_CASE(a_resumed_coroutine_does_not_hold_up_a_thread_in_get) {
    const FutureTask<int> task([] { return 1; });
    const Thread waiter([&] { task.get(); });
    waiter.start();
    waitUntilParked(waiter);
    const auto joined = plusOne(task).thenApply([&](int) { return waiter.join(20s); });
    task.run();
    BOOST_TEST(joined.join());
    waiter.join();
}

CompletableFuture<int> awaitWhileHolding(Future<int> input, std::shared_ptr<int> resource) {
    co_return co_await std::move(input) + *resource;
}

BOOST_AUTO_TEST_CASE(a_coroutine_is_destroyed_with_the_last_handle_of_the_future_that_it_awaits) {
    const auto resource = std::make_shared<int>();
    std::optional<CompletableFuture<int>> input(std::in_place);
    const auto result = awaitWhileHolding(*input, resource);
    BOOST_TEST(resource.use_count() == 2);
    input.reset();
    BOOST_TEST(resource.use_count() == 1);
    BOOST_TEST(result.completeOnTimeout(-1, 0s).join() == -1);
}

BOOST_AUTO_TEST_CASE(a_coroutine_of_another_type_is_left_to_its_owner) {
    int stored = 0;
    const Owned owned = store(CompletableFuture<int>(), stored);
    BOOST_TEST(!owned.frame.done());
    owned.frame.destroy();
}

BOOST_AUTO_TEST_SUITE_END()
