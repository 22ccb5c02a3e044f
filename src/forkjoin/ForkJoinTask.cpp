// A fork/join task's outcome: reading it, giving it from outside, and showing it as a Future.

#include "base/Text.hpp"
#include "forkjoin/ForkJoinCore.hpp"
#include "forkjoin/Forks.hpp"
#include "thread/Uncaught.hpp"

namespace juc {

using detail::Forks;
using detail::TaskWord;
using detail::WorkQueue;

class detail::Forks::View final : public FutureCore, private Listener {
public:
    explicit View(std::shared_ptr<ForkJoinTask> task) : task_(std::move(task)) {
        excuseFailure();  // the task reports its own
        signalOf(*task_);
    }

    /// It does not allocate, since the signal has been made.
    void follow() noexcept {
        addObserver();
        TaskSignal& signal = signalOf(*task_);
        if (!signal.addListener(*this, Turn::FIRST)) onDone(signal);
    }

    bool cancel(bool /*interrupt*/) override {
        // A thread that sees it done may destroy the caller's handle.
        const auto keep = Observer<View>::share(this);
        const bool cancelled = !task_->isDone() && task_->cancel();
        mirror();
        return cancelled;
    }

    void* result() override {
        task_->requireResult();
        return task_->result();
    }

    void takeResult() override { task_->takeResult(); }

private:
    void invoke() override {}
    std::exception_ptr readCause() override { return task_->getException(); }

    WaitResult block(Deadline deadline, Interruptible interruptible) override {
        const WaitResult wake = Forks::await(*task_, deadline, interruptible);
        mirror();
        return wake;
    }

    Observer<FutureCore> onDone(FutureCore& /*source*/) noexcept override {
        mirror();
        dropObserver();
        return {};
    }

    void mirror() noexcept {
        if (task_->isDone() && word().finish(task_->state()).hasListeners()) fireListeners();
    }

    const std::shared_ptr<ForkJoinTask> task_;
};

detail::Observer<detail::FutureCore> Forks::futureOf(std::shared_ptr<ForkJoinTask> task,
                                                     FunctionRef<void()> submit) {
    auto view = Observer<View>::adopt(new View(std::move(task)));
    submit();
    view->follow();
    return Observer<FutureCore>::adopt(view.release());
}

bool ForkJoinTask::cancel(bool /*mayInterruptIfRunning*/) noexcept {
    return Forks::end(*this, FutureState::CANCELLED) == FutureState::CANCELLED;
}

void ForkJoinTask::completeExceptionally(std::exception_ptr error) {
    overrule(nullptr, std::move(detail::requireNonNull(error, "error")));
}

void ForkJoinTask::overrule(std::shared_ptr<void> result, std::exception_ptr error) {
    detail::TaskSignal& signal = Forks::signalOf(*this);
    if (signal.overruling.exchange(true)) return quietlyJoin();
    const FutureState outcome = error ? FutureState::FAILED : FutureState::SUCCESS;
    signal.value = std::move(result);
    signal.error = std::move(error);
    Forks::end(*this, outcome, TaskWord::OVERRULED);
}

void* ForkJoinTask::overrulingResult() const noexcept {
    return signal_.load()->value.get();
}

bool ForkJoinTask::quietlyJoin(Duration timeout) {
    return detail::checkWaitResult(
        Forks::await(*this, detail::Deadline::after(timeout), detail::Interruptible::YES));
}

void ForkJoinTask::get(Duration timeout) {
    if (!quietlyJoin(timeout)) throw TimeoutException("the task was not done within " + detail::toText(timeout));
    if (state() == FutureState::FAILED) throw ExecutionException(getException());
    throwUnlessNormal();
}

std::exception_ptr ForkJoinTask::getException() {
    if (isCancelled()) return std::make_exception_ptr(CancellationException("the task was cancelled"));
    if (state() != FutureState::FAILED) return nullptr;
    return word_.set(TaskWord::FAILURE_READ).has(TaskWord::OVERRULED) ? signal_.load()->error : failure_;
}

std::exception_ptr ForkJoinTask::exceptionNow() {
    if (state() != FutureState::FAILED) throw IllegalStateException("the task has not failed");
    return getException();
}

void ForkJoinTask::throwAbnormal() {
    if (const std::exception_ptr error = getException()) std::rethrow_exception(error);
    throw IllegalStateException("the result has been moved out of this task");
}

void ForkJoinTask::requireResult() {
    if (!isCompletedNormally()) throw IllegalStateException("the task has no result");
    throwUnlessNormal();
}

void ForkJoinTask::takeResult() {
    if (word_.set(TaskWord::RESULT_TAKEN).has(TaskWord::RESULT_TAKEN)) throwAbnormal();
}

void ForkJoinTask::dropOutcome() noexcept {
    if (state() == FutureState::FAILED && !word_.load().has(TaskWord::FAILURE_READ))
        detail::reportUnread(getException());
    failure_ = nullptr;
    if (detail::TaskSignal* signal = signal_.exchange(nullptr)) signal->dropObserver();
}

void ForkJoinTask::reinitialize() {
    if (word_.load().has(TaskWord::HELD)) quietlyJoin();
    // A worker may be the only one that could take a cancelled task out of the submissions.
    if (word_.load().has(TaskWord::HELD) && inForkJoinPool()) {
        if (const detail::Job job = WorkQueue::current->pool.withdraw(*this)) Forks::release(job);
    }
    for (detail::Backoff backoff; word_.load().has(TaskWord::HELD);) backoff.pause();
    dropOutcome();
    word_.reset();
}

ForkJoinPool* ForkJoinTask::getPool() noexcept {
    return inForkJoinPool() ? WorkQueue::current->pool.owner.load() : nullptr;
}

bool ForkJoinTask::inForkJoinPool() noexcept {
    return WorkQueue::current != nullptr;
}

int ForkJoinTask::getQueuedTaskCount() noexcept {
    return inForkJoinPool() ? WorkQueue::current->deque.size() : 0;
}

int ForkJoinTask::getSurplusQueuedTaskCount() noexcept {
    if (!inForkJoinPool()) return 0;
    const detail::ForkJoinCore& pool = WorkQueue::current->pool;
    const int active = std::max(pool.active(), 1);
    return getQueuedTaskCount() - std::max(pool.parallelism() - active, 0) / active;
}

void ForkJoinTask::helpQuiesce() {
    (inForkJoinPool() ? WorkQueue::current->pool : detail::ForkJoinCore::of(ForkJoinPool::commonPool()))
        .awaitQuiescence(Duration::forever(), detail::Interruptible::NO);
}

}  // namespace juc
