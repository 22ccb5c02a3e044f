#include "support/Tasks.hpp"

#include <condition_variable>

// Pools and queues that users extend.
BOOST_FIXTURE_TEST_SUITE(SubclassTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

using Log = std::vector<std::string>;

struct Job {
    void run() const {
        if (name == "bad") failWithBoom();
    }

    std::string name;
};

class LoggingPool : public ThreadPoolExecutor {
public:
    LoggingPool() : ThreadPoolExecutor(1, 1, 0s, queueOf()) {}

    Log log;

private:
    void beforeExecute(const Thread& worker, const Runnable& task) override {
        if (task.as<Job>()->name == "vetoed") failWithBoom();
        log.push_back((worker == Thread::currentThread() ? "before " : "elsewhere ") + task.as<Job>()->name);
    }

    void afterExecute(const Runnable& task, std::exception_ptr thrown) override {
        const AnyFuture future = AnyFuture::from(task);
        if (future && future.state() == FutureState::FAILED && future.exceptionNow()) log.emplace_back("failed");
        log.push_back((thrown ? "threw " : "after ") + task.as<Job>()->name);
    }

    void terminated() override {
        log.push_back("terminated with " + std::to_string(getPoolSize() + std::ssize(shutdownNow())));
    }
};

thread_local int context = 0;

Runnable inCallersContext(Runnable task) {
    return [task = std::move(task), callers = context] {
        context = callers;
        task.run();
        context = 0;
    };
}

int currentContext() {
    return context;
}

/// Decorates each task with the function that it is given.
struct DecoratingPool : ScheduledThreadPoolExecutor {
    explicit DecoratingPool(std::function<Runnable(Runnable)> with)
        : ScheduledThreadPoolExecutor(1), decorator(std::move(with)) {}
    Runnable decorateTask(Runnable task) override { return decorator(std::move(task)); }

    std::function<Runnable(Runnable)> decorator;
};

/// A queue whose waits juc cannot interrupt.
class ConditionQueue final : public BlockingQueue<Runnable> {
public:
    bool offer(Runnable&& task) override {
        const std::lock_guard guard(mutex_);
        tasks_.add(std::move(task));
        added_.notify_one();
        return true;
    }

    std::optional<Runnable> poll(Duration timeout) override {
        std::unique_lock guard(mutex_);
        added_.wait_for(guard, std::chrono::nanoseconds(timeout), [this] { return !tasks_.isEmpty(); });
        return tasks_.poll();
    }

    int size() const override { return tasks_.size(); }
    bool anyMatch(Predicate matches) const override { return tasks_.anyMatch(matches); }
    std::vector<Runnable> extractIf(Predicate matches, int most) override {
        return tasks_.extractIf(matches, most);
    }

private:
    std::mutex mutex_;
    std::condition_variable added_;
    LinkedBlockingQueue<Runnable> tasks_;
};

BOOST_AUTO_TEST_CASE(hooks_surround_each_task_and_see_how_it_ended) {
    LoggingPool pool;
    pool.execute(Job{"good"});
    pool.submit(Job{"bad"});
    pool.execute(Job{"bad"});
    const auto vetoed = pool.submit(Job{"vetoed"});
    pool.close();
    pool.close();
    BOOST_CHECK(pool.log == (Log{"before good", "after good", "before bad", "failed", "after bad", "before bad",
                                 "threw bad", "terminated with 0"}));
    BOOST_CHECK(vetoed.isCancelled() && says(reports.next(), "boom") && says(reports.next(), "boom"));
}

BOOST_AUTO_TEST_CASE(hooks_that_throw_are_reported_and_the_pool_still_terminates) {
    struct Throwing : ThreadPoolExecutor {
        using ThreadPoolExecutor::ThreadPoolExecutor;
        void afterExecute(const Runnable& /*task*/, std::exception_ptr /*thrown*/) override { throw 1; }
        void terminated() override { throw 2; }
    };
    const auto pool = make<Throwing>(1, 1, 0s, queueOf());
    pool->submit(doNothing).get();
    BOOST_CHECK_EQUAL(reports.next(), "int: 1");
    pool->close();
    BOOST_CHECK_EQUAL(reports.next(), "int: 2");
}

BOOST_AUTO_TEST_CASE(an_overridden_execute_carries_context_into_every_kind_of_submission) {
    struct Carrying : ThreadPoolExecutor {
        using ThreadPoolExecutor::ThreadPoolExecutor;
        void execute(Runnable task) override { ThreadPoolExecutor::execute(inCallersContext(std::move(task))); }
    };
    const std::vector<std::shared_ptr<ExecutorService>> pools{
        make<Carrying>(1, 1, 0s, queueOf()), make<DecoratingPool>(inCallersContext),
        Executors::unconfigurableExecutorService(make<Carrying>(1, 1, 0s, queueOf()))};
    for (const auto& pool : pools) {
        const FutureTask task(currentContext);
        context = 5;
        pool->execute(task);
        BOOST_CHECK(task.get() == 5 && pool->submit(currentContext).get() == 5);
        context = 6;
        BOOST_CHECK(pool->invokeAll<int>({currentContext})[0].get() == 6 &&
                    pool->invokeAny<int>({currentContext}) == 6);
    }
}

BOOST_AUTO_TEST_CASE(decorate_task_is_called_once_and_wraps_every_run) {
    int decorated = 0;
    LinkedBlockingQueue<int> seen;
    const auto pool =
        make<DecoratingPool>([&](Runnable task) { return ++decorated, inCallersContext(std::move(task)); });
    context = 7;
    pool->scheduleAtFixedRate([&] { seen.add(context); }, 0s, 1ms);
    BOOST_CHECK(seen.take() == 7 && seen.take() == 7 && pool->schedule(currentContext, 1ms).get() == 7);
    CHECK_THROWS_SAYING(pool->schedule(failWithBoom, 0s).get(), ExecutionException, "boom");
    BOOST_CHECK_EQUAL(decorated, 3);
}

BOOST_AUTO_TEST_CASE(a_decorator_may_skip_retry_or_refuse_the_body) {
    const Tally tally;
    const auto pool = make<DecoratingPool>([](const Runnable&) { return Runnable(doNothing); });
    BOOST_CHECK_THROW(pool->submit(tally.task()).get(), CancellationException);
    pool->decorator = [](const Runnable& body) {
        return [body] {
            if (messageOf<std::out_of_range>([&] { body.run(); }) == "boom") body.run();
        };
    };
    BOOST_CHECK_EQUAL(pool->submit([calls = 0]() mutable { return ++calls == 1 ? failWithBoom() : calls; }).get(),
                      2);
    pool->decorator = [](const Runnable&) { return Runnable(); };
    CHECK_THROWS_SAYING(pool->submit(tally.task()), NullPointerException, "decorated");
    pool->close();
    BOOST_CHECK(tally.runs() == 0 && tally.alive() == 0);
}

BOOST_AUTO_TEST_CASE(a_decorated_task_can_still_be_found_and_removed) {
    const auto pool = make<DecoratingPool>(inCallersContext);
    const auto future = pool->schedule(Job{"later"}, 1h);
    const Runnable task = pool->getQueue().element();
    BOOST_CHECK(task.as<Job>() && task.as<Job>()->name == "later" && pool->remove(future));
}

BOOST_AUTO_TEST_CASE(a_queue_that_refuses_makes_the_pool_grow_before_it_queues) {
    struct Eager : LinkedBlockingQueue<Runnable> {
        bool offer(Runnable&& task) override {
            return pool->getPoolSize() == pool->getMaximumPoolSize() && LinkedBlockingQueue::offer(std::move(task));
        }

        ThreadPoolExecutor* pool = nullptr;
    };
    const auto queue = std::make_shared<Eager>();
    ThreadPoolExecutor pool(1, 3, 1h, queue);
    queue->pool = &pool;
    const Blocker blocker;
    blocker.occupy(pool, 3);
    pool.execute(doNothing);
    BOOST_CHECK(pool.getPoolSize() == 3 && queue->size() == 1);
}

BOOST_AUTO_TEST_CASE(a_queue_that_copies_its_task_is_offered_it_once) {
    struct Copying : LinkedBlockingQueue<Runnable> {
        bool offer(Runnable&& task) override { return ++offers, LinkedBlockingQueue::offer(Runnable(task)); }

        int offers = 0;
    };
    const auto queue = std::make_shared<Copying>();
    ThreadPoolExecutor pool(1, 1, 1h, queue);
    pool.prestartCoreThread();
    BOOST_CHECK(pool.submit([] { return 1; }).get() == 1 && queue->offers == 1);
}

BOOST_AUTO_TEST_CASE(workers_go_through_an_overridden_take_or_poll) {
    struct Counting : LinkedBlockingQueue<Runnable> {
        Runnable take() override { return ++takes, LinkedBlockingQueue::take(); }
        std::optional<Runnable> poll(Duration timeout) override {
            return ++polls, LinkedBlockingQueue::poll(timeout);
        }

        std::atomic<int> takes = 0, polls = 0;
    };
    const auto queue = std::make_shared<Counting>();
    ThreadPoolExecutor pool(1, 1, 1h, queue);
    waitUntilParked(pool.submit(Thread::currentThread).get());
    BOOST_CHECK(queue->takes == 1 && queue->polls == 0);
    pool.allowCoreThreadTimeOut(true);
    waitUntil([&] { return queue->polls == 1; });
}

BOOST_AUTO_TEST_CASE(a_pool_on_a_condition_variable_shrinks_and_stops) {
    for (const bool abruptly : {false, true}) {
        ThreadPoolExecutor pool(2, 2, 1ms, std::make_shared<ConditionQueue>());
        pool.prestartAllCoreThreads();
        pool.submit(doNothing).get();
        pool.setCorePoolSize(1);
        waitUntil([&] { return pool.getPoolSize() == 1; });
        abruptly ? static_cast<void>(pool.shutdownNow()) : pool.shutdown();
        BOOST_CHECK(pool.awaitTermination(60s));
    }
}

BOOST_AUTO_TEST_CASE(a_body_that_outlasts_its_decorator_cannot_be_run_again) {
    const Blocker blocker;
    const Tally tally;
    Runnable kept;
    Thread late;
    const auto pool = make<DecoratingPool>([&](Runnable body) {
        return [&, body] {
            (late = Thread(kept = body)).start();
            blocker.awaitStarted();
        };
    });
    const auto future = pool->submit([&] { tally.task().run(), blocker.task().run(); });
    BOOST_CHECK_THROW(future.get(), CancellationException);
    blocker.open();
    late.join();
    kept.run();
    BOOST_TEST(tally.runs() == 1);
}

BOOST_AUTO_TEST_SUITE_END()
