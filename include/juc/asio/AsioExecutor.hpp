#pragma once

#include <juc/ExecutorService.hpp>
#include <juc/detail/asio/HandlerStorage.hpp>
#include <juc/detail/base/LeakySingleton.hpp>
#include <juc/detail/executor/Continuation.hpp>

// clang-format off
#include <utility>  // Asio 1.74 uses it without including it

#include <boost/asio/execution.hpp>
#include <boost/asio/execution_context.hpp>
// clang-format on

namespace juc {

/// A juc pool as an Asio executor, for post, dispatch, strand, bind_executor, any_io_executor, co_spawn and I/O
/// objects.
///
/// Asio cannot cope with a handler being refused. So handlers go past the pool's queue bound and rejection policy,
/// and are accepted after shutdown() until the pool terminates; bound your work where it enters, not here. After
/// shutdownNow() or termination they are destroyed without being run, as on an Asio pool that has been stopped.
class AsioExecutor {
public:
    /// Borrows or shares `pool`. Once a borrowed one is destroyed, handlers are destroyed without being run.
    explicit AsioExecutor(ExecutorRef<ExecutorService> pool) noexcept : pool_(std::move(pool)) {}

    /// Moving copies too, since Asio 1.74's strand goes on using an executor that it has moved from.
    AsioExecutor(const AsioExecutor&) noexcept = default;

    /// Copies, for the same reason.
    AsioExecutor& operator=(const AsioExecutor&) noexcept = default;

    /// Runs `handler` on the pool, never inside this call. Until then it is stored in memory from its associated
    /// allocator.
    template <class Handler>
    void execute(Handler handler) const {
        pool_.tryAccess(
            [&](Executor& pool) { detail::Continuation::post(pool, HandlerTask<Handler>(std::move(handler))); });
    }

    /// The context for strands and I/O objects. All pools share one, which Asio gives a thread if it needs to watch
    /// I/O. It is never destroyed, and a forked child gets its own.
    static boost::asio::execution_context& query(boost::asio::execution::context_t /*property*/) noexcept {
        return detail::getLeakySingleton<newContext>();
    }

    /// It never runs a handler inline.
    static constexpr auto query(boost::asio::execution::blocking_t /*property*/) noexcept {
        return boost::asio::execution::blocking_t::never;
    }

    /// Whether they are on one pool.
    friend bool operator==(const AsioExecutor& left, const AsioExecutor& right) noexcept {
        return left.pool_ == right.pool_;
    }

private:
    struct Context : boost::asio::execution_context {};

    static std::unique_ptr<Context> newContext() { return std::make_unique<Context>(); }

    template <class Handler>
    class HandlerTask final : public detail::Continuation {
    public:
        explicit HandlerTask(Handler&& handler) : handler_(std::move(handler)) {}

    private:
        void resume() override {
            if (handler_.hasValue()) handler_.release()();
        }

        detail::HandlerStorage<Handler> handler_;
    };

    ExecutorRef<ExecutorService> pool_;
};

}  // namespace juc
