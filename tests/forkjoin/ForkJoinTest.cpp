#include "support/Support.hpp"

#include <numeric>

BOOST_AUTO_TEST_SUITE(ForkJoinTest)

using namespace juc;
using namespace support;

/// A task whose compute() is a function.
template <class T>
class Calls : public RecursiveTask<T> {
public:
    explicit Calls(std::function<T()> body) : body_(std::move(body)) {}

private:
    T compute() override { return body_(); }

    std::function<T()> body_;
};

enum class Split { ON_STACK, MADE, MADE_IN_ORDER, MAKE_SHARED, RANGE };

struct Fibonacci : RecursiveTask<int> {
    Fibonacci(int index, Split how) : n(index), split(how) {}

    int compute() override {
        if (n < 2) return n;
        if (split == Split::ON_STACK) {
            Fibonacci first(n - 1, split);
            Fibonacci second(n - 2, split);
            invokeAll(first, second);
            return first.join() + second.join();
        }
        if (split == Split::RANGE) {
            std::vector<Fibonacci> parts{{n - 1, split}, {n - 2, split}, {0, split}};
            invokeAll(parts);
            return parts[0].resultNow() + parts[1].resultNow() + parts[2].resultNow();
        }
        const auto first =
            split == Split::MAKE_SHARED ? std::make_shared<Fibonacci>(n - 1, split) : make<Fibonacci>(n - 1, split);
        const auto second = make<Fibonacci>(n - 2, split);
        first->fork();
        if (split == Split::MADE_IN_ORDER) second->fork();
        const int sum = split == Split::MADE_IN_ORDER ? first->join() : second->invoke();
        return sum + (split == Split::MADE_IN_ORDER ? second : first)->join();
    }

    int n;
    Split split;
};

BOOST_AUTO_TEST_CASE(every_way_of_splitting_gives_the_answer) {
    for (const Split split :
         {Split::ON_STACK, Split::MADE, Split::MADE_IN_ORDER, Split::MAKE_SHARED, Split::RANGE}) {
        for (const int workers : {1, 2, 5}) {
            BOOST_TEST(ForkJoinPool(workers).invoke(Fibonacci(19, split)) == 4181);
            BOOST_TEST(Executors::newWorkStealingPool(workers)->submit(make<Fibonacci>(15, split)).get() == 610);
        }
        BOOST_TEST(Fibonacci(12, split).invoke() == 144);
    }
}

BOOST_AUTO_TEST_CASE(a_fork_is_stolen_while_its_worker_is_stuck) {
    ForkJoinPool pool(2);
    for (int round = 0; round < 200; ++round) {
        CountDownLatch stolen(1);
        pool.invoke(Calls<void>([&] {
            make<Calls<void>>([&] { stolen.countDown(); })->fork();
            stolen.await();
        }));
    }
    BOOST_TEST(pool.getStealCount() == 400);
}

BOOST_AUTO_TEST_CASE(thousands_of_forks_fit_and_none_is_lost) {
    ForkJoinPool pool(3);
    const long sum = pool.invoke(Calls<long>([] {
        std::vector<std::shared_ptr<Calls<int>>> tasks;
        for (int value = 1; value <= 5000; ++value)
            tasks.emplace_back(make<Calls<int>>([=] { return value; }))->fork();
        return std::accumulate(tasks.begin(), tasks.end(), 0L,
                               [](long total, auto& task) { return total + task->join(); });
    }));
    BOOST_TEST(sum == 5000L * 5001 / 2);
}

BOOST_AUTO_TEST_CASE(fork_refuses_a_task_that_it_cannot_keep_alive) {
    Calls<int> local([] { return 1; });
    BOOST_CHECK(contains(messageOf<IllegalStateException>([&] { local.fork(); }), "juc::make"));
    BOOST_TEST(local.invoke() == 1);
}

BOOST_AUTO_TEST_CASE(join_rethrows_the_tasks_own_exception_and_get_wraps_it) {
    ForkJoinPool pool(2);
    const auto task = make<Calls<int>>([]() -> int { throw std::out_of_range("own"); });
    BOOST_CHECK_THROW(pool.invoke(task), std::out_of_range);
    BOOST_CHECK_THROW(task->join(), std::out_of_range);
    BOOST_CHECK_THROW(task->get(), ExecutionException);
    BOOST_CHECK_THROW(task->resultNow(), IllegalStateException);
    BOOST_CHECK(task->isCompletedAbnormally() && !task->isCompletedNormally() && !task->cancel());
    BOOST_CHECK(task->getException() == task->exceptionNow() &&
                pool.submit(task).exceptionNow() == task->getException());
}

