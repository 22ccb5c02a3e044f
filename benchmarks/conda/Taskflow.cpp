#include "Workloads.hpp"

#include <taskflow/taskflow.hpp>

namespace bench {
namespace {

struct Pool {
    explicit Pool(int size) : executor(static_cast<std::size_t>(size)) {}

    template <class F>
    void execute(F task) {
        executor.silent_async(std::move(task));
    }

    template <class F>
    auto submit(F task) {
        return executor.async(std::move(task));
    }

    tf::Executor executor;
};

void thenAsync(State& state) {
    constexpr int length = 10'000;
    Pool pool(workers());
    while (state.KeepRunningBatch(length)) {
        tf::Taskflow graph;
        int value = 0;
        const auto step = [&] { ++value; };
        tf::Task stage = graph.emplace(step);
        for (int link = 1; link < length; ++link) stage = graph.emplace(step).succeed(stage);
        pool.executor.run(graph).wait();
        check(value == length, "each stage runs once");
    }
}

int fibonacciOf(tf::Executor& executor, int n) {
    if (n < 2) return n;
    int first = 0;
    tf::TaskGroup group = executor.task_group();
    group.silent_async([&] { first = fibonacciOf(executor, n - 1); });
    const int second = fibonacciOf(executor, n - 2);
    group.corun();
    return first + second;
}

void forkJoin(State& state) {
    Pool pool(workers());
    fibonacci(state, [&](int n) { return pool.submit([&] { return fibonacciOf(pool.executor, n); }).get(); });
}

const Rows rows("taskflow", {
                                {"execute_1x2", execute<Pool>},
                                {"execute_4x4", execute<Pool, 4>},
                                {"submit_get", submitGet<Pool>},
                                {"round_trip", roundTrip<Pool>},
                                {"then_async", thenAsync},
                                {"fork_join", forkJoin},
                                {"fork_join_made", forkJoin},
                            });

}  // namespace
}  // namespace bench
