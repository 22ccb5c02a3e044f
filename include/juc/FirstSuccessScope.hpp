#pragma once

#include <juc/detail/completion/Scope.hpp>

namespace juc {

/// A StructuredTaskScope that ends at the first subtask to succeed, and cancels the others then.
template <class T>
class FirstSuccessScope {
public:
    /// A scope whose subtasks run on `executor`.
    explicit FirstSuccessScope(ExecutorRef<> executor)
        : scope_(std::move(executor), detail::Scope::EndsAt::FIRST_SUCCESS) {}

    /// As StructuredTaskScope::fork.
    template <TaskBody F>
        requires std::is_void_v<T> || std::convertible_to<ResultOf<F>, T>
    Future<T> fork(F&& task) {
        return scope_.fork<T>(std::forward<F>(task));
    }

    /// Waits for the first result. It throws as StructuredTaskScope::join does, with the first failure if all have
    /// failed.
    /// @throws NoSuchElementException if nothing was forked
    T join(Duration timeout = Duration::forever()) {
        return detail::Access::make<Future<T>>(scope_.join(timeout)).get();
    }

    /// As StructuredTaskScope::cancel.
    void cancel() noexcept { scope_.cancel(); }

    /// As StructuredTaskScope::isCancelled.
    bool isCancelled() const noexcept { return scope_.isCancelled(); }

private:
    detail::Scope scope_;
};

}  // namespace juc