BOOST_AUTO_TEST_CASE(an_exception_does_not_leave_invoke_all_while_a_sibling_runs) {
    ForkJoinPool pool(2);
    for (const bool three : {false, true}) {
        CountDownLatch started(1);
        std::atomic<bool> siblingEnded = false;
        Calls<void> throws([&] {
            started.await();
            throw std::range_error("first");
        });
        Calls<void> idle([] {});
        std::optional<Calls<void>> slow;
        slow.emplace([&] {
            started.countDown();
            waitUntil([&] { return slow->isCancelled(); });
            std::this_thread::sleep_for(5ms);
            siblingEnded = true;
        });
        Calls<void> parent(
            [&] { three ? ForkJoinTask::invokeAll(throws, idle, *slow) : ForkJoinTask::invokeAll(throws, *slow); });
        BOOST_CHECK_THROW(pool.invoke(parent), std::range_error);
        BOOST_CHECK(siblingEnded);
    }
}

BOOST_AUTO_TEST_CASE(a_fork_outlives_the_parent_that_threw) {
    const auto capture = std::make_shared<int>(0);
    {
        ForkJoinPool pool(1);
        const auto parent = [&] {
            make<Calls<void>>([capture] { ++*capture; })->fork();
            std::make_shared<Calls<void>>([capture] { ++*capture; })->fork();
            throw std::range_error("parent");
        };
        BOOST_CHECK_THROW(pool.invoke(Calls<void>(parent)), std::range_error);
    }
    BOOST_CHECK(*capture == 2 && capture.use_count() == 1);
}

BOOST_AUTO_TEST_CASE(an_unread_failure_is_reported_once) {
    Reports reports;
    ForkJoinPool(1).submit(make<Calls<void>>([] { throw std::range_error("unread"); }));
    BOOST_CHECK(contains(reports.next(), "unread") && reports.pending() == 0);
}

BOOST_AUTO_TEST_CASE(a_queued_task_can_be_cancelled_unforked_or_completed) {
    ForkJoinPool pool(1);
    int runs = 0;
    const auto counts = [&] { return make<Calls<int>>([&] { return ++runs; }); };
    const auto cancelled = counts();
    const auto unforked = counts();
    const auto completed = counts();
    const auto failed = counts();
    BOOST_CHECK(pool.invoke(Calls<bool>([&] {
        for (const auto& task : {cancelled, completed, failed, unforked}) task->fork();
        completed->complete(42);
        failed->completeExceptionally(std::make_exception_ptr(7));
        return ForkJoinTask::getQueuedTaskCount() == 4 && ForkJoinTask::getSurplusQueuedTaskCount() == 4 &&
               cancelled->cancel() && !cancelled->tryUnfork() && unforked->tryUnfork() &&
               ForkJoinTask::getPool() == &pool;
    })));
    BOOST_CHECK(pool.awaitQuiescence(1, TimeUnit::HOURS) && pool.isQuiescent() && runs == 0);
    BOOST_CHECK_THROW(cancelled->join(), CancellationException);
    BOOST_CHECK_THROW(failed->join(), int);
    BOOST_CHECK_THROW(unforked->get(1ms), TimeoutException);
    BOOST_CHECK(!unforked->quietlyJoin(1, TimeUnit::MILLISECONDS) && completed->join() == 42);
    completed->reinitialize();
    BOOST_CHECK(completed->fork().join() == 1 && ForkJoinTask::getPool() == nullptr &&
                !ForkJoinTask::inForkJoinPool());
}

BOOST_AUTO_TEST_CASE(a_move_only_result_is_moved_out_once) {
    const auto task = make<Calls<std::unique_ptr<int>>>([] { return std::make_unique<int>(3); });
    ForkJoinPool pool(1);
    const auto future = pool.submit(task);
    BOOST_TEST(*future.get() == 3);
    BOOST_TEST(*std::move(*task).take() == 3);
    BOOST_CHECK_THROW(future.get(), IllegalStateException);
}

