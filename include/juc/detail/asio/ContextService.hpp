#pragma once

#include <juc/detail/asio/ContextState.hpp>

// clang-format off
#include <utility>  // Asio 1.74 uses it without including it

#include <boost/asio/execution_context.hpp>
// clang-format on

namespace juc::detail {

/// The Asio service that passes an execution context's shutdown on to its ContextState.
class JUC_API ContextService final : public boost::asio::execution_context::service {
public:
    using key_type = ContextService;

    explicit ContextService(boost::asio::execution_context& context) : service(context) {}

    /// Asio does not call shutdown() on a service that was added while the others were shutting down.
    ~ContextService() override { state_->shutdown(); }

    static const std::shared_ptr<ContextState>& getState(boost::asio::execution_context& context) {
        return boost::asio::use_service<ContextService>(context).state_;
    }

private:
    void shutdown() override { state_->shutdown(); }

    const std::shared_ptr<ContextState> state_ = std::make_shared<ContextState>();
};

}  // namespace juc::detail
