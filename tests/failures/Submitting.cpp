// Every way of submitting, on every kind of pool, with each request for a resource failing in turn.

#include "Cases.hpp"
#include "Ways.hpp"

#include <array>

namespace failures {
namespace {

enum class Load { COLD, WARM, BUSY };

bool submitDuring(Fault fault, const Way& way, const PoolKind& kind, Load load, std::size_t mostTasks) {
    Trial trial(mostTasks);
    Occupation occupation;
    Pool pool = kind.make();
    if (load == Load::WARM) pool->submit([] {}).get();
    if (load == Load::BUSY) occupation.begin(*pool, kind, trial);
    trial.mayDiscard = load == Load::BUSY && kind.whenFull == PoolKind::WhenFull::DISCARDS;

    // The outage lasts until the tasks have run, so none can depend on a later submission to get it going.
    beginOutage(fault);
    way.submit(*pool, trial);
    occupation.end();
    trial.settle();
    const bool struck = endOutage();

    const bool isFull = load == Load::BUSY && kind.whenFull == PoolKind::WhenFull::REFUSES;
    require(struck || isFull || trial.refusals() == 0, "nothing is refused without a cause");
    require(pool->submit([] { return 42; }).get() == 42, "the pool works afterwards");
    pool.reset();
    trial.audit();
    return struck;
}

int sweepOne(Resource resource, const Way& way, const PoolKind& kind, Load load, std::size_t mostTasks = 8) {
    if (!way.suits(kind) || (way.waits && load == Load::BUSY)) return 0;
    constexpr std::array loads{"cold ", "warm ", "busy "};
    return sweep(way.name + " on a " + loads.at(static_cast<std::size_t>(load)) + kind.name + " pool", resource,
                 [&](Fault fault) { return submitDuring(fault, way, kind, load, mostTasks); });
}

void sweepAll(Resource resource) {
    for (const PoolKind& kind : poolKinds()) {
        for (const Way& way : ways()) {
            if (!way.suits(kind)) continue;
            require(sweepOne(resource, way, kind, Load::COLD) > 0, "a cold pool needs what is made to fail");
            sweepOne(resource, way, kind, Load::WARM);
            sweepOne(resource, way, kind, Load::BUSY);
        }
    }
}

}  // namespace

FAILURE_CASE(submitting_survives_each_failed_allocation) {
    sweepAll(Resource::MEMORY);
}

FAILURE_CASE(submitting_survives_each_failed_thread) {
    sweepAll(Resource::THREAD);
}

FAILURE_CASE(submitting_survives_each_failure_of_the_factory) {
    sweepAll(Resource::FACTORY_THROWS);
    sweepAll(Resource::FACTORY_DECLINES);
}

FAILURE_CASE(submitting_survives_each_failed_slab) {
    for (const Way& way : ways()) {
        int struck = 0;
        for (const char* name : {"single", "scheduled", "fork/join"})
            struck += sweepOne(Resource::SLAB, way, poolKind(name), Load::COLD);
        require(struck > 0 || way.waits, "a task's node needs a slab");
    }
}

FAILURE_CASE(a_burst_survives_each_failed_allocation) {
    for (const char* name : {"single", "scheduled", "fork/join", "priority", "grow-first"}) {
        for (const Way& way : bursts())
            sweepOne(Resource::MEMORY, way, poolKind(name), way.waits ? Load::WARM : Load::BUSY, burstSize + 8);
    }
}

}  // namespace failures
