#pragma once

#include <juc/detail/queue/DequeStore.hpp>
#include <juc/detail/queue/EngineQueue.hpp>

namespace juc::detail {

/// The queue of a pool that grows before it queues. It can tell exactly whether a worker is idle, by handing it the
/// task.
class GrowFirstQueue final : public EngineQueue<Runnable, LockedDeque<Runnable>> {
public:
    explicit GrowFirstQueue(int capacity) : EngineQueue(std::in_place, capacity, false) {}

    bool tryHandOff(Runnable& task) { return engine().tryHandOff(task); }
};

}  // namespace juc::detail
