#pragma once

#include <juc/Future.hpp>
#include <juc/detail/completion/Combinators.hpp>

namespace juc {

/// The methods of CompletableFuture that make a new stage from this one. To call them, include that class's header.
///
/// A function receives the value as `const T&`, or nothing for void; a function without parameters may be a
/// Runnable or a Callable. On an rvalue future it may take a move-only value by value, as take() would. If it
/// throws, or if the stage before it has failed, the new stage fails with that exception inside exactly one
/// CompletionException; a cancellation is such a failure too.
///
/// The plain forms run the function on the thread that completes this stage, or on the caller if it is done
/// already. The `Async` forms run it on `executor`. If that rejects it the stage fails, and if it drops it the
/// stage is cancelled.
template <class T>
class CompletionStage : public Future<T> {
public:
    /// The common ForkJoinPool.
    static Executor& defaultExecutor() { return detail::defaultStageExecutor(); }

    /// @name thenApply
    /// A stage with the result of `function(value)`.
    /// @{
    template <detail::TakesValues<T> F, class R = detail::ValueResult<F, T>>
    CompletableFuture<R> thenApply(F function) const& {
        return detail::mapOne<R, T, 1>({&stage()}, detail::afterAll, {}, function);
    }
    template <detail::TakesValues<T> F, class R = detail::ValueResult<F, T>>
    CompletableFuture<R> thenApplyAsync(F function, ExecutorRef<> executor = defaultExecutor()) const& {
        return detail::mapOne<R, T, 1>({&stage()}, detail::afterAll, std::move(executor), function);
    }
    template <detail::ConsumesValues<T> F, class R = detail::ValueResult<F, detail::RvalueInput<T>>>
    CompletableFuture<R> thenApply(F function) const&& {
        return detail::mapOne<R, detail::RvalueInput<T>, 1>({&stage()}, detail::afterAll, {}, function);
    }
    template <detail::ConsumesValues<T> F, class R = detail::ValueResult<F, detail::RvalueInput<T>>>
    CompletableFuture<R> thenApplyAsync(F function, ExecutorRef<> executor = defaultExecutor()) const&& {
        return detail::mapOne<R, detail::RvalueInput<T>, 1>({&stage()}, detail::afterAll, std::move(executor),
                                                            function);
    }
    /// @}

    /// @name thenAccept
    /// A stage that calls `action(value)`.
    /// @{
    template <detail::TakesValues<T> F, class Void = void>
    CompletableFuture<Void> thenAccept(F action) const& {
        return detail::mapOne<Void, T, 1>({&stage()}, detail::afterAll, {}, action);
    }
    template <detail::TakesValues<T> F, class Void = void>
    CompletableFuture<Void> thenAcceptAsync(F action, ExecutorRef<> executor = defaultExecutor()) const& {
        return detail::mapOne<Void, T, 1>({&stage()}, detail::afterAll, std::move(executor), action);
    }
    template <detail::ConsumesValues<T> F, class Void = void>
    CompletableFuture<Void> thenAccept(F action) const&& {
        return detail::mapOne<Void, detail::RvalueInput<T>, 1>({&stage()}, detail::afterAll, {}, action);
    }
    template <detail::ConsumesValues<T> F, class Void = void>
    CompletableFuture<Void> thenAcceptAsync(F action, ExecutorRef<> executor = defaultExecutor()) const&& {
        return detail::mapOne<Void, detail::RvalueInput<T>, 1>({&stage()}, detail::afterAll, std::move(executor),
                                                               action);
    }
    /// @}

    /// @name thenRun
    /// A stage that calls `action()`.
    /// @{
    template <detail::TakesValues<void> F, class Void = void>
    CompletableFuture<Void> thenRun(F action) const {
        return detail::mapOne<Void, void, 1>({&stage()}, detail::afterAll, {}, action);
    }
    template <detail::TakesValues<void> F, class Void = void>
    CompletableFuture<Void> thenRunAsync(F action, ExecutorRef<> executor = defaultExecutor()) const {
        return detail::mapOne<Void, void, 1>({&stage()}, detail::afterAll, std::move(executor), action);
    }
    /// @}

