#pragma once

/// @file
/// `co_await` on any future and on a hop to an executor, and CompletableFuture as the result of a coroutine.
///
/// A coroutine that returns a CompletableFuture starts at once, and completes the future after its locals are
/// destroyed. An exception fails the future as one from a stage's function does. Cancelling the future does not
/// stop the coroutine. If the future that it awaits loses its last handle before it is done, the coroutine is
/// destroyed, and its own future stays incomplete.

#include <juc/CompletableFuture.hpp>
#include <juc/detail/completion/Awaiters.hpp>

#include <coroutine>

namespace juc {

/// Suspends until `future` is done, and resumes on the thread that completes it. It gives the result by value, as
/// get() on a temporary does; or throws what the task itself threw, or CancellationException.
/// `co_await std::move(future)` leaves `future` null.
template <class T>
auto operator co_await(Future<T> future) {
    return detail::ResultAwaiter<T>(std::move(future));
}

/// The same, without the result.
inline auto operator co_await(AnyFuture future) {
    return detail::FutureAwaiter(std::move(future));
}

/// `co_await resumeOn(pool)` goes on as a task on `executor`.
///
/// If the executor rejects the task, that exception is thrown in the coroutine. If it drops the task, the coroutine
/// resumes on the dropping thread with CancellationException.
[[nodiscard]] inline auto resumeOn(ExecutorRef<> executor) {
    return detail::ResumeOnAwaiter(std::move(executor));
}

}  // namespace juc

/// @cond
template <class T, class... Args>
struct std::coroutine_traits<juc::CompletableFuture<T>, Args...> {
    using promise_type = juc::detail::StagePromise<T>;
};
/// @endcond
