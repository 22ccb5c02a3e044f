#pragma once

#include <juc/detail/completion/Scope.hpp>

namespace juc {

/// A fan-out whose subtasks cannot outlive it, so they may safely capture the locals declared before it.
///
/// The first subtask to fail, or to be cancelled from outside, cancels and interrupts the others. However join() or
/// the scope ends, by then every body has returned, or will never start, and has been destroyed. So a body that
/// ignores interrupts holds up even a join that has timed out. Subtasks may fork too.
class StructuredTaskScope {
public:
    /// A scope whose subtasks run on `executor`.
    explicit StructuredTaskScope(ExecutorRef<> executor)
        : scope_(std::move(executor), detail::Scope::EndsAt::FIRST_FAILURE) {}

    /// Starts `task`. If the scope is cancelled, so is the future.
    /// @throws RejectedExecutionException if the executor does; the scope goes on without the task
    /// @throws IllegalStateException after join()
    template <TaskBody F>
    Future<ResultOf<F>> fork(F&& task) {
        return scope_.fork<ResultOf<F>>(std::forward<F>(task));
    }

    /// Waits until every subtask has succeeded. Call it once.
    /// @throws ExecutionException with the first failure
    /// @throws TimeoutException after `timeout`
    /// @throws CancellationException after cancel()
    /// @throws InterruptedException
    void join(Duration timeout = Duration::forever()) { scope_.join(timeout); }

    /// Cancels the subtasks that are not done, and any later ones. It does not wait.
    void cancel() noexcept { scope_.cancel(); }

    /// Whether the outcome is decided, so that further forks would not run.
    bool isCancelled() const noexcept { return scope_.isCancelled(); }

private:
    detail::Scope scope_;
};

}  // namespace juc
