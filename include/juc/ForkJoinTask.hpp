#pragma once

#include <juc/Duration.hpp>
#include <juc/Exceptions.hpp>
#include <juc/FutureState.hpp>
#include <juc/detail/base/ExceptionValue.hpp>
#include <juc/detail/base/Ranges.hpp>
#include <juc/detail/forkjoin/TaskWord.hpp>
#include <juc/detail/task/Target.hpp>
#include <juc/make.hpp>

#include <array>
#include <span>
#include <vector>

namespace juc {

class ForkJoinPool;
class ForkJoinTask;

namespace detail {
class Forks;
class Job;
class TaskSignal;

/// A fork/join task, or a smart pointer to one.
template <class Task>
concept ForkJoinTaskRef =
    std::derived_from<std::remove_cvref_t<ObjectOf<std::remove_reference_t<Task>>>, ForkJoinTask>;

template <ForkJoinTaskRef Task>
auto& taskOf(Task& task) {
    if (isNull(task)) throwNull("task");
    return objectOf(task);
}
}  // namespace detail

/// A task that splits itself into others, on a ForkJoinPool. Derive from RecursiveTask or RecursiveAction.
///
/// There are two ways to split. invokeAll() borrows tasks, which may be on the stack, and is the faster. fork()
/// needs a task from juc::make, and keeps it alive until it has run. Outside a pool, both use the common pool.
///
/// A thread that waits for a task runs it if it is still in its own queue, or else helps with the task's
/// descendants, or else sleeps while a spare worker takes its place. It never runs an unrelated task.
class JUC_API ForkJoinTask : public std::enable_shared_from_this<ForkJoinTask>, public detail::SelfOwned {
public:
    virtual ~ForkJoinTask() {
        if (failure_ || signal_.load(std::memory_order_acquire) != nullptr) [[unlikely]]
            dropOutcome();
    }

    /// Queues the task for another worker to steal, or for join() to run.
    /// @throws IllegalStateException if it is not owned by a shared_ptr
    ForkJoinTask& fork();

    /// Takes the task back if it is the caller's latest fork and has not been stolen, and returns whether it did.
    bool tryUnfork();

    /// Waits until it is done. An interrupt only stays pending.
    /// @throws whatever the task threw, or CancellationException
    /// @throws RejectedExecutionException on a worker, if every worker is blocked and no spare can be started
    void join() {
        if (word_.load().holdsResult()) return;
        quietlyJoin();
        throwUnlessNormal();
    }

    /// Runs it here, and throws as join() does.
    void invoke() {
        quietlyInvoke();
        throwUnlessNormal();
    }

    /// @name As on a Future
    /// @{
    void get() { get(Duration::forever()); }
    void get(Duration timeout);
    void get(std::int64_t timeout, TimeUnit unit) { get({timeout, unit}); }
    bool isDone() const noexcept { return word_.load().isDone(); }
    bool isCancelled() const noexcept { return state() == FutureState::CANCELLED; }
    FutureState state() const noexcept { return word_.load().state(); }
    std::exception_ptr exceptionNow();
    /// @}

    /// Ends the task unless it is done, and returns whether it is cancelled. A running task goes on, and is not
    /// interrupted.
    bool cancel(bool mayInterruptIfRunning = false) noexcept;

    /// Fails the task with `error`, unless it is done.
    /// @throws NullPointerException if `error` is null
    void completeExceptionally(std::exception_ptr error);

    /// Fails the task with a copy of the exception object `error`, unless it is done.
    /// @throws IllegalArgumentException if `error` is a base part of an object that would be sliced
    template <ExceptionValue Error>
    void completeExceptionally(const Error& error) {
        completeExceptionally(detail::toExceptionPtr(error));
    }

    /// @name The same waits, without throwing the task's exception
    /// The timed one is interruptible, and returns whether the task is done.
    /// @{
    void quietlyJoin();
    bool quietlyJoin(Duration timeout);
    bool quietlyJoin(std::int64_t timeout, TimeUnit unit) { return quietlyJoin({timeout, unit}); }
    void quietlyInvoke();
    /// @}

    /// Whether it has returned.
    bool isCompletedNormally() const noexcept { return state() == FutureState::SUCCESS; }

    /// Whether it has thrown or been cancelled.
    bool isCompletedAbnormally() const noexcept { return state() > FutureState::SUCCESS; }

