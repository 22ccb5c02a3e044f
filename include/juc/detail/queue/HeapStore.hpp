#pragma once

#include <juc/detail/base/SpareRoom.hpp>
#include <juc/detail/queue/LockedQueue.hpp>
#include <juc/detail/queue/NaturalOrder.hpp>
#include <juc/detail/task/Target.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <vector>

namespace juc::detail {

/// The user's comparator or, if `less` is empty, the natural order, which the compiler can inline.
template <class T>
struct ItemOrder {
    [[gnu::always_inline]] bool operator()(const T& left, const T& right) const {
        if constexpr (NaturallyOrdered<T>) {
            if (!less) return detail::isLessInNaturalOrder(left, right);
        }
        return less(left, right);
    }

    bool isCheap() const noexcept { return std::is_trivially_copyable_v<T> && !ObjectPointer<T> && !less; }

    std::function<bool(const T&, const T&)> less;
};

/// Items in a binary heap, ordered by `less` and then by arrival.
///
/// Every change makes all its comparisons before it moves anything, so a comparison that throws changes nothing.
template <class T, class Less>
class HeapStore {
public:
    explicit HeapStore(Less less) : less_(std::move(less)) {}

    const Less& order() const noexcept { return less_; }
    std::size_t size() const noexcept { return entries_.size(); }
    const T& top() const noexcept { return entries_.front().cell.item(); }

    void push(T& item, End /*end*/ = End::BACK) {
        // The newest loses every tie.
        insert(std::move(item), ++arrivals_, [&](const T& parent) { return less_(item, parent); });
    }

    /// Puts back an item that was the top, so it wins every tie.
    void restore(Cell<T>&& cell, End /*end*/ = End::FRONT) {
        insert(std::move(cell), --restorations_, [&](const T& parent) { return !less_(parent, cell.item()); });
    }

    void pop(Sink<T> sink, End /*end*/ = End::FRONT) { removeAt(0, sink); }

    bool extractFirst(FunctionRef<bool(const T&)> matches, Sink<T> sink) {
        for (std::size_t index = 0; index < size(); ++index) {
            if (!matches(entries_[index].cell.item())) continue;
            removeAt(index, sink);
            return true;
        }
        return false;
    }

    bool anyMatch(FunctionRef<bool(const T&)> matches) const {
        return std::any_of(entries_.begin(), entries_.end(),
                           [&](const Entry& entry) { return matches(entry.cell.item()); });
    }

    std::vector<Cell<T>> extractIf(FunctionRef<bool(const T&)> matches, int most) {
        std::vector<std::size_t> found;
        for (std::size_t index = 0; index < size() && std::cmp_less(found.size(), most); ++index) {
            if (matches(entries_[index].cell.item())) found.push_back(index);
        }
        std::vector<Cell<T>> extracted;
        extracted.reserve(found.size());
        if (found.size() == 1) {
            const std::size_t place = placeForLast(found.front());
            extracted.push_back(std::move(entries_[found.front()].cell));
            fillWithLast(found.front(), place);
        } else if (!found.empty()) {
            rebuildWithout(found, extracted);
        }
        return extracted;
    }

private:
    struct Entry {
        template <class Source>
        Entry(Source&& source, std::int64_t number) : cell(std::forward<Source>(source)), arrival(number) {}

        Cell<T> cell;
        std::int64_t arrival;
    };

    template <class Source, std::predicate<const T&> Precedes>
    void insert(Source&& source, std::int64_t arrival, Precedes precedes) {
        std::size_t index = size();
        while (index > 0 && precedes(entries_[parentOf(index)].cell.item())) index = parentOf(index);
        entries_.emplace_back(std::forward<Source>(source), arrival);
        rotateDown(size() - 1, index);
    }

    void removeAt(std::size_t index, Sink<T> sink) {
        const std::size_t target = placeForLast(index);
        sink(entries_[index].cell.item());
        fillWithLast(index, target);
    }

    static std::size_t parentOf(std::size_t index) noexcept { return (index - 1) / 2; }

    /// For two different entries. One comparison settles it, since arrival says which way a tie goes.
    [[gnu::always_inline]] bool isBefore(std::size_t left, std::size_t right) const {
        const bool leftIsOlder = entries_[left].arrival < entries_[right].arrival;
        if (less_.isCheap()) {
            // Then two comparisons side by side are quicker than one that has to wait for the arrivals.
            const T& first = entries_[left].cell.item();
            const T& second = entries_[right].cell.item();
            const bool isLess = less_(first, second);
            if (isLess == less_(second, first)) [[unlikely]]
                return leftIsOlder;
            return isLess;
        }
        // Arithmetic, since a branch here would be mispredicted half the time.
        const std::size_t swap = (left ^ right) & -static_cast<std::size_t>(leftIsOlder);
        return less_(entries_[left ^ swap].cell.item(), entries_[right ^ swap].cell.item()) != leftIsOlder;
    }

    /// Where the last entry belongs once `hole` is vacated: above it or below it.
    std::size_t placeForLast(std::size_t hole) const {
        const std::size_t last = size() - 1;
        if (hole == last) return hole;
        std::size_t place = hole;
        while (place > 0 && isBefore(last, parentOf(place))) place = parentOf(place);
        if (place != hole) return place;
        // The last entry nearly always belongs near the bottom, so it is cheapest to go there and come back up.
        std::size_t child = 2 * place + 1;
        while (child + 1 < last) {
            child = 2 * child + 1 + 2 * static_cast<std::size_t>(isBefore(child + 1, child));
        }
        place = child < last ? child : parentOf(child);
        while (place != hole && isBefore(last, place)) place = parentOf(place);
        return place;
    }

    void fillWithLast(std::size_t hole, std::size_t place) noexcept {
        if (place <= hole) {
            entries_[hole] = std::move(entries_.back());
            rotateDown(hole, place);
        } else {
            // The ancestors of `place` are the leading bits of its number, counting from 1.
            for (auto below = std::bit_width(place + 1) - std::bit_width(hole + 1); below-- > 0;) {
                const std::size_t child = ((place + 1) >> below) - 1;
                entries_[std::exchange(hole, child)] = std::move(entries_[child]);
            }
            entries_[place] = std::move(entries_.back());
        }
        entries_.pop_back();
        detail::releaseSpareRoom(entries_);
    }

    /// Moves the entry at `from` up to its ancestor `to`, and those between one level down.
    void rotateDown(std::size_t from, std::size_t to) noexcept {
        for (; from != to; from = parentOf(from)) std::swap(entries_[from], entries_[parentOf(from)]);
    }

    /// Moves the entries at the ascending indexes `found` to `extracted`, and rebuilds the heap in linear time.
    void rebuildWithout(const std::vector<std::size_t>& found, std::vector<Cell<T>>& extracted) {
        std::vector<std::size_t> order;
        order.reserve(size() - found.size());
        for (std::size_t index = 0; index < size(); ++index) {
            const std::size_t skipped = index - order.size();
            if (skipped == found.size() || found[skipped] != index) order.push_back(index);
        }
        std::make_heap(order.begin(), order.end(), [this](std::size_t left, std::size_t right) {
            return left != right && isBefore(right, left);
        });
        std::vector<Entry> kept;
        kept.reserve(order.size());
        for (const std::size_t index : found) extracted.push_back(std::move(entries_[index].cell));
        for (const std::size_t index : order) kept.push_back(std::move(entries_[index]));
        entries_ = std::move(kept);
    }

    Less less_;
    std::vector<Entry> entries_;
    std::int64_t arrivals_ = 0;
    std::int64_t restorations_ = 0;  // it counts down
};

}  // namespace juc::detail
