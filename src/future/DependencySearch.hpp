#pragma once

#include <juc/detail/future/FutureCore.hpp>

#include <unordered_set>
#include <vector>

namespace juc::detail {

/// Decides whether a future, the target, cannot complete before a queued task has run.
///
/// The search goes from the task through its dependent stages, because an input owns its dependents whereas a
/// stage's inputs may be freed at any time. It stops at a stage that another input or a timeout can complete.
class DependencySearch {
public:
    explicit DependencySearch(const FutureCore& target) noexcept : target_(target) {}

    /// False if `future` is done, has a timeout, or is completed by any one of several tasks.
    static bool awaitsOwnTask(const FutureCore& future);

    /// The caller keeps `task` alive. It runs no user code, and returns false if an allocation fails.
    bool dependsOn(FutureCore& task) noexcept;

    /// Call this under no lock, since it may free stages, and before the stage graph is expected to change.
    void releaseStages() noexcept;

private:
    struct Vertex {
        Observer<FutureCore> stage;
        std::size_t inputIndex;  // in vertices_, or noInput for a direct dependent of the task
    };

    static constexpr std::size_t noInput = SIZE_MAX;

    bool reachesTarget(FutureCore& task);
    void addDependents(FutureCore& input, std::size_t inputIndex);

    const FutureCore& target_;
    std::vector<Vertex> vertices_;
    std::unordered_set<std::uint64_t> visitedIds_;
    /// The stages that are known to lead to the target, so that running a chain of them takes linear time.
    std::unordered_set<std::uint64_t> requiredIds_;
};

}  // namespace juc::detail
