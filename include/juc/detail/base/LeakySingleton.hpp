#pragma once

#include <juc/detail/base/Platform.hpp>

namespace juc::detail {

namespace process {
/// A number that differs between a process and the children that it forks.
JUC_API int getForkGeneration() noexcept;
}  // namespace process

/// The object behind the smart pointer that `Make()` returns. It is created on first use and never destroyed, so it
/// works in static destructors and never delays exit. A forked child gets a new one, since the threads of the
/// parent's do not exist there. Racing first uses each call `Make`, and all but one result is destroyed.
template <auto Make>
auto& getLeakySingleton() {
    struct Instance {
        decltype(Make()) object;
        int generation;
        const Instance* inherited;  // keeps the parent's instance reachable for leak checkers
    };
    static Atomic<Instance*> current{nullptr};
    const int generation = process::getForkGeneration();
    Instance* instance = current.load(std::memory_order_acquire);
    if (instance == nullptr || instance->generation != generation) {
        auto* created = new Instance{Make(), generation, instance};
        if (current.compare_exchange_strong(instance, created)) return *created->object;
        delete created;
    }
    return *instance->object;
}

}  // namespace juc::detail
