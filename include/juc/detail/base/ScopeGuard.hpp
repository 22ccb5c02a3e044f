#pragma once

#include <concepts>
#include <utility>

namespace juc::detail {

/// Runs an action when the scope ends, however it ends.
template <std::invocable Action>
class ScopeGuard {
public:
    explicit ScopeGuard(Action action) : action_(std::move(action)) {}
    ScopeGuard(const ScopeGuard&) = delete;
    ScopeGuard& operator=(const ScopeGuard&) = delete;
    ~ScopeGuard() { action_(); }

private:
    Action action_;
};

}  // namespace juc::detail
