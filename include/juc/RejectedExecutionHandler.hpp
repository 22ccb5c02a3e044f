#pragma once

#include <juc/Runnable.hpp>

namespace juc {

class ThreadPoolExecutor;

namespace detail {
struct JUC_API RejectedExecutionMethod {
    static constexpr const char* handleName = "the RejectedExecutionHandler";

    template <class Object>
    static auto call(Object& object, Runnable&& task, ThreadPoolExecutor& pool)
        -> decltype(object.rejectedExecution(std::move(task), pool)) {
        return object.rejectedExecution(std::move(task), pool);
    }
};
}  // namespace detail

/// What a pool does with a task that it cannot accept, because it is full or shut down: a copyable handle to a
/// lambda `void(Runnable, ThreadPoolExecutor&)`, or to an object with `rejectedExecution`.
///
/// It runs on the submitting thread, under no lock, so it may use the pool. What it throws reaches the submitter.
/// If it drops the last handle to the task, the task's future is cancelled.
class JUC_API RejectedExecutionHandler
    : public detail::Handle<detail::RejectedExecutionMethod, void(Runnable&&, ThreadPoolExecutor&)> {
public:
    using Handle::Handle;

    /// Calls the handler.
    void rejectedExecution(Runnable task, ThreadPoolExecutor& pool) const { invoke(std::move(task), pool); }
};

}  // namespace juc
