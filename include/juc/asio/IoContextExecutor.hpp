#pragma once

#include <juc/Executor.hpp>
#include <juc/detail/asio/ContextService.hpp>

// clang-format off
#include <utility>  // Asio 1.74 uses it without including it

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
// clang-format on

namespace juc {

/// An io_context as a juc Executor, so that a stage can run on the event loop.
///
/// What a task throws leaves `io_context::run`, as a handler's exception does. If the context is destroyed first,
/// the task's future is cancelled.
class IoContextExecutor final : public Executor {
public:
    /// Borrows `context`, which may be destroyed before this executor.
    explicit IoContextExecutor(boost::asio::io_context& context)
        : context_(context), state_(detail::ContextService::getState(context)) {}

    /// Waits for calls that other threads are making through a borrowed reference.
    ~IoContextExecutor() override { detail::Borrow::invalidateAll(*this, true); }

    /// Posts `task`.
    /// @throws RejectedExecutionException if the context's destruction has begun
    void execute(Runnable task) override {
        detail::requireNonNull(task, "task");
        // The task may run, and destroy this executor, before post() returns.
        const std::shared_ptr<detail::ContextState> state = state_;
        const auto post = [&] { boost::asio::post(context_, [task = std::move(task)] { task.run(); }); };
        if (!state->runUnlessShutDown(post))
            throw RejectedExecutionException("Task rejected from an io_context that has been destroyed");
    }

private:
    boost::asio::io_context& context_;
    const std::shared_ptr<detail::ContextState> state_;
};

}  // namespace juc
