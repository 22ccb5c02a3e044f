#pragma once

#include <juc/CompletableFuture.hpp>

// clang-format off
#include <utility>  // Asio 1.74 uses it without including it

#include <boost/asio/async_result.hpp>
#include <boost/system/system_error.hpp>
// clang-format on

#include <tuple>

namespace juc {

/// The type of useCompletableFuture.
struct UseCompletableFuture {};

/// A completion token that makes an Asio operation return a CompletableFuture:
/// `timer.async_wait(useCompletableFuture)`.
///
/// A leading error_code or exception_ptr becomes its failure, the former as boost::system::system_error. The other
/// arguments are its value: void, one, or a tuple. If the operation is destroyed unfinished, the future is
/// cancelled. Cancelling the future does not stop the operation.
inline constexpr UseCompletableFuture useCompletableFuture{};

namespace detail {

template <class... Values>
struct Packed : std::type_identity<std::tuple<Values...>> {};
template <class Value>
struct Packed<Value> : std::type_identity<Value> {};
template <>
struct Packed<> : std::type_identity<void> {};

template <class Error>
concept AsioError = std::same_as<Error, boost::system::error_code> || std::same_as<Error, std::exception_ptr>;

/// The handler that completes a future.
template <class... Values>
class Completes {
public:
    using Result = typename Packed<Values...>::type;

    explicit Completes(CompletableFuture<Result> future) noexcept : future_(std::move(future)) {}
    Completes(Completes&&) noexcept = default;

    ~Completes() {
        if (Access::node(future_)) future_.cancel(false);
    }

    void operator()(Values... values) const {
        if constexpr (sizeof...(Values) == 0) {
            future_.complete();
        } else {
            future_.complete(Result(std::move(values)...));
        }
    }

protected:
    CompletableFuture<Result> future_;
};

template <AsioError Error, class... Values>
class CompletesOrFails : public Completes<Values...> {
public:
    using Completes<Values...>::Completes;

    void operator()(const Error& error, Values... values) const {
        if (!error) {
            Completes<Values...>::operator()(std::move(values)...);
        } else if constexpr (std::same_as<Error, std::exception_ptr>) {
            this->future_.completeExceptionally(error);
        } else {
            this->future_.completeExceptionally(boost::system::system_error(error));
        }
    }
};

template <class... Args>
struct HandlerFor : std::type_identity<Completes<Args...>> {};
template <AsioError Error, class... Values>
struct HandlerFor<Error, Values...> : std::type_identity<CompletesOrFails<Error, Values...>> {};

}  // namespace detail
}  // namespace juc

/// @cond
template <class Return, class... Args>
class boost::asio::async_result<juc::UseCompletableFuture, Return(Args...)> {
    using Handler = typename juc::detail::HandlerFor<std::decay_t<Args>...>::type;

public:
    using return_type = juc::CompletableFuture<typename Handler::Result>;

    template <class Initiation, class... InitArgs>
    static return_type initiate(Initiation&& initiation, juc::UseCompletableFuture /*token*/, InitArgs&&... args) {
        return_type future;
        std::forward<Initiation>(initiation)(Handler(future), std::forward<InitArgs>(args)...);
        return future;
    }
};
/// @endcond
