#include <juc/detail/base/ScopeGuard.hpp>
#include <juc/detail/executor/Continuation.hpp>

namespace juc::detail {

/// A call of post() in progress.
struct Continuation::Post {
    /// Whether anything but the parameter of `execute` can own the task.
    bool isTaskCaptured() const noexcept { return !*argument || !Access::node(*argument)->isUnshared(); }

    const Executor* executor;
    const Runnable* argument = nullptr;
};

JUC_THREAD_WORD Continuation::Post* Continuation::currentPost = nullptr;

void Continuation::post(Executor& executor, Runnable task) {
    Access::node(task)->markAsContinuation();
    Post call{&executor};
    const ScopeGuard restore([outer = std::exchange(currentPost, &call)] { currentPost = outer; });
    try {
        executor.execute(Access::make<Runnable>(std::move(Access::node(task)), call.argument));
    } catch (const RejectedExecutionException&) {  // NOLINT(bugprone-empty-catch): Asio would abort the process.
    }
}

void Continuation::flagIfWrapper(const Runnable& task, const Executor& pool) noexcept {
    const bool isUnwrapped = task.as<Continuation>() != nullptr;
    if (!isUnwrapped && !currentPost->isTaskCaptured()) return;
    Access::node(task)->markAsContinuation();
    if (isUnwrapped || &pool == currentPost->executor) currentPost = nullptr;
}

void Continuation::run() {
    const ScopeGuard restore([outer = std::exchange(currentPost, nullptr)] { currentPost = outer; });
    resume();
}

}  // namespace juc::detail
