#pragma once

// cancel_after and cancel_at create their timer on the operation's I/O executor, before the operation sees the
// handler. A future has no I/O executor, and a timer on another context would use the handler's context after its
// destruction. So asyncGet removes the adapter, obtains the handler, and applies the adapter on the handler's
// context.

#include <juc/ForkJoinPool.hpp>
#include <juc/detail/asio/GetOperation.hpp>

#include <boost/asio/cancel_after.hpp>
#include <boost/asio/cancel_at.hpp>
#include <boost/asio/deferred.hpp>
#include <boost/asio/dispatch.hpp>

namespace juc::detail {

template <class Token, class Clock, class Traits>
auto splitTimeoutToken(boost::asio::cancel_after_t<Token, Clock, Traits> token) {
    return std::pair(boost::asio::partial_cancel_after<Clock, Traits>(token.timeout_, token.cancel_type_),
                     std::move(token.token_));
}

template <class Token, class Clock, class Traits>
auto splitTimeoutToken(boost::asio::cancel_at_t<Token, Clock, Traits> token) {
    return std::pair(boost::asio::partial_cancel_at<Clock, Traits>(token.expiry_, token.cancel_type_),
                     std::move(token.token_));
}

template <class Clock, class Traits>
auto splitTimeoutToken(boost::asio::partial_cancel_after<Clock, Traits> adapter) {
    return std::pair(adapter, boost::asio::deferred);
}

template <class Clock, class Traits>
auto splitTimeoutToken(boost::asio::partial_cancel_at<Clock, Traits> adapter) {
    return std::pair(adapter, boost::asio::deferred);
}

template <class Token>
concept TimeoutToken = requires(Token&& token) { detail::splitTimeoutToken(std::forward<Token>(token)); };

/// The initiation of an asyncGet to which the timeout `adapter` applies.
template <class T, class Adapter>
struct InitiateTimedGet {
    template <class Handler>
    void operator()(Handler handler, const Future<T>& future) const {
        namespace asio = boost::asio;
        const AsioExecutor commonPool(ForkJoinPool::commonPool());
        const auto executor = asio::get_associated_executor(handler, commonPool);
        const std::optional<asio::any_io_executor> ioExecutor = detail::findIoExecutor(executor);
        if (ioExecutor && *ioExecutor != asio::any_io_executor(commonPool))
            return start(*ioExecutor, adapter(std::move(handler)), future);
        // Asio does not synchronize the start, the timer's expiry and the completion.
        const asio::any_io_executor strand = asio::make_strand(commonPool);
        asio::dispatch(strand, [strand, token = adapter(std::move(handler)), future]() mutable {
            start(strand, std::move(token), future);
        });
    }

    template <class Token>
    static void start(const boost::asio::any_io_executor& executor, Token token, const Future<T>& future) {
        boost::asio::async_initiate<Token, typename GetSignature<T>::type>(
            InitiateGetOnExecutor<T, boost::asio::any_io_executor>{{executor}}, token, future);
    }

    Adapter adapter;
};

}  // namespace juc::detail
