#include "JucPools.hpp"
#include "Service.hpp"

namespace bench {
namespace {

struct FixedPool : JucPool<fixed> {
    using JucPool::JucPool;

    template <std::invocable F>
    int invokeAll(F task) {
        int sum = 0;
        for (const auto& future : service->invokeAll(std::vector(fanOutWidth, task))) sum += future.get();
        return sum;
    }
};

auto newSpinningPool(int size) {
    return juc::ThreadPoolBuilder().threads(size).unboundedQueue().spinTime(200us).build();
}

struct CommonPool {
    explicit CommonPool(int /*size*/) {}

    template <std::invocable F>
    static auto submit(F task) {
        return juc::CompletableFuture<>::supplyAsync(std::move(task));
    }
};

const Rows fixedRows = registerServiceRows<FixedPool>("juc");

const Rows rows("juc",
                {
                    {"cached_pool", openLoop<JucPool<cached>, 30'000>},
                    {"supply_async", openLoop<WithFutures<CommonPool>, 30'000>},
                    {"timeouts", timeouts<JucTimers>},
                },
                Rows::Runs::once);

const Rows spinningRows("juc-spin", {{"open_30k", openLoop<JucPool<newSpinningPool>, 30'000>}}, Rows::Runs::once);

}  // namespace
}  // namespace bench