BOOST_AUTO_TEST_CASE(join_keeps_an_interrupt_and_get_throws_it) {
    CountDownLatch gate(1);
    const auto task = make<Calls<void>>([&] { gate.await(); });
    task->fork();
    Thread::currentThread().interrupt();
    BOOST_CHECK_THROW(task->get(), InterruptedException);
    Background joiner([&] { return task->join(), Thread::interrupted(); });
    joiner.parked().thread.interrupt();
    gate.countDown();
    BOOST_CHECK(joiner.result.get());
}

BOOST_AUTO_TEST_CASE(nested_submit_and_get_works_on_a_pool_of_one) {
    ForkJoinPool pool(1);
    std::function<int(int)> fibonacci = [&](int n) {
        if (n < 2) return n;
        const auto first = pool.submit([&, n] { return fibonacci(n - 1); });
        const auto second = CompletableFuture<>::supplyAsync([&, n] { return fibonacci(n - 2); }, pool);
        return first.get() + second.join();
    };
    BOOST_TEST(pool.submit([&] { return fibonacci(14); }).get() == 377);
    BOOST_TEST(pool.getPoolSize() == 1);
    BOOST_TEST(
        pool.submit([&] { return pool.submit([] { return 1; }).get(1h) + pool.invokeAny<int>({[] { return 2; }}); })
            .get() == 3);
}

BOOST_AUTO_TEST_CASE(a_joiner_that_holds_a_mutex_runs_no_unrelated_task) {
    ForkJoinPool pool(3);
    for (int round = 0; round < 30; ++round) {
        std::mutex mutex;
        std::atomic<std::thread::id> holder;
        std::atomic<bool> reentered = false;
        const auto guarded = [&] {
            if (holder == std::this_thread::get_id()) return void(reentered = true);
            const std::lock_guard guard(mutex);
            holder = std::this_thread::get_id();
            const auto child = make<Fibonacci>(13, Split::MADE);
            child->fork();
            std::this_thread::yield();
            child->join();
            holder = std::thread::id();
        };
        std::vector<Calls<void>> tasks(6, Calls<void>(guarded));
        pool.invoke(Calls<void>([&] { ForkJoinTask::invokeAll(tasks); }));
        BOOST_REQUIRE(!reentered);
    }
}

BOOST_AUTO_TEST_CASE(managed_blocking_brings_spares_and_they_stand_down_afterwards) {
    struct LatchBlocker {
        CountDownLatch& latch;

        bool block() const { return latch.await(), true; }
        bool isReleasable() const { return latch.getCount() == 0; }
    };
    ForkJoinPool pool(1);
    CountDownLatch arrived(4);
    const Callable<void> meet = [&] {
        arrived.countDown();
        ForkJoinPool::managedBlock(LatchBlocker{arrived});
    };
    pool.invokeAll({meet, meet, meet, meet});
    BOOST_TEST(pool.getPoolSize() >= 4);
    pool.awaitQuiescence(1h);

    std::atomic<int> inside = 0;
    const Callable<int> alone = [&] {
        const int together = ++inside;
        std::this_thread::sleep_for(1ms);
        return --inside, together;
    };
    for (const auto& together : pool.invokeAll(std::vector(20, alone))) BOOST_TEST(together.get() == 1);
}

BOOST_AUTO_TEST_CASE(async_mode_takes_its_own_tasks_oldest_first) {
    for (const bool async : {false, true}) {
        std::string order;
        ForkJoinPool pool(1, nullptr, nullptr, async);
        pool.execute([&] {
            for (const char letter : {'a', 'b', 'c'}) pool.execute([&, letter] { order += letter; });
        });
        pool.close();
        BOOST_CHECK(order == (async ? "abc" : "cba") && pool.getAsyncMode() == async);
    }
}

