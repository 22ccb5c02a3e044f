#pragma once

#include "Harness.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>

/// The workloads that are shaped like a service's load. Each is one sample of `sampleTime`, and sets the counters
/// `cpu`, `p50` and `p99`, in nanoseconds. java/ServiceRows.java does the same for the JDK.
namespace bench {

inline constexpr std::int64_t sampleTime = 300'000'000;

inline std::int64_t readClock() {
    return Clock::now().time_since_epoch().count();
}

inline std::int64_t readCpuClock(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

/// The CPU time of every thread but the calling one.
inline std::int64_t readOtherThreadsCpuTime() {
    return readCpuClock(CLOCK_PROCESS_CPUTIME_ID) - readCpuClock(CLOCK_THREAD_CPUTIME_ID);
}

/// Uses `nanos` of CPU time. A gap of over a microsecond between two readings is preemption, and does not count.
inline void burnCpu(std::int64_t nanos) {
    for (std::int64_t previous = readClock(); nanos > 0;) {
        const std::int64_t now = readClock();
        if (now - previous <= 1000) nanos -= now - previous;
        previous = now;
    }
}

inline void reportService(State& state, std::int64_t overhead, std::vector<std::int64_t>& latencies) {
    std::sort(latencies.begin(), latencies.end());
    state.counters["cpu"] = static_cast<double>(overhead) / static_cast<double>(latencies.size());
    state.counters["p50"] = static_cast<double>(latencies[latencies.size() / 2]);
    state.counters["p99"] = static_cast<double>(latencies[latencies.size() * 99 / 100]);
}

/// Calls `request(index, startTime)` `count` times, in bursts of `burstSize` that arrive as a Poisson process over
/// `sampleTime`. The caller polls the clock in between, as a busy event loop would. Returns the time inside the
/// calls.
template <std::invocable<std::size_t, std::int64_t> Request>
std::int64_t generateArrivals(std::size_t count, std::size_t burstSize, Request request) {
    static Random random;
    const double meanGap =
        static_cast<double>(sampleTime) * static_cast<double>(burstSize) / static_cast<double>(count);
    std::int64_t timeInCalls = 0;
    std::int64_t arrival = readClock();
    for (std::size_t index = 0; index < count; ++index) {
        if (index % burstSize == 0)
            arrival -= std::llround(meanGap * std::log(static_cast<double>(1 + random.below(1 << 30)) / (1 << 30)));
        std::int64_t start = readClock();
        while (start < arrival) start = readClock();
        request(index, start);
        timeInCalls += readClock() - start;
    }
    return timeInCalls;
}

constexpr std::size_t countRequests(std::int64_t perSecond) {
    return static_cast<std::size_t>(perSecond * sampleTime / 1'000'000'000);
}

/// One pool serves all samples of a process, as it does in a service, so none of them times the start of a thread.
template <class Pool>
Pool& getServicePool() {
    static Pool& pool = *new Pool(workers(4));
    return pool;
}

/// `Rate` tasks a second, of `TaskMicros` each. Latency runs from the call to the start of the task.
template <class Pool, int Rate, int TaskMicros = 5, std::size_t BurstSize = 1>
void openLoop(State& state) {
    constexpr std::size_t count = countRequests(Rate);
    constexpr std::int64_t taskTime = std::int64_t{TaskMicros} * 1000;
    Pool& pool = getServicePool<Pool>();
    std::vector<std::int64_t> latencies(count);
    while (state.KeepRunning()) {
        const std::int64_t cpuBefore = readOtherThreadsCpuTime();
        const std::int64_t timeInCalls =
            generateArrivals(count, BurstSize, [&](std::size_t index, std::int64_t start) {
                pool.execute([&latencies, index, start] {
                    latencies[index] = readClock() - start;
                    burnCpu(taskTime);
                    Tally::add(static_cast<std::int64_t>(index) + 1);
                });
            });
        Tally::awaitSeries(count);
        reportService(state, readOtherThreadsCpuTime() - cpuBefore + timeInCalls - std::ssize(latencies) * taskTime,
                      latencies);
    }
}

inline constexpr std::int64_t requestTaskTime = 10'000;

inline int runRequestTask(int value) {
    burnCpu(requestTaskTime);
    return value;
}

/// `clientCount` threads each call `request()` in a loop, which waits for `taskCount` calls of runRequestTask().
/// `hogCount` other threads only use CPU time, which is left out. It also sets `time`, the wall time per request.
template <std::invocable Request>
void runClients(State& state, int clientCount, int taskCount, int hogCount, Request request) {
    std::vector<std::vector<std::int64_t>> latenciesByClient(static_cast<std::size_t>(clientCount));
    for (auto& latencies : latenciesByClient) latencies.reserve(sampleTime / requestTaskTime);
    while (state.KeepRunning()) {
        std::atomic<std::int64_t> hogCpuTime = 0;
        const std::int64_t cpuBefore = readCpuClock(CLOCK_PROCESS_CPUTIME_ID);
        const std::int64_t start = readClock();
        onThreads(clientCount + hogCount, [&](int index) {
            for (std::int64_t now = readClock(); now < start + sampleTime;) {
                if (index < clientCount) request();
                const std::int64_t before = std::exchange(now, readClock());
                if (index < clientCount) latenciesByClient[static_cast<std::size_t>(index)].push_back(now - before);
            }
            if (index >= clientCount) hogCpuTime += readCpuClock(CLOCK_THREAD_CPUTIME_ID);
        });
        const std::int64_t elapsed = readClock() - start;
        const std::int64_t cpuTime = readCpuClock(CLOCK_PROCESS_CPUTIME_ID) - cpuBefore - hogCpuTime;
        std::vector<std::int64_t> all;
        for (const auto& latencies : latenciesByClient) all.insert(all.end(), latencies.begin(), latencies.end());
        reportService(state, cpuTime - std::ssize(all) * taskCount * requestTaskTime, all);
        state.counters["time"] = static_cast<double>(elapsed) / static_cast<double>(all.size());
    }
}

/// 16 clients loop on `submit(task).get()`.
template <class Pool, int HogCount = 0>
void closedLoop(State& state) {
    Pool& pool = getServicePool<Pool>();
    runClients(state, 16, 1, HogCount, [&] {
        check(pool.submit([] { return runRequestTask(1); }).get() == 1, "the future has its task's result");
    });
}

inline constexpr int fanOutWidth = 8;

/// 4 clients loop on `pool.invokeAll(task)`, which runs `fanOutWidth` copies of it and returns the sum of the
/// results.
template <class Pool>
void fanOut(State& state) {
    Pool& pool = getServicePool<Pool>();
    runClients(state, 4, fanOutWidth, 0, [&] {
        check(pool.invokeAll([] { return runRequestTask(1); }) == fanOutWidth, "each task gives its result");
    });
}

/// 30,000 requests a second each set a timeout of 100 ms, and cancel the one set 100 requests earlier. One in a
/// hundred is left to fire. Latency is the time in those two calls.
template <class Timers>
void timeouts(State& state) {
    constexpr std::size_t count = countRequests(30'000);
    constexpr std::int64_t pendingCount = 100;
    Timers timers(pendingCount);
    std::vector<std::int64_t> latencies(count);
    while (state.KeepRunning()) {
        std::int64_t firingCount = 0;
        for (std::int64_t slot = 0; slot < pendingCount; ++slot) timers.schedule(slot, 1h, [] {});
        const std::int64_t cpuBefore = readOtherThreadsCpuTime();
        const std::int64_t timeInCalls = generateArrivals(count, 1, [&](std::size_t index, std::int64_t start) {
            const auto slot = static_cast<std::int64_t>(index) % pendingCount;
            if (slot == 0) {
                timers.fire(100ms, [number = ++firingCount] { Tally::add(number); });
            } else {
                timers.cancel(slot);
                timers.schedule(slot, 100ms, [] {});
            }
            latencies[index] = readClock() - start;
        });
        for (std::int64_t slot = 0; slot < pendingCount; ++slot) timers.cancel(slot);
        Tally::awaitSeries(firingCount);
        reportService(state, readOtherThreadsCpuTime() - cpuBefore + timeInCalls, latencies);
    }
}

/// The rows that every fixed pool runs.
template <class Pool>
Rows registerServiceRows(const std::string& engine) {
    return Rows(engine,
                {
                    {"open_2k", openLoop<Pool, 2000>},
                    {"open_10k", openLoop<Pool, 10'000>},
                    {"open_30k", openLoop<Pool, 30'000>},
                    {"open_100k", openLoop<Pool, 100'000>},
                    {"tasks_1us", openLoop<Pool, 30'000, 1>},
                    {"tasks_50us", openLoop<Pool, 5000, 50>},
                    {"tasks_500us", openLoop<Pool, 1000, 500>},
                    {"bursts", openLoop<Pool, 30'000, 5, 100>},
                    {"closed_16", closedLoop<Pool>},
                    {"closed_16_hogs", closedLoop<Pool, 2>},
                    {"fan_out", fanOut<Pool>},
                },
                Rows::Runs::once);
}

/// Makes `execute` create a future, as `supplyAsync` does.
template <class Pool>
struct WithFutures : Pool {
    using Pool::Pool;

    template <std::invocable F>
    void execute(F task) {
        static_cast<void>(this->submit([task] { return task(), 0; }));
    }
};

}  // namespace bench
