#pragma once

#include <juc/Duration.hpp>
#include <juc/Exceptions.hpp>
#include <juc/FutureState.hpp>
#include <juc/Runnable.hpp>
#include <juc/detail/future/FutureCore.hpp>

#include <exception>
#include <string>

namespace juc {

/// Java's `Future<?>`: any future, without its result. Every other future converts to it.
///
/// A future is a copyable handle. Dropping it never blocks, and never cancels work that an executor holds. If a
/// future fails and its last handle is dropped with the failure unread, the default uncaught-exception handler gets
/// it. On a null handle, every method throws NullPointerException.
class JUC_API AnyFuture {
public:
    /// Java's null.
    AnyFuture() = default;

    /// Java's `task instanceof Future`: the future of a task from `submit`, `schedule` or FutureTask, or else null.
    static AnyFuture from(const Runnable& task) noexcept;

    /// Waits until the future is done.
    /// @throws ExecutionException if the task threw
    /// @throws CancellationException if it was cancelled, or dropped so that it will never run
    /// @throws InterruptedException if the calling thread is interrupted first
    void get() const { get(Duration::forever()); }

    /// The same, but it throws TimeoutException after `timeout`.
    void get(Duration timeout) const { core().awaitResult(timeout); }

    /// The same, with Java's arguments.
    void get(std::int64_t timeout, TimeUnit unit) const { get({timeout, unit}); }

    /// Ends the future unless it is done, and returns whether it did. A task that has not started never will. One
    /// that is running goes on, and is interrupted if `mayInterruptIfRunning`.
    bool cancel(bool mayInterruptIfRunning) const { return core().cancel(mayInterruptIfRunning); }

    /// Whether it has succeeded, failed or been cancelled.
    bool isDone() const { return core().isDone(); }

    /// Whether it was cancelled.
    bool isCancelled() const { return state() == FutureState::CANCELLED; }

    /// How it has ended, if it has.
    FutureState state() const { return core().state(); }

    /// What the task threw.
    /// @throws IllegalStateException unless the state is FAILED
    std::exception_ptr exceptionNow() const { return core().failureNow(); }

    /// The state in Java's words, such as "Future@5a1c[Completed normally]".
    std::string toString() const;

    /// False for null.
    explicit operator bool() const noexcept { return static_cast<bool>(node_); }

    /// Equal for handles that are equal.
    std::size_t hashCode() const noexcept { return reinterpret_cast<std::size_t>(node_.get()); }

    /// Whether these are one future.
    friend bool operator==(const AnyFuture& left, const AnyFuture& right) noexcept {
        return left.node_.get() == right.node_.get();
    }

protected:
    /// @cond
    explicit AnyFuture(detail::Observer<detail::FutureCore> node) noexcept : node_(std::move(node)) {}
    detail::FutureCore& core() const { return *detail::requireNonNull(node_, "the future"); }
    /// @endcond

private:
    friend struct detail::Access;

    detail::Observer<detail::FutureCore> node_;
};

}  // namespace juc

/// @cond
template <std::derived_from<juc::AnyFuture> Future>
struct std::hash<Future> {
    std::size_t operator()(const juc::AnyFuture& future) const noexcept { return future.hashCode(); }
};
/// @endcond
