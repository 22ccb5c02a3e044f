#include <juc/asio/AsioExecutor.hpp>
#include <juc/asio/IoContextExecutor.hpp>
#include <juc/asio/asyncGet.hpp>
#include <juc/asio/useCompletableFuture.hpp>

#include "support/Checks.hpp"

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/io_context_strand.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

#if BOOST_ASIO_VERSION >= 103100
#include <boost/asio/any_completion_handler.hpp>
#include <boost/asio/as_tuple.hpp>
#include <boost/asio/bind_cancellation_slot.hpp>
#endif

#include <numeric>

BOOST_AUTO_TEST_SUITE(AsioTest)

using namespace juc;
using namespace support;
namespace asio = boost::asio;

std::string threadName() {
    return Thread::currentThread().getName();
}

auto onePool(RejectedExecutionHandler policy = ThreadPoolExecutor::AbortPolicy(), int capacity = 1) {
    return ThreadPoolBuilder().name("pool").threads(1).queueCapacity(capacity).policy(std::move(policy)).build();
}

BOOST_AUTO_TEST_CASE(post_dispatch_and_bound_handlers_run_on_the_pool) {
    LinkedBlockingQueue<std::string> names;
    const auto pool = onePool();
    const AsioExecutor executor(*pool);
    BOOST_CHECK(executor == AsioExecutor(pool) && executor != AsioExecutor(ForkJoinPool::commonPool()));
    const auto note = [&](auto...) { names.add(threadName()); };
    asio::post(executor, [note, moveOnly = std::make_unique<int>()] { note(); });
    asio::dispatch(executor, note);
    asio::post(asio::any_io_executor(executor), note);
    asio::io_context io;
    asio::steady_timer onContext(io, 1ms);
    onContext.async_wait(asio::bind_executor(executor, note));
    io.run();
    for (int handler = 0; handler < 4; ++handler) BOOST_TEST(names.take() == "pool-1");
}

BOOST_AUTO_TEST_CASE(a_full_pool_runs_every_handler_in_order_whatever_its_policy) {
    using Pool = ThreadPoolExecutor;
    for (const auto& policy : std::vector<RejectedExecutionHandler>{
             Pool::AbortPolicy(), Pool::CallerRunsPolicy(), Pool::DiscardPolicy(), Pool::DiscardOldestPolicy()}) {
        for (const int capacity : {0, 2}) {
            CountDownLatch gate(1);
            std::vector<int> order;
            const auto pool = onePool(policy, capacity);
            pool->execute([&] { gate.await(); });
            for (int index = 0; index < 200; ++index) {
                if (index == 100) BOOST_CHECK(order.empty());
                if (index == 100) gate.countDown();
                asio::post(AsioExecutor(*pool), [&, index] { order.push_back(index); });
            }
            pool->close();
            BOOST_CHECK(order.size() == 200 && std::is_sorted(order.begin(), order.end()) &&
                        pool->stats().rejected == 0);
        }
    }
}

BOOST_AUTO_TEST_CASE(discard_oldest_spares_a_handler) {
    CountDownLatch gate(1);
    bool ran = false;
    const auto pool = onePool(ThreadPoolExecutor::DiscardOldestPolicy());
    pool->execute([&] { gate.await(); });
    asio::post(AsioExecutor(*pool), [&] { ran = true; });
    pool->execute([] {});
    gate.countDown();
    pool->close();
    BOOST_CHECK(ran);
}

BOOST_AUTO_TEST_CASE(a_strand_finishes_its_work_through_shutdown_and_nothing_throws_after_it) {
    const std::vector<std::shared_ptr<ExecutorService>> pools{
        onePool(), Executors::newSingleThreadScheduledExecutor(), Executors::newWorkStealingPool(2)};
    for (const auto& pool : pools) {
        CountDownLatch gate(1);
        int count = 0;
        const auto strand = asio::make_strand(AsioExecutor(*pool));
        std::function<void()> step = [&] {
            gate.await();
            if (++count < 500) asio::post(strand, step);
        };
        asio::post(strand, step);
        pool->shutdown();
        gate.countDown();
        pool->close();
        BOOST_TEST(count == 500);

        const auto capture = std::make_shared<int>();
        asio::post(AsioExecutor(*pool), [capture] { ++*capture; });
        BOOST_CHECK(capture.use_count() == 1 && *capture == 0);
    }
}

