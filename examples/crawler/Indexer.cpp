#include "Indexer.hpp"

#include <algorithm>
#include <ctime>
#include <functional>
#include <limits>
#include <sstream>
#include <vector>

namespace {

using Seconds = std::chrono::duration<double>;

// Long beside the tick of a coarse CPU clock, and short beside the crawl.
constexpr Seconds shortestTrial{0.1};

Seconds processCpuTime() {
    return Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

std::uint64_t scramble(std::uint64_t value) {
    value *= 0x9e3779b97f4a7c15;
    return value ^ (value >> 32);
}

}  // namespace

Indexer Indexer::costing(std::chrono::nanoseconds cpuTime, const std::string& sample) {
    for (std::size_t hashFunctions = 1024;; hashFunctions *= 2) {
        const Seconds start = processCpuTime();
        [[maybe_unused]] const volatile auto notOptimizedAway =
            Indexer(hashFunctions).summarize(sample).fingerprint;
        const Seconds spent = processCpuTime() - start;
        if (spent >= shortestTrial) {
            return Indexer(1 + static_cast<std::size_t>(cpuTime / spent * static_cast<double>(hashFunctions)));
        }
    }
}

Summary Indexer::summarize(const std::string& text) const {
    std::vector<std::uint64_t> words;
    std::istringstream stream(text);
    for (std::string word; stream >> word;) words.push_back(std::hash<std::string>()(word));

    std::uint64_t fingerprint = 0;
    for (std::size_t function = 0; function < hashFunctions_; ++function) {
        const std::uint64_t salt = scramble(function);
        std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
        for (const std::uint64_t word : words) least = std::min(least, scramble(word ^ salt));
        fingerprint = scramble(fingerprint + least);
    }
    return {words.size(), fingerprint};
}
