// Every way of stopping a busy pool, with each request for a resource failing in turn.

#include <juc/ScheduledExecutorService.hpp>
#include <juc/detail/sync/Parker.hpp>

#include "Cases.hpp"
#include "Pools.hpp"

#include <thread>

namespace failures {
namespace {

using namespace std::chrono_literals;

/// A busy pool. A scheduled one also has a periodic task, which would hold up termination if it were left there.
struct BusyPool {
    explicit BusyPool(const PoolKind& kind) : pool(kind.make()) {
        occupation.begin(*pool, kind, trial);
        if (auto* timers = dynamic_cast<juc::ScheduledExecutorService*>(pool.get()))
            periodic = timers->scheduleAtFixedRate([] {}, 1h, 1h);
    }

    void audit() {
        pool.reset();
        trial.audit();
        require(!periodic || periodic.isCancelled(), "the periodic task is cancelled");
    }

    Trial trial;
    Occupation occupation;
    juc::AnyFuture periodic;
    Pool pool;
};

void shutDown(BusyPool& busy) {
    busy.pool->shutdown();
    busy.occupation.end();
    require(busy.pool->awaitTermination(1h), "the pool terminates");
}

void closePool(BusyPool& busy) {
    busy.occupation.end();
    busy.pool->close();
}

void destroy(BusyPool& busy) {
    busy.occupation.end();
    busy.pool.reset();
}

// Only its interrupt ends the occupation. Without memory for the list it throws, and a second call gives the tasks.
void shutDownNow(BusyPool& busy) {
    std::vector<juc::Runnable> unstarted;
    const bool returned = busy.trial.attempt([&] { unstarted = busy.pool->shutdownNow(); });
    require(busy.pool->awaitTermination(1h), "the pool terminates");
    endOutage();
    if (!returned) unstarted = busy.pool->shutdownNow();
    for (const juc::Runnable& task : unstarted) {
        // A stopped scheduler's timers cancel themselves when they are run.
        if (!busy.periodic) task.run();
    }
    require(!busy.periodic || unstarted.size() == 4, "every timer is returned");
}

/// Takes the parkers that ended threads have left, so that the next new thread has to allocate one.
std::vector<juc::detail::Parker*> takeSpareParkers() {
    std::vector<juc::detail::Parker*> taken;
    taken.reserve(1000);
    beginOutage({Resource::MEMORY});
    juc::detail::tryInvoke([&] {
        while (true) taken.push_back(&juc::detail::Parker::lease());
    });
    endOutage();
    return taken;
}

}  // namespace

FAILURE_CASE(stopping_survives_each_failure) {
    const std::vector<std::pair<std::string, void (*)(BusyPool&)>> endings{
        {"shutdown", shutDown}, {"close", closePool}, {"the destructor", destroy}, {"shutdownNow", shutDownNow}};
    int struck = 0;
    for (const PoolKind& kind : poolKinds()) {
        for (const auto& ending : endings) {
            const auto run = [&](Fault fault) {
                BusyPool busy(kind);
                busy.trial.mayDiscard = ending.second == shutDownNow && kind.family != PoolKind::Family::PLAIN;
                beginOutage(fault);
                ending.second(busy);
                const bool failed = endOutage();
                busy.audit();
                return failed;
            };
            for (const Resource resource : {Resource::MEMORY, Resource::THREAD})
                struck += sweep(ending.first + " of a " + kind.name + " pool", resource, run);
        }
    }
    require(struck > 0, "stopping needs what is made to fail");
}

FAILURE_CASE(a_thread_new_to_juc_can_destroy_a_pool_without_memory) {
    for (const char* name : {"fixed", "scheduled", "fork/join"}) {
        announce(name);
        BusyPool busy(poolKind(name));
        const auto parkers = takeSpareParkers();
        std::thread([&] {
            beginOutage({Resource::MEMORY});
            destroy(busy);
            require(endOutage(), "the thread tries to allocate");
        }).join();
        for (juc::detail::Parker* parker : parkers) parker->release();
        busy.audit();
    }
}

}  // namespace failures
