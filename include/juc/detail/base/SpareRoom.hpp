#pragma once

#include <juc/detail/base/Thrown.hpp>

#include <iterator>
#include <vector>

namespace juc::detail {

/// Gives a burst's memory back once most of it is unused. Without memory for the smaller copy, nothing changes.
template <class T>
void releaseSpareRoom(std::vector<T>& items) noexcept {
    constexpr std::size_t worthKeeping = 4096;
    if (items.capacity() <= worthKeeping || items.size() >= items.capacity() / 8) return;
    tryInvoke([&] {
        items = std::vector<T>(std::make_move_iterator(items.begin()), std::make_move_iterator(items.end()));
    });
}

}  // namespace juc::detail
