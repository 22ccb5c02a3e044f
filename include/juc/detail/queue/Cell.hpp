#pragma once

#include <juc/detail/base/Copyable.hpp>
#include <juc/detail/base/FunctionRef.hpp>
#include <juc/detail/base/ScopeGuard.hpp>

#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace juc::detail {

/// An item as a queue stores it: small, and movable without exceptions, so that queues can shuffle it safely. An
/// item that is neither goes in a box.
template <class T>
class Cell {
public:
    explicit Cell(T&& item) : stored_(store(item)) {}
    Cell(Cell&&) noexcept = default;
    ~Cell() = default;

    /// `T` need not be assignable.
    Cell& operator=(Cell&& other) noexcept {
        if (this != &other) {
            std::destroy_at(this);
            std::construct_at(this, std::move(other));
        }
        return *this;
    }

    T& item() noexcept {
        if constexpr (isInline) {
            return stored_;
        } else {
            return *stored_;
        }
    }

    const T& item() const noexcept { return const_cast<Cell*>(this)->item(); }

private:
    // NOLINTBEGIN(bugprone-sizeof-expression): an item may be a pointer.
    static constexpr bool isInline =
        std::is_nothrow_move_constructible_v<T> && sizeof(T) <= 128 && alignof(T) <= alignof(std::max_align_t);
    // NOLINTEND(bugprone-sizeof-expression)
    using Stored = std::conditional_t<isInline, T, std::unique_ptr<T>>;

    static Stored store(T& item) {
        if constexpr (isInline) {
            return T(std::move(item));
        } else {
            return std::make_unique<T>(std::move(item));
        }
    }

    Stored stored_;
};

/// Calls `onSuccess` at the end of the scope, unless that ends by an exception. So it can follow the construction
/// of a return value.
template <std::invocable Action>
auto makeSuccessGuard(Action onSuccess) {
    return ScopeGuard([onSuccess, exceptionCount = std::uncaught_exceptions()] {
        if (std::uncaught_exceptions() == exceptionCount) onSuccess();
    });
}

/// The items for which `matches` is true, out of the cells that `extract(test)` removes. Room for each is made as
/// it is found, so that running out of memory loses none.
template <class T, class Extract, class Project = std::identity>
std::vector<T> extractItems(FunctionRef<bool(const T&)> matches, Extract extract, Project itemOf = {}) {
    if constexpr (!VectorGrowable<T>) {
        std::deque<T> items;
        for (auto& cell : extract(matches)) items.push_back(std::move(itemOf(cell.item())));
        return std::vector<T>(std::move_iterator(items.begin()), std::move_iterator(items.end()));
    } else {
        std::vector<T> items;
        std::size_t found = 0;
        const auto test = [&](const T& item) {
            if (!matches(item)) return false;
            if (++found > items.capacity()) items.reserve(2 * found - 1);
            return true;
        };
        for (auto& cell : extract(test)) items.push_back(std::move(itemOf(cell.item())));
        return items;
    }
}

/// Removes and returns the elements at `gaps`, which ascend. If it throws, nothing has changed.
template <class Sequence>
auto extractAt(Sequence& elements, const std::vector<std::size_t>& gaps) {
    std::vector<typename Sequence::value_type> extracted;
    if (gaps.empty()) return extracted;
    extracted.reserve(gaps.size());
    std::size_t to = gaps.front();
    for (std::size_t from = to; from <= gaps.back(); ++from) {
        if (from == gaps[extracted.size()]) {
            extracted.push_back(std::move(elements[from]));
        } else {
            elements[to++] = std::move(elements[from]);
        }
    }
    const auto first = elements.begin() + static_cast<std::ptrdiff_t>(to);
    elements.erase(first, first + static_cast<std::ptrdiff_t>(gaps.size()));
    return extracted;
}

}  // namespace juc::detail
