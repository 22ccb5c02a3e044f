#include "future/DependencySearch.hpp"

namespace juc::detail {

bool DependencySearch::awaitsOwnTask(const FutureCore& future) {
    bool awaitsItself = false;
    future.forEachAwaitedTask([&](const FutureCore& task) { awaitsItself = &task == &future; });
    return awaitsItself && !future.isDone();
}

bool DependencySearch::dependsOn(FutureCore& task) noexcept {
    bool isRequired = &task == &target_;
    if (!isRequired) tryInvoke([&] { isRequired = awaitsOwnTask(task) && reachesTarget(task); });
    return isRequired;
}

void DependencySearch::releaseStages() noexcept {
    for (const Vertex& vertex : vertices_) visitedIds_.erase(vertex.stage->id());
    vertices_.clear();
}

// Breadth first. A stage that an earlier call has visited does not lead to the target.
bool DependencySearch::reachesTarget(FutureCore& task) {
    std::size_t index = vertices_.size();
    for (addDependents(task, noInput); index < vertices_.size(); ++index) {
        FutureCore& stage = *vertices_[index].stage;
        if (!awaitsOwnTask(stage)) continue;
        if (&stage == &target_ || requiredIds_.contains(stage.id())) {
            while ((index = vertices_[index].inputIndex) != noInput)
                requiredIds_.insert(vertices_[index].stage->id());
            return true;
        }
        addDependents(stage, index);
    }
    return false;
}

void DependencySearch::addDependents(FutureCore& input, std::size_t inputIndex) {
    input.forEachListener([&](const Listener& listener) {
        const auto [stage, inputCount] = listener.heldUp();
        if (stage != nullptr && inputCount == 1 && visitedIds_.insert(stage->id()).second)
            vertices_.push_back({Observer<FutureCore>::share(stage), inputIndex});
    });
}

}  // namespace juc::detail
