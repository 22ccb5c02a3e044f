#pragma once

#include <juc/Callable.hpp>
#include <juc/Executor.hpp>
#include <juc/Future.hpp>
#include <juc/detail/executor/Batch.hpp>

#include <initializer_list>
#include <vector>

namespace juc {

namespace detail {
class Forwarding;
}

/// An executor that gives futures, and that can be shut down.
///
/// An ExecutorService of your own overrides execute() and the five pure virtual methods here; the rest goes through
/// them. Every way of submitting throws what execute() does.
class JUC_API ExecutorService : public Executor {
public:
    /// Runs `task`, and gives its result or exception through a future: `Future<void>` if it returns nothing.
    template <TaskBody F>
    Future<ResultOf<F>> submit(F&& task) {
        detail::NewTask made = detail::newTask<ResultOf<F>>(std::forward<F>(task));
        submitTask(made);
        return detail::Access::make<Future<ResultOf<F>>>(std::move(made.future));
    }

    /// Runs `task`, and gives `result` through the future when it has returned.
    template <std::move_constructible T>
    Future<T> submit(Runnable task, T result) {
        return submit(detail::RunnableWithResult<T>(std::move(task), std::move(result)));
    }

    /// @cond
    template <class F>
        requires(!TaskBody<F>)
    void submit(F&& /*task*/) {
        static_assert(detail::misuse<F>,
                      "a task takes no arguments, or one std::stop_token: capture what it needs in a lambda");
    }

    template <class F, class... Args>
        requires(!std::convertible_to<F, Runnable> && sizeof...(Args) > 0)
    void submit(F&& /*function*/, Args&&... /*args*/) {
        static_assert(sizeof...(Args) == 0,
                      "submit does not pass arguments on: write submit([=] { return function(args); })");
    }
    /// @endcond

    /// @name Running a batch
    /// Runs all of `tasks`, a range of callables or `<T>({a, b})`, and returns their futures in order, all done.
    /// Those not done after `timeout`, or when an exception leaves, are cancelled and interrupted. Such a task may
    /// still be running on return, so it must own what it uses. Tasks are copied, or moved out of a temporary
    /// container.
    /// @throws InterruptedException
    /// @{
    template <class T = detail::Deduced, detail::TaskRange Tasks>
    std::vector<Future<detail::BatchResult<T, Tasks>>> invokeAll(Tasks&& tasks,
                                                                 Duration timeout = Duration::forever()) {
        using Result = detail::BatchResult<T, Tasks>;
        return detail::Batch::of<Result>(std::forward<Tasks>(tasks)).template invokeAll<Result>(*this, timeout);
    }

    template <class T>
    std::vector<Future<T>> invokeAll(std::initializer_list<Callable<T>> tasks,
                                     Duration timeout = Duration::forever()) {
        return detail::Batch::of<T>(tasks).template invokeAll<T>(*this, timeout);
    }

    template <class T = detail::Deduced, detail::TaskRange Tasks>
    std::vector<Future<detail::BatchResult<T, Tasks>>> invokeAll(Tasks&& tasks, std::int64_t timeout,
                                                                 TimeUnit unit) {
        return invokeAll<T>(std::forward<Tasks>(tasks), {timeout, unit});
    }

    template <class T>
    std::vector<Future<T>> invokeAll(std::initializer_list<Callable<T>> tasks, std::int64_t timeout,
                                     TimeUnit unit) {
        return invokeAll<T>(tasks, {timeout, unit});
    }
    /// @}

    /// @name Racing a batch
    /// Runs `tasks` until one returns, and gives its result. The others are cancelled and interrupted, and may
    /// still be running on return.
    /// @throws ExecutionException with the last failure, if none succeeds
    /// @throws TimeoutException if none succeeds within `timeout`
    /// @throws IllegalArgumentException if there are no tasks
    /// @throws InterruptedException
    /// @{
    template <class T = detail::Deduced, detail::TaskRange Tasks>
    detail::BatchResult<T, Tasks> invokeAny(Tasks&& tasks, Duration timeout = Duration::forever()) {
        using Result = detail::BatchResult<T, Tasks>;
        return detail::Batch::of<Result>(std::forward<Tasks>(tasks)).template invokeAny<Result>(*this, timeout);
    }

    template <class T>
    T invokeAny(std::initializer_list<Callable<T>> tasks, Duration timeout = Duration::forever()) {
        return detail::Batch::of<T>(tasks).template invokeAny<T>(*this, timeout);
    }

    template <class T = detail::Deduced, detail::TaskRange Tasks>
    detail::BatchResult<T, Tasks> invokeAny(Tasks&& tasks, std::int64_t timeout, TimeUnit unit) {
        return invokeAny<T>(std::forward<Tasks>(tasks), {timeout, unit});
    }

    template <class T>
    T invokeAny(std::initializer_list<Callable<T>> tasks, std::int64_t timeout, TimeUnit unit) {
        return invokeAny<T>(tasks, {timeout, unit});
    }
    /// @}

    /// Refuses new tasks, and lets those already accepted run. It does not wait.
    virtual void shutdown() = 0;

    /// Refuses new tasks, interrupts the running ones, and returns those that had not started. It does not wait.
    /// Dropping a returned task cancels its future.
    virtual std::vector<Runnable> shutdownNow() = 0;

    /// Whether shutdown() or shutdownNow() has been called.
    virtual bool isShutdown() const = 0;

    /// Whether it has been shut down, and every task has ended.
    virtual bool isTerminated() const = 0;

    /// Waits at most `timeout` for termination, and returns whether it came.
    /// @throws InterruptedException
    virtual bool awaitTermination(Duration timeout) = 0;

    /// The same, with Java's arguments.
    bool awaitTermination(std::int64_t timeout, TimeUnit unit) { return awaitTermination({timeout, unit}); }

    /// Shuts down and waits for termination. An interrupt turns that into shutdownNow(), and stays pending.
    /// @throws IllegalStateException on one of the pool's own workers, where it could never return
    virtual void close();

private:
    friend class detail::Forwarding;

    /// Starts the task that submit() has just created. A scheduler replaces it with a timer.
    virtual void submitTask(detail::NewTask& task) { execute(std::move(task.runnable)); }
};

}  // namespace juc
