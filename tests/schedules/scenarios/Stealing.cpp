// Steal against pop, and a whole fork/join pool around it.

#include "Ledger.hpp"
#include "forkjoin/WorkDeque.hpp"

namespace schedules {
namespace {

using detail::Job;

struct Slip : RecursiveAction {
    void compute() override {}

    std::optional<Plain> contents;
    Count taken;
};

struct Split : RecursiveTask<int> {
    explicit Split(int count) : leaves(count) {}

    int compute() override {
        data.touch();
        if (leaves == 1) return step(), 1;
        const auto forked = make<Split>(leaves / 2);
        Split rest(leaves - leaves / 2);
        if (oneIn(2)) {
            invokeAll(rest, forked);
        } else {
            forked->fork();
            rest.invoke();
        }
        return forked->join() + rest.join();
    }

    int leaves;
    Plain data;
};

struct Action : RecursiveAction {
    explicit Action(Runnable action) : body(std::move(action)) {}
    void compute() override { body.run(); }

    Runnable body;
};

}  // namespace

SCENARIO(steal_against_pop) {
    std::array<Slip, 7> slips;
    detail::WorkDeque deque;
    const auto take = [](Job job) {
        if (!job) return false;
        auto& slip = static_cast<Slip&>(*job.task());
        slip.contents->touch();
        ++slip.taken;
        return true;
    };
    Actors thieves;
    for (int count = 1 + below(2); count > 0; --count) {
        thieves.add([&] {
            for (int tries = 0; tries < 6; ++tries) {
                if (!take(deque.steal())) detail::platform::yield();
            }
        });
    }
    std::array<std::int64_t, slips.size()> indexes{};
    for (std::size_t index = 0; index < slips.size(); ++index) {
        slips[index].contents.emplace();
        deque.reserve();
        indexes[index] = deque.top();
        deque.push(Job::lent(slips[index]), deque.top());
        const auto older = static_cast<std::size_t>(below(static_cast<int>(index) + 1));
        if (oneIn(3)) take(deque.remove(slips[older], indexes[older]));
        if (oneIn(3)) take(deque.pop());
    }
    while (take(deque.pop())) continue;
    thieves.join();
    for (const Slip& slip : slips) require(slip.taken == 1, "each job is taken once");
    require(deque.size() == 0, "the ends meet");
}

SCENARIO(fork_and_join) {
    const int leaves = 2 + below(4);
    ForkJoinPool pool(1 + below(3));
    const auto root = make<Split>(leaves);
    pool.execute(root);
    const int way = below(4);
    if (way == 0) dawdle(), pool.shutdown();
    if (way == 1) dawdle(), pool.shutdownNow();
    const bool cancelled =
        throws<CancellationException>([&] { require(root->join() == leaves, "every leaf counts"); });
    require(!cancelled || way == 1, "only shutdownNow cancels");
}

// The forks meet at a latch, which the pool knows nothing of, so each needs a worker of its own. Meanwhile other
// workers fall asleep, wake, or block and need a spare.
SCENARIO(forks_reach_free_workers) {
    const int size = 2 + below(2);
    const CompletableFuture<void> over;
    ForkJoinPool pool(oneIn(6) ? 1 : size);
    for (int round = 0; round < 2; ++round) {
        const auto barrier = std::make_shared<CountDownLatch>(size);
        const auto meet = [barrier] { barrier->countDown(), barrier->await(); };
        if (oneIn(3)) pool.execute(dawdle);
        if (oneIn(3)) pool.execute([over] { dawdle(), over.join(); });
        pool.execute([=] {
            dawdle();
            for (int count = 1; count < size; ++count) make<Action>(meet)->fork();
            meet();
        });
        dawdle();
        if (pool.getParallelism() < size) pool.setParallelism(size);
        barrier->await();
        if (oneIn(2)) settle();
    }
    over.complete();
}

SCENARIO(fork_against_shutdown_now) {
    ForkJoinPool pool(1 + below(2));
    pool.execute([&] {
        const auto stage = CompletableFuture<>::supplyAsync([] { return 1; }, pool).thenApply(std::negate());
        throws<CompletionException>([&] { stage.join(); });
    });
    dawdle();
    pool.shutdownNow();
    require(pool.awaitTermination(1h), "the pool terminates");
}

// The only worker waits for the caller, so the caller has to take its task back.
SCENARIO(invoke_against_cancel) {
    CountDownLatch returned(1);
    ForkJoinPool pool(1);
    pool.execute([&] { returned.await(); });
    Action task([] {});
    Actors actors;
    actors.add([&] { dawdle(), task.cancel(); });
    require(throws<CancellationException>([&] { pool.invoke(task); }), "invoke ends with the cancellation");
    returned.countDown();
}

SCENARIO(blocked_workers_are_replaced) {
    ForkJoinPool pool(1);
    for (int round = 0; round < 2; ++round) {
        const CompletableFuture<int> reply;
        const auto waiting = pool.submit([reply] { return reply.join(); });
        dawdle();
        pool.execute([&, reply] { reply.complete(pool.submit([] { return 7; }).get()); });
        if (round == 1 && oneIn(2)) pool.shutdown();
        require(waiting.get() == 7, "the reply arrives");
    }
}

SCENARIO(spare_that_fails_to_start) {
    Count calls;
    ForkJoinPool pool(1,
                      [&](Runnable body) { return ++calls == 2 ? Thread() : Thread(std::move(body), "worker"); });
    const CompletableFuture<int> reply;
    const auto waiting = pool.submit([reply] { return reply.join(); });
    dawdle();
    pool.execute([reply] { reply.complete(7); });
    // The next attempt can be ten seconds away, which would count as a deadlock.
    for (int seconds = 0; seconds < 11 && !waiting.isDone(); ++seconds) Thread::sleep(1s);
    require(waiting.get() == 7, "the reply arrives");
}

// The joiner searches its deque and the stage graph while thieves take the tasks and complete the stages.
SCENARIO(joiner_helps_against_thieves) {
    ForkJoinPool pool(1 + below(2));
    const auto supply = [&] { return CompletableFuture<>::supplyAsync([] { return step(), 1; }, pool); };
    const auto joinStages = [&] {
        supply().thenApply(std::negate());
        const auto composed = supply().thenCompose([&](int) { return supply(); });
        const auto sum = composed.thenCombine(supply().thenApplyAsync(std::identity(), pool), std::plus());
        if (oneIn(2)) supply();
        return sum.join();
    };
    require(pool.submit(joinStages).get() == 2, "the join has both inputs");
    require(pool.getParallelism() > 1 || pool.getPoolSize() == 1, "a joiner that can help needs no spare");
}

// The limit on spares is 2 here, so the last tasks depend on the progress monitor.
SCENARIO(spares_beyond_the_limit) {
    ForkJoinPool pool(1 + below(2));
    for (int round = 0; round < 2; ++round) {
        const CompletableFuture<void> reply;
        for (int count = 3 + below(3); count > 0; --count) {
            pool.execute([reply] { reply.join(); });
            if (oneIn(4)) Thread::sleep(oneOf<Duration>({1ms, 100ms}));
        }
        if (oneIn(3)) reply.complete();
        const auto last = pool.submit([reply] { reply.complete(); });
        if (round == 1 && oneIn(2)) pool.shutdown();
        last.get();
    }
}

SCENARIO(quiescence_wakes_its_waiters) {
    Count runCount;
    ForkJoinPool pool(1 + below(2));
    const int taskCount = 1 + below(3);
    for (int count = 0; count < taskCount; ++count) {
        pool.execute([&] {
            pool.execute([&] { dawdle(), ++runCount; });
            if (oneIn(2)) ForkJoinTask::helpQuiesce();
            ++runCount;
        });
    }
    Actors actors;
    actors.add([&] { pool.awaitQuiescence(shortTime()); });
    require(pool.awaitQuiescence(1h) && runCount == 2 * taskCount, "quiescence follows the last task");
}

// The cancellation can land before, during or after the inner task's run on the host's stack.
SCENARIO(cancel_against_inline_run) {
    const bool cancelsHost = oneIn(2);
    detail::Atomic<bool> hasCancelReturned{false};
    const FutureTask<void> inner([&](const std::stop_token& stop) {
        dawdle();
        require(!cancelsHost || (!stop.stop_requested() && !Thread::interrupted()), "the inner task is left alone");
    });
    ForkJoinPool pool(1);
    const auto host = pool.submit([&](const std::stop_token& stop) {
        pool.execute(inner);
        bool isInterrupted =
            throws<InterruptedException>([&] { throws<CancellationException>([&] { inner.get(); }); });
        while (!hasCancelReturned.load())
            isInterrupted = throws<InterruptedException>([] { Thread::sleep(1ms); }) || isInterrupted;
        isInterrupted = Thread::interrupted() || isInterrupted;
        require(isInterrupted == cancelsHost && stop.stop_requested() == cancelsHost,
                "only its own cancel reaches the host");
    });
    dawdle();
    cancelsHost ? host.cancel(true) : inner.cancel(true);
    hasCancelReturned.store(true);
    pool.close();
}

SCENARIO(submit_against_stealing_shutdown) {
    Ledger ledger;
    ForkJoinPool pool(1 + below(2));
    Actors actors;
    for (int threads = 1 + below(2); threads > 0; --threads) {
        actors.add([&] {
            for (int tasks = 1 + below(2); tasks > 0; --tasks) {
                dawdle();
                ledger.submit([&](Ledger::Task task) { pool.execute(std::move(task)); });
            }
        });
    }
    dawdle();
    const bool stops = oneIn(3);
    stops ? static_cast<void>(pool.shutdownNow()) : pool.shutdown();
    require(pool.awaitTermination(1h), "the pool terminates");
    actors.join();
    ledger.check(stops ? Ledger::Drops::ALLOWED : Ledger::Drops::FORBIDDEN);
}

}  // namespace schedules
