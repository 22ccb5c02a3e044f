#pragma once

// The handful of kinds of stage that CompletableFuture's methods come from.

#include <juc/detail/completion/Completion.hpp>

#include <functional>
#include <tuple>

namespace juc {
template <class T>
class CompletableFuture;
template <class T>
class CompletionStage;
}  // namespace juc

namespace juc::detail {

/// In place of an input's type `T`: the function receives the value as an rvalue.
template <class T>
struct Moved {
    using Type = T;
};

template <class T>
inline constexpr bool isMoved = false;
template <class T>
inline constexpr bool isMoved<Moved<T>> = true;

/// How an rvalue future passes a `T`. As for get(), only a move-only value is moved out.
template <class T>
using RvalueInput = std::conditional_t<std::is_void_v<T> || Copyable<T>, T, Moved<T>>;

/// The input for a future argument whose forwarding reference deduced `Future`.
template <class Future, class T = typename std::remove_cvref_t<Future>::ResultType>
using ForwardedInput = std::conditional_t<std::is_lvalue_reference_v<Future>, T, RvalueInput<T>>;

/// The arguments that stand for a value of type `T`: a reference to it, or none for void.
template <class T>
auto argumentsFrom(Stage& input) {
    if constexpr (std::is_void_v<T>) {
        return std::tuple();
    } else if constexpr (isMoved<T>) {
        auto& value = const_cast<typename T::Type&>(detail::valueOf<typename T::Type>(input));
        input.takeResult();
        return std::tuple<typename T::Type&&>(std::move(value));
    } else {
        return std::tuple<const T&>(detail::valueOf<T>(input));
    }
}

/// The arguments of `handle` and `whenComplete`.
template <class T>
auto outcomeFrom(Stage& input) {
    if constexpr (std::is_void_v<T>) {
        return std::tuple(input.error());
    } else {
        return std::tuple(
            input.state() == FutureState::SUCCESS ? std::addressof(detail::valueOf<T>(input)) : nullptr,
            input.error());
    }
}

template <class F, class Arguments>
struct Applied {};

template <class F, class... Args>
    requires std::invocable<F&, Args...>
struct Applied<F, std::tuple<Args...>> {
    using Type = std::remove_cvref_t<std::invoke_result_t<F&, Args...>>;
};

/// A Runnable, a Callable, or anything else that `submit` accepts and that is not a plain function.
template <class F>
concept NonInvocableTask = (!std::invocable<F&>) && TaskBody<F>;

template <NonInvocableTask F>
struct Applied<F, std::tuple<>> {
    using Type = ResultOf<F>;
};

template <class F, class... Args>
decltype(auto) applyFunction(F& function, std::tuple<Args...>&& arguments) {
    if constexpr (std::invocable<F&, Args...>) {
        return std::apply(function, std::move(arguments));
    } else {
        return Call<TaskMethod<F>, F>::on(function);
    }
}

/// What `F` returns for the values of futures of types `Inputs`.
template <class F, class... Inputs>
using ValueResult =
    typename Applied<F, decltype(std::tuple_cat(detail::argumentsFrom<Inputs>(std::declval<Stage&>())...))>::Type;

template <class F, class T>
using OutcomeResult = typename Applied<F, decltype(detail::outcomeFrom<T>(std::declval<Stage&>()))>::Type;

/// `F` takes the values of futures of types `Inputs`, each as `const T&`, and nothing for a void one.
template <class F, class... Inputs>
concept TakesValues = requires { typename ValueResult<F, Inputs...>; };

/// `F` takes the values only if those of rvalue futures are moved. `Input` is the type of the future whose method
/// is called; `Others` are the types of the future arguments, as their forwarding references deduce them.
template <class F, class Input, class... Others>
concept ConsumesValues = (!TakesValues<F, Input, typename std::remove_cvref_t<Others>::ResultType...>) &&
                         TakesValues<F, RvalueInput<Input>, ForwardedInput<Others>...>;

/// `F` takes `(const T* valueOrNull, std::exception_ptr)`, or only the latter for void.
template <class F, class T>
concept TakesOutcome = requires { typename OutcomeResult<F, T>; };

template <class Future>
concept Completable = std::derived_from<Future, CompletionStage<typename Future::ResultType>>;

template <class Future>
concept CompletableRef = Completable<std::remove_cvref_t<Future>>;

/// `F` takes the value of a future of type `T`, and returns a CompletableFuture.
template <class F, class T>
concept Continues = Completable<ValueResult<F, T>>;

/// `F` takes an exception_ptr, and returns a `Result`.
template <class F, class Result>
concept Recovers = std::is_invocable_r_v<Result, F&, std::exception_ptr>;

template <class Future>
Stage& stageOf(const Future& future) {
    return static_cast<Stage&>(*requireNonNull(Access::node(future), "the future"));
}

template <class T, std::size_t Count, class F>
CompletableFuture<T> dependOn(const std::array<Stage*, Count>& inputs, TriggerMode mode, OptionalExecutor executor,
                              F function) {
    auto* stage =
        new FunctionStage<T, std::array<Completion::InputListener, Count>, F>(mode, executor, std::move(function));
    return Access::make<CompletableFuture<T>>(stage->start(inputs));
}

template <class F>
F&& checkedFunction(F& function) {
    if (isNull(function)) throwNull("function");
    return std::move(function);
}

inline constexpr TriggerMode afterAll{TriggerMode::FOR_ALL, TriggerMode::ON_SUCCESS};
inline constexpr TriggerMode afterAny{TriggerMode::FOR_ANY, TriggerMode::ON_SUCCESS};

/// thenApply and the "either" forms: a function of the deciding input's value, which is an `Input`, or ignored for
/// void.
template <class T, class Input, std::size_t Count, class F>
CompletableFuture<T> mapOne(const std::array<Stage*, Count>& inputs, TriggerMode mode, OptionalExecutor executor,
                            F& function) {
    return detail::dependOn<T>(
        inputs, mode, executor, [function = detail::checkedFunction(function)](Completion& stage) mutable {
            return detail::succeedWith<T>(stage, [&] {
                return detail::applyFunction(function, detail::argumentsFrom<Input>(stage.getDecidingInput()));
            });
        });
}

/// thenCombine.
template <class T, class First, class Second, class F>
CompletableFuture<T> mapBoth(const std::array<Stage*, 2>& inputs, OptionalExecutor executor, F& function) {
    return detail::dependOn<T>(
        inputs, afterAll, executor, [function = detail::checkedFunction(function)](Completion& stage) mutable {
            auto arguments = std::tuple_cat(detail::argumentsFrom<First>(stage.getInputs()[0].getSource()),
                                            detail::argumentsFrom<Second>(stage.getInputs()[1].getSource()));
            return detail::succeedWith<T>(stage,
                                          [&] { return detail::applyFunction(function, std::move(arguments)); });
        });
}

/// thenCompose.
template <class Input, class F, class T = typename ValueResult<F, Input>::ResultType>
CompletableFuture<T> flatMap(Stage& input, OptionalExecutor executor, F& function) {
    constexpr TriggerMode mode{
        .waits = TriggerMode::FOR_ALL, .calls = TriggerMode::ON_SUCCESS, .isComposition = true};
    return detail::dependOn<T, 1>(
        {&input}, mode, executor, [function = detail::checkedFunction(function)](Completion& stage) mutable {
            return stage.follow(detail::stageOf(
                detail::applyFunction(function, detail::argumentsFrom<Input>(stage.getDecidingInput()))));
        });
}

/// handle.
template <class Input, class F, class T = OutcomeResult<F, Input>>
CompletableFuture<T> mapOutcome(Stage& input, OptionalExecutor executor, F& function) {
    constexpr TriggerMode mode{TriggerMode::FOR_ALL, TriggerMode::ALWAYS};
    return detail::dependOn<T, 1>(
        {&input}, mode, executor, [function = detail::checkedFunction(function)](Completion& stage) mutable {
            return detail::succeedWith<T>(
                stage, [&] { return std::apply(function, detail::outcomeFrom<Input>(stage.getDecidingInput())); });
        });
}

/// whenComplete.
template <class T, class F>
CompletableFuture<T> observe(Stage& input, OptionalExecutor executor, F& function) {
    constexpr TriggerMode mode{TriggerMode::FOR_ALL, TriggerMode::ALWAYS};
    return detail::dependOn<T, 1>(
        {&input}, mode, executor, [function = detail::checkedFunction(function)](Completion& stage) mutable {
            return stage.relayAfter(
                [&] { std::apply(function, detail::outcomeFrom<T>(stage.getDecidingInput())); });
        });
}

/// exceptionally.
template <class T, class F>
CompletableFuture<T> recover(Stage& input, OptionalExecutor executor, F& function) {
    constexpr TriggerMode mode{TriggerMode::FOR_ALL, TriggerMode::ON_FAILURE, true};
    return detail::dependOn<T, 1>(
        {&input}, mode, executor, [function = detail::checkedFunction(function)](Completion& stage) mutable {
            return detail::succeedWith<T>(stage, [&] { return function(stage.getDecidingInput().error()); });
        });
}

/// exceptionallyCompose.
template <class T, class F>
CompletableFuture<T> recoverWith(Stage& input, OptionalExecutor executor, F& function) {
    constexpr TriggerMode mode{
        .waits = TriggerMode::FOR_ALL, .calls = TriggerMode::ON_FAILURE, .isComposition = true};
    return detail::dependOn<T, 1>(
        {&input}, mode, executor, [function = detail::checkedFunction(function)](Completion& stage) mutable {
            return stage.follow(detail::stageOf<CompletionStage<T>>(function(stage.getDecidingInput().error())));
        });
}

/// allOf, anyOf and copy.
template <class T>
CompletableFuture<T> passOn(std::span<Stage* const> inputs, TriggerMode::Waits waits) {
    constexpr auto none = [](Completion&) { return CompletionResult::NOT_COMPLETED; };
    using Relay = FunctionStage<T, std::vector<Completion::InputListener>, std::remove_const_t<decltype(none)>>;
    if (inputs.empty()) {
        CompletableFuture<T> future;
        if (waits == TriggerMode::FOR_ALL) detail::stageOf(future).succeed(nullptr);
        return future;
    }
    return Access::make<CompletableFuture<T>>(
        (new Relay({waits, TriggerMode::NEVER}, {}, none, inputs.size()))->start(inputs));
}

/// One call of a supplier that takes a std::stop_token. The token is stopped if the task is interrupted, or if
/// `stage` is completed during the call.
class JUC_API SupplierStopScope {
public:
    explicit SupplierStopScope(Stage& stage);
    ~SupplierStopScope() { isRunning_->store(false); }