    /// @name thenCompose
    /// A stage that ends as the CompletableFuture from `function(value)` does.
    /// @{
    template <detail::Continues<T> F>
    auto thenCompose(F function) const& {
        return detail::flatMap<T>(stage(), {}, function);
    }
    template <detail::Continues<T> F>
    auto thenComposeAsync(F function, ExecutorRef<> executor = defaultExecutor()) const& {
        return detail::flatMap<T>(stage(), std::move(executor), function);
    }
    template <detail::ConsumesValues<T> F>
    auto thenCompose(F function) const&& {
        return detail::flatMap<detail::RvalueInput<T>>(stage(), {}, function);
    }
    template <detail::ConsumesValues<T> F>
    auto thenComposeAsync(F function, ExecutorRef<> executor = defaultExecutor()) const&& {
        return detail::flatMap<detail::RvalueInput<T>>(stage(), std::move(executor), function);
    }
    /// @}

    /// @name thenCombine
    /// A stage with the result of `function(value, otherValue)`. It waits for both even if one fails.
    /// @{
    template <class U, detail::TakesValues<T, U> F, class R = detail::ValueResult<F, T, U>>
    CompletableFuture<R> thenCombine(const CompletionStage<U>& other, F function) const& {
        return detail::mapBoth<R, T, U>(with(other), {}, function);
    }
    template <class U, detail::TakesValues<T, U> F, class R = detail::ValueResult<F, T, U>>
    CompletableFuture<R> thenCombineAsync(const CompletionStage<U>& other, F function,
                                          ExecutorRef<> executor = defaultExecutor()) const& {
        return detail::mapBoth<R, T, U>(with(other), std::move(executor), function);
    }
    template <detail::CompletableRef Other, detail::ConsumesValues<T, Other> F,
              class R = detail::ValueResult<F, detail::RvalueInput<T>, detail::ForwardedInput<Other>>>
    CompletableFuture<R> thenCombine(Other&& other, F function) const&& {
        return detail::mapBoth<R, detail::RvalueInput<T>, detail::ForwardedInput<Other>>(with(other), {}, function);
    }
    template <detail::CompletableRef Other, detail::ConsumesValues<T, Other> F,
              class R = detail::ValueResult<F, detail::RvalueInput<T>, detail::ForwardedInput<Other>>>
    CompletableFuture<R> thenCombineAsync(Other&& other, F function,
                                          ExecutorRef<> executor = defaultExecutor()) const&& {
        return detail::mapBoth<R, detail::RvalueInput<T>, detail::ForwardedInput<Other>>(
            with(other), std::move(executor), function);
    }
    /// @}

    /// @name thenAcceptBoth
    /// A stage that calls `action(value, otherValue)`.
    /// @{
    template <class U, detail::TakesValues<T, U> F, class Void = void>
    CompletableFuture<Void> thenAcceptBoth(const CompletionStage<U>& other, F action) const& {
        return detail::mapBoth<Void, T, U>(with(other), {}, action);
    }
    template <class U, detail::TakesValues<T, U> F, class Void = void>
    CompletableFuture<Void> thenAcceptBothAsync(const CompletionStage<U>& other, F action,
                                                ExecutorRef<> executor = defaultExecutor()) const& {
        return detail::mapBoth<Void, T, U>(with(other), std::move(executor), action);
    }
    template <detail::CompletableRef Other, detail::ConsumesValues<T, Other> F, class Void = void>
    CompletableFuture<Void> thenAcceptBoth(Other&& other, F action) const&& {
        return detail::mapBoth<Void, detail::RvalueInput<T>, detail::ForwardedInput<Other>>(with(other), {},
                                                                                            action);
    }
    template <detail::CompletableRef Other, detail::ConsumesValues<T, Other> F, class Void = void>
    CompletableFuture<Void> thenAcceptBothAsync(Other&& other, F action,
                                                ExecutorRef<> executor = defaultExecutor()) const&& {
        return detail::mapBoth<Void, detail::RvalueInput<T>, detail::ForwardedInput<Other>>(
            with(other), std::move(executor), action);
    }
    /// @}

