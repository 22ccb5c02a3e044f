#pragma once

#include <juc/detail/queue/LockedQueue.hpp>

#include <algorithm>
#include <deque>

namespace juc::detail {

/// A LockedQueue's items, in the order that they were put at either end.
template <class T>
class DequeStore {
public:
    std::size_t size() const noexcept { return cells_.size(); }

    void push(T& item, End end) {
        if (end == End::FRONT) {
            cells_.emplace_front(std::move(item));
        } else {
            cells_.emplace_back(std::move(item));
        }
    }

    void restore(Cell<T>&& cell, End end) {
        cells_.insert(end == End::FRONT ? cells_.begin() : cells_.end(), std::move(cell));
    }

    bool extractFirst(FunctionRef<bool(const T&)> matches, Sink<T> sink) {
        const auto found =
            std::find_if(cells_.begin(), cells_.end(), [&](const Cell<T>& cell) { return matches(cell.item()); });
        if (found == cells_.end()) return false;
        sink(found->item());
        cells_.erase(found);
        return true;
    }

    void pop(Sink<T> sink, End end) {
        sink((end == End::FRONT ? cells_.front() : cells_.back()).item());
        if (end == End::FRONT) {
            cells_.pop_front();
        } else {
            cells_.pop_back();
        }
    }

    bool anyMatch(FunctionRef<bool(const T&)> matches, End from = End::FRONT) const {
        for (std::size_t step = 0; step < size(); ++step) {
            if (matches(cells_[indexAt(step, from)].item())) return true;
        }
        return false;
    }

    std::vector<Cell<T>> extractIf(FunctionRef<bool(const T&)> matches, int most, End from = End::FRONT) {
        std::vector<std::size_t> gaps;
        for (std::size_t step = 0; step < size() && std::cmp_less(gaps.size(), most); ++step) {
            if (matches(cells_[indexAt(step, from)].item())) gaps.push_back(indexAt(step, from));
        }
        if (from == End::BACK) std::reverse(gaps.begin(), gaps.end());
        return detail::extractAt(cells_, gaps);
    }

private:
    std::size_t indexAt(std::size_t step, End from) const noexcept {
        return from == End::FRONT ? step : size() - 1 - step;
    }

    std::deque<Cell<T>> cells_;
};

template <class T>
using LockedDeque = LockedQueue<T, DequeStore<T>>;

}  // namespace juc::detail
