// The moments at which a task is in the queue and no worker is there to run it.

#include <juc/juc.hpp>

#include "Cases.hpp"
#include "Ways.hpp"

#include <array>

namespace failures {
namespace {

using namespace juc;
using namespace std::chrono_literals;

/// Makes a pool with a factory whose `slowCall` lasts until another thread has submitted a task, and then fails, as
/// the calls before it have. Later calls succeed. `start` is what calls the factory.
template <class MakePool, class Start>
void submitDuringSlowStart(const std::string& label, int slowCall, MakePool makePool, Start start) {
    announce(label);
    Trial trial;
    std::atomic<int> calls = 0;
    Pool pool;
    const auto made = makePool([&](Runnable body) {
        const int call = ++calls;
        if (call == slowCall) {
            const Thread other([&] { trial.offer([&](const Probe& task) { return pool->submit(task); }); });
            other.start();
            other.join();
        }
        return call <= slowCall ? Thread() : Thread(std::move(body));
    });
    pool = made;
    detail::tryInvoke([&] { start(*made); });
    require(calls >= slowCall && trial.refusals() == 0, "the task is accepted while the start is under way");
    trial.settle();
    pool->close();
}

/// Shuts its pool down just before a task goes in, and then makes memory run out.
struct LateQueue : LinkedBlockingQueue<Runnable> {
    using LinkedBlockingQueue::offer;

    bool offer(Runnable&& task) override {
        pool->shutdown();
        const bool added = LinkedBlockingQueue::offer(std::move(task));
        beginOutage(fault);
        return added;
    }

    ExecutorService* pool = nullptr;
    Fault fault;
};

/// Three threads submit to a cold pool at once, so each may find the others' tasks ahead of its own.
bool raceDuring(Fault fault, const PoolKind& kind) {
    std::array<Trial, 3> trials;
    Pool pool = kind.make();
    CountDownLatch go(1);
    std::vector<Thread> submitters;
    for (Trial& trial : trials) {
        submitters.emplace_back([&] {
            go.await();
            trial.offer([&](const Probe& task) { return pool->submit(task); });
        });
        submitters.back().start();
    }
    beginOutage(fault);
    go.countDown();
    for (const Thread& submitter : submitters) submitter.join();
    const bool struck = endOutage();
    pool->close();
    pool.reset();
    for (Trial& trial : trials) trial.audit();
    return struck;
}

/// Leaves a task in each kind of pool while no thread can be started, and calls `finish` with that still so.
void withStrandedTask(void (*finish)(Pool&)) {
    for (const PoolKind& kind : poolKinds()) {
        announce(kind.name);
        Trial trial;
        Pool pool = kind.make();
        beginOutage({Resource::THREAD});
        postHandler(*pool, trial);
        finish(pool);
        require(endOutage() && trial.refusals() == 0, "the handler is accepted without a thread");
        pool.reset();
        trial.audit();
    }
}

}  // namespace

FAILURE_CASE(a_slow_start_that_fails_is_tried_again_for_those_who_relied_on_it) {
    const auto fixed = [](ThreadFactory factory) { return Executors::newFixedThreadPool(1, std::move(factory)); };
    const auto timers = [](ThreadFactory factory) {
        return Executors::newScheduledThreadPool(1, std::move(factory));
    };
    const auto stealing = [](ThreadFactory factory) {
        return std::make_shared<ForkJoinPool>(1, std::move(factory));
    };
    const auto submit = [](ExecutorService& pool) { pool.execute([] {}); };
    // A submitter calls the factory twice, so the second is its last word.
    submitDuringSlowStart("execute", 2, fixed, submit);
    submitDuringSlowStart("schedule", 2, timers, submit);
    submitDuringSlowStart("fork/join", 2, stealing, submit);
    submitDuringSlowStart("prestart", 1, fixed, [](ThreadPoolExecutor& pool) { pool.prestartCoreThread(); });
}

FAILURE_CASE(a_worker_that_cannot_be_replaced_stays) {
    for (const char* name : {"single", "priority", "coreless"}) {
        const PoolKind kind = poolKind(name);
        const auto run = [&](Fault fault) {
            Trial trial;
            CountDownLatch released(1);
            Pool pool = kind.make();
            pool->execute([&] {
                released.await();
                throw Planned();
            });
            trial.offer([&](const Probe& task) { return pool->submit(task); });
            beginOutage(fault);
            released.countDown();
            trial.settle();
            const bool failed = endOutage();
            pool.reset();
            trial.audit();
            return failed;
        };
        for (const Resource resource : {Resource::MEMORY, Resource::THREAD, Resource::FACTORY_DECLINES})
            require(sweep(name, resource, run) > 0, "a replacement needs what is made to fail");
    }
}

FAILURE_CASE(racing_submitters_each_get_a_true_answer) {
    for (const char* name : {"fixed", "cached", "scheduled", "priority", "coreless", "fork/join"}) {
        const PoolKind kind = poolKind(name);
        for (const Resource resource : {Resource::MEMORY, Resource::THREAD}) {
            require(sweep(name, resource, [&](Fault fault) { return raceDuring(fault, kind); }) > 0,
                    "a cold pool needs what is made to fail");
        }
    }
}

FAILURE_CASE(a_task_that_loses_to_shutdown_is_refused_without_memory) {
    const int struck = sweep("submit", Resource::MEMORY, [](Fault fault) {
        Trial trial;
        const auto queue = std::make_shared<LateQueue>();
        ThreadPoolExecutor pool(0, 1, 1min, queue);
        queue->pool = &pool;
        queue->fault = fault;
        trial.offer([&](const Probe& task) { return pool.submit(task); });
        const bool failed = endOutage();
        require(trial.refusals() == 1 && queue->isEmpty(), "a terminated pool keeps no task");
        trial.audit();
        return failed;
    });
    require(struck > 0, "taking a task back allocates");
}

FAILURE_CASE(waiting_for_termination_starts_the_thread_that_shutdown_could_not) {
    withStrandedTask([](Pool& pool) {
        pool->shutdown();
        require(!pool->awaitTermination(1ms), "the task holds up termination");
        endOutage();
        require(pool->awaitTermination(1h), "the pool terminates");
    });
}

FAILURE_CASE(the_destructor_runs_what_no_thread_could_be_started_for) {
    withStrandedTask([](Pool& pool) { pool.reset(); });
}

FAILURE_CASE(a_handler_that_is_displaced_without_memory_still_runs) {
    PoolKind kind = poolKind("discard-oldest");
    const int struck = sweep(kind.name, Resource::MEMORY, [&](Fault fault) {
        Trial trial;
        CountDownLatch released(1);
        Pool pool = kind.make();
        pool->execute([&] { released.await(); });
        while (dynamic_cast<ThreadPoolExecutor&>(*pool).getQueue().remainingCapacity() > 0)
            postHandler(*pool, trial);
        beginOutage(fault);
        trial.offer([&](const Probe& task) { return pool->submit(task); });
        const bool failed = endOutage();
        released.countDown();
        pool.reset();
        trial.audit();
        return failed;
    });
    require(struck > 0, "displacing a handler allocates");
}

}  // namespace failures
