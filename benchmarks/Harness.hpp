#pragma once

#include <benchmark/benchmark.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

/// What the benchmarks of every engine share. java/Harness.java does the same for the JDK.
namespace bench {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using benchmark::State;

/// The workers of a pool: `defaultCount`, unless the environment variable BENCH_WORKERS is set.
inline int workers(int defaultCount = 2) {
    const char* text = std::getenv("BENCH_WORKERS");
    return text != nullptr ? std::stoi(text) : defaultCount;
}

inline void check(bool holds, const char* what) {
    if (!holds) throw std::logic_error(std::string("wrong result: ") + what);
}

/// A sum that tasks add to without sharing a cache line, which would cost more than the pool does.
class Tally {
public:
    static void add(std::int64_t amount) {
        thread_local Slot* slot = nullptr;
        if (slot == nullptr) slot = &slots[used++ % slots.size()];
        slot->sum.store(slot->sum.load(std::memory_order_relaxed) + amount, std::memory_order_release);
    }

    /// Waits until tasks have added 1 + 2 + ... + count, `times` times over. It fails if a task is lost or runs
    /// twice.
    static void awaitSeries(std::int64_t count, std::int64_t times = 1) {
        expected += times * count * (count + 1) / 2;
        for (const auto giveUp = Clock::now() + 120s; total() < expected && Clock::now() < giveUp;) {
            std::this_thread::sleep_for(50us);
        }
        check(total() == expected, "every task runs once");
    }

private:
    struct alignas(128) Slot {
        std::atomic<std::int64_t> sum;
    };

    static std::int64_t total() {
        std::int64_t sum = 0;
        for (std::size_t index = 0; index < std::min(used.load(), slots.size()); ++index) sum += slots[index].sum;
        return sum;
    }

    static inline std::array<Slot, 4096> slots;
    static inline std::atomic<std::size_t> used;
    static inline std::int64_t expected;
};

/// The same numbers as the Java side draws.
class Random {
public:
    std::int64_t below(std::int64_t bound) {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<std::int64_t>((state_ >> 33) * static_cast<std::uint64_t>(bound) >> 31);
    }

private:
    std::uint64_t state_ = 1;
};

/// Runs `body(0)` to `body(count - 1)` at once, the first on the calling thread.
template <class Body>
void onThreads(int count, Body body) {
    std::vector<std::jthread> others;
    for (int index = 1; index < count; ++index) others.emplace_back(body, index);
    body(0);
}

/// Registers an engine's workloads as "workload/engine". Each times one operation, and may set counters too.
struct Rows {
    /// For a workload whose first run is the one that counts.
    enum class Runs { untilTimed, once };

    Rows(const std::string& engine, std::initializer_list<std::pair<const char*, void (*)(State&)>> rows,
         Runs runs = Runs::untilTimed) {
        for (const auto& [row, run] : rows) {
            auto* registered = benchmark::RegisterBenchmark((row + ('/' + engine)).c_str(), run);
            registered->UseRealTime()->MeasureProcessCPUTime();
            if (runs == Runs::once) registered->Iterations(1);
        }
    }
};

}  // namespace bench
