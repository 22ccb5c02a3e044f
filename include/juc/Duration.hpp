#pragma once

#include <juc/TimeUnit.hpp>
#include <juc/detail/base/Api.hpp>
#include <juc/detail/base/Saturating.hpp>

#include <chrono>
#include <compare>
#include <cstdint>
#include <ratio>
#include <type_traits>

namespace juc {

/// A length of time on the steady clock, in whole nanoseconds.
///
/// Any std::chrono duration converts to it. A fraction of a nanosecond rounds up, and what does not fit saturates:
/// `seconds::max()` means for ever. A timeout of zero or less means "do not wait".
class JUC_API Duration {
public:
    /// Zero.
    constexpr Duration() noexcept = default;

    /// Java's `long, TimeUnit` pair.
    constexpr Duration(std::int64_t count, TimeUnit unit) noexcept : nanos_(unit.toNanos(count)) {}

    /// @throws IllegalArgumentException if `duration` is not a number
    template <class Rep, class Period>
    constexpr Duration(std::chrono::duration<Rep, Period> duration) {
        using Scale = std::ratio_divide<Period, std::nano>;
        if constexpr (std::is_integral_v<Rep> && Scale::den == 1) {
            nanos_ = detail::saturatingMultiply(duration.count(), Scale::num);
        } else {
            nanos_ = roundUp(static_cast<long double>(duration.count()) * Scale::num / Scale::den);
        }
    }

    /// That many nanoseconds.
    static constexpr Duration ofNanos(std::int64_t nanos) noexcept { return {nanos, TimeUnit::NANOSECONDS}; }

    /// The timeout that never expires.
    static constexpr Duration forever() noexcept { return ofNanos(detail::extreme(false)); }

    /// From now until `time`, on its own clock.
    template <class Clock, class Resolution>
    static Duration until(std::chrono::time_point<Clock, Resolution> time) {
        const Duration end = time.time_since_epoch();
        if (end == forever()) return end;
        return ofNanos(detail::saturatingAdd(end.nanos_, -Duration(Clock::now().time_since_epoch()).nanos_));
    }

    /// The length in nanoseconds.
    constexpr std::int64_t toNanos() const noexcept { return nanos_; }

    /// The length in `unit`, rounded towards zero.
    constexpr std::int64_t to(TimeUnit unit) const noexcept { return unit.convert(nanos_, TimeUnit::NANOSECONDS); }

    /// The same length, for std::chrono.
    constexpr operator std::chrono::nanoseconds() const noexcept { return std::chrono::nanoseconds(nanos_); }

    /// Compares lengths; either side can be a std::chrono duration.
    friend constexpr auto operator<=>(Duration, Duration) = default;

private:
    [[noreturn]] static void refuseNaN();

    static constexpr std::int64_t roundUp(long double nanos) {
        if (__builtin_isnan(nanos)) refuseNaN();
        if (nanos >= 0x1p63L - 1 || nanos <= -0x1p63L) return detail::extreme(nanos < 0);
        const auto whole = static_cast<std::int64_t>(nanos);
        return static_cast<long double>(whole) < nanos ? whole + 1 : whole;
    }

    std::int64_t nanos_ = 0;
};

}  // namespace juc
