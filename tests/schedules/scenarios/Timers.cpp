// Timer leadership, and periodic tasks against cancel and shutdown.

#include "Ledger.hpp"

namespace schedules {

using detail::platform::now;

// Each timer holds its worker until all have begun, so the leadership has to be handed on each time. A distant
// timer is there to be slept on by mistake.
SCENARIO(timer_leadership) {
    const int size = 1 + below(3);
    CountDownLatch begun(size);
    ScheduledThreadPoolExecutor pool(size);
    if (oneIn(2)) pool.prestartAllCoreThreads();
    if (oneIn(2)) pool.schedule([] { fail("the distant timer has run"); }, 1h);
    const auto decoy = pool.schedule([] {}, shortTime());
    Actors actors;
    for (int count = 0; count < size; ++count) {
        actors.add([&] {
            dawdle();
            const Duration delay = oneIn(4) ? Duration() : shortTime();
            pool.schedule(
                [&, due = now() + delay.toNanos()] {
                    require(now() >= due, "no timer is early");
                    begun.countDown();
                    begun.await();
                },
                delay);
        });
    }
    dawdle();
    decoy.cancel(false);
    begun.await();
}

// While another thread holds the queue's lock, new timers go by way of the intake. They must keep their order, and
// be there for whoever counts or cancels them.
SCENARIO(timers_keep_their_order) {
    CountDownLatch allScheduled(1);
    CountDownLatch workerHeld(1);
    std::vector<ScheduledFuture<void>> futures;
    std::vector<std::size_t> ran;
    ScheduledThreadPoolExecutor pool(1);
    pool.execute([&] { workerHeld.countDown(), allScheduled.await(); });
    workerHeld.await();
    Actors actors;
    actors.add([&] {
        for (int look = 0; look < 4; ++look) pool.getQueue().peek();
    });
    int pending = 0;
    for (std::size_t index = 0; index < 5; ++index, ++pending) {
        futures.push_back(
            pool.schedule([&ran, index] { ran.push_back(index); }, oneIn(3) ? Duration() : shortTime()));
        if (oneIn(6) && futures[static_cast<std::size_t>(below(pending + 1))].cancel(false)) --pending;
    }
    if (oneIn(2)) require(pool.getQueue().size() == pending, "the queue has each timer that is not cancelled");
    allScheduled.countDown();
    pool.close();
    require(std::ssize(ran) == pending, "each timer runs, unless it is cancelled");
    for (std::size_t index = 1; index < ran.size(); ++index)
        require(futures[ran[index - 1]].compareTo(futures[ran[index]]) < 0, "timers run in order of deadline");
}

SCENARIO(timers_against_shutdown) {
    Ledger ledger;
    ScheduledThreadPoolExecutor pool(below(3));
    Actors actors;
    actors.add([&] {
        for (int count = 1 + below(2); count > 0; --count) {
            dawdle();
            ledger.submit([&](Ledger::Task task) { pool.schedule(std::move(task), shortTime()); });
        }
    });
    // Termination has to wait for this one, until it is cancelled.
    actors.add([distant = pool.schedule([] {}, 1h)] { dawdle(), distant.cancel(false); });
    dawdle();
    if (oneIn(3)) {
        settle();
        require(pool.getPoolSize() <= pool.getCorePoolSize(), "surplus workers retire");
    } else {
        pool.shutdown();
        require(pool.awaitTermination(1h), "the pool terminates");
    }
    actors.join();
    ledger.check();
}

SCENARIO(periodic_against_cancel) {
    const Plain state;  // runs must not overlap, and each sees the last
    CountDownLatch ran(1 + below(2));
    ScheduledThreadPoolExecutor pool(1 + below(2));
    const Duration period = oneOf<Duration>({2ms, 1h});
    const auto job =
        pool.scheduleWithFixedDelay([&] { state.touch(), ran.countDown(), state.touch(); }, 0s, period);
    ran.await(3ms);
    dawdle();
    const int way = below(3);
    if (way == 0) {
        require(job.cancel(oneIn(2)), "a periodic task can be cancelled");
        settle();
        require(pool.getQueue().isEmpty(), "a cancelled task leaves the queue");
    }
    way == 1 ? static_cast<void>(pool.shutdownNow()) : pool.shutdown();
    require(pool.awaitTermination(1h), "the pool terminates");
    require(job.isCancelled(), "the task ends as cancelled");
}

}  // namespace schedules
