#pragma once

#include <juc/CountDownLatch.hpp>
#include <juc/ExecutorService.hpp>

#include "Trial.hpp"

#include <functional>

namespace failures {

using Pool = std::shared_ptr<juc::ExecutorService>;

struct PoolKind {
    enum class Family { PLAIN, SCHEDULED, FORK_JOIN };
    enum class WhenFull { NEVER_FULL, RUNS, REFUSES, DISCARDS };

    std::string name;
    std::function<Pool()> make;
    int threads = 1;  // that it starts before it queues
    Family family = Family::PLAIN;
    WhenFull whenFull = WhenFull::NEVER_FULL;
};

/// Every kind of pool and queue, on threads from fallibleFactory().
std::vector<PoolKind> poolKinds();
PoolKind poolKind(const std::string& name);

/// Keeps a pool's threads busy, with tasks waiting behind them. A bounded pool is then full.
class Occupation {
public:
    void begin(juc::ExecutorService& pool, const PoolKind& kind, Trial& trial);

    /// An interrupt ends it too.
    void end() { released_.countDown(); }

private:
    juc::CountDownLatch released_{1};
};

}  // namespace failures
