#include "Workloads.hpp"

#include <tbb/concurrent_queue.h>
#include <tbb/flow_graph.h>
#include <tbb/global_control.h>
#include <tbb/parallel_invoke.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <deque>

namespace bench {
namespace {

/// That many workers besides the caller, as the other pools have.
struct Pool {
    explicit Pool(int size)
        : limit(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(size) + 1), arena(size, 0) {}

    template <class F>
    void execute(F task) {
        arena.enqueue(std::move(task));
    }

    template <class F>
    auto submit(F task) {
        return submitPackaged(*this, std::move(task));
    }

    tbb::global_control limit;
    tbb::task_arena arena;
};

struct Queue {
    Queue() = default;
    explicit Queue(int capacity) { items.set_capacity(capacity); }

    void put(std::int64_t item) { items.push(item); }

    std::int64_t take() {
        std::int64_t item = 0;
        items.pop(item);
        return item;
    }

    tbb::concurrent_bounded_queue<std::int64_t> items;
};

/// The caller takes part, as oneTBB prefers, and counts as one of the workers.
template <class Solve>
auto solver(Solve solve) {
    return [=, arena = std::make_shared<tbb::task_arena>(workers())](auto problem) {
        return arena->execute([&] { return solve(problem); });
    };
}

/// oneTBB has no futures, and a chain of flow-graph nodes is its way to run one step after another.
void thenAsync(State& state) {
    constexpr int length = 10'000;
    const auto runChain = solver([](int links) {
        tbb::flow::graph graph;
        std::deque<tbb::flow::continue_node<tbb::flow::continue_msg>> nodes;
        int value = 0;
        for (int link = 0; link < links; ++link) {
            nodes.emplace_back(graph, [&](const tbb::flow::continue_msg&) { ++value; });
            if (link > 0) tbb::flow::make_edge(nodes[nodes.size() - 2], nodes.back());
        }
        nodes.front().try_put({});
        graph.wait_for_all();
        return value;
    });
    while (state.KeepRunningBatch(length)) check(runChain(length) == length, "each stage runs once");
}

template <bool Forks>
int fibonacciOf(int n) {
    if (n < 2) return n;
    int first = 0;
    int second = 0;
    if constexpr (Forks) {
        tbb::task_group group;
        group.run([&] { first = fibonacciOf<Forks>(n - 1); });
        second = fibonacciOf<Forks>(n - 2);
        group.wait();
    } else {
        tbb::parallel_invoke([&] { first = fibonacciOf<Forks>(n - 1); },
                             [&] { second = fibonacciOf<Forks>(n - 2); });
    }
    return first + second;
}

const Rows rows("tbb", {
                           {"execute_1x2", execute<Pool>},
                           {"execute_4x4", execute<Pool, 4>},
                           {"submit_get", submitGet<Pool>},
                           {"round_trip", roundTrip<Pool>},
                           {"queue_linked", handOver<Queue, 1'000'000>},
                           {"queue_array", handOver<Queue, 1'000'000, 1024>},
                           {"then_async", thenAsync},
                           {"fork_join", [](State& state) { fibonacci(state, solver(fibonacciOf<false>)); }},
                           {"fork_join_made", [](State& state) { fibonacci(state, solver(fibonacciOf<true>)); }},
                       });

}  // namespace
}  // namespace bench
