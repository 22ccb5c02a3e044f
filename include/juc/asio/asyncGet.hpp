#pragma once

#include <juc/ForkJoinPool.hpp>
#include <juc/Future.hpp>
#include <juc/asio/AsioExecutor.hpp>
#include <juc/detail/asio/GetOperation.hpp>

#include <boost/asio/async_result.hpp>

#if BOOST_ASIO_VERSION >= 102400  // Boost 1.80
#include <boost/asio/deferred.hpp>
#endif

#if BOOST_ASIO_VERSION >= 103100  // Boost 1.86
#include <juc/detail/asio/TimeoutToken.hpp>
#endif

namespace juc {

/// Waits for `future` without blocking, with any Asio completion token: `co_await asyncGet(pool.submit(f),
/// use_awaitable)`.
///
/// The signature is `void(std::exception_ptr, T)`; without the `T` for void, and with `std::optional<T>` if `T` has
/// no default constructor. The error is what the task itself threw, or a CancellationException if the future is
/// cancelled or can never complete.
///
/// The handler is posted to its associated executor, which is kept from running out of work meanwhile, or else to
/// the common pool. It is stored in memory from its associated allocator. If its execution context is destroyed
/// first, so is the handler. A signal on its cancellation slot ends the wait with a `boost::system::system_error`
/// of `operation_aborted`, and leaves the future as it is.
/// @throws NullPointerException if `future` is null
template <class T, boost::asio::completion_token_for<typename detail::GetSignature<T>::type> Token>
auto asyncGet(const Future<T>& future, Token&& token) {
    using Signature = typename detail::GetSignature<T>::type;
    detail::requireNonNull(future, "future");
#if BOOST_ASIO_VERSION >= 103100
    if constexpr (detail::TimeoutToken<Token>) {
        auto [adapter, innerToken] = detail::splitTimeoutToken(std::forward<Token>(token));
        return boost::asio::async_initiate<decltype(innerToken), Signature>(
            detail::InitiateTimedGet<T, decltype(adapter)>{adapter}, innerToken, future);
    } else
#endif
        return boost::asio::async_initiate<Token, Signature>(
            detail::InitiateGet<T, AsioExecutor>{AsioExecutor(ForkJoinPool::commonPool())}, token, future);
}

/// asyncGet with an I/O executor, which runs a handler that has no associated executor. It also hosts the timer of
/// `cancel_after` or `cancel_at`, which need this overload unless they are the outermost adapter of `token`.
template <class T, class Executor, class Token>
    requires boost::asio::execution::is_executor<Executor>::value
auto asyncGet(const Future<T>& future, const Executor& executor, Token&& token) {
    return boost::asio::async_initiate<Token, typename detail::GetSignature<T>::type>(
        detail::InitiateGetOnExecutor<T, Executor>{{executor}}, token, detail::requireNonNull(future, "future"));
}

#if BOOST_ASIO_VERSION >= 102400
/// asyncGet with Asio's default token, `deferred`: `co_await asyncGet(future)`. Needs Boost 1.80.
template <class T>
auto asyncGet(const Future<T>& future) {
    return juc::asyncGet(future, boost::asio::deferred);
}
#endif

}  // namespace juc
