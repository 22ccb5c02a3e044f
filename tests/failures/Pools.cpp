#include "Pools.hpp"

#include <juc/juc.hpp>

#include "Cases.hpp"

#include <algorithm>

namespace failures {
namespace {

using namespace juc;
using namespace std::chrono_literals;
using Family = PoolKind::Family;
using WhenFull = PoolKind::WhenFull;

// Room for a pair of tasks and the one that shows that the pool still works.
constexpr int boundedCapacity = 3;

ThreadPoolBuilder bounded() {
    return ThreadPoolBuilder().threadFactory(fallibleFactory()).threads(1).queueCapacity(boundedCapacity);
}

PoolKind withPolicy(const std::string& name, WhenFull whenFull, const RejectedExecutionHandler& policy) {
    return {name, [=] { return bounded().policy(policy).build(); }, 1, Family::PLAIN, whenFull};
}

Pool onQueue(int coreSize, ThreadPoolExecutor::Queue queue) {
    return std::make_shared<ThreadPoolExecutor>(coreSize, 1, 1min, std::move(queue), fallibleFactory());
}

Pool newPriorityPool() {
    return onQueue(1, std::make_shared<PriorityBlockingQueue<Runnable>>(
                          [](const Runnable&, const Runnable&) { return false; }));
}

}  // namespace

std::vector<PoolKind> poolKinds() {
    const auto overflow = RunOnNewThreadPolicy(fallibleFactory());
    return {
        {"fixed", [] { return Executors::newFixedThreadPool(2, fallibleFactory()); }, 2},
        {"cached", [] { return Executors::newCachedThreadPool(fallibleFactory()); }},
        {"single", [] { return Executors::newSingleThreadExecutor(fallibleFactory()); }},
        {"scheduled", [] { return Executors::newScheduledThreadPool(1, fallibleFactory()); }, 1, Family::SCHEDULED},
        {"fork/join", [] { return std::make_shared<ForkJoinPool>(2, fallibleFactory()); }, 2, Family::FORK_JOIN},
        {"priority", newPriorityPool},
        {"coreless", [] { return onQueue(0, std::make_shared<LinkedBlockingQueue<Runnable>>()); }},
        {"grow-first",
         [] { return bounded().maxThreads(2).unboundedQueue().growBeforeQueueing().histograms().build(); }, 2},
        {"growing", [] { return bounded().maxThreads(2).build(); }, 1, Family::PLAIN, WhenFull::RUNS},
        withPolicy("abort", WhenFull::REFUSES, ThreadPoolExecutor::AbortPolicy()),
        withPolicy("caller-runs", WhenFull::RUNS, ThreadPoolExecutor::CallerRunsPolicy()),
        withPolicy("discard", WhenFull::DISCARDS, ThreadPoolExecutor::DiscardPolicy()),
        withPolicy("discard-oldest", WhenFull::DISCARDS, ThreadPoolExecutor::DiscardOldestPolicy()),
        withPolicy("wait-for-room", WhenFull::REFUSES, WaitForRoomPolicy(50us)),
        withPolicy("new-thread", WhenFull::RUNS, overflow),
        withPolicy("chain", WhenFull::RUNS, ChainPolicy{ThreadPoolExecutor::AbortPolicy(), overflow}),
    };
}

PoolKind poolKind(const std::string& name) {
    const std::vector<PoolKind> kinds = poolKinds();
    const auto found =
        std::find_if(kinds.begin(), kinds.end(), [&](const auto& kind) { return kind.name == name; });
    require(found != kinds.end(), "there is such a kind of pool");
    return *found;
}

void Occupation::begin(ExecutorService& pool, const PoolKind& kind, Trial& trial) {
    for (int thread = 0; thread < kind.threads; ++thread) {
        CountDownLatch started(1);
        pool.execute([&] {
            started.countDown();
            // Timed, since a fork/join pool replaces a worker whose wait is not.
            detail::tryInvoke([this] { released_.await(1h); });
        });
        started.await();
    }
    // A cached pool would start a thread for each.
    for (int waiting = 0; waiting < boundedCapacity && kind.name != "cached"; ++waiting)
        trial.offer([&](const Probe& task) { return pool.submit(task); });
    require(trial.refusals() == 0, "the pool can be filled");
}

}  // namespace failures
