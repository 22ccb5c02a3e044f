// A cluster node's periodic jobs: heartbeats that overrun, a lease renewal that fails, a slow compaction.
// It shows how each affects its own schedule and its neighbours, and which timers outlive shutdown.
#include <juc/juc.hpp>

#include "Java.hpp"

#include <array>
#include <atomic>

using namespace juc;

constexpr std::size_t BEATS = 5;
constexpr std::int64_t PERIOD = 50;

// Times its first five runs. The first of them overruns by more than four periods.
struct Heartbeat {
    std::array<std::int64_t, BEATS> startedAt{};
    std::array<std::int64_t, BEATS> endedAt{};
    std::atomic<std::size_t> runs = 0;
    std::atomic<int> inside = 0;
    std::atomic<bool> overlapped = false;
    CountDownLatch timed{BEATS};

    void run() {
        if (++inside > 1) overlapped = true;
        std::size_t beat = runs++;
        if (beat < BEATS) {
            startedAt[beat] = nanoTime();
            try {
                if (beat == 0) Thread::sleep(4 * PERIOD + 10);
            } catch (const InterruptedException&) {
                Thread::currentThread().interrupt();
            }
            endedAt[beat] = nanoTime();
            timed.countDown();
        }
        --inside;
    }

    std::string report() const {
        timed.await();
        bool caughtUp = TimeUnit::NANOSECONDS.toMillis(startedAt[BEATS - 1] - endedAt[0]) < 4 * PERIOD;
        bool alwaysRested = true;
        for (std::size_t beat = 1; beat < BEATS; beat++) {
            alwaysRested &= TimeUnit::NANOSECONDS.toMillis(startedAt[beat] - endedAt[beat - 1]) >= PERIOD;
        }
        return concat(
            {"caught up=", caughtUp, " always rested a period=", alwaysRested, " overlapped=", overlapped.load()});
    }
};

void overrun() {
    auto timers = Executors::newScheduledThreadPool(4);
    auto byRate = make<Heartbeat>();
    auto byDelay = make<Heartbeat>();
    timers->scheduleAtFixedRate(byRate, 0, PERIOD, TimeUnit::MILLISECONDS);
    timers->scheduleWithFixedDelay(byDelay, 0, PERIOD, TimeUnit::MILLISECONDS);
    println({"fixed rate: ", byRate->report()});
    println({"fixed delay: ", byDelay->report()});
    timers->shutdown();
    timers->awaitTermination(10, TimeUnit::SECONDS);
}

void neighbours() {
    Semaphore pings(0);
    std::atomic<int> renewals = 0;
    CountDownLatch compacting(1);
    Semaphore disk(0);
    // A pool's destructor waits for its tasks, so it is declared after the locals that they use.
    auto timers = Executors::newScheduledThreadPool(2);
    ScheduledFuture<void> ping =
        timers->scheduleAtFixedRate([&] { pings.release(); }, 0, 5, TimeUnit::MILLISECONDS);

    // Unlike the JDK, juc also reports this job's failure on stderr.
    ScheduledFuture<void> lease = timers->scheduleAtFixedRate(
        [&] {
            if (++renewals == 3) throw IllegalStateException("lease lost");
        },
        0, 5, TimeUnit::MILLISECONDS);
    try {
        lease.get();
    } catch (const ExecutionException& e) {
        println({"renewal ended: ", getMessage(e.getCause()), ", cancelled=", lease.isCancelled()});
    }
    pings.drainPermits();
    pings.acquire(5);
    println({"five pings later: renewals=", renewals.load(), " ping done=", ping.isDone()});

    ScheduledFuture<void> compaction = timers->scheduleWithFixedDelay(
        [&] {
            compacting.countDown();
            disk.acquireUninterruptibly();
        },
        0, 1, TimeUnit::HOURS);
    compacting.await();
    pings.drainPermits();
    println({"five pings during a stuck compaction: ", pings.tryAcquire(5, 10, TimeUnit::SECONDS)});
    println({"cancelled: compaction=", compaction.cancel(false), " ping=", ping.cancel(false),
             " failed renewal=", lease.cancel(false)});
    disk.release();
    timers->shutdown();
    timers->awaitTermination(10, TimeUnit::SECONDS);
}

void leaveCluster(bool keepDelayed, std::int64_t farewellDelay) {
    Semaphore gate(0);
    ScheduledThreadPoolExecutor timers(1);
    if (!keepDelayed) timers.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    timers.execute([&] { gate.acquireUninterruptibly(); });  // keeps both timers pending until after shutdown
    ScheduledFuture<std::string> farewell =
        timers.schedule([] { return std::string("sent"); }, farewellDelay, TimeUnit::MILLISECONDS);
    ScheduledFuture<void> ping = timers.scheduleAtFixedRate([] {}, 5, 5, TimeUnit::MILLISECONDS);

    timers.shutdown();
    gate.release();
    bool terminated = timers.awaitTermination(10, TimeUnit::SECONDS);
    println({"shutdown ", keepDelayed ? "by default" : "dropping delayed tasks", ": farewell ",
             farewell.isCancelled() ? "cancelled" : farewell.get(), ", ping cancelled=", ping.isCancelled(),
             " terminated=", terminated});
}

int main() {
    overrun();
    neighbours();
    leaveCluster(true, 30);
    leaveCluster(false, TimeUnit::HOURS.toMillis(1));
}