asio::awaitable<std::string> napThenName() {
    asio::steady_timer timer(co_await asio::this_coro::executor, 1ms);
    co_await timer.async_wait(asio::use_awaitable);
    co_return threadName();
}

BOOST_AUTO_TEST_CASE(a_coroutine_runs_on_the_pool_with_its_timers) {
    const auto pool = onePool();
    BOOST_TEST(asio::co_spawn(AsioExecutor(pool), napThenName(), useCompletableFuture).join() == "pool-1");
}

asio::awaitable<std::string> handOver(ExecutorService& pool) {
    const auto named = pool.submit(threadName);
    std::string trail = co_await asyncGet(named, asio::use_awaitable);
    const auto failing = pool.submit([] { throw std::range_error(" failed, back on "); });
    try {
        co_await asyncGet(failing, asio::use_awaitable);
    } catch (const std::range_error& error) {
        trail += error.what();
    }
    co_return trail + threadName();
}

BOOST_AUTO_TEST_CASE(an_event_loop_hands_work_to_a_pool_and_stays_alive_for_it) {
    const auto pool = onePool();
    asio::io_context io;
    const auto trail = asio::co_spawn(io, handOver(*pool), useCompletableFuture);
    io.run();
    BOOST_TEST(trail.resultNow() == "pool-1 failed, back on main");
}

BOOST_AUTO_TEST_CASE(a_future_can_be_awaited_with_other_tokens) {
    BOOST_TEST(*asyncGet(CompletableFuture<>::completedFuture(std::make_unique<int>(4)), asio::use_future).get() ==
               4);
    const CompletableFuture<std::reference_wrapper<int>> cancelled;
    const CompletableFuture<std::string> seen;
    asyncGet(cancelled, [seen](const std::exception_ptr& error, std::optional<std::reference_wrapper<int>> value) {
        seen.complete(value ? "a value" : describeException(error));
    });
    cancelled.cancel(false);
    BOOST_CHECK(contains(seen.join(), "CancellationException"));
}

BOOST_AUTO_TEST_CASE(an_operation_becomes_a_future_and_a_stage_runs_on_the_loop) {
    CompletableFuture<void> abandoned;
    {
        asio::io_context io;
        IoContextExecutor loop(io);
        asio::steady_timer soon(io, 1ms);
        asio::steady_timer never(io, 1h);
        const auto name = soon.async_wait(useCompletableFuture).thenApplyAsync(threadName, loop);
        const auto aborted = never.async_wait(useCompletableFuture);
        never.cancel();
        io.run();
        BOOST_TEST(name.resultNow() == "main");
        BOOST_CHECK(contains(describeException(aborted.exceptionNow()), "system_error"));
        abandoned = asio::post(io, useCompletableFuture);
    }
    BOOST_CHECK(abandoned.isCancelled());
}

BOOST_AUTO_TEST_CASE(a_pool_that_is_shutting_down_takes_handlers_from_other_threads) {
    const std::vector<std::shared_ptr<ExecutorService>> pools{onePool(), Executors::newWorkStealingPool(1)};
    for (const auto& pool : pools) {
        CountDownLatch gate(1);
        bool ran = false;
        pool->execute([&] { gate.await(); });
        pool->shutdown();
        asio::post(AsioExecutor(*pool), [&] { ran = true; });
        gate.countDown();
        pool->close();
        BOOST_CHECK(ran);
    }
}

