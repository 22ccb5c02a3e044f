#pragma once

#include <juc/Callable.hpp>
#include <juc/Future.hpp>
#include <juc/detail/future/Callback.hpp>
#include <juc/detail/future/TaskCore.hpp>

namespace juc {

/// A task and its future in one handle: give it to an executor or a Thread, or run() it.
///
/// It counts as a Runnable handle, so it keeps the callable alive, and all its conversions to Runnable are equal.
/// When the last Runnable handle to a task that has not run is dropped, the future is cancelled.
template <class T>
class FutureTask : public Future<T> {
public:
    /// What it converts to.
    using RunnableType = Runnable;

    /// Java's null.
    FutureTask() = default;

    /// A task that will call `callable`.
    /// @throws NullPointerException if that is null
    template <TaskBody F>
        requires(!std::is_base_of_v<FutureTask, std::decay_t<F>> &&
                 (std::is_void_v<T> || std::is_convertible_v<ResultOf<F>, T>))
    explicit FutureTask(F&& callable)  // NOLINT(bugprone-forwarding-reference-overload):
                                       // the constraint excludes it.
        : FutureTask(detail::newTask<T>(std::forward<F>(callable))) {}

    /// A task that will run `runnable`, and then give `result`.
    template <std::convertible_to<T> Result>
    FutureTask(Runnable runnable, Result&& result)
        : FutureTask(detail::RunnableWithResult<T>(std::move(runnable), std::forward<Result>(result))) {}

    /// Runs the task, unless it has been run or cancelled. What it throws goes to the future.
    void run() const { task_.run(); }

    /// In place of Java's `done()`: calls `callback(future)` once the future is done, however it ends, on the
    /// thread that ends it; or at once if it is done. An exception from it goes to that thread's uncaught-exception
    /// handler.
    template <std::invocable<const Future<T>&> F>
    void whenDone(F callback) const {
        detail::Callback::attach(this->core(), detail::newCallback<Future<T>>(std::move(callback)));
    }

    /// The task, for an executor.
    operator Runnable() const noexcept { return task_; }

private:
    explicit FutureTask(detail::NewTask made) noexcept
        : Future<T>(std::move(made.future)), task_(std::move(made.runnable)) {}

    Runnable task_;
};

/// Deduces the result type from a callable.
template <TaskBody F>
    requires(!std::derived_from<F, AnyFuture>)
FutureTask(F) -> FutureTask<ResultOf<F>>;

/// Deduces the result type from a result.
template <class T>
FutureTask(Runnable, T) -> FutureTask<T>;

}  // namespace juc
