#pragma once

#include <juc/detail/base/Api.hpp>

#include <concepts>
#include <exception>
#include <memory>
#include <typeinfo>

namespace juc::detail {

struct TryInvokeFunction {
    template <std::invocable Action>
    std::exception_ptr operator()(Action&& action) const {
        try {
            action();
        } catch (...) {
            if (std::exception_ptr thrown = std::current_exception()) return thrown;
            throw;
        }
        return nullptr;
    }
};

/// Calls `action`, and returns the exception that it threw, or null.
///
/// pthread_exit and pthread_cancel unwind the stack with a foreign exception. That one is rethrown; it is the only
/// one for which there is no exception_ptr.
inline constexpr TryInvokeFunction tryInvoke;

/// The object that a catch clause for `type` would bind, or null; for a pointer type, the address of the thrown
/// pointer, unconverted. It does not rethrow, which would take microseconds.
JUC_API const void* castExceptionPtr(const std::type_info& type, const std::exception_ptr& error) noexcept;

template <class E>
    requires(!std::is_pointer_v<E>)
const E* castExceptionPtr(const std::exception_ptr& error) noexcept {
    return static_cast<const E*>(detail::castExceptionPtr(typeid(E), error));
}

template <class E>
bool holds(const std::exception_ptr& error) noexcept {
    return detail::castExceptionPtr(typeid(E), error) != nullptr;
}

}  // namespace juc::detail
