#pragma once

#include <juc/ThreadPoolExecutor.hpp>

#include <initializer_list>
#include <vector>

namespace juc {

/// Tries handlers in turn, until one deals with the task. A handler declines by throwing
/// RejectedExecutionException.
///
/// If all decline, the last exception reaches the submitter. So a task is dealt with once, or refused.
class JUC_API ChainPolicy {
public:
    /// Marks a handler that only looks, such as one that logs or counts. The chain goes on after it has returned.
    static RejectedExecutionHandler observer(RejectedExecutionHandler handler);

    /// @throws IllegalArgumentException if there are no handlers
    /// @throws NullPointerException if one is null
    explicit ChainPolicy(const std::vector<RejectedExecutionHandler>& handlers);

    /// The same, from a list.
    ChainPolicy(std::initializer_list<RejectedExecutionHandler> handlers) : ChainPolicy(std::vector(handlers)) {}

    /// Applies the policy.
    void rejectedExecution(Runnable task, ThreadPoolExecutor& pool) const;

private:
    struct Link {
        RejectedExecutionHandler handler;
        bool onlyLooks;
    };

    std::vector<Link> links_;
};

}  // namespace juc