    /// @name runAfterBoth
    /// A stage that calls `action()` after both.
    /// @{
    template <class U, detail::TakesValues<void> F, class Void = void>
    CompletableFuture<Void> runAfterBoth(const CompletionStage<U>& other, F action) const {
        return detail::mapBoth<Void, void, void>(with(other), {}, action);
    }
    template <class U, detail::TakesValues<void> F, class Void = void>
    CompletableFuture<Void> runAfterBothAsync(const CompletionStage<U>& other, F action,
                                              ExecutorRef<> executor = defaultExecutor()) const {
        return detail::mapBoth<Void, void, void>(with(other), std::move(executor), action);
    }
    /// @}

    /// @name applyToEither
    /// thenApply() on whichever of the two is done first.
    /// @{
    template <detail::TakesValues<T> F, class R = detail::ValueResult<F, T>>
    CompletableFuture<R> applyToEither(const CompletionStage& other, F function) const& {
        return detail::mapOne<R, T>(with(other), detail::afterAny, {}, function);
    }
    template <detail::TakesValues<T> F, class R = detail::ValueResult<F, T>>
    CompletableFuture<R> applyToEitherAsync(const CompletionStage& other, F function,
                                            ExecutorRef<> executor = defaultExecutor()) const& {
        return detail::mapOne<R, T>(with(other), detail::afterAny, std::move(executor), function);
    }
    template <detail::ConsumesValues<T> F, class R = detail::ValueResult<F, detail::RvalueInput<T>>>
    CompletableFuture<R> applyToEither(const CompletionStage&& other, F function) const&& {
        return detail::mapOne<R, detail::RvalueInput<T>>(with(other), detail::afterAny, {}, function);
    }
    template <detail::ConsumesValues<T> F, class R = detail::ValueResult<F, detail::RvalueInput<T>>>
    CompletableFuture<R> applyToEitherAsync(const CompletionStage&& other, F function,
                                            ExecutorRef<> executor = defaultExecutor()) const&& {
        return detail::mapOne<R, detail::RvalueInput<T>>(with(other), detail::afterAny, std::move(executor),
                                                         function);
    }
    /// @}

    /// @name acceptEither
    /// thenAccept() on whichever of the two is done first.
    /// @{
    template <detail::TakesValues<T> F, class Void = void>
    CompletableFuture<Void> acceptEither(const CompletionStage& other, F action) const& {
        return detail::mapOne<Void, T>(with(other), detail::afterAny, {}, action);
    }
    template <detail::TakesValues<T> F, class Void = void>
    CompletableFuture<Void> acceptEitherAsync(const CompletionStage& other, F action,
                                              ExecutorRef<> executor = defaultExecutor()) const& {
        return detail::mapOne<Void, T>(with(other), detail::afterAny, std::move(executor), action);
    }
    template <detail::ConsumesValues<T> F, class Void = void>
    CompletableFuture<Void> acceptEither(const CompletionStage&& other, F action) const&& {
        return detail::mapOne<Void, detail::RvalueInput<T>>(with(other), detail::afterAny, {}, action);
    }
    template <detail::ConsumesValues<T> F, class Void = void>
    CompletableFuture<Void> acceptEitherAsync(const CompletionStage&& other, F action,
                                              ExecutorRef<> executor = defaultExecutor()) const&& {
        return detail::mapOne<Void, detail::RvalueInput<T>>(with(other), detail::afterAny, std::move(executor),
                                                            action);
    }
    /// @}

