#pragma once

#include <juc/Duration.hpp>

#include <array>
#include <cstdint>

namespace juc {

/// How often durations of each size were seen. Each bucket reaches twice as far as the one before.
struct JUC_API DurationHistogram {
    /// The first bucket ends at about a microsecond, and the last but one at about 18 minutes.
    static constexpr std::size_t bucketCount = 32;

    /// The longest duration that `bucket` counts; for the last, for ever.
    static constexpr Duration upperBound(std::size_t bucket) noexcept {
        return bucket + 1 < bucketCount ? Duration::ofNanos(std::int64_t{1024} << bucket) : Duration::forever();
    }

    /// How many durations there are.
    std::int64_t count() const noexcept;

    /// The upper bound of the bucket that holds the quantile `fraction`, such as 0.99; zero if there are no
    /// durations.
    /// @throws IllegalArgumentException unless 0 <= fraction <= 1
    Duration quantile(double fraction) const;

    /// The count in each bucket alone.
    std::array<std::int64_t, bucketCount> buckets{};

    /// All the durations together.
    Duration sum;
};

}  // namespace juc
