#pragma once

#include "Harness.hpp"

#include <algorithm>
#include <future>
#include <latch>

/// The workloads that several C++ engines run. A `Pool` is made from a worker count, and has `execute(f)`, and
/// `submit(f)` whose result has `get()`.
namespace bench {

/// `submit` for a pool that has no futures of its own.
template <class Pool, class F>
std::future<int> submitPackaged(Pool& pool, F task) {
    // oneTBB calls its tasks as const.
    struct Call {
        void operator()() const { packaged(); }
        mutable std::packaged_task<int()> packaged;
    };
    Call call{std::packaged_task<int()>(std::move(task))};
    auto future = call.packaged.get_future();
    pool.execute(std::move(call));
    return future;
}

template <class Pool, int Producers = 1, std::int64_t Tasks = 1'000'000>
void execute(State& state) {
    constexpr std::int64_t each = Tasks / Producers;
    Pool pool(std::max(workers(), Producers));
    while (state.KeepRunningBatch(Tasks)) {
        onThreads(Producers, [&](int) {
            for (std::int64_t task = 1; task <= each; ++task) pool.execute([task] { Tally::add(task); });
        });
        Tally::awaitSeries(each, Producers);
    }
}

/// What the tasks of submitGet return, and how it is read back.
struct IntResult {
    static int make(int task) { return task; }
    static bool holds(auto& future, int task) { return std::move(future).get() == task; }
};

/// Submits a batch, and then gets each result.
template <class Pool, int Batch = 1000, class Result = IntResult>
void submitGet(State& state) {
    Pool pool(workers());
    const auto submit = [&](int task) { return pool.submit([task] { return Result::make(task); }); };
    std::vector<decltype(submit(0))> futures;
    futures.reserve(Batch);
    while (state.KeepRunningBatch(Batch)) {
        for (int task = 0; task < Batch; ++task) futures.push_back(submit(task));
        int expected = 0;
        for (auto& future : futures) check(Result::holds(future, expected++), "each future has its task's result");
        futures.clear();
    }
}

template <class Pool>
void roundTrip(State& state) {
    Pool pool(workers());
    for (int task = 0; state.KeepRunning(); ++task) {
        check(pool.submit([task] { return task; }).get() == task, "the future has its task's result");
    }
}

/// A `Timers` has `schedule(slot, delay, f)`, and `cancel(slot)`, which returns whether the timer was pending.
template <class Timers>
void armFar(Timers& timers, std::int64_t slot, Random& random) {
    timers.schedule(slot, 1h + std::chrono::milliseconds(random.below(3'600'000)),
                    [slot] { Tally::add(slot + 1); });
}

template <class Timers, std::int64_t Live = 100'000>
void scheduleCancel(State& state) {
    constexpr int batch = 100'000;
    Timers timers(Live);
    Random random;
    for (std::int64_t slot = 0; slot < Live; ++slot) armFar(timers, slot, random);
    while (state.KeepRunningBatch(batch)) {
        for (int step = 0; step < batch; ++step) {
            const std::int64_t slot = random.below(Live);
            check(timers.cancel(slot), "a pending timer can be cancelled");
            armFar(timers, slot, random);
        }
    }
    Tally::awaitSeries(0);
}

template <class Timers, std::int64_t Count = 300'000>
void timerFire(State& state) {
    Timers timers(0);
    Random random;
    while (state.KeepRunningBatch(Count)) {
        for (std::int64_t task = 1; task <= Count; ++task) {
            timers.fire(std::chrono::nanoseconds(random.below(2'000'000)), [task] { Tally::add(task); });
        }
        Tally::awaitSeries(Count);
    }
}

/// `repeat(period, f)` calls `f(lateness)` at a fixed rate until `f` returns false.
template <class Timers>
void lateness(State& state) {
    constexpr std::size_t runs = 500;
    std::vector<double> late;
    while (state.KeepRunningBatch(runs)) {
        std::latch finished(1);
        Timers timers(0);
        late.clear();
        timers.repeat(1ms, [&](Clock::duration lateBy) {
            late.push_back(std::chrono::duration<double, std::nano>(lateBy).count());
            if (late.size() == runs) finished.count_down();
            return late.size() < runs;
        });
        finished.wait();
    }
    std::sort(late.begin(), late.end());
    check(late.front() >= 0, "no run is early");
    state.counters["p50"] = late[runs / 2];
    state.counters["p99"] = late[runs * 99 / 100];
}

/// `solve(n)` gives fib(n), splitting at every step.
template <class Solve>
void fibonacci(State& state, Solve solve) {
    constexpr int splits = 3'524'577;
    while (state.KeepRunningBatch(splits)) check(solve(32) == 2'178'309, "fib(32)");
}

/// One producer and one consumer on a queue with `put` and `take`.
template <class Queue, std::int64_t Items, auto... Args>
void handOver(State& state) {
    Queue queue{Args...};
    while (state.KeepRunningBatch(Items)) {
        onThreads(2, [&](int role) {
            for (std::int64_t item = 0; item < Items; ++item) {
                if (role == 0) {
                    queue.put(item);
                } else {
                    check(queue.take() == item, "items arrive in order");
                }
            }
        });
    }
}

}  // namespace bench
