#include "executor/TimerHeap.hpp"

#include <juc/detail/base/SpareRoom.hpp>

#include <algorithm>

namespace juc::detail {

void TimerHeap::add(Timer& timer) {
    entries_.emplace_back();
    // A periodic timer keeps its first number, as in Java.
    if (timer.sequenceNumber == 0) timer.sequenceNumber = ++lastSequenceNumber_;
    const Entry entry{timer.deadline(), &timer};
    store(siftUp(size() - 1, entry), entry);
}

void TimerHeap::remove(Timer& timer) noexcept {
    const std::size_t hole = std::exchange(timer.heapIndex, Timer::notQueued);
    const Entry last = entries_.back();
    entries_.pop_back();
    if (hole < size()) {
        const std::size_t index = siftUp(hole, last);
        store(index != hole ? index : siftDown(hole, last), last);
    }
    releaseSpareRoom(entries_);
}

std::size_t TimerHeap::siftUp(std::size_t hole, const Entry& entry) noexcept {
    while (hole > 0) {
        const std::size_t parent = (hole - 1) / arity;
        if (!entry.isBefore(entries_[parent])) break;
        store(hole, entries_[parent]);
        hole = parent;
    }
    return hole;
}

std::size_t TimerHeap::siftDown(std::size_t hole, const Entry& entry) noexcept {
    for (std::size_t child = hole * arity + 1; child < size(); child = hole * arity + 1) {
        std::size_t least = child;
        for (const std::size_t end = std::min(child + arity, size()); ++child < end;) {
            least += (child - least) * std::size_t{entries_[child].isBefore(entries_[least])};  // without a branch
        }
        if (!entries_[least].isBefore(entry)) break;
        store(hole, entries_[least]);
        hole = least;
    }
    return hole;
}

void TimerHeap::store(std::size_t index, const Entry& entry) noexcept {
    entries_[index] = entry;
    entry.timer->heapIndex = index;
}

}  // namespace juc::detail