/// A pool of one thread and one queue slot, whose `execute` calls `onExecute(task, executeOnBase)`.
struct OverridingPool : ThreadPoolExecutor {
    using Override = std::function<void(Runnable&, const std::function<void(Runnable)>&)>;

    OverridingPool(RejectedExecutionHandler policy, Override function)
        : ThreadPoolExecutor(1, 1, 0s, std::make_shared<ArrayBlockingQueue<Runnable>>(1), std::move(policy)),
          onExecute(std::move(function)) {}

    void execute(Runnable task) override {
        onExecute(task, [this](Runnable queued) { ThreadPoolExecutor::execute(std::move(queued)); });
    }

    Override onExecute;
};

BOOST_AUTO_TEST_CASE(a_wrapped_handler_runs_in_its_wrapper_under_every_policy) {
    using Pool = ThreadPoolExecutor;
    for (const auto& policy : std::vector<RejectedExecutionHandler>{
             Pool::AbortPolicy(), Pool::CallerRunsPolicy(), Pool::DiscardPolicy(), Pool::DiscardOldestPolicy()}) {
        CountDownLatch release(1);
        std::string trace;
        const auto pool = make<OverridingPool>(policy, [&](Runnable& task, const auto& executeOnBase) {
            executeOnBase([&trace, task = std::make_shared<Runnable>(std::move(task))] {
                trace += '[';
                task->run();
                trace += ']';
            });
        });
        pool->ThreadPoolExecutor::execute([&] { release.await(); });
        const auto strand = asio::make_strand(AsioExecutor(*pool));
        asio::post(strand, [&] { trace += '1'; });
        asio::post(AsioExecutor(*pool), [&] { trace += '2'; });
        // The policy calls execute() again, so the task is wrapped twice.
        const bool discardsOldest = policy.as<Pool::DiscardOldestPolicy>() != nullptr;
        if (discardsOldest) pool->execute([] {});
        BOOST_TEST(trace.empty());
        release.countDown();
        pool->close();
        BOOST_TEST(trace == (discardsOldest ? "[1][[]][2]" : "[1][2]"));
    }
}

BOOST_AUTO_TEST_CASE(a_task_that_an_override_submits_beside_a_handler_can_be_rejected) {
    for (const bool wraps : {false, true}) {
        CountDownLatch release(1);
        int rejectionCount = 0;
        bool hasRun = false;
        const auto fullPool = onePool(ThreadPoolExecutor::AbortPolicy(), 0);
        fullPool->execute([&] { release.await(); });
        const auto countRejection = [&](const Runnable&, ThreadPoolExecutor&) { ++rejectionCount; };
        fullPool->setRejectedExecutionHandler(countRejection);
        const auto pool = make<OverridingPool>(countRejection, [&](Runnable& task, const auto& executeOnBase) {
            fullPool->execute([] {});
            executeOnBase([] {});
            executeOnBase(wraps ? Runnable([task] { task.run(); }) : task);
            executeOnBase([] {});
            fullPool->execute([] {});
        });
        pool->ThreadPoolExecutor::execute([&] { release.await(); });
        pool->ThreadPoolExecutor::execute([] {});
        asio::post(AsioExecutor(*pool), [&] { hasRun = true; });
        release.countDown();
        pool->close();
        BOOST_CHECK(rejectionCount == 4 && hasRun);
    }
}

BOOST_AUTO_TEST_CASE(a_task_that_a_handler_submits_inside_execute_can_be_rejected) {
    const auto stoppingPool = onePool();
    stoppingPool->shutdown();
    const auto pool = make<OverridingPool>(ThreadPoolExecutor::AbortPolicy(),
                                           [](Runnable& task, const auto&) { Runnable(task).run(); });
    std::string message;
    asio::post(AsioExecutor(*pool),
               [&] { message = messageOf<RejectedExecutionException>([&] { stoppingPool->execute([] {}); }); });
    BOOST_CHECK(contains(message, "rejected"));
}

