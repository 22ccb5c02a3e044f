#include <juc/CompletableFuture.hpp>
#include <juc/ForkJoinPool.hpp>

#include "Workloads.hpp"

namespace bench {
namespace {

/// The chain is built and then started.
void thenAsync(State& state) {
    constexpr int length = 10'000;
    juc::ForkJoinPool pool(workers());
    while (state.KeepRunningBatch(length)) {
        const juc::CompletableFuture<int> first;
        auto stage = first;
        for (int link = 0; link < length; ++link)
            stage = stage.thenApplyAsync([](int value) { return value + 1; }, pool);
        first.complete(0);
        check(stage.join() == length, "each stage runs once");
    }
}

template <bool Forks>
struct Fibonacci final : juc::RecursiveTask<int> {
    explicit Fibonacci(int index) : n(index) {}

    int compute() override {
        if (n < 2) return n;
        Fibonacci second(n - 2);
        if constexpr (Forks) {
            const auto first = juc::make<Fibonacci>(n - 1);
            first->fork();
            const int rest = second.compute();
            return first->join() + rest;
        } else {
            Fibonacci first(n - 1);
            invokeAll(first, second);
            return first.join() + second.join();
        }
    }

    int n;
};

template <class Task>
auto solver() {
    return [pool = std::make_shared<juc::ForkJoinPool>(workers())](auto problem) {
        return pool->invoke(Task(problem));
    };
}

const Rows rows("juc", {
                           {"then_async", thenAsync},
                           {"fork_join", [](State& state) { fibonacci(state, solver<Fibonacci<false>>()); }},
                           {"fork_join_made", [](State& state) { fibonacci(state, solver<Fibonacci<true>>()); }},
                       });

}  // namespace
}  // namespace bench