    std::stop_token getToken() const noexcept { return scope_.token(); }

private:
    StopScope scope_;
    const std::shared_ptr<Atomic<bool>> isRunning_;
};

/// supplyAsync and completeAsync. The caller launches the stage.
template <class T, class F>
Completion& newSupplierStage(F& supplier, ExecutorRef<>&& executor) {
    auto function = [supplier = detail::checkedFunction(supplier)](Completion& stage) mutable {
        return detail::succeedWith<T>(stage, [&] {
            if constexpr (Accepts<TaskMethod<F>, ObjectOf<F>>) {
                return Call<TaskMethod<F>, F>::on(supplier);
            } else {
                const SupplierStopScope scope(stage);
                return Call<TaskMethod<F>, F, std::stop_token>::on(supplier, scope.getToken());
            }
        });
    };
    using Supplier = FunctionStage<T, std::array<Completion::InputListener, 0>, decltype(function)>;
    return *new Supplier({TriggerMode::FOR_ALL, TriggerMode::ALWAYS}, std::move(executor), std::move(function));
}

/// Runs `expire` on the delay thread after `timeout`, unless `stage` is done first.
JUC_API void onTimeout(Stage& stage, Duration timeout, Runnable expire);
JUC_API void failOnTimeout(Stage& stage, Duration timeout);

JUC_API std::shared_ptr<Executor> newDelayedExecutor(Duration delay, ExecutorRef<> executor);

}  // namespace juc::detail
