#pragma once

#include <juc/Runnable.hpp>
#include <juc/detail/task/Handle.hpp>

namespace juc {

namespace detail {
struct JUC_API CallMethod {
    static constexpr const char* handleName = "the Callable";

    template <class Object, class... Args>
    static auto call(Object& object, Args&&... args) -> decltype(object.call(std::forward<Args>(args)...)) {
        return object.call(std::forward<Args>(args)...);
    }
};

/// What a method that takes either kind of task calls.
template <class F>
using TaskMethod = std::conditional_t<Callee<CallMethod, F>, CallMethod, RunMethod>;
}  // namespace detail

/// A task with a result: like Runnable, but the object's method is `call`.
///
/// `submit` takes lambdas directly. Use a Callable to store a task, or to put different lambdas in one container.
template <class T>
class Callable : public detail::Handle<detail::CallMethod, T()> {
public:
    using detail::Handle<detail::CallMethod, T()>::Handle;

    /// Runs the task on the calling thread.
    /// @throws NullPointerException if the handle is null
    T call() const { return this->invoke(); }
};

/// What `submit` and `schedule` accept: anything that converts to a Runnable or to a Callable.
template <class F>
concept TaskBody =
    detail::Callee<detail::CallMethod, std::decay_t<F>> || detail::Callee<detail::RunMethod, std::decay_t<F>>;

/// The result type of a task. A future holds a value, so a reference is copied.
template <TaskBody F>
using ResultOf = std::remove_cvref_t<detail::CallResult<detail::TaskMethod<std::decay_t<F>>, std::decay_t<F>>>;

}  // namespace juc
