#include "support/Tasks.hpp"

#include <random>

BOOST_FIXTURE_TEST_SUITE(ScheduledPoolTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

using Pool = ScheduledThreadPoolExecutor;
using Clock = std::chrono::steady_clock;

/// A user's scheduler, which only keeps its tasks.
struct Shelf final : ScheduledExecutorService {
    void scheduleTask(ScheduledTask task) override { tasks.push_back(std::move(task)); }
    void shutdown() override {}
    std::vector<Runnable> shutdownNow() override { return {}; }
    bool isShutdown() const override { return false; }
    bool isTerminated() const override { return false; }
    bool awaitTermination(Duration /*timeout*/) override { return false; }

    std::vector<ScheduledTask> tasks;
};

BOOST_AUTO_TEST_CASE(bad_arguments_are_named) {
    Pool pool(1);
    CHECK_THROWS_SAYING(pool.scheduleAtFixedRate(doNothing, 0s, 0s), IllegalArgumentException,
                        "period must be positive");
    CHECK_THROWS_SAYING(pool.scheduleWithFixedDelay(doNothing, 0, -3, TimeUnit::SECONDS), IllegalArgumentException,
                        "delay must be positive, but is -3 s");
    BOOST_CHECK_THROW(pool.scheduleAtFixedRate(nullptr, 0, 1, TimeUnit::SECONDS), NullPointerException);
    BOOST_CHECK_THROW(pool.schedule(Runnable(), 1s), NullPointerException);
    CHECK_THROWS_SAYING(pool.getQueue().add(doNothing), IllegalArgumentException, "schedule");
    BOOST_CHECK(pool.getTaskCount() == 0 && pool.getPoolSize() == 0);
}

BOOST_AUTO_TEST_CASE(futures_tell_their_delay_and_order) {
    const auto pool = Executors::newSingleThreadScheduledExecutor();
    const auto soon = pool->schedule([] { return 1; }, 1, TimeUnit::HOURS);
    const auto never = pool->scheduleAtFixedRate(doNothing, std::chrono::seconds::max(), 1s);
    const auto past = pool->schedule(doNothing, std::chrono::seconds::min());
    past.get();
    BOOST_CHECK(soon.getDelay(TimeUnit::MINUTES) > 50 && soon.getDelay() <= 1h && past.getDelay() <= 0s);
    BOOST_CHECK(never.getDelay(TimeUnit::DAYS) > 36'500 && never.isPeriodic() && !soon.isPeriodic());
    BOOST_CHECK(soon.compareTo(never) < 0 && soon.compareTo(past) > 0 && soon.compareTo(soon) == 0);
    BOOST_CHECK_THROW(soon.compareTo(ScheduledFuture<int>()), NullPointerException);
}

BOOST_AUTO_TEST_CASE(timers_fire_in_deadline_order_and_never_early_whatever_is_cancelled) {
    std::vector<std::size_t> order;
    std::vector<ScheduledFuture<bool>> futures;
    std::minstd_rand random(3);
    Pool pool(1);
    const Blocker blocker;
    blocker.occupy(pool);
    for (std::size_t index = 0; index < 3000; ++index) {
        const auto delay = 1ms * (random() % 40);
        const auto due = Clock::now() + delay;
        futures.push_back(
            pool.schedule([&, index, due] { return order.push_back(index), Clock::now() >= due; }, delay));
        if (index % 3 == 0) futures[random() % futures.size()].cancel(false);
    }
    blocker.open();
    pool.close();
    BOOST_CHECK(std::ssize(order) + std::ranges::count_if(futures, &AnyFuture::isCancelled) == 3000);
    BOOST_CHECK(std::ranges::all_of(order, [&](std::size_t index) { return futures[index].get(); }));
    BOOST_CHECK(std::ranges::is_sorted(
        order, [&](auto left, auto right) { return futures[left].compareTo(futures[right]) < 0; }));
}

BOOST_AUTO_TEST_CASE(a_backlog_fires_in_order_and_leaves_the_later_timers_cancellable) {
    std::vector<std::size_t> order;
    std::vector<ScheduledFuture<void>> soon, later;
    std::minstd_rand random(5);
    Pool pool(1);
    const Blocker blocker;
    blocker.occupy(pool);
    for (std::size_t index = 0; index < 2000; ++index) {
        // The first that runs cancels many of those that have been lined up with it.
        const auto run = [&, index] {
            for (std::size_t other = 0; order.empty() && other < soon.size(); other += 3) {
                if (other != index) soon[other].cancel(false);
            }
            order.push_back(index);
        };
        soon.push_back(pool.schedule(run, 1us * (1 + random() % 5000)));
        later.push_back(pool.schedule(doNothing, 1h + 1s * (random() % 5000)));
    }
    Thread::sleep(6ms);
    blocker.open();
    pool.submit(doNothing).get();
    BOOST_CHECK(std::ssize(order) + std::ranges::count_if(soon, &AnyFuture::isCancelled) == 2000);
    BOOST_CHECK(std::ranges::is_sorted(
        order, [&](auto left, auto right) { return soon[left].compareTo(soon[right]) < 0; }));
    BOOST_TEST(pool.getQueue().size() == 2000);
    for (const auto& future : later) BOOST_REQUIRE(future.cancel(false));
    BOOST_TEST(pool.getQueue().isEmpty());
}

BOOST_AUTO_TEST_CASE(equal_deadlines_keep_their_order) {
    Pool pool(1);
    std::vector<AnyFuture> scheduled, returned;
    for (int count = 0; count < 100; ++count) scheduled.push_back(pool.schedule(doNothing, Duration::forever()));
    for (const Runnable& task : pool.shutdownNow()) returned.push_back(AnyFuture::from(task));
    BOOST_CHECK(returned == scheduled);
}

BOOST_AUTO_TEST_CASE(an_earlier_timer_wakes_a_worker_that_waits_for_a_later_one) {
    for (const int size : {0, 1, 3}) {
        Pool pool(size);
        pool.schedule(doNothing, 1h);
        for (int round = 0; round < rounds(500); ++round) {
            pool.schedule(doNothing, 1us * (round % 50)).cancel(false);
            BOOST_REQUIRE_NO_THROW(pool.schedule(doNothing, 1us * (round % 100)).get(60s));
        }
    }
}

BOOST_AUTO_TEST_CASE(with_no_core_the_thread_ends_with_the_last_timer) {
    const ThreadLog log;
    Pool pool(0, log.factory());
    const auto future = pool.schedule(doNothing, 1h);
    waitUntil([&] { return log.threads().at(0).getState() == Thread::State::TIMED_WAITING; });
    Thread::sleep(30ms);  // beyond the keep-alive time
    BOOST_CHECK(pool.getPoolSize() == 1 && future.cancel(false) && log.threads().at(0).join(60s));
}

BOOST_AUTO_TEST_CASE(a_slow_or_throwing_job_holds_up_no_other) {
    Pool pool(2);
    const Blocker blocker;
    const Tally tally;
    pool.scheduleAtFixedRate(blocker.task(), 0s, 1ms);
    const auto failing = pool.scheduleAtFixedRate(failWithBoom, 0s, 1ms);
    pool.scheduleWithFixedDelay(tally.task(), 1ms, 1ms);
    CHECK_THROWS_SAYING(failing.get(), ExecutionException, "boom");
    tally.awaitRuns(5);
    BOOST_CHECK(says(reports.next(), "boom"));
}

BOOST_AUTO_TEST_CASE(a_failure_in_execute_is_reported) {
    Pool(1).execute(failWithBoom);
    BOOST_CHECK(reports.pending() == 1 && says(reports.next(), "boom"));
}

BOOST_AUTO_TEST_CASE(a_job_may_go_on_after_an_exception) {
    int runs = 0;
    const Tally tally;
    Pool pool(1);
    const auto future = pool.scheduleAtFixedRate([&] { ++runs <= 2 ? throw int{runs} : tally.task().run(); }, 0s,
                                                 1ms, {.continueAfterException = true});
    tally.awaitRuns(1);
    BOOST_CHECK(reports.next() == "int: 1" && reports.next() == "int: 2" && future.cancel(false));
}

BOOST_AUTO_TEST_CASE(runs_of_one_job_never_overlap_and_end_with_cancel) {
    for (int round = 0; round < rounds(300); ++round) {
        const Tally tally;
        int unguarded = 0;
        Pool pool(3);
        pool.prestartAllCoreThreads();
        pool.setContinueExistingPeriodicTasksAfterShutdownPolicy(true);
        const auto job = [&, count = tally.task()] {
            const int before = unguarded;
            stagger(before);
            unguarded = before + 1;
            count.run();
        };
        const auto future = pool.scheduleAtFixedRate(job, 0s, 1ns);
        if (round % 2 == 0) pool.shutdown();
        tally.awaitRuns(20);
        BOOST_REQUIRE(future.cancel(round % 3 == 0));
        pool.close();
        BOOST_REQUIRE(unguarded == tally.runs() && tally.alive() == 1);
    }
}

BOOST_AUTO_TEST_CASE(after_a_stall_a_fixed_rate_catches_up_or_skips_and_a_fixed_delay_starts_afresh) {
    Shelf shelf;
    const auto stall = [] { Thread::sleep(50ms); };
    const auto catchingUp = shelf.scheduleAtFixedRate(stall, 0s, 5ms);
    const auto start = Clock::now();
    const auto skipping = shelf.scheduleAtFixedRate(stall, 0s, 5ms, {.skipMissedRuns = true});
    const auto delayed = shelf.scheduleWithFixedDelay(stall, 0s, 1h);
    const auto dueAfterRunning = [&](const ScheduledTask& task) {
        task.run();
        const std::chrono::nanoseconds delay = task.getDelay();
        return Clock::now() + delay - start;
    };
    shelf.tasks[0].run();
    BOOST_CHECK(catchingUp.getDelay() <= -45ms);
    BOOST_CHECK(dueAfterRunning(shelf.tasks[1]) >= 100ms && dueAfterRunning(shelf.tasks[2]) >= 1h + 150ms);
}

/// The times at which the runs of a 20 ms job were due, counted from the first, which stalls for ten and a
/// half periods.
std::vector<std::chrono::nanoseconds> dueTimesAroundAStall(PeriodicOptions options) {
    LinkedBlockingQueue<std::chrono::nanoseconds> dueTimes;
    const CompletableFuture<ScheduledFuture<void>> self;
    std::optional<Clock::time_point> first;
    const auto job = [&] {
        // The clock is read on both sides of getDelay(), until no preemption has come between.
        Clock::time_point before, due;
        do {
            before = Clock::now();
            due = before + std::chrono::nanoseconds(self.join().getDelay());
        } while (Clock::now() - before > 500us);
        dueTimes.add(due - first.value_or(due));
        if (!std::exchange(first, first.value_or(due))) Thread::sleep(210ms);
    };
    Pool pool(1);
    self.complete(pool.scheduleAtFixedRate(job, 0s, 20ms, options));
    return {dueTimes.take(), dueTimes.take(), dueTimes.take()};
}

BOOST_AUTO_TEST_CASE(a_pool_makes_up_every_run_that_a_stall_has_missed) {
    const auto due = dueTimesAroundAStall({});
    BOOST_CHECK(abs(due[1] - 20ms) <= 1ms && abs(due[2] - 40ms) <= 1ms);
}

BOOST_AUTO_TEST_CASE(a_pool_that_skips_missed_runs_keeps_the_phase) {
    const auto due = dueTimesAroundAStall({.skipMissedRuns = true});
    BOOST_CHECK(due[1] > 215ms && due[2] > due[1] + 10ms);
    for (const auto time : due) BOOST_CHECK((time + 1ms) % 20ms <= 2ms);
}

BOOST_AUTO_TEST_CASE(cancelled_timers_leave_at_once_unless_told_to_stay) {
    const Tally tally;
    Pool pool(1);
    BOOST_CHECK(pool.getRemoveOnCancelPolicy());
    checkMemoryStaysFlat([&] {
        for (int count = 0; count < rounds(1'000'000); ++count) pool.schedule(tally.task(), 1h).cancel(false);
    });
    BOOST_CHECK(pool.getQueue().isEmpty() && tally.alive() == 0);
    pool.setRemoveOnCancelPolicy(false);
    pool.schedule(tally.task(), 1h).cancel(false);
    BOOST_CHECK(!pool.getRemoveOnCancelPolicy() && pool.getQueue().size() == 1);
    pool.purge();
    BOOST_CHECK(pool.getQueue().isEmpty());
    pool.schedule(tally.task(), 1h).cancel(false);
    pool.close();
    BOOST_CHECK(tally.runs() == 0 && tally.alive() == 0);
}

BOOST_AUTO_TEST_CASE(a_timer_can_come_back_from_a_pool_that_timed_it) {
    const Tally tally;
    Pool pool(1);
    ThreadPoolExecutor other(1, 1, 0s, queueOf());
    other.enableHistograms(true);
    const Blocker blocker, otherBlocker;
    blocker.occupy(pool);
    otherBlocker.occupy(other);
    const auto future = pool.schedule(tally.task(), 0s);
    other.execute(pool.getQueue().take());
    Runnable kept = other.getQueue().take();
    pool.getQueue().add(Runnable(kept));
    blocker.open();
    pool.close();
    BOOST_CHECK(future.isDone() && tally.runs() == 1 && tally.alive() == 1);
    kept = nullptr;
    BOOST_TEST(tally.alive() == 0);
}

BOOST_AUTO_TEST_CASE(a_timer_on_a_single_thread_scheduler_takes_at_most_160_bytes) {
    constexpr int timers = 300'000;
    const auto pool = Executors::newSingleThreadScheduledExecutor();
    const long before = residentBytes();
    for (int count = 0; count < timers; ++count) pool->schedule(doNothing, 1h);
    if (!underSanitizer) BOOST_CHECK_LE((residentBytes() - before) / timers, 160);
    BOOST_TEST(pool->shutdownNow().size() == timers);
}

BOOST_AUTO_TEST_CASE(the_queue_shows_every_timer_and_gives_out_only_those_due) {
    Pool pool(1);
    const Blocker blocker;
    blocker.occupy(pool);
    const auto later = pool.schedule(doNothing, 2h), sooner = pool.schedule(doNothing, 1h);
    auto& queue = pool.getQueue();
    std::vector<Runnable> due;
    pool.execute(doNothing);
    BOOST_CHECK(queue.size() == 3 && queue.remainingCapacity() == INT_MAX && queue.drainTo(due) == 1);
    BOOST_CHECK(!queue.poll() && !queue.poll(1ms) && AnyFuture::from(queue.element()) == sooner);
    BOOST_CHECK(pool.remove(queue.element()));
    BOOST_CHECK(sooner.isCancelled() && !pool.remove(sooner));
    BOOST_CHECK(!Pool(1).remove(later) && queue.toArray().size() == 1);
    queue.clear();
    BOOST_CHECK(later.isCancelled());
}

BOOST_AUTO_TEST_CASE(the_policies_decide_what_survives_shutdown_and_can_change_after_it) {
    const Tally tally;
    Pool plain(1), pool(2);
    BOOST_CHECK(pool.getExecuteExistingDelayedTasksAfterShutdownPolicy());
    BOOST_CHECK(!pool.getContinueExistingPeriodicTasksAfterShutdownPolicy());
    const auto stopped = plain.scheduleAtFixedRate(doNothing, 1h, 1h);
    plain.shutdown();
    pool.setContinueExistingPeriodicTasksAfterShutdownPolicy(true);
    const auto periodic = pool.scheduleAtFixedRate(tally.task(), 0s, 1ms), delayed = pool.schedule(doNothing, 1h);
    pool.shutdown();
    tally.awaitRuns(tally.runs() + 3);
    pool.setContinueExistingPeriodicTasksAfterShutdownPolicy(false);
    BOOST_CHECK_THROW(periodic.get(), CancellationException);
    BOOST_CHECK(stopped.isCancelled() && !delayed.isDone() && pool.isTerminating());
    pool.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    BOOST_CHECK(delayed.isCancelled() && pool.awaitTermination(60s));
}

BOOST_AUTO_TEST_CASE(cancelling_the_last_timer_after_shutdown_terminates_the_pool) {
    Pool pool(3);
    pool.prestartAllCoreThreads();
    const auto future = pool.schedule(doNothing, 1h);
    pool.shutdown();
    BOOST_CHECK(!pool.awaitTermination(2ms) && future.cancel(false) && pool.awaitTermination(60s));
}

BOOST_AUTO_TEST_CASE(a_user_written_scheduler_runs_drops_or_passes_on_its_tasks) {
    Shelf shelf;
    const Tally tally;
    const auto once = shelf.schedule([] { return 7; }, -1s);
    const auto periodic = shelf.scheduleAtFixedRate(tally.task(), 1h, 1h);
    const auto passedOn = shelf.submit([] { return 8; });
    shelf.tasks[1].decorate([](const Runnable& body) -> Runnable { return [body] { body.run(), body.run(); }; });
    BOOST_CHECK(shelf.tasks[0].getInitialDelay() == 0s && shelf.tasks[1].isPeriodic());
    shelf.tasks[0].run();
    shelf.tasks[1].run();
    BOOST_CHECK(shelf.tasks[0].isDone() && once.resultNow() == 7 && !shelf.tasks[1].isDone() && tally.runs() == 2);
    BOOST_CHECK(periodic.getDelay() > 90min);
    Pool pool(1);
    Executors::unconfigurableScheduledExecutorService(pool)->scheduleTask(shelf.tasks[2]);
    CHECK_THROWS_SAYING(pool.scheduleTask(shelf.tasks[2]), IllegalArgumentException, "already");
    shelf.tasks.clear();
    BOOST_CHECK(passedOn.get() == 8 && periodic.isCancelled() && tally.alive() == 0);
}

BOOST_AUTO_TEST_SUITE_END()
