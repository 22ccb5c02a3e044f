#pragma once

#include <juc/Callable.hpp>
#include <juc/detail/base/Copyable.hpp>
#include <juc/detail/future/FutureCore.hpp>

#include <optional>

namespace juc::detail {

/// A future that gets its result by running a callable: what `submit` makes.
class JUC_API TaskCore : public FutureCore {
public:
    void invoke() override;
    void invokeAndDrop() override;
    bool cancel(bool interrupt) override;
    void abandon() noexcept final;

protected:
    /// Starts with one owner and one observer.
    TaskCore() noexcept : FutureCore(2) {}

    /// Calls the callable, and stores its result or returns what it threw. That is caught as near as can be, since
    /// unwinding is slow.
    virtual std::exception_ptr compute() = 0;
    virtual void dropCallable() noexcept = 0;

    /// The callable, if it is itself a Runnable that may have a future.
    virtual Node* wrappedTask() noexcept = 0;

    virtual bool hasResultType() const noexcept = 0;

    bool claim() { return word().claim(Parker::current().getTaskContext()); }

    /// Runs `body` for the claimant, and returns the failure that it gives. If the thread exits in it, the future
    /// fails.
    std::exception_ptr attempt(FunctionRef<std::exception_ptr()> body);

    /// Ends the claim with `failure`, or with success if that is null. False if the task was cancelled meanwhile.
    bool finish(std::exception_ptr failure, Kept kept = Kept::NO) noexcept;

    /// cancel(), but for the listeners.
    FutureWord::Ended markCancelled(bool interrupt) noexcept;

    /// Fires the listeners if the task has `ended` just now, and returns whether it has.
    bool announce(FutureWord::Ended ended, Kept kept = Kept::NO) noexcept {
        if (ended.hasListeners()) [[unlikely]]
            fireListeners(kept);
        return static_cast<bool>(ended);
    }

private:
    friend class GeneralTimer;

    void retire() noexcept final;
    void run(Kept kept);
    FutureWord::Ended cancelInterrupting() noexcept;
};

/// Room for a result, or for none.
template <class T>
struct ResultSlot {
    template <class Make>
    void fill(Make&& make) {
        value.emplace(make());
    }

    void* address() noexcept { return std::addressof(*value); }

    std::optional<T> value;
};

template <>
struct ResultSlot<void> {
    template <class Make>
    void fill(Make&& make) {
        static_cast<void>(make());
    }

    static void* address() noexcept { return nullptr; }
};

template <class T, class F, std::derived_from<TaskCore> Base>
class TaskNode final : public Base {
public:
    template <class Source>
    TaskNode(std::in_place_t, Source&& source) : callable_(std::forward<Source>(source)) {}

    void* result() noexcept override { return result_.address(); }

private:
    ~TaskNode() override {}  // NOLINT(modernize-use-equals-default): the union would delete it.

    std::exception_ptr compute() override {
        const auto call = [this]() -> decltype(auto) { return Call<TaskMethod<F>, F>::on(callable_); };
        return tryInvoke([&] { result_.fill(call); });
    }

    void dropCallable() noexcept override { callable_.~F(); }

    void* find(const Query& query) noexcept override { return query.answer(callable_); }
    bool hasResultType() const noexcept override { return !std::is_void_v<T>; }

    Node* wrappedTask() noexcept override {
        if constexpr (JucHandle<F>) {
            return Access::node(callable_).get();
        } else {
            return nullptr;
        }
    }

    [[no_unique_address]] ResultSlot<T> result_;
    union {
        F callable_;  // it ends before the node does
    };
};

/// The two handles that a new task starts with.
struct NewTask {
    static NewTask adopt(TaskCore& node) noexcept {
        return {Access::make<Runnable>(Owner<RunnableNode>::adopt(&node)), Observer<FutureCore>::adopt(&node)};
    }

    Runnable runnable;
    Observer<FutureCore> future;
};

template <class T, std::derived_from<TaskCore> Base = TaskCore, class F>
[[gnu::always_inline]] inline NewTask newTask(F&& callable) {
    using Stored = std::decay_t<F>;
    detail::requireStorable<F>();
    if constexpr (SharesNodeWith<Stored, Runnable>) {
        return detail::newTask<T, Base>(Runnable(callable));
    } else if constexpr (std::is_constructible_v<Stored, F>) {
        if (isNull(callable)) throwNull("task");
        return NewTask::adopt(*new TaskNode<T, Stored, Base>(std::in_place, std::forward<F>(callable)));
    } else {
        return {};
    }
}

/// A Runnable with the result that it is to give.
template <class T>
class RunnableWithResult : public HandleBase {
public:
    RunnableWithResult(Runnable task, T result)
        : node_(std::move(requireNonNull(Access::node(task), "task"))), result_(std::move(result)) {}

    T call() {
        node_->invoke();
        if constexpr (Copyable<T>) {
            return result_;  // it may be called again
        } else {
            return std::move(result_);
        }
    }

    explicit operator bool() const noexcept { return true; }

private:
    friend struct Access;

    Owner<RunnableNode> node_;
    T result_;
};

}  // namespace juc::detail