    /// What it threw, a CancellationException if it was cancelled, or else null.
    std::exception_ptr getException();

    /// Makes the task as new, once the pool has finished with it. No other thread may be using it.
    void reinitialize();

    /// @name invokeAll
    /// Runs the tasks, given by reference or by smart pointer, the first here and the rest as forks. If one throws,
    /// those that have not started are cancelled and its exception is rethrown. Either way none is still running on
    /// return.
    /// @{
    template <detail::ForkJoinTaskRef First, detail::ForkJoinTaskRef... Rest>
    static void invokeAll(First&& first, Rest&&... rest) {
        if constexpr (sizeof...(Rest) == 1) {
            invokeBoth(detail::taskOf(first), detail::taskOf(rest)...);
        } else {
            invokeEach(
                std::array<ForkJoinTask*, 1 + sizeof...(Rest)>{&detail::taskOf(first), &detail::taskOf(rest)...});
        }
    }

    template <detail::Range Tasks>
        requires detail::ForkJoinTaskRef<detail::ItemOf<Tasks>>
    static void invokeAll(Tasks&& tasks) {
        std::vector<ForkJoinTask*> all;
        if constexpr (requires { std::size(tasks); }) all.reserve(std::size(tasks));
        for (auto& task : tasks) all.push_back(&detail::taskOf(task));
        invokeEach(all);
    }
    /// @}

    /// The calling worker's pool, or null on any other thread, or once the pool has been destroyed.
    static ForkJoinPool* getPool() noexcept;

    /// Whether the caller is a worker of a ForkJoinPool.
    static bool inForkJoinPool() noexcept;

    /// How many of the calling worker's forks are still queued.
    static int getQueuedTaskCount() noexcept;

    /// By how many those exceed the idle workers that could steal them. A task may stop splitting above 3 or so.
    static int getSurplusQueuedTaskCount() noexcept;

    /// Runs tasks, or outside a pool waits, until the pool is quiescent.
    static void helpQuiesce();

protected:
    ForkJoinTask() noexcept = default;

    /// A copy is a new task, which has not run.
    ForkJoinTask(const ForkJoinTask& /*other*/) noexcept : ForkJoinTask() {}

    /// @cond
    ForkJoinTask& operator=(const ForkJoinTask&) = delete;

    void throwUnlessNormal() {
        if (!word_.load().holdsResult()) [[unlikely]]
            throwAbnormal();
    }

    void requireResult();
    void takeResult();
    void overrule(std::shared_ptr<void> result, std::exception_ptr error);

    bool hasOwnResult() const noexcept { return word_.load().holdsOwnResult(); }
    bool isOverruled() const noexcept { return word_.load().has(detail::TaskWord::OVERRULED); }
    void* overrulingResult() const noexcept;
    /// @endcond

private:
    friend class detail::Forks;
    friend class detail::Job;
    friend struct detail::Access;

    // These would not work on a task from juc::make, which is kept alive by HELD and ORPHANED in word_. Holding it
    // by a shared_ptr, like any other heap task, makes the benchmark row fork_join_made 60% slower.
    using enable_shared_from_this::shared_from_this;
    using enable_shared_from_this::weak_from_this;

    /// Calls compute(), and stores the result.
    virtual void exec() = 0;
    virtual void* result() noexcept = 0;

    static void invokeBoth(ForkJoinTask& first, ForkJoinTask& second);
    static void invokeEach(std::span<ForkJoinTask* const> tasks);
    [[noreturn]] void throwAbnormal();
    void dropOutcome() noexcept;

    void adoptByMake() noexcept { made_ = true; }
    void dispose() noexcept {
        if (!word_.load().has(detail::TaskWord::HELD) ||
            !word_.set(detail::TaskWord::ORPHANED).has(detail::TaskWord::HELD))
            delete this;
    }

    detail::TaskWord word_;
    detail::Atomic<std::uint32_t> dequeIndex_{0};  // the low bits of its last index in a worker's deque
    detail::Atomic<detail::TaskSignal*> signal_{nullptr};
    std::exception_ptr failure_;
    detail::Atomic<bool> lent_{false};  // a pool has borrowed it, and its owner must wait until this is false again
    bool made_ = false;
};

}  // namespace juc
