#include "support/Tasks.hpp"

// What destroying a pool does. The cases that end the process are in tests/process.
BOOST_FIXTURE_TEST_SUITE(LifetimeTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

/// Destroys `pool` on another thread, and opens `blocker` once that thread is waiting for the workers.
void destroyWhileBlocked(std::shared_ptr<ExecutorService> pool, const Blocker& blocker) {
    Background destroyer([&] { pool.reset(); });
    BOOST_CHECK(!destroyer.parked().result.isDone());
    blocker.open();
}

struct Events {
    std::atomic<int> hooks = 0;
    std::atomic<int> hooksBeforeDestructor = -1;
};

template <class Base>
class Hooked : public Base {
public:
    template <class... Args>
    explicit Hooked(Events& events, const Args&... args) : Base(args...), events_(events) {}
    ~Hooked() override { events_.hooksBeforeDestructor = events_.hooks.load(); }

private:
    void afterExecute(const Runnable& /*task*/, std::exception_ptr /*thrown*/) override { ++events_.hooks; }
    void terminated() override { events_.hooks += 100; }

    Events& events_;
};

std::shared_ptr<ThreadPoolExecutor> makeHooked(bool scheduled, Events& events) {
    if (scheduled) return make<Hooked<ScheduledThreadPoolExecutor>>(events, 1);
    return make<Hooked<ThreadPoolExecutor>>(events, 1, 1, 0s, queueOf());
}

BOOST_AUTO_TEST_CASE(without_shutdown_ready_work_finishes_and_the_workers_are_joined) {
    const ThreadLog log;
    const Tally tally;
    const Blocker blocker;
    auto pool = Executors::newFixedThreadPool(2, log.factory());
    blocker.occupy(*pool, 2);
    pool->execute(tally.task());
    destroyWhileBlocked(std::move(pool), blocker);
    BOOST_CHECK(tally.runs() == 1 && blocker.interrupted() == 0 && !log.anyAlive());
}

BOOST_AUTO_TEST_CASE(without_shutdown_later_and_periodic_timers_are_cancelled) {
    const Tally tally;
    const Blocker blocker;
    auto pool = Executors::newScheduledThreadPool(1);
    pool->setContinueExistingPeriodicTasksAfterShutdownPolicy(true);
    blocker.occupy(*pool);
    const auto due = pool->schedule(tally.task(), 1ns);
    const auto later = pool->schedule(tally.task(), 1h);
    const auto periodic = pool->scheduleAtFixedRate(tally.task(), 0s, 1ms);
    destroyWhileBlocked(std::move(pool), blocker);
    BOOST_CHECK(due.state() == FutureState::SUCCESS && later.isCancelled() && periodic.isCancelled());
    BOOST_CHECK(tally.runs() == 1 && tally.alive() == 0);
}

BOOST_AUTO_TEST_CASE(after_shutdown_delayed_one_shots_still_run) {
    const Tally tally;
    {
        ScheduledThreadPoolExecutor pool(1);
        pool.schedule(tally.task(), 30ms);
        pool.shutdown();
    }
    BOOST_CHECK_EQUAL(tally.runs(), 1);
}

BOOST_AUTO_TEST_CASE(after_shutdown_now_it_waits_for_a_task_that_ignores_the_interrupt) {
    const Blocker blocker;
    auto pool = Executors::newFixedThreadPool(1);
    const auto stubborn = pool->submit([task = blocker.task()] { task.run(), task.run(); });
    blocker.awaitStarted();
    pool->shutdownNow();
    destroyWhileBlocked(std::move(pool), blocker);
    BOOST_CHECK(stubborn.state() == FutureState::SUCCESS);
}

BOOST_AUTO_TEST_CASE(the_destructor_ignores_interrupts_and_keeps_the_flag) {
    const ThreadLog log;
    const Blocker blocker;
    auto pool = Executors::newFixedThreadPool(1, log.factory());
    blocker.occupy(*pool);
    Background destroyer([&] {
        Thread::currentThread().interrupt();
        pool.reset();
        return Thread::interrupted() && !log.anyAlive();
    });
    destroyer.parked();
    blocker.open();
    BOOST_CHECK(destroyer.result.get() && blocker.interrupted() == 0);
}

BOOST_AUTO_TEST_CASE(on_its_own_worker_it_does_not_wait_and_the_queue_still_finishes) {
    for (std::size_t kind = 0; kind < 3; ++kind) {
        const ThreadLog log;
        const Tally tally;
        const Blocker blocker;
        auto pool = std::vector<std::shared_ptr<ExecutorService>>{
            Executors::newSingleThreadExecutor(log.factory()), Executors::newScheduledThreadPool(1, log.factory()),
            std::make_shared<ForkJoinPool>(1, log.factory())}[kind];
        blocker.occupy(*pool);
        pool->execute([last = pool] {});
        pool->execute(tally.task());
        pool.reset();
        blocker.open();
        log.threads().at(0).join();
        BOOST_CHECK_EQUAL(tally.runs(), 1);
    }
}

BOOST_AUTO_TEST_CASE(it_may_be_destroyed_while_another_thread_returns_from_execute) {
    const auto submitter = Executors::newSingleThreadExecutor();
    for (int round = 0; round < rounds(3000); ++round) {
        CountDownLatch ran(1);
        std::unique_ptr<ThreadPoolExecutor> pool = std::make_unique<ScheduledThreadPoolExecutor>(1);
        if (round % 4 != 0) pool = std::make_unique<ThreadPoolExecutor>(round % 2, 1, 1h, queueOf(round % 3));
        if (round % 3 != 0 && round % 5 < 2) pool->prestartCoreThread();
        const auto call = submitter->submit([&ran, raw = pool.get()] { raw->execute([&] { ran.countDown(); }); });
        ran.await();
        pool.reset();
        BOOST_REQUIRE_NO_THROW(call.get());
    }
}

BOOST_AUTO_TEST_CASE(the_destructor_waits_for_the_captures_of_a_task_that_its_caller_ran) {
    auto pool = std::make_unique<ThreadPoolExecutor>(1, 1, 0s, queueOf(0), ThreadPoolExecutor::CallerRunsPolicy());
    const Blocker blocker;
    blocker.occupy(*pool);
    CountDownLatch ran(1);
    std::atomic<bool> dropped = false;
    const std::jthread caller([&, raw = pool.get()] {
        raw->execute([&, capture = whenDropped([&] { Thread::sleep(20ms), dropped = true; })] { ran.countDown(); });
    });
    ran.await();
    blocker.open();
    pool.reset();
    BOOST_CHECK(dropped);
}

BOOST_AUTO_TEST_CASE(a_handler_may_destroy_the_pool) {
    auto pool = Executors::newFixedThreadPool(1);
    pool->setRejectedExecutionHandler([&](const Runnable&, ThreadPoolExecutor&) { pool.reset(); });
    pool->shutdown();
    BOOST_CHECK(pool->submit(doNothing).isCancelled() && !pool);
}

BOOST_AUTO_TEST_CASE(a_subclass_from_make_drains_before_its_destructor) {
    for (const bool scheduled : {false, true}) {
        Events events;
        const Blocker blocker;
        auto pool = makeHooked(scheduled, events);
        blocker.occupy(*pool);
        pool->execute(doNothing);
        destroyWhileBlocked(std::move(pool), blocker);
        BOOST_CHECK_EQUAL(events.hooksBeforeDestructor, 102);
    }
}

BOOST_AUTO_TEST_CASE(a_subclass_from_make_outlives_a_last_pointer_on_its_own_worker) {
    for (const bool scheduled : {false, true}) {
        Events events;
        const Blocker blocker;
        auto pool = makeHooked(scheduled, events);
        const Thread worker = pool->submit(Thread::currentThread).get();
        blocker.occupy(*pool);
        pool->execute([last = pool] {});
        pool->execute(doNothing);
        pool.reset();
        blocker.open();
        worker.join();
        BOOST_CHECK_EQUAL(events.hooksBeforeDestructor, 104);
    }
}

BOOST_AUTO_TEST_CASE(a_subclass_on_the_stack_is_fine_unused_or_closed) {
    Events events;
    {
        const Hooked<ThreadPoolExecutor> unused(events, 1, 1, 0s, queueOf());
    }
    {
        Hooked<ThreadPoolExecutor> pool(events, 1, 1, 0s, queueOf());
        pool.execute(doNothing);
        pool.close();
    }
    BOOST_CHECK_EQUAL(events.hooksBeforeDestructor, 101);
}

BOOST_AUTO_TEST_CASE(make_is_make_shared_for_other_types) {
    BOOST_CHECK_EQUAL(*make<std::string>(3U, 'x'), "xxx");
}

BOOST_AUTO_TEST_CASE(close_on_its_own_worker_throws) {
    const auto pool = Executors::newSingleThreadExecutor();
    CHECK_THROWS_SAYING(pool->submit([&] { pool->close(); }).get(), ExecutionException, "IllegalStateException");
    BOOST_CHECK(!pool->isShutdown());
}

BOOST_AUTO_TEST_CASE(tasks_put_straight_into_the_queue_run_even_if_no_thread_can_start) {
    for (const ThreadFactory& factory :
         {Executors::defaultThreadFactory(), {[](const Runnable&) { return Thread(); }}}) {
        const Tally tally;
        Executors::newFixedThreadPool(1, factory)->getQueue().add(tally.task());
        BOOST_CHECK_EQUAL(tally.runs(), 1);
    }
}

BOOST_AUTO_TEST_CASE(pools_come_and_go_without_a_leak) {
    const Tally tally;
    checkMemoryStaysFlat([&] {
        for (int round = 0; round < rounds(100'000); ++round) {
            std::shared_ptr<ExecutorService> pool = Executors::newFixedThreadPool(2);
            if (round % 3 == 0) pool = Executors::newScheduledThreadPool(2);
            if (round % 23 == 0) pool = Executors::newWorkStealingPool(2);
            pool->execute(tally.task());
            if (round % 2 == 0) pool->shutdown(), pool->awaitTermination(1h);
        }
    });
    BOOST_CHECK(tally.runs() == rounds(100'000) && tally.alive() == 0);
}

BOOST_AUTO_TEST_CASE(a_future_may_outlive_its_scheduled_pool) {
    std::vector<Runnable> unstarted;
    ScheduledFuture<void> future;
    {
        ScheduledThreadPoolExecutor pool(1);
        future = pool.schedule(doNothing, 1h);
        unstarted = pool.shutdownNow();
    }
    BOOST_CHECK(future.getDelay() > 30min && future.cancel(true) && future.isCancelled());
}

BOOST_AUTO_TEST_CASE(a_captures_destructor_may_use_the_pool_however_it_is_dropped) {
    using Drop = std::function<void(ThreadPoolExecutor&, const AnyFuture&)>;
    const std::vector<Drop> drops{
        [](ThreadPoolExecutor&, const AnyFuture&) {},
        [](ThreadPoolExecutor&, const AnyFuture& future) { future.cancel(true); },
        [](ThreadPoolExecutor& pool, const AnyFuture& future) { future.cancel(true), pool.purge(); },
        [](ThreadPoolExecutor& pool, const AnyFuture& future) { pool.remove(future); },
        [](ThreadPoolExecutor& pool, const AnyFuture&) { pool.execute(doNothing); },
        [](ThreadPoolExecutor& pool, const AnyFuture&) { pool.getQueue().clear(); },
        [](ThreadPoolExecutor& pool, const AnyFuture&) { pool.shutdownNow(); }};
    for (std::size_t index = 0; index < 2 * drops.size(); ++index) {
        std::shared_ptr<ThreadPoolExecutor> pool = Executors::newScheduledThreadPool(1);
        if (index % 2 == 0) pool = std::make_shared<ThreadPoolExecutor>(1, 1, 0s, queueOf(1));
        pool->setRejectedExecutionHandler(ThreadPoolExecutor::DiscardOldestPolicy());
        const Blocker blocker;
        blocker.occupy(*pool);
        CountDownLatch dropped(1);
        AnyFuture future;
        future = pool->submit([capture = whenDropped([&] {
                                   pool->submit(doNothing).cancel(true);
                                   future.cancel(true);
                                   pool->purge();
                                   dropped.countDown();
                               })] {});
        drops[index / 2](*pool, future);
        blocker.open();
        dropped.await();
        BOOST_CHECK(future.isDone());
        pool->close();
    }
}

BOOST_AUTO_TEST_SUITE_END()