    /// @name runAfterEither
    /// thenRun() on whichever of the two is done first.
    /// @{
    template <class U, detail::TakesValues<void> F, class Void = void>
    CompletableFuture<Void> runAfterEither(const CompletionStage<U>& other, F action) const {
        return detail::mapOne<Void, void>(with(other), detail::afterAny, {}, action);
    }
    template <class U, detail::TakesValues<void> F, class Void = void>
    CompletableFuture<Void> runAfterEitherAsync(const CompletionStage<U>& other, F action,
                                                ExecutorRef<> executor = defaultExecutor()) const {
        return detail::mapOne<Void, void>(with(other), detail::afterAny, std::move(executor), action);
    }
    /// @}

    /// @name handle
    /// A stage with the result of `function(const T* valueOrNull, std::exception_ptr errorOrNull)`, however this
    /// one ends. For void, the function takes only the latter.
    /// @{
    template <detail::TakesOutcome<T> F>
    CompletableFuture<detail::OutcomeResult<F, T>> handle(F function) const {
        return detail::mapOutcome<T>(stage(), {}, function);
    }
    template <detail::TakesOutcome<T> F>
    CompletableFuture<detail::OutcomeResult<F, T>> handleAsync(F function,
                                                               ExecutorRef<> executor = defaultExecutor()) const {
        return detail::mapOutcome<T>(stage(), std::move(executor), function);
    }
    /// @}

    /// @name whenComplete
    /// A stage that calls `action`, with handle()'s arguments, and then ends as this one did. The action has read a
    /// failure, so that is not reported. If the action throws, that is the stage's failure; or, if there is a
    /// failure already, it goes to the uncaught-exception handler.
    /// @{
    template <detail::TakesOutcome<T> F>
    CompletableFuture<T> whenComplete(F action) const {
        return detail::observe<T>(stage(), {}, action);
    }
    template <detail::TakesOutcome<T> F>
    CompletableFuture<T> whenCompleteAsync(F action, ExecutorRef<> executor = defaultExecutor()) const {
        return detail::observe<T>(stage(), std::move(executor), action);
    }
    /// @}

    /// @name exceptionally
    /// A stage with this one's value, or after a failure with the result of `function(error)`.
    /// @{
    template <detail::Recovers<T> F>
    CompletableFuture<T> exceptionally(F function) const {
        return detail::recover<T>(stage(), {}, function);
    }
    template <detail::Recovers<T> F>
    CompletableFuture<T> exceptionallyAsync(F function, ExecutorRef<> executor = defaultExecutor()) const {
        return detail::recover<T>(stage(), std::move(executor), function);
    }
    /// @}

    /// @name exceptionallyCompose
    /// The same, for a function that returns a CompletableFuture.
    /// @{
    template <detail::Recovers<CompletionStage> F>
    CompletableFuture<T> exceptionallyCompose(F function) const {
        return detail::recoverWith<T>(stage(), {}, function);
    }
    template <detail::Recovers<CompletionStage> F>
    CompletableFuture<T> exceptionallyComposeAsync(F function, ExecutorRef<> executor = defaultExecutor()) const {
        return detail::recoverWith<T>(stage(), std::move(executor), function);
    }
    /// @}

    /// @cond
    template <class F>
        requires(!detail::TakesValues<F, T>)
    void thenApply(F /*function*/) const& {
        static_assert(detail::TakesValues<F, T>,
                      "a stage's function takes the value as const T& (or nothing, after a void stage); to take a "
                      "move-only value, call it on std::move(future)");
    }
    /// @endcond

    /// This very stage, with the methods that complete it.
    CompletableFuture<T> toCompletableFuture() const {
        return detail::Access::make<CompletableFuture<T>>(detail::Observer<detail::Stage>::share(stage()));
    }

protected:
    /// @cond
    explicit CompletionStage(detail::Observer<detail::Stage> node) noexcept : Future<T>(std::move(node)) {}
    detail::Stage& stage() const { return detail::stageOf(*this); }
    /// @endcond

private:
    std::array<detail::Stage*, 2> with(const AnyFuture& other) const { return {&stage(), &detail::stageOf(other)}; }
};

}  // namespace juc
