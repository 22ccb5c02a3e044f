#pragma once

#include <juc/ThreadPoolExecutor.hpp>

#include <functional>
#include <string>

namespace juc {

/// Throws as AbortPolicy does, and now and then first reports why the pool is full: its figures, each worker's
/// name, state and task, and the stack of the rejected caller. Link with `-rdynamic` to see function names in that
/// stack.
///
/// A rejection after shutdown is not reported. Copies share one rate limit.
class JUC_API AbortWithReportPolicy {
public:
    /// Receives a report of several lines, on the rejected thread. What it throws goes to the uncaught-exception
    /// handler.
    using Sink = std::function<void(const std::string&)>;

    /// Prints to stderr, at most once in ten minutes.
    AbortWithReportPolicy();

    /// Reports to `sink`, at most once in `interval`.
    /// @throws NullPointerException if `sink` is empty
    /// @throws IllegalArgumentException if `interval` is negative
    explicit AbortWithReportPolicy(Sink sink, Duration interval = {10, TimeUnit::MINUTES});

    /// Applies the policy.
    void rejectedExecution(const Runnable& task, ThreadPoolExecutor& pool) const;

private:
    struct Reporter;

    std::shared_ptr<Reporter> reporter_;
};

}  // namespace juc
