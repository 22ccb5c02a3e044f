#pragma once

#include <juc/detail/base/Api.hpp>

#include <concepts>
#include <cstdint>

namespace juc::detail {

/// Throws NullPointerException: "<name> is null".
[[noreturn]] JUC_API void throwNull(const char* name);

/// Throws IllegalArgumentException: "<name> must be <requirement>, but is <value>".
[[noreturn]] JUC_API void throwBadArgument(const char* name, const char* requirement, std::int64_t value);

// A helper that receives a user's type is a function object. Argument-dependent lookup then neither finds a user's
// function of the same name from juc's code, nor finds the helper from the user's code.

struct RequireNonNullFunction {
    template <class Nullable>
    Nullable&& operator()(Nullable&& value, const char* name) const {
        if (!value) throwNull(name);
        return static_cast<Nullable&&>(value);
    }
};

/// Forwards `value`, or throws NullPointerException if it is null.
inline constexpr RequireNonNullFunction requireNonNull;

template <std::integral Integer>
Integer requirePositive(Integer value, const char* name) {
    if (value <= 0) detail::throwBadArgument(name, "positive", value);
    return value;
}

template <std::integral Integer>
Integer requireNonNegative(Integer value, const char* name) {
    if (value < 0) detail::throwBadArgument(name, "zero or more", value);
    return value;
}

}  // namespace juc::detail
