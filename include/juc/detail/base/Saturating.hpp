#pragma once

#include <cstdint>
#include <limits>

namespace juc::detail {

constexpr std::int64_t extreme(bool negative) noexcept {
    return negative ? std::numeric_limits<std::int64_t>::min() : std::numeric_limits<std::int64_t>::max();
}

constexpr std::int64_t saturatingAdd(std::int64_t left, std::int64_t right) noexcept {
    std::int64_t sum = 0;
    return __builtin_add_overflow(left, right, &sum) ? extreme(right < 0) : sum;
}

/// `count` is of any integer type, and `factor` is positive.
template <class Integer>
constexpr std::int64_t saturatingMultiply(Integer count, std::int64_t factor) noexcept {
    std::int64_t product = 0;
    return __builtin_mul_overflow(count, factor, &product) ? detail::extreme(count < 1) : product;
}

}  // namespace juc::detail
