#pragma once

// How juc treats what the user passes in: a lambda, an object with the Java method, or a pointer to either.

#include <juc/Task.hpp>
#include <juc/detail/sync/StopScope.hpp>
#include <juc/detail/task/Node.hpp>

#include <memory>
#include <type_traits>
#include <typeinfo>

namespace juc::detail {

/// The base of juc's own handles, which `as` sees through.
class JUC_API HandleBase{};

template <class F>
concept JucHandle = std::is_base_of_v<HandleBase, F>;

template <class F>
inline constexpr bool isPointer = false;
template <class Object>
inline constexpr bool isPointer<std::shared_ptr<Object>> = true;
template <class Object, class Deleter>
inline constexpr bool isPointer<std::unique_ptr<Object, Deleter>> = true;
template <class Object>
inline constexpr bool isPointer<std::reference_wrapper<Object>> = true;

struct ObjectOfFunction {
    template <class F>
    auto& operator()(F& target) const noexcept {
        if constexpr (!isPointer<std::remove_const_t<F>>) {
            return target;
        } else if constexpr (requires { *target; }) {
            return *target;
        } else {
            return target.get();
        }
    }
};

/// The object that `target` points to, or else `target` itself.
inline constexpr ObjectOfFunction objectOf;

template <class F>
using ObjectOf = decltype(objectOf(std::declval<F&>()));

struct IsNullFunction {
    template <class F>
    bool operator()(const F& target) const noexcept {
        constexpr bool isFunctionWrapper = requires { target.target_type(); };
        constexpr bool isSmartPointer = isPointer<F> && requires { *target; };
        if constexpr (std::is_pointer_v<F> || JucHandle<F> || isFunctionWrapper || isSmartPointer) {
            return !target;
        } else {
            return false;
        }
    }
};

/// True for a null pointer, an empty std::function and a null handle.
inline constexpr IsNullFunction isNull;

/// `Method::call(object, args...)` calls the Java method. An object without it is called as a function.
template <class Method, class Object, class... Args>
concept HasMethod = requires(Object object, Args&&... args) { Method::call(object, std::forward<Args>(args)...); };

template <class Method, class Object, class... Args>
concept Accepts = HasMethod<Method, Object, Args...> || std::is_invocable_v<Object, Args...>;

template <class Method, class F, class... Args>
concept Callee = Accepts<Method, ObjectOf<F>, Args...> ||
                 (sizeof...(Args) == 0 && Accepts<Method, ObjectOf<F>, std::stop_token>);

template <class Method, class F, class... Args>
    requires Callee<Method, F, Args...>
struct Call {
    static decltype(auto) on(F& target, Args&&... args) {
        if constexpr (HasMethod<Method, ObjectOf<F>, Args...>) {
            return Method::call(objectOf(target), std::forward<Args>(args)...);
        } else if constexpr (std::is_invocable_v<ObjectOf<F>, Args...>) {
            return objectOf(target)(std::forward<Args>(args)...);
        } else {
            const StopScope scope;
            return Call<Method, F, std::stop_token>::on(target, scope.token());
        }
    }
};

template <class Method, class F, class... Args>
using CallResult = decltype(Call<Method, F, Args...>::on(std::declval<F&>(), std::declval<Args>()...));

/// What `as<Wanted>()` asks a node.
struct Query {
    const std::type_info& type;
    bool acceptsConst;
    void* (*fromTask)(Task*);
    mutable const std::type_info* found = nullptr;  // the type of the innermost target that was looked at

    template <class Wanted>
    static Wanted* ask(Node* node) noexcept {
        const Query query{typeid(Wanted), std::is_const_v<Wanted>,
                          [](Task* task) -> void* { return dynamic_cast<std::remove_const_t<Wanted>*>(task); }};
        return node != nullptr ? static_cast<Wanted*>(node->find(query)) : nullptr;
    }

    /// The type of the user's object, or null for a plain function.
    static const std::type_info* typeIn(Node& node) noexcept {
        const Query query{typeid(void), true, [](Task*) -> void* { return nullptr; }};
        node.find(query);
        return query.found;
    }

    template <class F>
    void* answer(F& target) const noexcept {
        using Qualified = std::remove_reference_t<ObjectOf<F>>;
        using Object = std::remove_const_t<Qualified>;
        if constexpr (JucHandle<Object>) {
            const auto& node = Access::node(objectOf(target));
            return node ? node->find(*this) : nullptr;
        } else if constexpr (std::is_class_v<Object>) {
            const Object& whole = objectOf(target);
            found = &typeid(whole);
            if (std::is_const_v<Qualified> && !acceptsConst) return nullptr;
            auto* object = const_cast<Object*>(std::addressof(objectOf(target)));
            if (typeid(Object) == type) return object;
            if constexpr (std::is_convertible_v<Object*, Task*>) {
                return fromTask(object);
            } else if constexpr (std::is_polymorphic_v<Object>) {
                if (*found == type) return dynamic_cast<void*>(object);
            }
        }
        return nullptr;
    }
};

struct IdentityOfFunction {
    template <class F>
    const void* operator()(const F& target, const void* fallback) const noexcept {
        if constexpr (!isPointer<F> || !std::is_class_v<std::remove_reference_t<ObjectOf<F>>>) {
            return fallback;
        } else if constexpr (std::is_polymorphic_v<std::remove_reference_t<ObjectOf<F>>>) {
            return dynamic_cast<const void*>(std::addressof(objectOf(target)));
        } else {
            return std::addressof(objectOf(target));
        }
    }
};

/// The address of the most derived object that `target` points to; `fallback` for a target held by value.
inline constexpr IdentityOfFunction identityOf;

/// The condition for a static_assert that reports misuse. Given the real one, compilers explain it at length.
template <class>
inline constexpr bool misuse = false;

/// Stops a move-only lvalue with a message of one line.
template <class F>
constexpr void requireStorable() noexcept {
    if constexpr (!std::is_constructible_v<std::decay_t<F>, F>) {
        static_assert(misuse<F>,
                      "juc keeps its own copy of a task, and this one cannot be copied: pass it with std::move, or "
                      "in a std::shared_ptr");
    }
}

}  // namespace juc::detail
