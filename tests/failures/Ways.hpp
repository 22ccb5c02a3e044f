#pragma once

#include "Pools.hpp"

#include <optional>

namespace failures {

/// One way of submitting.
struct Way {
    std::string name;
    void (*submit)(juc::ExecutorService& pool, Trial& trial);
    bool waits = false;                         // for its tasks, so that a busy pool would hold it up
    std::optional<PoolKind::Family> onlyFor{};  // the pools that have it

    bool suits(const PoolKind& kind) const { return !onlyFor || onlyFor == kind.family; }
};

std::vector<Way> ways();

/// Ways of submitting `burstSize` tasks, which is enough to make any queue grow.
std::vector<Way> bursts();
constexpr int burstSize = 270;

/// Through Asio, whose handlers are accepted even when no thread can be started.
void postHandler(juc::ExecutorService& pool, Trial& trial);

}  // namespace failures
