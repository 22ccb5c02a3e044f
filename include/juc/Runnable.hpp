#pragma once

#include <juc/Task.hpp>
#include <juc/detail/task/Handle.hpp>

#include <optional>
#include <string>

namespace juc {

namespace detail {
struct JUC_API RunMethod {
    static constexpr const char* handleName = "the Runnable";

    template <class Object, class... Args>
    static auto call(Object& object, Args&&... args) -> decltype(object.run(std::forward<Args>(args)...)) {
        return object.run(std::forward<Args>(args)...);
    }
};
}  // namespace detail

/// A task without a result: a copyable handle whose copies share one target.
///
/// It converts from a lambda (move-only too), from an object with a `run` method, and from a `shared_ptr` to one.
/// The function takes nothing, or a std::stop_token that is stopped if the run is interrupted. An object passed by
/// value is copied or moved in, and lives until the last handle is dropped.
///
/// `as<Job>()` finds the user's object, also through the wrapper that `submit` and `schedule` add. Two handles are
/// equal when they come from one conversion or from one `shared_ptr`. A default-constructed one is null.
class JUC_API Runnable : public detail::Handle<detail::RunMethod, void()> {
public:
    using Handle::Handle;

    /// Runs the task on the calling thread.
    /// @throws NullPointerException if the handle is null
    void run() const { invoke(); }

    /// The type of the user's object and its address, for logs.
    std::string toString() const;

    /// Whether these are one task. Either side can be the `shared_ptr` that a task came from.
    friend bool operator==(const Runnable& left, const Runnable& right) noexcept {
        return static_cast<const Handle&>(left) == static_cast<const Handle&>(right);
    }

private:
    friend struct detail::Access;

    explicit Runnable(NodeOwner node) noexcept : Handle(std::move(node)) {}

    /// Stores `this` in `address`, so that a caller can observe a parameter that it passes by value.
    Runnable(NodeOwner node, const Runnable*& address) noexcept : Handle(std::move(node)) { address = this; }
};

/// @name Java's `queue.poll() == null`
/// True for an empty optional too. The standard library's operators would make it unequal to null.
/// @{
template <std::same_as<Runnable> T>
bool operator==(const std::optional<T>& task, std::nullptr_t) noexcept {
    return !task || !*task;
}

template <std::same_as<Runnable> T>
bool operator!=(const std::optional<T>& task, std::nullptr_t) noexcept {
    return task && *task;
}

template <std::same_as<Runnable> T>
bool operator==(std::nullptr_t, const std::optional<T>& task) noexcept {
    return task == nullptr;
}

template <std::same_as<Runnable> T>
bool operator!=(std::nullptr_t, const std::optional<T>& task) noexcept {
    return task != nullptr;
}
/// @}

namespace detail {

using RunnableNode = Invocable<void()>;

/// Adds `task.toString()`.
void appendTask(std::string& text, const Runnable& task);

struct AbandonFunction {
    void operator()(const Runnable& task) const noexcept {
        if (task) Access::node(task)->abandon();
    }
};

/// Cancels the future, if there is one, of a task that will never run.
inline constexpr AbandonFunction abandon;

}  // namespace detail
}  // namespace juc
