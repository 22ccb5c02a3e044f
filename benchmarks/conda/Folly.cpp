#include "Service.hpp"
#include "Workloads.hpp"

#include <folly/MPMCQueue.h>
#include <folly/concurrency/DynamicBoundedQueue.h>
#include <folly/concurrency/UnboundedQueue.h>
#include <folly/executors/CPUThreadPoolExecutor.h>
#include <folly/futures/Future.h>
#include <folly/futures/HeapTimekeeper.h>

namespace bench {
namespace {

using folly::CPUThreadPoolExecutor;

template <auto MakeQueue>
struct PoolOn {
    explicit PoolOn(int size) : PoolOn(size, size) {}
    PoolOn(int most, int least) : threads(std::pair<std::size_t, std::size_t>(most, least), MakeQueue()) {}

    template <class F>
    void execute(F task) {
        threads.add(std::move(task));
    }

    template <class F>
    auto submit(F task) {
        return folly::via(&threads, std::move(task));
    }

    template <std::invocable F>
    int invokeAll(F task) {
        std::vector<folly::Future<int>> futures;
        futures.reserve(fanOutWidth);
        for (int index = 0; index < fanOutWidth; ++index) futures.push_back(submit(task));
        int sum = 0;
        for (const auto& result : folly::collectAll(futures).get()) sum += *result;
        return sum;
    }

    CPUThreadPoolExecutor threads;
};

auto throttledQueue() {
    return CPUThreadPoolExecutor::makeThrottledLifoSemQueue();
}

using Pool = PoolOn<CPUThreadPoolExecutor::makeLifoSemQueue>;
using ThrottledPool = PoolOn<throttledQueue>;

/// It starts threads on demand, and lets them time out.
struct CachedPool : Pool {
    explicit CachedPool(int /*size*/) : Pool(1024, 0) {}
};

void thenAsync(State& state) {
    constexpr int length = 10'000;
    Pool pool(workers());
    while (state.KeepRunningBatch(length)) {
        folly::Promise<int> first;
        auto stage = first.getSemiFuture().via(&pool.threads);
        for (int link = 0; link < length; ++link) {
            stage = std::move(stage).thenValue([](int value) { return value + 1; });
        }
        first.setValue(0);
        check(std::move(stage).get() == length, "each stage runs once");
    }
}

/// The timers behind futures::sleep. HHWheelTimer is no equivalent, since only its own thread may use it.
class Timers {
public:
    explicit Timers(std::int64_t slots) {
        std::generate_n(std::back_inserter(futures_), slots, folly::Future<folly::Unit>::makeEmpty);
    }

    template <class F>
    void schedule(std::int64_t slot, Clock::duration delay, F task) {
        futures_[static_cast<std::size_t>(slot)] = fire(delay, task);
    }

    bool cancel(std::int64_t slot) {
        auto& future = futures_[static_cast<std::size_t>(slot)];
        const bool pending = !future.isReady();
        future.cancel();
        return pending;
    }

    template <class F>
    folly::Future<folly::Unit> fire(Clock::duration delay, F task) {
        return after(delay).via(&pool_.threads).thenValue([task](folly::Unit) { task(); });
    }

    /// The job runs on the timer's own thread, as FunctionScheduler's do, which spares it a second wake-up.
    template <class F>
    void repeat(Clock::duration period, F task, Clock::time_point due = Clock::now() + 10ms) {
        after(due - Clock::now()).toUnsafeFuture().thenValue([=, this](folly::Unit) {
            if (task(Clock::now() - due)) repeat(period, task, due + period);
        });
    }

private:
    folly::SemiFuture<folly::Unit> after(Clock::duration delay) {
        return timekeeper_.after(std::chrono::ceil<folly::HighResDuration>(std::max(delay, Clock::duration())));
    }

    Pool pool_{workers()};
    folly::HeapTimekeeper timekeeper_;
    std::vector<folly::Future<folly::Unit>> futures_;
};

/// Like the JDK's, these queues allow any number of producers and consumers, and sleep when they wait.
template <class Base>
struct Queue : Base {
    using Base::Base;

    void put(std::int64_t item) { this->enqueue(item); }

    std::int64_t take() {
        std::int64_t item = 0;
        this->dequeue(item);
        return item;
    }
};

struct Ring : folly::MPMCQueue<std::int64_t> {
    using MPMCQueue::MPMCQueue;

    void enqueue(std::int64_t item) { blockingWrite(item); }
    void dequeue(std::int64_t& item) { blockingRead(item); }
};

const Rows fixedRows = registerServiceRows<Pool>("folly");
const Rows throttledFixedRows = registerServiceRows<ThrottledPool>("folly-throttled");

const Rows serviceRows("folly",
                       {
                           {"cached_pool", openLoop<CachedPool, 30'000>},
                           {"supply_async", openLoop<WithFutures<Pool>, 30'000>},
                           {"timeouts", timeouts<Timers>},
                       },
                       Rows::Runs::once);

const Rows rows("folly", {
                             {"execute_1x2", execute<Pool>},
                             {"execute_4x4", execute<Pool, 4>},
                             {"submit_get", submitGet<Pool>},
                             {"round_trip", roundTrip<Pool>},
                             {"schedule_cancel", scheduleCancel<Timers>},
                             {"timer_fire", timerFire<Timers>},
                             {"lateness", lateness<Timers>},
                             {"then_async", thenAsync},
                             {"queue_linked", handOver<Queue<folly::UMPMCQueue<std::int64_t, true>>, 1'000'000>},
                             {"queue_array", handOver<Queue<Ring>, 1'000'000, 1024U>},
                         });

const Rows throttledRows("folly-throttled", {
                                                {"execute_1x2", execute<ThrottledPool>},
                                                {"execute_4x4", execute<ThrottledPool, 4>},
                                                {"submit_get", submitGet<ThrottledPool>},
                                                {"round_trip", roundTrip<ThrottledPool>},
                                            });

const Rows dynamicRows("folly-dynamic",
                       {{"queue_array", handOver<Queue<folly::DMPMCQueue<std::int64_t, true>>, 1'000'000, 1024U>}});

}  // namespace
}  // namespace bench
