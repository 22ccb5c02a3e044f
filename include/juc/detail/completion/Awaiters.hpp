#pragma once

#include <juc/CompletableFuture.hpp>

#include <coroutine>

namespace juc::detail {

template <class T>
class StagePromise;

class JUC_API FutureAwaiter : private Listener {
public:
    explicit FutureAwaiter(AnyFuture future) : future_(std::move(requireNonNull(future, "the future"))) {}

    FutureAwaiter(const FutureAwaiter& other) noexcept : Listener(), future_(other.future_) {}

    /// A coroutine of the user's own type can be destroyed while it is suspended.
    ~FutureAwaiter() {
        if (coroutine_) Access::node(future_)->removeListener(*this, FutureCore::Kept::YES);
    }

    bool await_ready() const;

    bool await_suspend(std::coroutine_handle<> coroutine) noexcept {
        coroutine_ = coroutine;
        return Access::node(future_)->addListener(*this, FutureCore::Turn::FIRST);
    }

    /// A coroutine that returns a CompletableFuture has no other owner, so the awaited future owns it, as it owns a
    /// dependent stage. `future_` is null during the suspension, since it would form a cycle.
    template <class T>
    bool await_suspend(std::coroutine_handle<StagePromise<T>> coroutine) noexcept {
        coroutineStage_ = &detail::stageOf(coroutine.promise().get_return_object());
        return suspendAsDependent(coroutine);
    }

    void await_resume() const { Access::node(future_)->throwCauseUnlessSucceeded(); }

protected:
    AnyFuture future_;

private:
    bool suspendAsDependent(std::coroutine_handle<> coroutine) noexcept;
    Observer<FutureCore> onDone(FutureCore& source) noexcept override;
    void onOrphaned() noexcept override;
    HeldUp heldUp() const noexcept override { return {coroutineStage_, 1}; }

    std::coroutine_handle<> coroutine_;
    FutureCore* coroutineStage_ = nullptr;  // the coroutine's result, if that is a CompletableFuture
};

/// Runs `coroutine`, which is at its initial suspension point, until it suspends again or ends.
JUC_API void startCoroutine(std::coroutine_handle<> coroutine) noexcept;

/// Destroys `coroutine`, which has just tried to complete `stage` with `result`, and fires the stage's listeners.
JUC_API void finishCoroutine(std::coroutine_handle<> coroutine, Stage& stage, CompletionResult result) noexcept;

template <class T>
class ResultAwaiter final : public FutureAwaiter {
public:
    using FutureAwaiter::FutureAwaiter;

    T await_resume() {
        // The handle is lent, and not copied, since an awaiter that is kept can be awaited again.
        auto typed = Access::make<Future<T>>(std::move(Access::node(future_)));
        const ScopeGuard giveBack([&] { Access::node(future_) = std::move(Access::node(typed)); });
        return detail::resultOrCause(typed);
    }
};

class JUC_API ResumeOnAwaiter {
public:
    explicit ResumeOnAwaiter(ExecutorRef<> executor) noexcept : executor_(std::move(executor)) {}

    static bool await_ready() noexcept { return false; }
    void await_suspend(std::coroutine_handle<> coroutine);
    void await_resume() const;

private:
    class ResumeTask;

    std::exception_ptr submitResumeTask(std::coroutine_handle<> coroutine);

    ExecutorRef<> executor_;
    std::exception_ptr rejection_;
    bool isDiscarded_ = false;
};

template <class T>
struct ReturnedValue {
    template <std::convertible_to<T> Value = T>
    void return_value(Value&& value) {
        returned.value.emplace(std::forward<Value>(value));
    }

    ResultSlot<T> returned;
};

template <>
struct ReturnedValue<void> {
    static void return_void() noexcept {}

    ResultSlot<void> returned;
};

template <class T>
class StagePromise : public ReturnedValue<T> {
public:
    CompletableFuture<T> get_return_object() const noexcept { return future_; }
    void unhandled_exception() noexcept { thrown_ = std::current_exception(); }

    static auto initial_suspend() noexcept {
        struct Start : std::suspend_always {
            static void await_suspend(std::coroutine_handle<> coroutine) noexcept { startCoroutine(coroutine); }
        };
        return Start();
    }

    static auto final_suspend() noexcept {
        struct Finish : std::suspend_always {
            static void await_suspend(std::coroutine_handle<StagePromise> coroutine) noexcept {
                StagePromise& promise = coroutine.promise();
                const CompletableFuture<T> future = std::move(promise.future_);
                Stage& stage = detail::stageOf(future);
                CompletionResult result = CompletionResult::NOT_COMPLETED;
                std::exception_ptr thrown = std::move(promise.thrown_);
                if (!thrown) thrown = tryInvoke([&] { result = stage.succeed(promise.returned.address()); });
                if (thrown) result = stage.failWrapped(std::move(thrown));
                detail::finishCoroutine(coroutine, stage, result);
            }
        };
        return Finish();
    }

private:
    CompletableFuture<T> future_;
    std::exception_ptr thrown_;
};

}  // namespace juc::detail
