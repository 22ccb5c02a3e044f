#pragma once

#include <juc/ForkJoinTask.hpp>
#include <juc/detail/future/FutureCore.hpp>

#include "forkjoin/Job.hpp"

namespace juc::detail {

class ForkJoinCore;

/// What a task has only if it needs it: a future to sleep on, a reference to itself, and an outcome given from
/// outside.
class TaskSignal final : public FutureCore {
public:
    void raise() noexcept {
        if (word().finish(FutureState::SUCCESS).hasListeners()) fireListeners();
    }

    void* result() noexcept override { return nullptr; }
    bool cancel(bool /*interrupt*/) override { return false; }
    void invoke() override {}

    std::shared_ptr<ForkJoinTask> self;  // while a task that is not from juc::make is HELD
    Atomic<bool> overruling{false};      // the claim on the next two
    std::shared_ptr<void> value;
    std::exception_ptr error;
};

/// The steps of a fork/join task's life, for the pool.
class Forks {
public:
    /// Marks the task as a pool's, which keeps it alive; `owner` may be null. Returns null if it is some pool's
    /// already.
    /// @throws IllegalStateException if nothing can keep it alive
    static Job hold(ForkJoinTask& task, std::shared_ptr<ForkJoinTask> owner);
    static Job lend(ForkJoinTask& task) noexcept;

    /// Sends a job to `pool`, or with null to the caller's or the common one. If that throws, the task is no longer
    /// the pool's.
    static void send(Job job, ForkJoinPool* pool);

    /// Runs the task unless it is done. `job` is how it was queued, or null.
    static void run(ForkJoinTask& task, Job job);

    /// Ends the hold or the loan. The task may be gone afterwards.
    static void release(Job job) noexcept;

    static WaitResult await(ForkJoinTask& task, Deadline deadline, Interruptible interruptible);

    /// Waits until a task that was lent to `pool`, or with null to the caller's, is done and no worker touches it.
    static void reclaim(ForkJoinTask& task, ForkJoinCore* pool);

    /// A future with the task's outcome. It is made before `submit` is called, after which nothing may throw.
    static Observer<FutureCore> futureOf(std::shared_ptr<ForkJoinTask> task, FunctionRef<void()> submit);

    static TaskSignal& signalOf(ForkJoinTask& task);

    /// Ends the task from outside, unless it is done. Returns how it has ended.
    static FutureState end(ForkJoinTask& task, FutureState state, TaskWord::Flag flag = {}) noexcept;

private:
    friend class juc::ForkJoinTask;
    class View;

    /// The fast form of send().
    static inline void sendNear(Job job);

    /// The fast form of run(). `expected` is HELD if the job is, or else none. True means that the task has simply
    /// returned.
    static inline bool runHere(ForkJoinTask& task, Job job, TaskWord::Flag expected);
    static void finish(ForkJoinTask& task, FutureState state, Job job) noexcept;

    /// Takes the task out of the calling worker's deque, or returns null.
    static Job takeBack(ForkJoinTask& task) noexcept;

    static void join(ForkJoinTask& task);
    static bool noteFailure(ForkJoinTask& task) noexcept;

    /// Cancels and reclaims the tasks of an invokeAll that has failed.
    static void withdrawAll(std::span<ForkJoinTask* const> tasks) noexcept;
};

}  // namespace juc::detail
