#pragma once

#include <concepts>
#include <iterator>
#include <type_traits>
#include <utility>

namespace juc::detail {

template <class Items>
concept Range = requires(Items& items) { std::begin(items) != std::end(items); };

/// A range that owns its items: unlike a span or a view, it gives only const access to them when it is const.
template <class Items>
concept Container = requires(const Items& items) {
    requires std::is_const_v<std::remove_reference_t<decltype(*std::begin(items))>>;
};

/// An item of a range that was passed as `Items&&`: movable if the range is a temporary container or makes its
/// items.
template <class Items, class Item>
decltype(auto) forwardItem(Item& item) noexcept {
    constexpr bool isMade = !std::is_lvalue_reference_v<decltype(*std::begin(std::declval<Items&>()))>;
    if constexpr (isMade || (!std::is_reference_v<Items> && Container<std::remove_reference_t<Items>>)) {
        return std::move(item);
    } else {
        return (item);
    }
}

template <Range Items>
using ItemOf = std::remove_cvref_t<decltype(*std::begin(std::declval<Items&>()))>;

/// A set or multiset of `T` with the interface of the standard associative containers.
template <class Items, class T>
concept SetOf = std::same_as<typename Items::key_type, T> && std::same_as<ItemOf<Items>, T> &&
                requires(const Items& items, const T& item) { items.equal_range(item); };

}  // namespace juc::detail
