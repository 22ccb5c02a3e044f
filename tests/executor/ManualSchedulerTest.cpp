#include "support/Support.hpp"

#include <map>
#include <random>

BOOST_AUTO_TEST_SUITE(ManualSchedulerTest)

using namespace juc;
using namespace support;
using Times = std::vector<std::int64_t>;

BOOST_AUTO_TEST_CASE(a_day_of_jobs_runs_in_order_on_the_caller) {
    ManualScheduledExecutor clock;
    int minutes = 0;
    clock.scheduleAtFixedRate([&] { ++minutes; }, 1min, 1min);
    const auto noon = clock.schedule([&] { return minutes; }, 12h);
    const auto now = clock.submit(Thread::currentThread);
    BOOST_CHECK(!now.isDone() && clock.pendingTasks() == 3);
    clock.advance(0s);
    BOOST_CHECK(now.resultNow() == Thread::currentThread());
    clock.advance(1, TimeUnit::HOURS);
    BOOST_CHECK(noon.getDelay() == 11h && minutes == 60);
    clock.advance(23h);
    BOOST_CHECK(noon.resultNow() == 720 && minutes == 1440 && clock.elapsed() == 24h);
    BOOST_CHECK_THROW(clock.advance(-1s), IllegalArgumentException);
}

BOOST_AUTO_TEST_CASE(a_stall_shows_each_kind_of_period) {
    const auto startsOf = [](const auto& schedule) {
        ManualScheduledExecutor clock;
        Times starts;
        schedule(clock, [&] {
            starts.push_back(clock.elapsed().to(TimeUnit::SECONDS));
            if (starts.size() == 1) clock.advance(25s);
        });
        clock.advance(45s);
        return starts;
    };
    BOOST_CHECK(startsOf([](auto& clock, Runnable job) { clock.scheduleAtFixedRate(job, 0s, 10s); }) ==
                Times({0, 25, 25, 30, 40}));
    BOOST_CHECK(startsOf([](auto& clock, Runnable job) { clock.scheduleWithFixedDelay(job, 0s, 10s); }) ==
                Times({0, 35, 45}));
    BOOST_CHECK(startsOf([](auto& clock, Runnable job) {
                    clock.scheduleAtFixedRate(job, 0s, 10s, {.skipMissedRuns = true});
                }) == Times({0, 30, 40}));
}

BOOST_AUTO_TEST_CASE(shutdown_follows_the_pools_rules) {
    ManualScheduledExecutor clock;
    const auto periodic = clock.scheduleAtFixedRate([] {}, 1s, 1s);
    const auto delayed = clock.schedule([] {}, 1h);
    BOOST_CHECK(clock.schedule([] {}, 1s).cancel(false) && clock.pendingTasks() == 2 &&
                !clock.awaitTermination(1h));
    clock.shutdown();
    BOOST_CHECK_THROW(clock.execute([] {}), RejectedExecutionException);
    BOOST_CHECK(periodic.isCancelled() && !clock.awaitTermination(1min) && !delayed.isDone());
    clock.close();
    BOOST_CHECK(delayed.state() == FutureState::SUCCESS && clock.isTerminated() && clock.elapsed() == 1h);

    std::optional<ManualScheduledExecutor> other(std::in_place);
    const auto ready = other->submit([] {});
    const auto later = other->schedule([] {}, 1s);
    other.reset();
    BOOST_CHECK(ready.state() == FutureState::SUCCESS && later.isCancelled());
    other.emplace().execute([] {});
    BOOST_CHECK(other->shutdownNow().size() == 1 && other->isTerminated());
}

BOOST_AUTO_TEST_CASE(many_timers_in_random_order_run_by_deadline_and_then_by_arrival) {
    for (const unsigned distinctDelays : {3U, 500U, 1'000'000U}) {
        using Key = std::pair<std::int64_t, int>;
        std::minstd_rand random(distinctDelays);
        std::map<int, std::pair<AnyFuture, Key>> timers;
        std::vector<Key> ran;
        ManualScheduledExecutor clock;
        for (int serial = 0; serial < 40'000; ++serial) {
            const auto delay = static_cast<std::int64_t>(random() % distinctDelays);
            const Key key{clock.elapsed().toNanos() + delay, serial};
            timers[serial] = {clock.schedule([&ran, key] { ran.push_back(key); }, Duration::ofNanos(delay)), key};
            const auto victim = timers.lower_bound(static_cast<int>(random() % static_cast<unsigned>(serial + 1)));
            if (serial % 3 == 0 && victim->second.first.cancel(false)) timers.erase(victim);
            if (serial % 10'000 == 9'999) clock.advance(Duration::ofNanos(distinctDelays / 3));
        }
        clock.close();
        std::vector<Key> expected;
        expected.reserve(timers.size());
        for (const auto& [serial, timer] : timers) expected.push_back(timer.second);
        std::sort(expected.begin(), expected.end());
        BOOST_CHECK(ran == expected);
    }
}

BOOST_AUTO_TEST_SUITE_END()
