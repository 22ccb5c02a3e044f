#pragma once

#include <juc/detail/base/Api.hpp>
#include <juc/detail/base/Saturating.hpp>

#include <array>
#include <chrono>
#include <compare>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <ratio>
#include <string>
#include <string_view>

namespace juc {

/// A unit of time, as in `future.get(5, TimeUnit::SECONDS)` and `TimeUnit::HOURS.toMillis(1)`.
///
/// Conversions round towards zero, and saturate when the result does not fit.
class JUC_API TimeUnit {
public:
    /// @name The units
    /// @{
    static const TimeUnit NANOSECONDS;
    static const TimeUnit MICROSECONDS;
    static const TimeUnit MILLISECONDS;
    static const TimeUnit SECONDS;
    static const TimeUnit MINUTES;
    static const TimeUnit HOURS;
    static const TimeUnit DAYS;
    /// @}

    /// `count` of `source`, in this unit.
    constexpr std::int64_t convert(std::int64_t count, TimeUnit source) const noexcept {
        return source.nanos_ >= nanos_ ? detail::saturatingMultiply(count, source.nanos_ / nanos_)
                                       : count / (nanos_ / source.nanos_);
    }

    /// `duration`, in this unit.
    constexpr std::int64_t convert(std::chrono::nanoseconds duration) const noexcept {
        return duration.count() / nanos_;
    }

    /// The same for a coarser duration, which may be too long to count in nanoseconds.
    template <std::signed_integral Rep, class Period>
        requires(std::ratio_divide<Period, std::nano>::den == 1)
    constexpr std::int64_t convert(std::chrono::duration<Rep, Period> duration) const noexcept {
        constexpr std::int64_t tick = std::ratio_divide<Period, std::nano>::num;
        const std::int64_t times = tick / std::gcd(tick, nanos_);
        const std::int64_t per = nanos_ / std::gcd(tick, nanos_);
        return detail::saturatingAdd(detail::saturatingMultiply(duration.count() / per, times),
                                     detail::saturatingMultiply(duration.count() % per, times) / per);
    }

    /// @name `count` of this unit, in another
    /// @{
    constexpr std::int64_t toNanos(std::int64_t count) const noexcept {
        return detail::saturatingMultiply(count, nanos_);
    }
    constexpr std::int64_t toMicros(std::int64_t count) const noexcept {
        return MICROSECONDS.convert(count, *this);
    }
    constexpr std::int64_t toMillis(std::int64_t count) const noexcept {
        return MILLISECONDS.convert(count, *this);
    }
    constexpr std::int64_t toSeconds(std::int64_t count) const noexcept { return SECONDS.convert(count, *this); }
    constexpr std::int64_t toMinutes(std::int64_t count) const noexcept { return MINUTES.convert(count, *this); }
    constexpr std::int64_t toHours(std::int64_t count) const noexcept { return HOURS.convert(count, *this); }
    constexpr std::int64_t toDays(std::int64_t count) const noexcept { return DAYS.convert(count, *this); }
    /// @}

    /// Sleeps for `count` of this unit, if that is positive.
    /// @throws InterruptedException
    void sleep(std::int64_t count) const;

    /// The unit's name, such as "SECONDS".
    std::string toString() const;

    /// The same.
    std::string name() const { return toString(); }

    /// Every unit, the shortest first.
    static std::array<TimeUnit, 7> values() noexcept;

    /// The unit that toString() calls `name`.
    /// @throws IllegalArgumentException if there is none
    static TimeUnit valueOf(std::string_view name);

    /// Compares the units' lengths.
    friend constexpr auto operator<=>(TimeUnit, TimeUnit) = default;

private:
    explicit constexpr TimeUnit(std::int64_t nanos) noexcept : nanos_(nanos) {}

    std::int64_t nanos_;
};

/// @cond
inline constexpr TimeUnit TimeUnit::NANOSECONDS{1};
inline constexpr TimeUnit TimeUnit::MICROSECONDS{1'000};
inline constexpr TimeUnit TimeUnit::MILLISECONDS{1'000'000};
inline constexpr TimeUnit TimeUnit::SECONDS{1'000'000'000};
inline constexpr TimeUnit TimeUnit::MINUTES{60 * SECONDS.nanos_};
inline constexpr TimeUnit TimeUnit::HOURS{60 * MINUTES.nanos_};
inline constexpr TimeUnit TimeUnit::DAYS{24 * HOURS.nanos_};
/// @endcond

}  // namespace juc
