#include "History.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <sstream>
#include <utility>

namespace schedules {
namespace {

using Items = std::vector<int>;

/// The sequential model. Returns the result of the call.
int apply(const Operation& operation, Items& items, int capacity) {
    const int first = items.empty() ? 0 : items.front();
    switch (operation.kind) {
        case Operation::OFFER:
        case Operation::TIMED_OFFER:
        case Operation::PUT:
            if (std::ssize(items) == capacity) return 0;
            items.push_back(operation.item);
            return 1;
        case Operation::POLL:
        case Operation::TIMED_POLL:
        case Operation::TAKE:
            std::erase(items, first);
            return first;
        case Operation::REMOVE:
            return static_cast<int>(std::erase(items, operation.item));
        case Operation::PEEK:
            return first;
        case Operation::SIZE:
            break;
    }
    return static_cast<int>(items.size());
}

struct Search {
    /// `left` has a bit for each call that has yet to take effect.
    bool canFinish(std::uint32_t left, const Items& items) {
        if (left == 0) return true;
        if (!tried.emplace(left, items).second) return false;
        std::uint64_t firstEnd = UINT64_MAX;
        for (std::size_t index = 0; index < history.size(); ++index) {
            if ((left >> index & 1) != 0) firstEnd = std::min(firstEnd, history[index].ended);
        }
        for (std::size_t index = 0; index < history.size(); ++index) {
            if ((left >> index & 1) == 0 || history[index].began > firstEnd) continue;
            Items after = items;
            if (apply(history[index], after, capacity) == history[index].result &&
                canFinish(left ^ 1U << index, after))
                return true;
        }
        return false;
    }

    const std::vector<Operation>& history;
    int capacity;
    std::set<std::pair<std::uint32_t, Items>> tried{};
};

}  // namespace

bool isLinearizable(const std::vector<Operation>& history, int capacity) {
    return Search{history, capacity}.canFinish((1U << history.size()) - 1, {});
}

std::string describe(const std::vector<Operation>& history) {
    constexpr std::array names{"offer", "timed offer", "put",  "poll", "timed poll",
                               "take",  "remove",      "peek", "size"};
    std::ostringstream text;
    for (const Operation& operation : history) {
        text << "\n  steps " << operation.began << " to " << operation.ended << ": " << names[operation.kind] << '('
             << operation.item << ") gave " << operation.result;
    }
    return text.str();
}

}  // namespace schedules
