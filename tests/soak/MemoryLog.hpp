#pragma once

#include "support/Memory.hpp"

#include <algorithm>
#include <vector>

/// The resident size at even intervals of a run. It compares medians, since a burst of tasks or threads is no leak,
/// and leaves out the first quarter, in which caches fill.
class MemoryLog {
public:
    static constexpr int secondsToJudge = 20;

    /// Sanitizers hold on to freed memory.
    static constexpr bool isMeaningful = !support::underSanitizer;

    /// Returns the number of samples so far.
    std::size_t sample() {
        samples_.push_back(support::residentBytes());
        return samples_.size();
    }

    long latest() const { return samples_.back(); }
    long early() const { return medianOfQuarter(1); }
    long late() const { return medianOfQuarter(3); }
    bool isFlat() const { return late() <= early() + early() / 4 + (4L << 20); }

private:
    long medianOfQuarter(long quarter) const {
        const long count = std::ssize(samples_);
        std::vector<long> part(samples_.begin() + count * quarter / 4,
                               samples_.begin() + count * (quarter + 1) / 4);
        std::ranges::sort(part);
        return part.at(part.size() / 2);
    }

    std::vector<long> samples_;
};
