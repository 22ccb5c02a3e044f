// Forking, running and joining: the hot path of a split.

#include "forkjoin/Forks.hpp"

#include <juc/detail/base/ScopeGuard.hpp>

#include "forkjoin/ForkJoinCore.hpp"
#include "thread/Uncaught.hpp"

namespace juc {
namespace detail {

void Job::run() const {
    if (ForkJoinTask* forked = task()) return Forks::run(*forked, *this);
    if (const auto thrown = tryInvoke([this] { node()->invokeAndDrop(); })) {
        noteTaskFailure(node());
        reportUncaught(thrown);
    }
}

void Job::cancel(Job job) noexcept {
    if (ForkJoinTask* forked = job.task()) {
        forked->cancel();
        Forks::release(job);
    } else {
        Owner<RunnableNode>::adopt(job.node())->abandon();
    }
}

Job Forks::hold(ForkJoinTask& task, std::shared_ptr<ForkJoinTask> owner) {
    if (task.made_) return task.word_.set(TaskWord::HELD).has(TaskWord::HELD) ? Job() : Job::held(task);
    if (!owner) owner = task.weak_from_this().lock();
    if (!owner) {
        throw IllegalStateException(
            "fork() needs a task that it can keep alive: create it with juc::make<MyTask>(...), or use "
            "invokeAll(a, b)");
    }
    TaskSignal& signal = signalOf(task);
    if (task.word_.set(TaskWord::HELD).has(TaskWord::HELD)) return {};
    signal.self = std::move(owner);
    return Job::held(task);
}

Job Forks::lend(ForkJoinTask& task) noexcept {
    task.lent_.store(true, std::memory_order_relaxed);
    return Job::lent(task);
}

void Forks::release(Job job) noexcept {
    ForkJoinTask& task = *job.task();
    if (job.isLent()) return task.lent_.store(false, std::memory_order_release);
    const std::shared_ptr<ForkJoinTask> self = task.made_ ? nullptr : std::move(task.signal_.load()->self);
    if (task.word_.clear(TaskWord::HELD).has(TaskWord::ORPHANED)) delete &task;
}

inline void Forks::sendNear(Job job) {
    if (WorkQueue* queue = WorkQueue::current) [[likely]] {
        if (const std::int64_t top = queue->deque.top(); queue->deque.hasRoomAt(top)) [[likely]]
            return queue->pool.push(*queue, job, top);
    }
    send(job, nullptr);
}

void Forks::send(Job job, ForkJoinPool* pool) {
    WorkQueue* queue = WorkQueue::current;
    try {
        ForkJoinCore& core = pool == nullptr && queue != nullptr
                                 ? queue->pool
                                 : ForkJoinCore::of(pool != nullptr ? *pool : ForkJoinPool::commonPool());
        core.submit(job);
    } catch (...) {
        release(job);
        throw;
    }
}

void Forks::finish(ForkJoinTask& task, FutureState state, Job job) noexcept {
    const bool held = job && !job.isLent();
    const auto before = task.word_.finish(state, held ? TaskWord::HELD : TaskWord::Flag{});
    const bool isWatched = before.has(TaskWord::WATCHED);
    if (isWatched) Observer<TaskSignal>::share(task.signal_.load())->raise();
    if (held && !isWatched) {
        if (before.has(TaskWord::ORPHANED)) delete &task;
    } else if (job) {
        release(job);
    }
}

// Called in a catch clause. False for the unwinding of pthread_exit, which must go on.
bool Forks::noteFailure(ForkJoinTask& task) noexcept {
    const std::exception_ptr thrown = std::current_exception();
    task.failure_ = thrown ? thrown : threadExitFailure();
    if (isExpectedInterruption(thrown) || holds<CancellationException>(thrown))
        task.word_.set(TaskWord::FAILURE_READ);
    noteTaskFailure(&task);
    return thrown != nullptr;
}

inline bool Forks::runHere(ForkJoinTask& task, Job job, TaskWord::Flag expected) {
    bool threw = false;
    try {
        if (!task.isDone()) [[likely]]
            task.exec();
    } catch (...) {
        if (!noteFailure(task)) {
            finish(task, FutureState::FAILED, job);
            throw;
        }
        threw = true;
    }
    // After the catch clause has let go of the exception, which the joiner may be about to free.
    if (threw || !task.word_.trySucceed(expected)) [[unlikely]] {
        finish(task, threw ? FutureState::FAILED : FutureState::SUCCESS, job);
        return false;
    }
    if (expected != TaskWord::HELD && job) task.lent_.store(false, std::memory_order_release);
    return true;
}

void Forks::run(ForkJoinTask& task, Job job) {
    runHere(task, job, job && !job.isLent() ? TaskWord::HELD : TaskWord::Flag{});
}

FutureState Forks::end(ForkJoinTask& task, FutureState state, TaskWord::Flag flag) noexcept {
    while (true) {
        const auto seen = task.word_.load();
        if (seen.isDone()) return seen.state();
        // Once it is done the task may be destroyed, so the signal is fetched first.
        const auto signal =
            Observer<TaskSignal>::share(seen.has(TaskWord::WATCHED) ? task.signal_.load() : nullptr);
        if (!task.word_.tryFinish(seen, state, flag)) continue;
        if (signal) signal->raise();
        return state;
    }
}

// The word's order settles it: either the task ends after WATCHED is set and raises the signal, or this sees that
// it is done.
TaskSignal& Forks::signalOf(ForkJoinTask& task) {
    TaskSignal* signal = task.signal_.load();
    if (signal == nullptr) {
        auto made = Observer<TaskSignal>::adopt(new TaskSignal);
        if (task.signal_.compare_exchange_strong(signal, made.get())) signal = made.release();
    }
    if (task.word_.set(TaskWord::WATCHED).isDone()) signal->raise();
    return *signal;
}

Job Forks::takeBack(ForkJoinTask& task) noexcept {
    WorkQueue* queue = WorkQueue::current;
    return queue != nullptr ? queue->deque.remove(task, task.dequeIndex_.load(std::memory_order_relaxed)) : Job();
}

// A task that was cancelled while it was queued is taken out too, so that the pool releases it.
void Forks::join(ForkJoinTask& task) {
    if (const Job job = task.isDone() ? takeBack(task) : Job()) return release(job);
    await(task, Deadline::never(), Interruptible::NO);
}

WaitResult Forks::await(ForkJoinTask& task, Deadline deadline, Interruptible interruptible) {
    if (task.isDone()) return WaitResult::READY;
    if (interruptible == Interruptible::YES) throwIfInterrupted();
    if (WorkQueue* queue = WorkQueue::current; queue != nullptr && deadline.isNever()) {
        if (const Job job = takeBack(task))
            queue->isInRunnable ? queue->runInline(job, interruptible) : run(task, job);
        // Sleeping means finding a spare worker, which is worth spinning to avoid whatever the last spin came to.
        Job job;
        const auto isDoneOrHelpable = [&] {
            return task.isDone() || (job = queue->pool.stealDescendantOf(task, *queue));
        };
        while ((isDoneOrHelpable() || spinUntil(isDoneOrHelpable, deadline)) && job) {
            queue->runInline(std::exchange(job, Job()), interruptible);
        }
    }
    return task.isDone() ? WaitResult::READY : signalOf(task).await(deadline, interruptible);
}

// Being done does not free a lent task: a queue may still hold it, or its runner may still be raising the signal.
// Clearing lent_ is the pool's last touch.
void Forks::reclaim(ForkJoinTask& task, ForkJoinCore* pool) {
    if (const Job job = takeBack(task)) return run(task, job);
    // Without memory to sleep on, it polls: leaving is not an option.
    try {
        BlockingPolicy::retryWhileStarved([&] { await(task, Deadline::never(), Interruptible::NO); });
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    }
    // A task that was ended from outside may still be among the submissions, behind any amount of work.
    const bool wasSubmitted = pool != nullptr || WorkQueue::current == nullptr;
    if (wasSubmitted && (task.isCancelled() || task.isOverruled()) && task.lent_.load(std::memory_order_acquire)) {
        ForkJoinCore& holder = pool != nullptr ? *pool : ForkJoinCore::of(ForkJoinPool::commonPool());
        if (const Job job = holder.withdraw(task)) return release(job);
    }
    for (Backoff backoff; task.lent_.load(std::memory_order_acquire);) backoff.pause();
}

void Forks::withdrawAll(std::span<ForkJoinTask* const> tasks) noexcept {
    for (ForkJoinTask* task : tasks) {
        task->word_.set(TaskWord::FAILURE_READ);
        task->cancel();
    }
    for (ForkJoinTask* task : tasks) {
        if (task->lent_.load(std::memory_order_acquire)) reclaim(*task, nullptr);
    }
}

}  // namespace detail

using detail::Forks;
using detail::WorkQueue;

ForkJoinTask& ForkJoinTask::fork() {
    if (made_ && !word_.set(detail::TaskWord::HELD).has(detail::TaskWord::HELD)) [[likely]] {
        Forks::sendNear(detail::Job::held(*this));
    } else if (const detail::Job job = made_ ? detail::Job() : Forks::hold(*this, nullptr)) {
        Forks::send(job, nullptr);
    }
    return *this;
}

bool ForkJoinTask::tryUnfork() {
    WorkQueue* queue = WorkQueue::current;
    const detail::Job job = queue != nullptr ? queue->deque.remove(*this, queue->deque.top() - 1)
                                             : detail::ForkJoinCore::of(ForkJoinPool::commonPool()).withdraw(*this);
    if (job) Forks::release(job);
    return static_cast<bool>(job);
}

void ForkJoinTask::quietlyJoin() {
    WorkQueue* queue = WorkQueue::current;
    const auto job = detail::Job::held(*this);
    if (queue != nullptr && !queue->isInRunnable && queue->deque.takeIfTop(job)) [[likely]] {
        Forks::runHere(*this, job, detail::TaskWord::HELD);
    } else {
        Forks::join(*this);
    }
}

void ForkJoinTask::quietlyInvoke() {
    Forks::runHere(*this, {}, {});
}

void ForkJoinTask::invokeBoth(ForkJoinTask& first, ForkJoinTask& second) {
    const detail::Job job = Forks::lend(second);
    Forks::sendNear(job);
    try {
        if (!Forks::runHere(first, {}, {})) first.throwUnlessNormal();
    } catch (...) {
        Forks::withdrawAll(std::array{&second});
        throw;
    }
    if (WorkQueue::current == nullptr || !WorkQueue::current->deque.takeIfTop(job)) [[unlikely]] {
        Forks::reclaim(second, nullptr);
    } else if (Forks::runHere(second, job, {})) [[likely]] {
        return;
    }
    second.throwUnlessNormal();
}

void ForkJoinTask::invokeEach(std::span<ForkJoinTask* const> tasks) {
    std::size_t joined = 0;
    try {
        // Backwards, so that the next to be joined is always at the top.
        for (std::size_t index = tasks.size(); index > 1; --index) Forks::sendNear(Forks::lend(*tasks[index - 1]));
        for (; joined < tasks.size(); ++joined) {
            joined == 0 ? tasks[0]->quietlyInvoke() : Forks::reclaim(*tasks[joined], nullptr);
            tasks[joined]->throwUnlessNormal();
        }
    } catch (...) {
        Forks::withdrawAll(tasks.subspan(joined));
        throw;
    }
}

}  // namespace juc