BOOST_AUTO_TEST_CASE(a_destroyed_context_destroys_pending_handlers_and_rejects_tasks) {
    const CompletableFuture<int> reply;
    const auto capture = std::make_shared<int>(0);
    const auto handler = [capture](const std::exception_ptr&, int) { ++*capture; };
    const long useCount = capture.use_count();
    auto io = std::make_unique<asio::io_context>();
    IoContextExecutor loop(*io);
    asyncGet(reply, asio::bind_executor(*io, handler));
    asyncGet(reply, asio::bind_executor(asio::make_strand(*io), handler));
    asyncGet(reply, asio::bind_executor(asio::io_context::strand(*io), handler));
    asyncGet(reply, io->get_executor(), handler);
#if BOOST_ASIO_VERSION >= 103100
    asyncGet(reply, asio::cancel_after(1h, asio::bind_executor(*io, handler)));
    asyncGet(reply, asio::any_completion_handler<void(std::exception_ptr, int)>(asio::bind_executor(*io, handler)));
#endif
    io.reset();
    BOOST_TEST(capture.use_count() == useCount);
    BOOST_CHECK(reply.complete(1) && *capture == 0);
    BOOST_CHECK_THROW(loop.execute([] {}), RejectedExecutionException);
}

BOOST_AUTO_TEST_CASE(a_future_can_complete_while_the_context_is_destroyed) {
    const auto pool = onePool();
    for (int round = 0; round < rounds(200); ++round) {
        const CompletableFuture<void> reply;
        const auto capture = std::make_shared<int>();
        auto io = std::make_unique<asio::io_context>();
        asyncGet(reply, asio::bind_executor(*io, [capture](const std::exception_ptr&) {}));
        const auto completion = pool->submit([reply] { reply.complete(); });
        stagger(round);
        io.reset();
        BOOST_REQUIRE(capture.use_count() == 1);
        completion.get();
    }
}

BOOST_AUTO_TEST_CASE(a_future_that_can_never_complete_ends_the_wait_with_a_cancellation) {
    const auto result = asyncGet(CompletableFuture<void>(), useCompletableFuture);
    CHECK_THROWS_SAYING(result.join(), CancellationException, "will never complete");
}

/// Counts its allocations that have not been deallocated.
template <class T>
struct CountingAllocator {
    using value_type = T;

    explicit CountingAllocator(int& count) noexcept : liveCount(&count) {}
    template <class Other>
    CountingAllocator(const CountingAllocator<Other>& other) noexcept : liveCount(other.liveCount) {}

    T* allocate(std::size_t size) { return ++*liveCount, std::allocator<T>().allocate(size); }
    void deallocate(T* block, std::size_t size) noexcept {
        --*liveCount, std::allocator<T>().deallocate(block, size);
    }
    bool operator==(const CountingAllocator&) const = default;

    int* liveCount;
};

struct AllocatingHandler {
    using allocator_type = CountingAllocator<char>;

    allocator_type get_allocator() const noexcept { return allocator_type(*liveCount); }
    void operator()(const auto&...) const { liveCountAtCall.complete(*liveCount); }

    int* liveCount;
    CompletableFuture<int> liveCountAtCall{};
};

BOOST_AUTO_TEST_CASE(a_handler_is_stored_in_its_allocators_memory_which_is_freed_before_the_call) {
    int liveCount = 0;
    const CompletableFuture<void> reply;
    const AllocatingHandler getHandler{&liveCount};
    asyncGet(reply, getHandler);
    BOOST_TEST(liveCount == 1);
    reply.complete();
    BOOST_TEST(getHandler.liveCountAtCall.join() == 0);

    CountDownLatch release(1);
    const auto pool = onePool();
    pool->execute([&] { release.await(); });
    const AllocatingHandler postHandler{&liveCount};
    asio::post(AsioExecutor(*pool), postHandler);
    BOOST_TEST(liveCount == 1);
    release.countDown();
    BOOST_TEST(postHandler.liveCountAtCall.join() == 0);
}

