#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace schedules {

/// One call on a queue of positive numbers, and when it began and ended.
struct Operation {
    enum Kind { OFFER, TIMED_OFFER, PUT, POLL, TIMED_POLL, TAKE, REMOVE, PEEK, SIZE };

    Kind kind;
    int item = 0;    // the argument
    int result = 0;  // an item, a size or 1 for true; 0 for none or false
    std::uint64_t began = 0;
    std::uint64_t ended = 0;
};

/// Whether a plain bounded FIFO could have given these results, with each call taking effect at one instant within
/// its time.
bool isLinearizable(const std::vector<Operation>& history, int capacity);

std::string describe(const std::vector<Operation>& history);

}  // namespace schedules
