#pragma once

// std::is_copy_constructible is true for std::vector<std::unique_ptr<T>>, and for everything that contains one,
// although the copy does not compile. This header inspects the parts of a type, as far as C++ exposes them.

#include <cstddef>
#include <exception>
#include <type_traits>
#include <utility>

namespace juc::detail {

/// Whether a copy of `T` compiles. `Enclosing` lists the types under inspection, which ends the recursion for a
/// type that contains itself.
template <class T, class... Enclosing>
constexpr bool isDeeplyCopyable();

/// An initializer for an aggregate's member of any type. If `RequireCopyable`, the conversion to a type that cannot
/// be copied is deleted, and not merely absent, so that brace elision does not try the member's own members.
template <bool RequireCopyable, class... Enclosing>
struct MemberInitializer {
    template <class Member>
    operator Member() const&& {
        std::terminate();
    }

    template <class Member>
        requires(RequireCopyable && !std::is_same_v<const Member, const MemberInitializer> &&
                 !detail::isDeeplyCopyable<Member, Enclosing...>())
    operator Member() && = delete;  // not const, so that a constructor template is no better match

    template <class Member>
    operator Member&() const& {
        std::terminate();
    }
};

template <class Aggregate, class Initializer, std::size_t... Index>
constexpr bool isInitializable(std::index_sequence<Index...> /*members*/) {
    return requires { Aggregate{std::conditional_t<Index >= 0, Initializer, void>()...}; };
}

/// Searches upwards from `Count` for the number of members, and then tests them all with `Initializer`.
template <class Aggregate, class Initializer, std::size_t Count = 1>
constexpr bool areMembersCopyable() {
    constexpr std::size_t maxMemberCount = 128;
    using Any = MemberInitializer<false>;
    if constexpr (detail::isInitializable<Aggregate, Any>(std::make_index_sequence<Count>()) &&
                  !detail::isInitializable<Aggregate, Any>(std::make_index_sequence<Count + 1>())) {
        return detail::isInitializable<Aggregate, Initializer>(std::make_index_sequence<Count>());
    } else if constexpr (Count < maxMemberCount) {
        return detail::areMembersCopyable<Aggregate, Initializer, Count + 1>();
    } else {
        return true;
    }
}

template <class T>
concept TupleOrVariant =
    requires { std::tuple_size<T>::value; } || requires(T& variant) { variant.valueless_by_exception(); };

template <class T, class... Enclosing>
inline constexpr bool areTypeArgumentsCopyable = true;

template <template <class...> class Template, class... Arguments, class... Enclosing>
inline constexpr bool areTypeArgumentsCopyable<Template<Arguments...>, Enclosing...> =
    (detail::isDeeplyCopyable<Arguments, Enclosing...>() && ...);

/// A container, a container adaptor or an optional. Other classes may declare a `value_type` without storing one.
template <class T>
concept StoresValueType =
    requires { sizeof(typename T::value_type); } && !std::is_abstract_v<typename T::value_type> &&
    (requires(T& container) { container.begin(); } || requires { typename T::container_type; } ||
     requires(T& optional) { optional.has_value(); });

template <class T, class... Enclosing>
constexpr bool isDeeplyCopyable() {
    using Type = std::remove_cv_t<T>;
    constexpr bool isRecursive = (std::is_same_v<Type, Enclosing> || ...);
    // A copy that cannot throw allocates no elements.
    if constexpr (!std::is_copy_constructible_v<Type> || std::is_nothrow_copy_constructible_v<Type> ||
                  isRecursive) {
        return std::is_copy_constructible_v<Type>;
    } else if constexpr (std::is_aggregate_v<Type> && !TupleOrVariant<Type>) {
        return detail::areMembersCopyable<Type, MemberInitializer<true, Type, Enclosing...>>();
    } else if constexpr (StoresValueType<Type>) {
        return detail::isDeeplyCopyable<typename Type::value_type, Type, Enclosing...>();
    } else if constexpr (TupleOrVariant<Type>) {
        return areTypeArgumentsCopyable<Type, Type, Enclosing...>;
    } else {
        return true;  // its members cannot be inspected
    }
}

/// std::copy_constructible, except that it is false for a container, tuple or aggregate with a move-only part.
template <class T>
concept Copyable = detail::isDeeplyCopyable<T>();

/// Whether `reserve` and `push_back` compile for a std::vector<T>. They copy an element whose move can throw, if it
/// declares a copy constructor. Otherwise a vector has to be constructed from a range of move iterators.
template <class T>
concept VectorGrowable = std::is_nothrow_move_constructible_v<T> || !std::is_copy_constructible_v<T> || Copyable<T>;

}  // namespace juc::detail
