#include <juc/juc.hpp>

#include "Workloads.hpp"

namespace bench {
namespace {

alignas(128) std::int64_t shared = 0;

/// `threadCount` threads share 400,000 calls of `increment`, which adds one to the shared count.
template <std::invocable Increment>
void countTogether(State& state, int threadCount, Increment increment) {
    constexpr int stepCount = 400'000;
    while (state.KeepRunningBatch(stepCount)) {
        shared = 0;
        onThreads(threadCount, [&](int) {
            for (int step = stepCount / threadCount; step > 0; --step) increment();
        });
        check(shared == stepCount, "no update is lost");
    }
}

template <int Threads>
void exclusive(State& state) {
    juc::ReentrantLock lock;
    countTogether(state, Threads, [&] {
        const std::lock_guard guard(lock);
        ++shared;
    });
}

template <int Threads>
void semaphore(State& state) {
    juc::Semaphore permit(1);
    countTogether(state, Threads, [&] {
        permit.acquire();
        ++shared;
        permit.release();
    });
}

const Rows rows("juc", {
                           {"queue_linked", handOver<juc::LinkedBlockingQueue<std::int64_t>, 1'000'000>},
                           {"queue_array", handOver<juc::ArrayBlockingQueue<std::int64_t>, 1'000'000, 1024>},
                           {"queue_sync", handOver<juc::SynchronousQueue<std::int64_t>, 20'000>},
                           {"lock_x1", exclusive<1>},
                           {"lock_x4", exclusive<4>},
                           {"semaphore_x4", semaphore<4>},
                       });

}  // namespace
}  // namespace bench
