#pragma once

#include <juc/detail/base/Thrown.hpp>

namespace juc {

/// What can be made a future's failure: an exception_ptr, or an exception object of its own most derived type.
template <class Error>
concept ExceptionValue =
    std::same_as<Error, std::exception_ptr> ||
    (std::is_class_v<Error> && std::copy_constructible<Error> && !std::same_as<Error, std::exception>);

namespace detail {

/// @throws IllegalArgumentException
[[noreturn]] JUC_API void throwSliced(const std::type_info& declared, const std::type_info& actual);

template <ExceptionValue Error>
std::exception_ptr toExceptionPtr(const Error& error) {
    if constexpr (std::same_as<Error, std::exception_ptr>) {
        return error;
    } else {
        if (typeid(error) == typeid(Error)) return std::make_exception_ptr(error);
        // A base reference, as a catch clause gives. The exception that is being handled is whole.
        if (detail::castExceptionPtr<Error>(std::current_exception()) == std::addressof(error))
            return std::current_exception();
        throwSliced(typeid(Error), typeid(error));
    }
}

}  // namespace detail
}  // namespace juc
