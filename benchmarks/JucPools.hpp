#pragma once

#include <juc/juc.hpp>

#include "Workloads.hpp"

/// juc in the shapes that Workloads.hpp asks for.
namespace bench {

/// A pool as users hold one: behind a pointer to the interface.
template <auto Make>
struct JucPool {
    explicit JucPool(int size) : service(Make(size)) {}

    template <class F>
    void execute(F task) {
        service->execute(std::move(task));
    }

    template <class F>
    auto submit(F task) {
        return service->submit(std::move(task));
    }

    std::shared_ptr<juc::ExecutorService> service;
};

inline auto fixed(int size) {
    return juc::Executors::newFixedThreadPool(size);
}
inline auto cached(int /*size*/) {
    return juc::Executors::newCachedThreadPool();
}
inline auto scheduled(int size) {
    return juc::Executors::newScheduledThreadPool(size);
}

inline auto stealing(int size) {
    return juc::Executors::newWorkStealingPool(size);
}

class JucTimers {
public:
    explicit JucTimers(std::int64_t slots) : futures_(static_cast<std::size_t>(slots)) {}

    template <class F>
    void schedule(std::int64_t slot, Clock::duration delay, F task) {
        futures_[static_cast<std::size_t>(slot)] = pool_->schedule(task, delay);
    }

    bool cancel(std::int64_t slot) { return futures_[static_cast<std::size_t>(slot)].cancel(false); }
    void forget(std::int64_t slot) { futures_[static_cast<std::size_t>(slot)] = {}; }

    template <class F>
    void fire(Clock::duration delay, F task) {
        pool_->schedule(task, delay);
    }

    template <class F>
    void repeat(Clock::duration period, F task) {
        futures_.resize(1);
        futures_[0] = pool_->scheduleAtFixedRate(
            [&, task] {
                known_.await();
                if (!task(-std::chrono::nanoseconds(futures_[0].getDelay()))) futures_[0].cancel(false);
            },
            10 * period, period);
        known_.countDown();
    }

private:
    juc::CountDownLatch known_{1};
    std::vector<juc::ScheduledFuture<void>> futures_;
    std::shared_ptr<juc::ScheduledExecutorService> pool_ = scheduled(workers());
};

}  // namespace bench
