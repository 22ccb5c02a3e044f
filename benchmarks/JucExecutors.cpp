#include "JucPools.hpp"

namespace bench {
namespace {

/// Submits to a pool that is always full.
void policyAbort(State& state) {
    juc::CountDownLatch released(1);
    const auto pool = juc::ThreadPoolBuilder().threads(1).queueCapacity(0).build();
    pool->execute([&] { released.await(); });
    while (state.KeepRunning()) {
        try {
            pool->submit([] { return 1; });
        } catch (const juc::RejectedExecutionException&) {
            continue;
        }
        check(false, "the task is rejected");
    }
    released.countDown();
}

struct ThrownResult {
    static int make(int /*task*/) { throw std::runtime_error("failed"); }

    static bool holds(auto& future, int /*task*/) {
        try {
            future.get();
            return false;
        } catch (const juc::ExecutionException&) {
            return true;
        }
    }
};

const Rows rows("juc", {
                           {"execute_1x2", execute<JucPool<fixed>>},
                           {"execute_4x4", execute<JucPool<fixed>, 4>},
                           {"submit_get", submitGet<JucPool<fixed>>},
                           {"round_trip", roundTrip<JucPool<fixed>>},
                           {"schedule_cancel", scheduleCancel<JucTimers>},
                           {"timer_fire", timerFire<JucTimers>},
                           {"lateness", lateness<JucTimers>},
                           {"execute_stealing", execute<JucPool<stealing>>},
                           {"policy_abort", policyAbort},
                           {"result_thrown", submitGet<JucPool<fixed>, 1000, ThrownResult>},
                       });

}  // namespace
}  // namespace bench
