#pragma once

#include "future/TimerHost.hpp"

#include <cstdint>
#include <vector>

namespace juc::detail {

/// An indexed 8-ary heap of timers, ordered by deadline and then by sequence number. It is not thread-safe.
class TimerHeap {
public:
    std::size_t size() const noexcept { return entries_.size(); }

    /// Index 0 is the earliest timer. The rest are in no useful order.
    Timer& operator[](std::size_t index) const noexcept { return *entries_[index].timer; }

    /// @throws std::bad_alloc, and then nothing has changed
    void add(Timer& timer);
    void remove(Timer& timer) noexcept;

    static bool isBefore(const Timer& left, const Timer& right) noexcept {
        return std::pair(left.deadline(), left.sequenceNumber) < std::pair(right.deadline(), right.sequenceNumber);
    }

private:
    /// It has a copy of the deadline, so that a comparison does not load the timer.
    struct Entry {
        bool isBefore(const Entry& other) const noexcept {
            if (deadline == other.deadline) [[unlikely]]
                return timer->sequenceNumber < other.timer->sequenceNumber;
            return deadline < other.deadline;
        }

        std::int64_t deadline;
        Timer* timer;
    };

    // Each entry that moves costs a cache miss on its timer, and a wide heap moves few (schedule_cancel).
    static constexpr std::size_t arity = 8;

    // Each moves other entries into `hole`, and returns the index at which `entry` belongs.
    std::size_t siftUp(std::size_t hole, const Entry& entry) noexcept;
    std::size_t siftDown(std::size_t hole, const Entry& entry) noexcept;

    void store(std::size_t index, const Entry& entry) noexcept;

    std::vector<Entry> entries_;
    std::uint64_t lastSequenceNumber_ = 0;
};

}  // namespace juc::detail
