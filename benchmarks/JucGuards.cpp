#include "JucPools.hpp"
#include "Service.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

namespace bench {
namespace {

using Fixed = JucPool<fixed>;

/// Long enough for every worker to stop spinning and go to sleep.
constexpr auto settling = 200ms;

double contextSwitches(int who) {
    rusage usage{};
    getrusage(who, &usage);
    return static_cast<double>(usage.ru_nvcsw + usage.ru_nivcsw);
}

/// Counts what every thread but this one does in a second.
void watchOtherThreads(State& state) {
    const auto cpu = [] { return static_cast<double>(readOtherThreadsCpuTime()); };
    const auto switches = [] { return contextSwitches(RUSAGE_SELF) - contextSwitches(RUSAGE_THREAD); };
    std::this_thread::sleep_for(settling);
    cpu();  // The first reading is slow, and the time between its two clocks would count.
    const double cpuBefore = cpu();
    const double switchesBefore = switches();
    while (state.KeepRunning()) std::this_thread::sleep_for(1s);
    state.counters["switches"] = switches() - switchesBefore;
    state.counters["busy"] = std::max(0.0, cpu() - cpuBefore) / 1000;
}

void executeSeries(juc::Executor& pool, std::int64_t count) {
    for (std::int64_t task = 1; task <= count; ++task) pool.execute([task] { Tally::add(task); });
}

void idlePools(State& state) {
    const std::array<std::shared_ptr<juc::ExecutorService>, 4> pools{fixed(workers()), cached(0),
                                                                     stealing(workers()), scheduled(workers())};
    for (const auto& pool : pools) executeSeries(*pool, 1000);
    Tally::awaitSeries(1000, std::ssize(pools));
    watchOtherThreads(state);
}

void farTimer(State& state) {
    JucTimers timers(1);
    timers.schedule(0, 1h, [] {});
    for (std::int64_t task = 1; task <= 1000; ++task) timers.fire(1ms, [task] { Tally::add(task); });
    Tally::awaitSeries(1000);
    watchOtherThreads(state);
    check(timers.cancel(0), "the far timer is still pending");
}

double residentBytes() {
    double mapped = 0;
    double resident = 0;
    check(!(std::ifstream("/proc/self/statm") >> mapped >> resident).fail(), "the resident size can be read");
    return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

constexpr std::int64_t burst = 1'000'000;

/// It needs a new process, since memory kept from an earlier burst would not be counted.
void weighBurst(State& state, auto fill, auto drain) {
    while (state.KeepRunning()) {
        const double before = residentBytes();
        fill();
        const double full = residentBytes();
        drain();
        std::this_thread::sleep_for(settling);
        state.counters["bytes"] = (full - before) / burst;
        state.counters["returned"] = 100 * (full - residentBytes()) / (full - before);
    }
}

void taskMemory(State& state) {
    juc::CountDownLatch gate(1);
    const auto pool = fixed(workers());
    for (int worker = 0; worker < workers(); ++worker) pool->execute([&] { gate.await(); });
    const auto drain = [&] {
        gate.countDown();
        Tally::awaitSeries(burst);
    };
    weighBurst(state, [&] { executeSeries(*pool, burst); }, drain);
}

void scheduleFar(JucTimers& timers, std::int64_t count) {
    Random random;
    for (std::int64_t slot = 0; slot < count; ++slot) armFar(timers, slot, random);
}

void cancelAll(JucTimers& timers, std::int64_t count) {
    for (std::int64_t slot = 0; slot < count; ++slot) {
        check(timers.cancel(slot), "a pending timer can be cancelled");
        timers.forget(slot);
    }
}

void timerMemory(State& state) {
    JucTimers timers(burst);
    weighBurst(state, [&] { scheduleFar(timers, burst); }, [&] { cancelAll(timers, burst); });
}

template <std::int64_t Count>
void scheduleThenCancel(State& state) {
    JucTimers timers(Count);
    while (state.KeepRunningBatch(Count)) {
        scheduleFar(timers, Count);
        cancelAll(timers, Count);
    }
}

template <int Count>
Rows growthRows(const char* engine) {
    return Rows(engine, {
                            {"growth_execute", execute<Fixed, 1, Count>},
                            {"growth_submit", submitGet<Fixed, Count>},
                            {"growth_timer_fire", timerFire<JucTimers, Count>},
                            {"growth_timer_cancel", scheduleThenCancel<Count>},
                        });
}

const Rows large = growthRows<burst>("juc");
const Rows small = growthRows<burst / 10>("juc-tenth");

const Rows counted("juc",
                   {
                       {"idle_pool", idlePools},
                       {"far_timer", farTimer},
                       {"task_memory", taskMemory},
                       {"timer_memory", timerMemory},
                   },
                   Rows::Runs::once);

}  // namespace
}  // namespace bench
