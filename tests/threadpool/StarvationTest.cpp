#include "support/Tasks.hpp"

#include <deque>

// The report that every worker of a pool is waiting for a task in that pool's own queue.
BOOST_FIXTURE_TEST_SUITE(StarvationTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

using Pool = ThreadPoolExecutor;
using Step = CompletableFuture<>;
using Wait = std::function<void(Pool&)>;

/// A pool of two, both of whose workers call `wait`.
class Waiting {
public:
    Waiting(const std::string& name, const Wait& wait) : pool_(2, 2, 0s, queueOf(), ThreadFactory::named(name)) {
        const auto parent = [this, wait] {
            bothRunning_.countDown();
            bothRunning_.await();
            wait(pool_);
        };
        parents_ = {pool_.submit(parent), pool_.submit(parent)};
    }

    bool goesOn() const { return !parents_[0].isDone() && !parents_[1].isDone(); }

    /// Gives the queue a worker, which ends the waits.
    void relieve() {
        pool_.setMaximumPoolSize(3);
        pool_.setCorePoolSize(3);
        pool_.prestartCoreThread();
        for (const auto& parent : parents_) parent.get();
    }

private:
    CountDownLatch bothRunning_{2};
    Pool pool_;
    std::array<Future<void>, 2> parents_;
};

/// Starves a pool with each wait, side by side since a report takes a while. The fixture finds any second report.
void checkEachIsReported(Reports& reports, const std::vector<Wait>& waits) {
    std::deque<Waiting> pools;
    for (const Wait& wait : waits) pools.emplace_back("starved" + std::to_string(pools.size()), wait);
    std::string all;
    for (std::size_t index = 0; index < waits.size(); ++index) all += reports.next();
    Thread::sleep(50ms);
    for (std::size_t index = 0; index < waits.size(); ++index) {
        BOOST_CHECK(says(all, "starvation deadlock in the pool of \"starved" + std::to_string(index) + "-"));
        BOOST_CHECK(pools[index].goesOn());
        pools[index].relieve();
    }
}

template <class Scope>
void forkAndJoin(Executor& first, Executor& second) {
    struct InTurn final : Executor {
        void execute(Runnable task) override { std::exchange(next, later)->execute(std::move(task)); }

        Executor* next = nullptr;
        Executor* later = nullptr;
    } executor;
    executor.next = &first;
    executor.later = &second;
    Scope scope(executor);
    scope.fork(doNothing);
    scope.fork(doNothing);
    scope.join();
}

BOOST_AUTO_TEST_CASE(it_is_reported_once_and_the_waits_go_on) {
    checkEachIsReported(reports, {[](Pool& pool) { pool.submit(doNothing).get(); },
                                  [](Pool& pool) { pool.invokeAll<void>({doNothing, doNothing}); },
                                  [](Pool& pool) { pool.invokeAny<void>({doNothing, doNothing}); },
                                  [](Pool& pool) { Step::runAsync(doNothing, pool).join(); }});
}

BOOST_AUTO_TEST_CASE(a_scope_whose_subtasks_are_queued_is_reported) {
    checkEachIsReported(reports,
                        {[](Pool& pool) { forkAndJoin<StructuredTaskScope>(pool, pool); },
                         [](Pool& pool) { forkAndJoin<FirstSuccessScope<void>>(pool, pool); },
                         [](Pool& pool) { forkAndJoin<StructuredTaskScope>(ForkJoinPool::commonPool(), pool); }});
}

Step queued(Pool& pool) {
    return Step::runAsync(doNothing, pool);
}

BOOST_AUTO_TEST_CASE(a_stage_that_depends_on_a_queued_one_is_reported) {
    const auto longChain = [](Pool& pool) {
        Step last = queued(pool);
        for (int link = 0; link < 20'000; ++link) last = last.copy();
        last.join();
    };
    const auto besideAnotherInput = [](Pool& pool) {
        const Step other;
        const Step task = queued(pool);
        task.thenRun([other] { other.complete(); });
        Step::allOf(other, task).join();
    };
    checkEachIsReported(
        reports,
        {[](Pool& pool) { queued(pool).thenRun(doNothing).thenRunAsync(doNothing).join(); },
         [](Pool& pool) { Step::completedFuture().thenCompose([&] { return queued(pool); }).join(); },
         [](Pool& pool) { Step::anyOf(queued(pool), queued(pool).copy()).join(); }, longChain, besideAnotherInput});
}

BOOST_AUTO_TEST_CASE(a_task_that_is_queued_long_after_the_wait_began_is_reported) {
    checkEachIsReported(reports,
                        {[](Pool& pool) { Step().completeOnTimeout(300ms).thenRunAsync(doNothing, pool).join(); }});
}

BOOST_AUTO_TEST_CASE(a_wait_that_something_else_will_end_is_not_reported) {
    const auto later = Step::delayedExecutor(300ms);
    const std::vector<Wait> waits{
        [&](Pool&) { Step::runAsync(doNothing, later).join(); },
        [&](Pool& pool) { forkAndJoin<FirstSuccessScope<void>>(pool, *later); },
        [&](Pool& pool) { Step::anyOf(queued(pool), Step::runAsync(doNothing, later)).join(); },
        [](Pool& pool) { queued(pool).copy().completeOnTimeout(300ms).copy().join(); },
        [](Pool& pool) { messageOf<TimeoutException>([&] { pool.submit(doNothing).get(300ms); }); },
        [](Pool& pool) { Step::runAsync(doNothing, pool).completeOnTimeout(300ms).join(); }};
    {
        std::deque<Waiting> pools;
        for (const Wait& wait : waits) pools.emplace_back("waiting", wait);
        waitUntil([&] { return std::ranges::none_of(pools, &Waiting::goesOn); });
        for (Waiting& pool : pools) pool.relieve();
    }
    BOOST_CHECK_EQUAL(reports.pending(), 0);
}

BOOST_AUTO_TEST_SUITE_END()
