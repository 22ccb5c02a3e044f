#pragma once

#include <juc/CompletionStage.hpp>
#include <juc/detail/base/ExceptionValue.hpp>
#include <juc/detail/base/Ranges.hpp>

namespace juc {
namespace detail {

template <class First = void, class... Rest>
struct SharedType : std::conditional<(std::same_as<First, Rest> && ...), First, void> {};

template <class Futures>
concept StageRange = Range<Futures> && Completable<ItemOf<Futures>>;

template <StageRange Futures>
std::vector<Stage*> stagesOf(Futures& futures) {
    std::vector<Stage*> stages;
    if constexpr (requires { std::size(futures); }) stages.reserve(std::size(futures));
    for (auto& future : futures) stages.push_back(&detail::stageOf(future));
    return stages;
}

}  // namespace detail

/// A future that anybody can complete, and that other stages can be chained to: see CompletionStage and Future for
/// those methods. It is a copyable handle, and call the static methods as `CompletableFuture<>::supplyAsync(f)`.
///
/// The first completion wins. get() wraps a failure in ExecutionException, and join() in CompletionException.
/// cancel() only completes the future: it interrupts nobody. Chains and loops of any length take bounded stack, to
/// complete and to free.
template <class T = void>
class CompletableFuture final : public CompletionStage<T> {
public:
    using CompletionStage<T>::defaultExecutor;

    /// A new, incomplete future.
    CompletableFuture() : CompletableFuture(detail::SourceStage<T>::make()) {}

    /// There is no null CompletableFuture to test for: use `std::optional<CompletableFuture<T>>`.
    template <class UseInstead = std::optional<CompletableFuture>>
    explicit operator bool() const = delete;  // never null: use std::optional<CompletableFuture<T>>

    /// A future of what `supplier` returns on `executor`. If `supplier` takes a std::stop_token, that is stopped
    /// when the future is cancelled, times out or is otherwise completed first.
    /// @throws RejectedExecutionException if the executor does
    template <TaskBody F>
    static CompletableFuture<ResultOf<F>> supplyAsync(F supplier, ExecutorRef<> executor = defaultExecutor()) {
        return detail::Access::make<CompletableFuture<ResultOf<F>>>(
            detail::newSupplierStage<ResultOf<F>>(supplier, std::move(executor)).launch());
    }

    /// The same, without a result.
    template <TaskBody F>
    static CompletableFuture<void> runAsync(F task, ExecutorRef<> executor = defaultExecutor()) {
        return detail::Access::make<CompletableFuture<void>>(
            detail::newSupplierStage<void>(task, std::move(executor)).launch());
    }

    /// A future that has `value`. It is of type `T`, or for `CompletableFuture<>` of the value's own type.
    template <class Value, class Result = std::conditional_t<std::is_void_v<T>, std::decay_t<Value>, T>>
        requires std::convertible_to<Value, Result>
    static CompletableFuture<Result> completedFuture(Value&& value) {
        CompletableFuture<Result> future;
        future.complete(std::forward<Value>(value));
        return future;
    }

    /// A void future that is done.
    static CompletableFuture<void> completedFuture() { return allOf(); }

    /// A future that has failed with `error`.
    template <ExceptionValue Error>
    static CompletableFuture failedFuture(const Error& error) {
        CompletableFuture future;
        future.completeExceptionally(error);
        return future;
    }

    /// @name allOf
    /// A future that is done when all of `futures` are. It fails like the first of them, in order, that has failed.
    /// @{
    template <detail::Completable... Futures>
    static CompletableFuture<void> allOf(const Futures&... futures) {
        return detail::passOn<void>(std::array<detail::Stage*, sizeof...(Futures)>{&detail::stageOf(futures)...},
                                    detail::TriggerMode::FOR_ALL);
    }
    template <detail::StageRange Futures>
    static CompletableFuture<void> allOf(Futures&& futures) {
        return detail::passOn<void>(detail::stagesOf(futures), detail::TriggerMode::FOR_ALL);
    }
    /// @}

    /// @name anyOf
    /// A future that ends as the first of `futures` to end does; with none, never. It has their type, or void if
    /// they differ.
    /// @{
    template <detail::Completable... Futures,
              class R = typename detail::SharedType<typename Futures::ResultType...>::type>
    static CompletableFuture<R> anyOf(const Futures&... futures) {
        return detail::passOn<R>(std::array<detail::Stage*, sizeof...(Futures)>{&detail::stageOf(futures)...},
                                 detail::TriggerMode::FOR_ANY);
    }
    template <detail::StageRange Futures, class R = typename detail::ItemOf<Futures>::ResultType>
    static CompletableFuture<R> anyOf(Futures&& futures) {
        return detail::passOn<R>(detail::stagesOf(futures), detail::TriggerMode::FOR_ANY);
    }
    /// @}

    /// An executor that passes each task to `executor` after `delay`.
    static std::shared_ptr<Executor> delayedExecutor(Duration delay, ExecutorRef<> executor = defaultExecutor()) {
        return detail::newDelayedExecutor(delay, std::move(executor));
    }

