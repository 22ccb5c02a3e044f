#pragma once

#include <juc/Executor.hpp>
#include <juc/FutureTask.hpp>
#include <juc/LinkedBlockingQueue.hpp>

namespace juc {

/// Runs tasks on an executor, and gives their futures back in the order that they become done, cancelled ones too.
///
/// It may be destroyed while its tasks are still running.
template <class T>
class ExecutorCompletionService {
public:
    /// Where done futures wait.
    using Queue = std::shared_ptr<BlockingQueue<Future<T>>>;

    /// A `completionQueue` of your own must have room for every future.
    /// @throws NullPointerException if either is null
    explicit ExecutorCompletionService(ExecutorRef<> executor,
                                       Queue completionQueue = std::make_shared<LinkedBlockingQueue<Future<T>>>())
        : executor_(std::move(executor)),
          done_(std::move(detail::requireNonNull(completionQueue, "completionQueue"))) {}

    /// Runs `task`. If the executor throws, its future never comes back.
    template <TaskBody F>
        requires std::constructible_from<FutureTask<T>, F>
    Future<T> submit(F&& task) {
        detail::NewTask made = detail::newTask<T>(std::forward<F>(task));
        auto enqueue = detail::newCallback<Future<T>>([done = done_](const Future<T>& future) {
            // Somebody may be waiting for this future, so it waits for memory if the queue needs some.
            for (detail::Backoff backoff;; backoff.pause()) {
                try {
                    return static_cast<void>(done->add(future));
                } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
                }
            }
        });
        executor_.execute(std::move(made.runnable));
        detail::Callback::attach(*made.future, std::move(enqueue));
        return detail::Access::make<Future<T>>(std::move(made.future));
    }

    /// Runs `task`, whose future then gives `result`.
    template <std::convertible_to<T> Result>
    Future<T> submit(Runnable task, Result&& result) {
        return submit(detail::RunnableWithResult<T>(std::move(task), std::forward<Result>(result)));
    }

    /// The next done future, waiting for one.
    /// @throws InterruptedException
    Future<T> take() { return done_->take(); }

    /// The next done future, if there is one now.
    std::optional<Future<T>> poll() { return done_->poll(); }

    /// The next done future, if there is one within `timeout`.
    /// @throws InterruptedException
    std::optional<Future<T>> poll(Duration timeout) { return done_->poll(timeout); }

    /// The same, with Java's arguments.
    std::optional<Future<T>> poll(std::int64_t timeout, TimeUnit unit) { return poll(Duration(timeout, unit)); }

private:
    ExecutorRef<> executor_;
    Queue done_;
};

/// Java's name for the interface.
template <class T>
using CompletionService = ExecutorCompletionService<T>;

}  // namespace juc
