#pragma once

#include <concepts>
#include <functional>
#include <type_traits>

namespace juc::detail {

/// A raw or smart pointer to an object. A pointer to `char` is excluded, since it denotes a string.
template <class T>
concept ObjectPointer =
    (std::is_pointer_v<T> || requires { typename T::element_type; }) && requires(const T& pointer) {
        !pointer;
        requires !std::same_as<std::remove_cvref_t<decltype(*pointer)>, char>;
        requires std::is_lvalue_reference_v<decltype(*pointer)>;
    };

struct DereferenceFunction {
    template <class T>
    auto& operator()(const T& item) const noexcept {
        if constexpr (ObjectPointer<T>) {
            return *item;
        } else if constexpr (!std::same_as<std::unwrap_reference_t<T>, T>) {
            return item.get();
        } else {
            return item;
        }
    }
};

/// The object that a queue's `item` stands for, as a Java reference does: its pointee, or else `item` itself.
inline constexpr DereferenceFunction dereference;

template <class T>
using Pointee = std::remove_reference_t<decltype(dereference(std::declval<const T&>()))>;

template <class Object>
concept HasCompareTo = requires(Object& object) { object.compareTo(object) < 0; };

/// An object whose `<` does not compare addresses.
template <class Object>
concept HasLessThan = !std::is_pointer_v<Object> && !requires(Object& pointer) {
    typename Object::element_type;
    pointer.get();
} && requires(Object& object) {
    { object < object } -> std::convertible_to<bool>;
};

/// An item that has Java's natural ordering: it, or its pointee, has `compareTo` or `<`.
template <class T>
concept NaturallyOrdered = HasCompareTo<Pointee<T>> || HasLessThan<Pointee<T>>;

template <NaturallyOrdered T>
[[gnu::always_inline]] inline bool isLessInNaturalOrder(const T& left, const T& right) {
    if constexpr (HasCompareTo<Pointee<T>>) {
        return dereference(left).compareTo(dereference(right)) < 0;
    } else {
        return dereference(left) < dereference(right);
    }
}

}  // namespace juc::detail
