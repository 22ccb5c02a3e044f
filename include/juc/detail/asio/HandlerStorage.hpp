#pragma once

#include <juc/detail/base/ScopeGuard.hpp>

// clang-format off
#include <utility>  // Asio 1.74 uses it without including it

#include <boost/asio/associated_allocator.hpp>
// clang-format on

#include <memory>
#include <optional>

namespace juc::detail {

/// Holds an Asio handler in memory from its associated allocator. As Asio requires, that memory is deallocated
/// before the handler is invoked or destroyed: the handler may reuse it, or own it.
template <class Handler, class Allocator = boost::asio::associated_allocator_t<Handler>>
class HandlerStorage {
public:
    explicit HandlerStorage(Handler&& handler)
        : allocator_(boost::asio::get_associated_allocator(handler)), handler_(Traits::allocate(allocator_, 1)) {
        try {
            std::construct_at(handler_, std::move(handler));
        } catch (...) {
            Traits::deallocate(allocator_, handler_, 1);
            throw;
        }
    }

    HandlerStorage(HandlerStorage&& other) noexcept
        : allocator_(other.allocator_), handler_(std::exchange(other.handler_, nullptr)) {}

    ~HandlerStorage() {
        if (hasValue()) release();
    }

    bool hasValue() const noexcept { return handler_ != nullptr; }

    /// Moves the handler out, and deallocates its memory.
    Handler release() {
        const ScopeGuard deallocate([this] {
            std::destroy_at(handler_);
            Traits::deallocate(allocator_, std::exchange(handler_, nullptr), 1);
        });
        return std::move(*handler_);
    }

private:
    using Traits = typename std::allocator_traits<Allocator>::template rebind_traits<Handler>;

    typename Traits::allocator_type allocator_;
    Handler* handler_;
};

/// A handler with the default allocator is stored inline.
template <class Handler>
class HandlerStorage<Handler, std::allocator<void>> {
public:
    explicit HandlerStorage(Handler&& handler) : handler_(std::in_place, std::move(handler)) {}

    bool hasValue() const noexcept { return handler_.has_value(); }

    Handler release() {
        const ScopeGuard reset([this] { handler_.reset(); });
        return std::move(*handler_);
    }

private:
    std::optional<Handler> handler_;
};

}  // namespace juc::detail
