#pragma once

#include <juc/ForkJoinTask.hpp>
#include <juc/Future.hpp>
#include <juc/detail/future/TaskCore.hpp>

namespace juc {

/// A ForkJoinTask with a result: override compute().
///
/// Results follow Future's rules: a named task gives a reference, and a temporary gives a value.
template <class T>
class RecursiveTask : public ForkJoinTask {
public:
    /// The type of the result.
    using ResultType = T;

    /// ForkJoinTask::fork().
    RecursiveTask& fork() { return static_cast<RecursiveTask&>(ForkJoinTask::fork()); }

    /// @name ForkJoinTask's methods, with the result
    /// @{
    detail::ResultRef<T> join() & {
        if (hasOwnResult()) [[likely]]
            return ownResult();
        return ForkJoinTask::join(), resultRef();
    }
    detail::ResultRef<T> invoke() & { return ForkJoinTask::invoke(), resultRef(); }
    detail::ResultRef<T> get(Duration timeout = Duration::forever()) & {
        return ForkJoinTask::get(timeout), resultRef();
    }
    detail::ResultRef<T> get(std::int64_t timeout, TimeUnit unit) & { return get({timeout, unit}); }
    detail::ResultRef<T> resultNow() & { return requireResult(), resultRef(); }
    T join() && { return ForkJoinTask::join(), resultValue(); }
    T invoke() && { return ForkJoinTask::invoke(), resultValue(); }
    T get(Duration timeout = Duration::forever()) && { return ForkJoinTask::get(timeout), resultValue(); }
    T resultNow() && { return requireResult(), resultValue(); }
    /// @}

    /// Joins, and moves the result out. After that, reading it throws IllegalStateException.
    T take() && { return ForkJoinTask::join(), moveResult(); }

    /// Gives the task `value`, unless it is done.
    template <class Value = T>
        requires std::convertible_to<Value, T>
    void complete(Value&& value) {
        overrule(std::make_shared<T>(std::forward<Value>(value)), nullptr);
    }

    /// The same for void.
    void complete()
        requires std::is_void_v<T>
    {
        overrule(nullptr, nullptr);
    }

protected:
    RecursiveTask() = default;

    /// A copy is a new task, which has not run.
    RecursiveTask(const RecursiveTask& other) noexcept : ForkJoinTask(other) {}

    /// The work.
    virtual T compute() = 0;

private:
    void exec() final {
        result_.fill([this] { return compute(); });
    }

    void* result() noexcept final { return isOverruled() ? overrulingResult() : result_.address(); }

    detail::ResultRef<T> resultRef() {
        if constexpr (!std::is_void_v<T>) return *static_cast<const T*>(result());
    }

    detail::ResultRef<T> ownResult() {
        if constexpr (!std::is_void_v<T>) return *result_.value;
    }

    T moveResult() {
        if constexpr (!std::is_void_v<T>) return takeResult(), std::move(*static_cast<T*>(result()));
    }

    T resultValue() {
        if constexpr (std::is_void_v<T> || detail::Copyable<T>) {
            return resultRef();
        } else {
            return moveResult();
        }
    }

    [[no_unique_address]] detail::ResultSlot<T> result_;
};

}  // namespace juc
