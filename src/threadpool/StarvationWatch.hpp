#pragma once

#include "future/Blocking.hpp"

namespace juc::detail {

class PoolCore;

/// Reports, once, that every worker of a pool which cannot grow is waiting for a task in that pool's own queue.
class StarvationWatch final : public BlockingPolicy {
public:
    explicit StarvationWatch(const PoolCore& pool) noexcept : pool_(pool) {}

    WaitResult block(FutureCore& future, Deadline deadline, Sleep sleep) noexcept override;

private:
    struct Blocked : Linked {
        const FutureCore* future = nullptr;
    };

    WaitResult sleepAndLook(Sleep sleep) noexcept;
    void throwIfNewlyStarved();
    bool isStarved();

    const PoolCore& pool_;
    IntrusiveList<Blocked> blocked_;
    int count_ = 0;
    Atomic<bool> reported_{false};
    AdaptiveMutex lock_;
};

}  // namespace juc::detail