#if BOOST_ASIO_VERSION >= 103100  // Boost 1.86

BOOST_AUTO_TEST_CASE(use_completable_future_can_be_bound_to_an_executor) {
    asio::io_context io;
    const auto pool = onePool();
    asio::steady_timer timer(io, 0s);
    const auto name =
        timer.async_wait(asio::bind_executor(AsioExecutor(*pool), useCompletableFuture)).thenApply(threadName);
    io.run();
    BOOST_TEST(name.join() == "pool-1");
}

bool isOperationAborted(const std::exception_ptr& error) {
    const auto* failure = detail::castExceptionPtr<boost::system::system_error>(error);
    return failure != nullptr && failure->code() == asio::error::operation_aborted;
}

BOOST_AUTO_TEST_CASE(a_cancellation_signal_ends_the_wait_and_leaves_the_future) {
    using Type = asio::cancellation_type;
    const CompletableFuture<int> reply;
    for (const Type type : {Type::terminal, Type::partial, Type::total}) {
        asio::io_context io;
        asio::cancellation_signal signal;
        std::vector<std::exception_ptr> errors;
        const auto record = [&](const std::exception_ptr& error, int) { errors.push_back(error); };
        asyncGet(reply, asio::bind_cancellation_slot(signal.slot(), asio::bind_executor(io, record)));
        signal.emit(type);
        signal.emit(type);
        BOOST_CHECK(errors.empty());
        io.run();
        BOOST_CHECK(errors.size() == 1 && isOperationAborted(errors.front()) && !reply.isDone());
    }
}

asio::awaitable<int> countTimeouts(CompletableFuture<int> pending, CompletableFuture<int> done) {
    const auto executor = co_await asio::this_coro::executor;
    int count = std::get<1>(co_await asyncGet(done, asio::cancel_after(1h, asio::as_tuple)));
    count += isOperationAborted(std::get<0>(co_await asyncGet(pending, asio::cancel_after(0s, asio::as_tuple))));
    const auto nested = asio::as_tuple(asio::cancel_at(std::chrono::steady_clock::now(), asio::use_awaitable));
    count += isOperationAborted(std::get<0>(co_await asyncGet(pending, executor, nested)));
    try {
        co_await asyncGet(pending, asio::cancel_after(1ms));
    } catch (const boost::system::system_error&) {
        ++count;
    }
    co_return count + co_await asyncGet(done);
}

BOOST_AUTO_TEST_CASE(cancel_after_ends_a_wait_or_an_operation) {
    asio::io_context io;
    const CompletableFuture<int> pending;
    const auto count =
        asio::co_spawn(io, countTimeouts(pending, CompletableFuture<>::completedFuture(0)), useCompletableFuture);
    asio::steady_timer timer(io, 1h);
    const auto timerWait = timer.async_wait(asio::cancel_after(0s, useCompletableFuture));
    io.run();
    BOOST_CHECK(count.resultNow() == 3 && isOperationAborted(timerWait.exceptionNow()));

    const auto withoutExecutor = asyncGet(pending, asio::cancel_after(0s, useCompletableFuture));
    BOOST_CHECK(withoutExecutor.handle([](const int*, auto error) { return isOperationAborted(error); }).join());
}

BOOST_AUTO_TEST_CASE(a_type_erased_handler_does_not_run_inside_async_get) {
    asio::io_context io;
    std::string trace;
    asio::post(io, [&] {
        const auto handler = asio::bind_executor(io, [&](const std::exception_ptr&, int) { trace += " handler"; });
        asyncGet(CompletableFuture<>::completedFuture(1),
                 asio::any_completion_handler<void(std::exception_ptr, int)>(handler));
        trace += "returned";
    });
    io.run();
    BOOST_TEST(trace == "returned handler");
}

#endif

BOOST_AUTO_TEST_SUITE_END()
