// Programs that are wrong on purpose, one for each kind of fault that the scheduler has to find.

#include "Scenario.hpp"

namespace schedules {

SCENARIO(faulty_lock_order) {
    ReentrantLock first;
    ReentrantLock second;
    const auto lockBoth = [](ReentrantLock& outer, ReentrantLock& inner) {
        const std::lock_guard outerGuard(outer);
        const std::lock_guard innerGuard(inner);
    };
    Actors actors;
    actors.add([&] { lockBoth(first, second); });
    actors.add([&] { lockBoth(second, first); });
}

SCENARIO(faulty_publication) {
    const Plain data;
    detail::Atomic<bool> ready;
    Actors actors;
    actors.add([&] { data.touch(), ready.store(true, Order::relaxed); });
    if (ready.load()) data.touch();
}

SCENARIO(faulty_write_then_read) {
    std::array<detail::Atomic<bool>, 2> flags;
    Count missed;
    Actors actors;
    for (const std::size_t own : {0U, 1U}) {
        actors.add([&, own] {
            flags[own].store(true, Order::release);
            if (!flags[1 - own].load()) ++missed;
        });
    }
    actors.join();
    require(missed < 2, "one of the two sees the other");
}

SCENARIO(faulty_lifetime) {
    std::optional<detail::Atomic<int>> stage(0);
    Actors actors;
    actors.add([&stage = *stage] { stage.store(1), stage.store(2); });
    while (stage->load() == 0) detail::platform::relax();
    stage.reset();
}

}  // namespace schedules