BOOST_AUTO_TEST_CASE(shutdown_now_cancels_forks_and_submissions) {
    ForkJoinPool pool(1);
    const auto forked = make<Calls<void>>([] {});
    CountDownLatch started(1);
    const auto running = pool.submit([&] {
        forked->fork();
        started.countDown();
        Thread::sleep(1h);
    });
    started.await();
    const auto queued = pool.submit([] {});
    BOOST_CHECK(pool.hasQueuedSubmissions() && pool.getQueuedTaskCount() == 1 && pool.stats().queued == 2);
    BOOST_CHECK(contains(pool.toString(),
                         "[Running, parallelism = 1, size = 1, active = 1, running = 1, steals = 1, tasks = 1"));
    BOOST_CHECK(!pool.awaitQuiescence(1ms) && pool.shutdownNow().empty() && pool.awaitTermination(1h) &&
                !pool.isTerminating());
    BOOST_CHECK(forked->isCancelled() && queued.isCancelled() && running.state() == FutureState::FAILED);
    Calls<void> late([] {});
    BOOST_CHECK_THROW(pool.invoke(late), RejectedExecutionException);
    BOOST_TEST(pool.stats().rejected == 1);
}

BOOST_AUTO_TEST_CASE(the_factory_the_handler_and_the_parallelism_are_used) {
    LinkedBlockingQueue<std::string> errors;
    const auto note = [&](const Thread& thread, const std::exception_ptr&) { errors.add(thread.getName()); };
    ForkJoinPool pool(1, ThreadFactory::named("own"), note);
    pool.execute([] { throw 1; });
    BOOST_TEST(errors.take() == "own-1");
    BOOST_CHECK(pool.getFactory() && pool.getUncaughtExceptionHandler() && pool.setParallelism(3) == 1);
    CyclicBarrier barrier(3);
    const Callable<int> meet = [&] { return barrier.await(); };
    BOOST_TEST(pool.invokeAll({meet, meet, meet}).size() == 3U);
    BOOST_TEST(messageOf<IllegalArgumentException>([] { ForkJoinPool(0); }) ==
               "parallelism must be from 1 to 32767, but is 0");

    ForkJoinPool threadless(1, [](const Runnable&) { return Thread(); });
    BOOST_CHECK(
        contains(messageOf<RejectedExecutionException>([&] { threadless.execute([] {}); }), "returned null"));
}

BOOST_AUTO_TEST_CASE(a_null_factory_handle_is_rejected) {
    BOOST_TEST(messageOf<NullPointerException>([] { ForkJoinPool(1, ThreadFactory()); }) == "factory is null");
}

BOOST_AUTO_TEST_CASE(complete_exceptionally_accepts_an_exception_object) {
    Calls<void> task([] {});
    const std::range_error error("given");
    BOOST_CHECK_THROW(task.completeExceptionally(static_cast<const std::runtime_error&>(error)),
                      IllegalArgumentException);
    task.completeExceptionally(error);
    BOOST_TEST(messageOf<std::range_error>([&] { task.join(); }) == "given");
}

BOOST_AUTO_TEST_CASE(a_worker_can_wait_for_quiescence) {
    std::atomic<int> ran = 0;
    ForkJoinPool pool(2);
    const Callable<int> forkAndWait = [&] {
        for (int task = 0; task < 50; ++task) pool.execute([&] { ++ran; });
        ForkJoinTask::helpQuiesce();
        return ran.load();
    };
    for (const auto& seen : pool.invokeAll({forkAndWait, forkAndWait})) BOOST_TEST(seen.get() >= 50);
}

BOOST_AUTO_TEST_CASE(the_common_pool_cannot_be_shut_down) {
    ForkJoinPool& common = ForkJoinPool::commonPool();
    common.shutdown();
    common.shutdownNow();
    common.close();
    BOOST_CHECK(!common.awaitTermination(1h) && !common.isShutdown() &&
                ForkJoinPool::getCommonPoolParallelism() >= 2);
    BOOST_CHECK(common.submit([] { return Thread::currentThread().isDaemon(); }).get());
}

BOOST_AUTO_TEST_CASE(a_worker_that_waits_on_a_condition_or_a_queue_is_replaced) {
    ForkJoinPool pool(1);
    CyclicBarrier barrier(3);
    const Callable<int> meet = [&] { return barrier.await(); };
    BOOST_TEST(pool.invokeAll({meet, meet, meet}).size() == 3U);

    LinkedBlockingQueue<int> linked;
    SynchronousQueue<int> handOff;
    const auto sum = pool.submit([&] { return linked.take() + handOff.take(); });
    pool.execute([&] { linked.put(1), handOff.put(2); });
    BOOST_TEST(sum.get() == 3);
}

BOOST_AUTO_TEST_SUITE_END()
