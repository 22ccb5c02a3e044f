#pragma once

#include <juc/Duration.hpp>
#include <juc/detail/base/Platform.hpp>

#include <cstdint>
#include <limits>

namespace juc::detail {

/// The instant on the steady clock at which a wait gives up. Neither extreme reads the clock.
class Deadline {
public:
    static constexpr Deadline never() noexcept { return Deadline(std::numeric_limits<std::int64_t>::max()); }
    static constexpr Deadline at(std::int64_t instant) noexcept { return Deadline(instant); }

    static Deadline after(Duration timeout) noexcept {
        if (timeout == Duration::forever()) return never();
        return Deadline(timeout.toNanos() <= 0 ? 0 : saturatingAdd(platform::now(), timeout.toNanos()));
    }

    constexpr std::int64_t instant() const noexcept { return instant_; }
    constexpr bool isNever() const noexcept { return *this == never(); }
    bool hasPassed() const noexcept { return !isNever() && (instant_ <= 0 || platform::now() >= instant_); }

    Duration remaining() const noexcept {
        return isNever() ? Duration::forever() : Duration::ofNanos(instant_ - platform::now());
    }

    friend constexpr auto operator<=>(Deadline, Deadline) = default;

private:
    explicit constexpr Deadline(std::int64_t instant) noexcept : instant_(instant) {}

    std::int64_t instant_;
};

}  // namespace juc::detail
