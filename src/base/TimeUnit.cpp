#include <juc/Exceptions.hpp>
#include <juc/TimeUnit.hpp>

#include <algorithm>

namespace juc {

std::array<TimeUnit, 7> TimeUnit::values() noexcept {
    return {NANOSECONDS, MICROSECONDS, MILLISECONDS, SECONDS, MINUTES, HOURS, DAYS};
}

std::string TimeUnit::toString() const {
    constexpr std::array names{"NANOSECONDS", "MICROSECONDS", "MILLISECONDS", "SECONDS",
                               "MINUTES",     "HOURS",        "DAYS"};
    const auto units = values();
    return names.at(static_cast<std::size_t>(std::find(units.begin(), units.end(), *this) - units.begin()));
}

TimeUnit TimeUnit::valueOf(std::string_view name) {
    for (const TimeUnit unit : values()) {
        if (unit.toString() == name) return unit;
    }
    throw IllegalArgumentException("name must be a TimeUnit such as SECONDS, but is \"" + std::string(name) + '"');
}

}  // namespace juc
