#pragma once

#include <juc/Executor.hpp>

namespace juc::detail {

/// The base of a task that continues work which was accepted earlier, such as an Asio handler. Rejecting it,
/// discarding it or running it on the caller would break that work. So its node has the flag
/// Node::isContinuation(), and a pool accepts a task with that flag even when it is full or shutting down.
///
/// An override of Executor::execute may replace the task with a wrapper. A closure cannot be inspected, so the pool
/// infers which task is the wrapper: see propagateFlag().
class JUC_API Continuation : public Task {
public:
    /// Passes `task`, whose target is a Continuation, to `executor`. Destroys it if `executor` has stopped.
    static void post(Executor& executor, Runnable task);

    /// Sets the flag on `task`, which has just reached `pool`, if it may wrap the task of a post() that is in
    /// progress on the calling thread. That is so from the time that `execute` copies or moves its argument until
    /// either the unwrapped task reaches any pool, or a task reaches the executor that was passed to post().
    static void propagateFlag(const Runnable& task, const Executor& pool) noexcept {
        if (currentPost != nullptr) [[unlikely]]
            flagIfWrapper(task, pool);
    }

    static bool isFlagged(const Runnable& task) noexcept { return task && Access::node(task)->isContinuation(); }

    /// Calls resume(). If that happens inside post(), the tasks that it submits are not wrappers.
    void run() final;

private:
    struct Post;

    virtual void resume() = 0;

    static void flagIfWrapper(const Runnable& task, const Executor& pool) noexcept;

    static JUC_THREAD_WORD Post* currentPost;
};

}  // namespace juc::detail
