#pragma once

#include <juc/Future.hpp>
#include <juc/asio/AsioExecutor.hpp>
#include <juc/detail/asio/ContextService.hpp>
#include <juc/detail/asio/HandlerStorage.hpp>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/error.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/version.hpp>
#include <boost/system/system_error.hpp>

#if BOOST_ASIO_VERSION >= 102000  // Boost 1.77
#include <boost/asio/associated_cancellation_slot.hpp>
#endif

#include <optional>

namespace juc::detail {

/// Asio passes a value beside the error, so a type without a default constructor is passed in an optional.
template <class T>
using AsioValue = std::conditional_t<std::default_initializable<T>, T, std::optional<T>>;

template <class T>
struct GetSignature : std::type_identity<void(std::exception_ptr, AsioValue<T>)> {};

template <>
struct GetSignature<void> : std::type_identity<void(std::exception_ptr)> {};

/// An executor of the current model, as opposed to one of the Networking TS, such as `io_context::strand`.
template <class Executor>
concept StandardExecutor = boost::asio::execution::is_executor<Executor>::value;

/// False for `any_completion_executor`, which has only an `execute` that may run the function inline.
template <class Executor>
concept SupportsPost =
    !StandardExecutor<Executor> ||
    boost::asio::can_require<const Executor&, boost::asio::execution::blocking_t::never_t>::value;

template <class... Targets, class Executor>
std::optional<boost::asio::any_io_executor> findTargetAmong(const Executor& executor) {
    std::optional<boost::asio::any_io_executor> found;
    ((executor.target_type() == typeid(Targets) ? void(found = *executor.template target<Targets>()) : void()),
     ...);
    return found;
}

/// An I/O executor on the same execution context as `executor`, if that context can be identified.
template <class Executor>
std::optional<boost::asio::any_io_executor> findIoExecutor(const Executor& executor) {
    namespace asio = boost::asio;
    if constexpr (std::is_convertible_v<const Executor&, asio::any_io_executor>) {
        return asio::any_io_executor(executor);
    } else if constexpr (requires { executor.context().get_executor(); } && !StandardExecutor<Executor>) {
        return asio::any_io_executor(executor.context().get_executor());
    } else if constexpr (requires { executor.target_type(); }) {
        using Io = asio::io_context::executor_type;
        using Pool = asio::thread_pool::executor_type;
        return detail::findTargetAmong<Io, asio::strand<Io>, Pool, asio::strand<Pool>, asio::any_io_executor,
                                       asio::strand<asio::any_io_executor>>(executor);
    } else {
        return std::nullopt;
    }
}

/// The execution context of `executor`, or that of `fallback` if `executor` does not expose one.
template <class Executor, class Fallback>
boost::asio::execution_context& getContext(const Executor& executor, const Fallback& fallback) {
    namespace asio = boost::asio;
    if constexpr (!StandardExecutor<Executor>) {
        return executor.context();
    } else if constexpr (asio::can_query<const Executor&, asio::execution::context_t>::value) {
        return asio::query(executor, asio::execution::context);
    } else {
        const std::optional<asio::any_io_executor> found = detail::findIoExecutor(executor);
        return found ? asio::query(*found, asio::execution::context) : detail::getContext(fallback, fallback);
    }
}

/// An object that keeps the context of `executor` from running out of work.
template <class Executor>
auto trackWork(const Executor& executor) {
    if constexpr (StandardExecutor<Executor>) {
        return boost::asio::prefer(executor, boost::asio::execution::outstanding_work_t::tracked);
    } else {
        return boost::asio::executor_work_guard<Executor>(executor);
    }
}

/// The function that asyncGet posts. It reads the future, unless there is an `error`, and invokes the handler.
template <class T, class Handler>
struct GetCompletion {
    using allocator_type = boost::asio::associated_allocator_t<Handler>;

    allocator_type get_allocator() const noexcept { return boost::asio::get_associated_allocator(handler); }

    void operator()() {
        if constexpr (std::is_void_v<T>) {
            if (!error) error = tryInvoke([this] { detail::resultOrCause(future); });
            std::move(handler)(std::move(error));
        } else {
            std::optional<T> value;
            if (!error) error = tryInvoke([&] { value.emplace(detail::resultOrCause(future)); });
            if constexpr (std::default_initializable<T>) {
                std::move(handler)(std::move(error), std::move(value ? *value : value.emplace()));
            } else {
                std::move(handler)(std::move(error), std::move(value));
            }
        }
    }

    Handler handler;
    Future<T> future;
    std::exception_ptr error;
};

/// A pending asyncGet, whose handler is to run on an `Executor`.
template <class T, class Handler, class Executor>
class GetOperation final : public AsyncWait {
public:
    GetOperation(Handler&& handler, const Executor& executor, boost::asio::execution_context& context)
        : AsyncWait(ContextService::getState(context), !SupportsPost<Executor>),
          executor_(executor),
          work_(detail::trackWork(executor)),
          handler_(std::move(handler)) {}

private:
    void postHandler(Observer<FutureCore> future, const std::exception_ptr& error) override {
        GetCompletion<T, Handler> completion{handler_.release(), Access::make<Future<T>>(std::move(future)), error};
        if constexpr (SupportsPost<Executor>) {
            boost::asio::post(*executor_, std::move(completion));
        } else {
            executor_->execute(std::move(completion));
        }
    }

    void destroyHandler() noexcept override {
        if (handler_.hasValue()) handler_.release();
        work_.reset();
        executor_.reset();
    }

    std::optional<Executor> executor_;
    std::optional<decltype(detail::trackWork(std::declval<const Executor&>()))> work_;
    HandlerStorage<Handler> handler_;
};

/// The initiation of asyncGet. `DefaultExecutor` runs a handler that has no associated executor.
template <class T, class DefaultExecutor>
struct InitiateGet {
    template <class Handler>
    void operator()(Handler handler, const Future<T>& future) const {
        namespace asio = boost::asio;
        using Executor = asio::associated_executor_t<Handler, DefaultExecutor>;
        const Executor executor = asio::get_associated_executor(handler, defaultExecutor);
#if BOOST_ASIO_VERSION >= 102000
        auto slot = asio::get_associated_cancellation_slot(handler);
#endif
        using Operation = GetOperation<T, Handler, Executor>;
        using Allocator = std::conditional_t<(alignof(Operation) > alignof(std::max_align_t)), std::allocator<char>,
                                             BlockAllocator<char>>;
        const std::shared_ptr<AsyncWait> wait = std::allocate_shared<Operation>(
            Allocator(), std::move(handler), executor, detail::getContext(executor, defaultExecutor));
#if BOOST_ASIO_VERSION >= 102000
        // Waiting has no side effect, so every type of cancellation is supported.
        if (slot.is_connected()) {
            slot.assign([wait](asio::cancellation_type type) {
                if (type != asio::cancellation_type::none)
                    wait->cancel(
                        std::make_exception_ptr(boost::system::system_error(asio::error::operation_aborted)));
            });
        }
#endif
        wait->start(future);
    }

    DefaultExecutor defaultExecutor;
};

/// InitiateGet with an I/O executor, on which tokens such as `cancel_after` create their timers.
template <class T, class Executor>
struct InitiateGetOnExecutor : InitiateGet<T, Executor> {
    using executor_type = Executor;

    executor_type get_executor() const noexcept { return this->defaultExecutor; }
};

}  // namespace juc::detail
