#pragma once

#include <juc/detail/future/TaskCore.hpp>

namespace juc::detail {

/// The result of an attempt to complete a stage. The caller fires the listeners, after it has left user code.
enum class CompletionResult { NOT_COMPLETED, COMPLETED, COMPLETED_WITH_LISTENERS };

/// The state of a CompletableFuture: a future that anybody can complete. Completers compete for the claim.
///
/// A stage that passes on another's failure, or a value that cannot be copied, refers to the stage that holds it.
class JUC_API Stage : public FutureCore {
public:
    bool cancel(bool interrupt) final;
    void takeResult() final;
    std::string toString() final;

    /// Moves from `value`, which points to the stage's type, if it wins.
    CompletionResult succeed(void* value);

    /// `completeExceptionally`: stores `error` as it is.
    CompletionResult fail(std::exception_ptr error);

    /// A stage's function threw: stores `error` inside a CompletionException, unless it is one.
    CompletionResult failWrapped(std::exception_ptr error) noexcept;

    /// Fires the listeners if need be, and returns whether the attempt was the one that completed the stage. The
    /// caller has a reference that no listener can drop.
    bool postComplete(CompletionResult result) noexcept;

    /// postComplete(), for a stage that has no inputs to detach from.
    void fireIfListened(CompletionResult result) noexcept {
        if (result == CompletionResult::COMPLETED_WITH_LISTENERS) fireListenersOfKept();
    }

    /// Completes the stage with the outcome of `source`, which is done, has the same type and has no other reader.
    void completeByMoving(Stage& source) noexcept;

    /// `join`: returns once there is a result to read, or else throws.
    void join();

    /// What a done stage gives to `handle`: null after success.
    std::exception_ptr error() noexcept;

    /// Says that a timer will complete the stage if nothing else does, so that waiting for it is no deadlock.
    void noteDeadline() noexcept { hasDeadline_.store(true, std::memory_order_relaxed); }

    /// Visits none if the stage has a deadline.
    void forEachAwaitedTask(FunctionRef<void(const FutureCore&)> visit) const override;

protected:
    using FutureCore::FutureCore;
    ~Stage() override;

    /// Ends with the value that `source` holds.
    CompletionResult shareValueOf(Stage& source) noexcept;
    Stage* origin() const noexcept { return origin_.get(); }

    /// Fails with the failure of `source`, wrapped once. If `isHandled`, no dependent reports it as unread.
    CompletionResult failLike(Stage& source, bool isHandled = false) noexcept;

    /// Completes the stage with the outcome of `source`, which is done.
    CompletionResult relay(Stage& source) noexcept;

    virtual void store(void* value) = 0;

    /// Ends with the value of `source`, which has the same type.
    virtual CompletionResult succeedLike(Stage& source) = 0;

    /// The stage is done, other than by its own run or the firing of one of its inputs, and its listeners have
    /// fired.
    virtual void onCompletedExternally() noexcept {}

private:
    enum class Kind : std::uint8_t { PLAIN, WRAPPED_HERE, COMPLETION, CANCELLED_HERE, CANCELLATION };

    void invoke() override {}
    std::exception_ptr readCause() final;
    [[noreturn]] void throwCancelled() final;

    /// False if the stage is done. It waits for a completer that is half-way, so that false always means isDone().
    bool claim() noexcept;
    CompletionResult publish(FutureState state) noexcept;
    CompletionResult failAs(Kind kind, std::exception_ptr error, Stage* origin, bool benign) noexcept;
    bool holdsCompletionException() const noexcept {
        return kind_ == Kind::WRAPPED_HERE || kind_ == Kind::COMPLETION;
    }

    Observer<Stage> origin_;
    Kind kind_ = Kind::PLAIN;
    Atomic<bool> hasDeadline_{false};
    // The failure is a cancellation, an expected interrupt or handled, so dependents are not reported either.
    bool benign_ = false;
};

/// The value of a stage of type `T` that has succeeded.
template <class T>
const T& valueOf(Stage& stage) {
    stage.requireResult();
    return *static_cast<const T*>(stage.result());
}

/// Adds room for a `T` to a kind of stage.
template <class T, class Base>
class WithValue : public Base {
public:
    void* result() final {
        Stage* holder = this->origin();
        if (holder == nullptr) return slot_.address();
        holder->requireResult();
        return holder->result();
    }

protected:
    using Base::Base;

private:
    void store(void* value) final {
        if constexpr (!std::is_void_v<T>) slot_.value.emplace(std::move(*static_cast<T*>(value)));
    }

    CompletionResult succeedLike(Stage& source) final {
        if constexpr (std::is_void_v<T>) {
            return this->succeed(nullptr);
        } else if constexpr (Copyable<T>) {
            T copy = detail::valueOf<T>(source);
            return this->succeed(std::addressof(copy));
        } else {
            return this->shareValueOf(source);
        }
    }

    [[no_unique_address]] ResultSlot<T> slot_;
};

/// A stage that depends on no other.
template <class T>
class SourceStage final : public WithValue<T, Stage> {
public:
    static Observer<Stage> make() { return Observer<Stage>::adopt(new SourceStage); }
};

/// Completes `stage`, which is of type `T`, with what `make` returns.
template <class T, class Make>
CompletionResult succeedWith(Stage& stage, Make&& make) {
    if constexpr (std::is_void_v<T>) {
        static_cast<void>(make());
        return stage.succeed(nullptr);
    } else {
        T value = make();
        return stage.succeed(std::addressof(value));
    }
}

}  // namespace juc::detail
