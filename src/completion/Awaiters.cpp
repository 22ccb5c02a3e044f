#include <juc/detail/completion/Awaiters.hpp>

#include "task/Trampoline.hpp"

namespace juc::detail {
namespace {

/// The frame around a call that may resume `coroutine`. The coroutine's last action before it returns to this frame
/// can be a tail call, which the frame's creator makes.
struct CoroutineFrame : Trampoline {
    CoroutineFrame(std::coroutine_handle<> resumed, Observer<FutureCore>* completedSlot,
                   const PendingWork* pendingWork = nullptr) noexcept
        : Trampoline(Kind::COROUTINE, pendingWork), coroutine(resumed), completed(completedSlot) {}

    /// Returns the innermost frame if it is for `resumed`, and null otherwise.
    static const CoroutineFrame* find(std::coroutine_handle<> resumed) noexcept {
        const auto* frame = static_cast<const CoroutineFrame*>(findInnermost(Kind::COROUTINE));
        return frame != nullptr && frame->coroutine == resumed ? frame : nullptr;
    }

    const std::coroutine_handle<> coroutine;
    Observer<FutureCore>* const completed;  // receives the coroutine's stage; null around a call of execute()
};

/// Returns the coroutine's stage if it has been completed and the caller has to fire its listeners.
Observer<FutureCore> resumeInFrame(std::coroutine_handle<> coroutine) noexcept {
    Observer<FutureCore> completed;
    const auto fireCompleted = [&] {
        if (completed) completed->fireListenersOfKept();
    };
    const Trampoline::PendingWork pendingWork(fireCompleted);
    {
        CoroutineFrame frame(coroutine, &completed, &pendingWork);
        coroutine.resume();
        frame.yieldJobsIfDeep();
    }
    return completed;
}

void resumeAndFire(std::coroutine_handle<> coroutine) noexcept {
    if (const auto completed = resumeInFrame(coroutine)) completed->fireListenersOfKept();
}

}  // namespace

void startCoroutine(std::coroutine_handle<> coroutine) noexcept {
    resumeAndFire(coroutine);
}

bool FutureAwaiter::await_ready() const {
    return future_.isDone() && !Trampoline::hasReachedDepth();
}

bool FutureAwaiter::suspendAsDependent(std::coroutine_handle<> coroutine) noexcept {
    coroutine_ = coroutine;
    // Dropping `source` may destroy the coroutine, and this object in it.
    Observer<FutureCore> source = std::move(Access::node(future_));
    if (source->addListener(*this, FutureCore::Turn::FIRST)) return true;
    Access::node(future_) = std::move(source);
    coroutine_ = {};
    return Trampoline::hasReachedDepth() && Trampoline::tryDefer([coroutine] { resumeAndFire(coroutine); });
}

Observer<FutureCore> FutureAwaiter::onDone(FutureCore& source) noexcept {
    if (!future_) Access::node(future_) = Observer<FutureCore>::share(source);
    return resumeInFrame(std::exchange(coroutine_, {}));
}

void FutureAwaiter::onOrphaned() noexcept {
    std::exchange(coroutine_, {}).destroy();
}

void finishCoroutine(std::coroutine_handle<> coroutine, Stage& stage, CompletionResult result) noexcept {
    const CoroutineFrame* frame = CoroutineFrame::find(coroutine);
    const auto fireListeners = [&] { stage.fireIfListened(result); };
    const Trampoline::PendingWork pendingWork(fireListeners);
    Trampoline::runDestructor([coroutine] { coroutine.destroy(); }, &pendingWork);
    if (result != CompletionResult::COMPLETED_WITH_LISTENERS) return;
    if (frame == nullptr || frame->completed == nullptr || *frame->completed) return fireListeners();
    *frame->completed = Observer<FutureCore>::share(stage);
}

/// Resumes the coroutine exactly once: when it is run, or else when it is destroyed.
class ResumeOnAwaiter::ResumeTask {
public:
    explicit ResumeTask(std::coroutine_handle<> coroutine) noexcept : coroutine_(coroutine) {}
    ResumeTask(ResumeTask&& other) noexcept : awaiter_(other.claimAwaiter()), coroutine_(other.coroutine_) {}

    ~ResumeTask() {
        if (ResumeOnAwaiter* awaiter = claimAwaiter()) {
            awaiter->isDiscarded_ = true;
            const CoroutineFrame frame(coroutine_, nullptr);
            coroutine_.resume();
        }
    }

    void run() {
        if (claimAwaiter() != nullptr) coroutine_.resume();
    }

    ResumeOnAwaiter* claimAwaiter() noexcept { return awaiter_.exchange(nullptr); }
    void setAwaiter(ResumeOnAwaiter& awaiter) noexcept { awaiter_.store(&awaiter); }

private:
    Atomic<ResumeOnAwaiter*> awaiter_{nullptr};
    std::coroutine_handle<> coroutine_;
};

// If an executor is running the coroutine inline, the next submission waits until that execute() has returned.
void ResumeOnAwaiter::await_suspend(std::coroutine_handle<> coroutine) {
    const auto submitLater = [this, coroutine] {
        if (std::exception_ptr rejection = submitResumeTask(coroutine)) {
            rejection_ = std::move(rejection);
            const CoroutineFrame frame(coroutine, nullptr);
            coroutine.resume();
        }
    };
    const CoroutineFrame* frame = CoroutineFrame::find(coroutine);
    const bool isInsideExecute = frame != nullptr && frame->completed == nullptr;
    if ((isInsideExecute || Trampoline::hasReachedDepth()) && Trampoline::tryDefer(submitLater)) return;
    if (const std::exception_ptr rejection = submitResumeTask(coroutine)) std::rethrow_exception(rejection);
}

// Unless this returns an exception, the coroutine, and this object in it, may have been destroyed.
std::exception_ptr ResumeOnAwaiter::submitResumeTask(std::coroutine_handle<> coroutine) {
    Runnable task;
    const ExecutorRef<> executor = std::move(executor_);
    std::exception_ptr thrown = tryInvoke([&] {
        task = ResumeTask(coroutine);
        task.as<ResumeTask>()->setAwaiter(*this);
        const CoroutineFrame frame(coroutine, nullptr);
        executor.execute(task);
    });
    return thrown && (!task || task.as<ResumeTask>()->claimAwaiter() != nullptr) ? thrown : nullptr;
}

void ResumeOnAwaiter::await_resume() const {
    if (rejection_) std::rethrow_exception(rejection_);
    if (isDiscarded_)
        throw CancellationException("the executor discarded the task that was to resume this coroutine");
}

}  // namespace juc::detail