    /// The same, with Java's arguments.
    static std::shared_ptr<Executor> delayedExecutor(std::int64_t delay, TimeUnit unit,
                                                     ExecutorRef<> executor = defaultExecutor()) {
        return delayedExecutor({delay, unit}, std::move(executor));
    }

    /// Gives the future `value`, runs its dependents, and returns true; unless it is done already.
    template <class Value = T>
        requires std::convertible_to<Value, T>
    bool complete(Value&& value) const {
        return settle([&]() -> T { return std::forward<Value>(value); });
    }

    /// The same for void.
    bool complete() const
        requires std::is_void_v<T>
    {
        return settle([] {});
    }

    /// The same with a failure.
    /// @throws NullPointerException if `error` is a null exception_ptr
    /// @throws IllegalArgumentException if it is a base part of an object that would be sliced
    template <ExceptionValue Error>
    bool completeExceptionally(const Error& error) const {
        const auto stage = detail::Observer<detail::Stage>::share(this->stage());
        return stage->postComplete(stage->fail(detail::toExceptionPtr(error)));
    }

    /// @cond
    template <std::same_as<std::exception> Error>
    bool completeExceptionally(const Error& /*error*/) const {
        static_assert(ExceptionValue<Error>,
                      "a std::exception would lose its type and message: pass std::current_exception()");
        return false;
    }
    /// @endcond

    /// Completes this future with what `supplier` returns on `executor`, and returns it.
    template <TaskBody F>
        requires std::is_void_v<T> || std::convertible_to<ResultOf<F>, T>
    CompletableFuture completeAsync(F supplier, ExecutorRef<> executor = defaultExecutor()) const {
        detail::Stage& target = this->stage();
        detail::newSupplierStage<T>(supplier, std::move(executor)).launchFor(target);
        return *this;
    }

    /// @name Deadlines
    /// Unless it is done within `timeout`, this future fails with TimeoutException, or gets `value`. Its dependents
    /// then run on the one delay thread, so they should be brief or Async. Each returns this future.
    /// @{
    CompletableFuture orTimeout(Duration timeout) const {
        detail::failOnTimeout(this->stage(), timeout);
        return *this;
    }
    template <class Value = T>
        requires std::convertible_to<Value, T>
    CompletableFuture completeOnTimeout(Value&& value, Duration timeout) const {
        detail::onTimeout(this->stage(), timeout, [self = *this, kept = T(std::forward<Value>(value))]() mutable {
            self.complete(std::move(kept));
        });
        return *this;
    }
    CompletableFuture completeOnTimeout(Duration timeout) const
        requires std::is_void_v<T>
    {
        detail::onTimeout(this->stage(), timeout, [self = *this] { self.complete(); });
        return *this;
    }
    CompletableFuture orTimeout(std::int64_t timeout, TimeUnit unit) const { return orTimeout({timeout, unit}); }
    template <class Value = T>
        requires std::convertible_to<Value, T>
    CompletableFuture completeOnTimeout(Value&& value, std::int64_t timeout, TimeUnit unit) const {
        return completeOnTimeout(std::forward<Value>(value), {timeout, unit});
    }
    /// @}

    /// @name join
    /// Waits for the result, as get() does, but an interrupt only stays pending.
    /// @throws CompletionException if the future has failed
    /// @throws CancellationException if it was cancelled
    /// @{
    detail::ResultRef<T> join() const& {
        this->stage().join();
        return this->resultRef();
    }
    T join() const&& {
        this->stage().join();
        return this->resultValue();
    }
    /// @}

    /// @name getNow
    /// The result of join() if the future is done, or else `valueIfAbsent`. A move-only result can only be moved
    /// out of an rvalue future; on a named one, use isDone() and join().
    /// @{
    template <class Value = T>
        requires std::convertible_to<Value, T> && detail::Copyable<T>
    T getNow(Value&& valueIfAbsent) const& {
        return std::move(*this).getNow(std::forward<Value>(valueIfAbsent));
    }
    template <class Value = T>
        requires std::convertible_to<Value, T>
    T getNow(Value&& valueIfAbsent) const&& {
        if (this->isDone()) return std::move(*this).join();
        return std::forward<Value>(valueIfAbsent);
    }
    /// @}

    /// Whether it has failed or been cancelled.
    bool isCompletedExceptionally() const { return this->state() > FutureState::SUCCESS; }

    /// A stage that ends as this one does. Completing the copy does not touch this one.
    CompletableFuture copy() const {
        return detail::passOn<T>(std::array{&this->stage()}, detail::TriggerMode::FOR_ALL);
    }

private:
    friend struct detail::Access;

    explicit CompletableFuture(detail::Observer<detail::Stage> node) noexcept
        : CompletionStage<T>(std::move(node)) {}

    template <class Make>
    bool settle(Make make) const {
        // A thread that sees the result may destroy this very handle, while this one is still returning.
        const auto stage = detail::Observer<detail::Stage>::share(this->stage());
        return !stage->isDone() && stage->postComplete(detail::succeedWith<T>(*stage, make));
    }
};

}  // namespace juc
