#pragma once

#include <juc/detail/base/Checks.hpp>
#include <juc/detail/task/Node.hpp>
#include <juc/detail/task/Target.hpp>

#include <cstddef>

namespace juc::detail {

template <class Method, class F, class Result, class... Args>
concept TargetOf = Callee<Method, F, Args...> &&
                   (std::is_void_v<Result> || std::is_convertible_v<CallResult<Method, F, Args...>, Result>);

/// A handle, such as FutureTask, that becomes a Runnable by sharing its own node.
template <class F, class Handle>
concept SharesNodeWith = std::is_base_of_v<Handle, typename F::RunnableType>;

template <class Method, class F, class Result, class... Args>
class TargetNode final : public Invocable<Result(Args...)> {
public:
    template <class Source>
    TargetNode(std::in_place_t, Source&& source) : target_(std::forward<Source>(source)) {}

    Result invoke(Args... args) override {
        return static_cast<Result>(Call<Method, F, Args...>::on(target_, std::forward<Args>(args)...));
    }

    Result invokeAndDrop(Args... args) override {
        const ScopeGuard drop([this] {
            if (this->dropsLastOwner()) delete this;
        });
        return invoke(std::forward<Args>(args)...);
    }

    const void* identity() const noexcept override { return identityOf(target_, this); }
    void* find(const Query& query) noexcept override { return query.answer(target_); }

private:
    void retire() noexcept override { delete this; }

    F target_;
};

template <class Method, class Signature>
class Handle;

/// A Java functional interface: a copyable, nullable reference to one shared target. `Method` names the Java
/// method.
template <class Method, class Result, class... Args>
class JUC_API Handle<Method, Result(Args...)> : public HandleBase {
public:
    /// Java's null.
    Handle() = default;
    Handle(std::nullptr_t) noexcept {}

    /// From a lambda, an object with the Java method, or a smart pointer to either. A null one gives a null handle.
    template <class F, class Target = std::decay_t<F>>
        requires(!std::is_base_of_v<Handle, Target> && !SharesNodeWith<Target, Handle> &&
                 TargetOf<Method, Target, Result, Args...>)
    // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint excludes handles.
    Handle(F&& target) : node_(NodeOwner::adopt(newNode(std::forward<F>(target)))) {}

    /// Java's `instanceof` and cast in one: the user's object if it is a `Wanted`, or else null.
    template <class Wanted>
        requires std::is_class_v<Wanted>
    Wanted* as() const noexcept {
        return Query::ask<Wanted>(node_.get());
    }

    /// False for null.
    explicit operator bool() const noexcept { return static_cast<bool>(node_); }

    /// Equal for handles that are equal.
    std::size_t hashCode() const noexcept { return reinterpret_cast<std::size_t>(identity()); }

    /// Handles are equal when they come from one conversion, or from one pointer.
    friend bool operator==(const Handle& left, const Handle& right) noexcept {
        return left.node_.get() == right.node_.get() || left.identity() == right.identity();
    }

protected:
    using NodeOwner = Owner<Invocable<Result(Args...)>>;

    explicit Handle(NodeOwner node) noexcept : node_(std::move(node)) {}

    Result invoke(Args... args) const {
        return requireNonNull(node_, Method::handleName)->invoke(std::forward<Args>(args)...);
    }

private:
    friend struct Access;

    template <class F, class Target = std::decay_t<F>>
    static Invocable<Result(Args...)>* newNode(F&& target) {
        detail::requireStorable<F>();
        if constexpr (std::is_constructible_v<Target, F>) {
            if (!isNull(target))
                return new TargetNode<Method, Target, Result, Args...>(std::in_place, std::forward<F>(target));
        }
        return nullptr;
    }

    const void* identity() const noexcept { return node_ ? node_->identity() : nullptr; }

    NodeOwner node_;
};

}  // namespace juc::detail

template <juc::detail::JucHandle Handle>
struct std::hash<Handle> {
    std::size_t operator()(const Handle& handle) const noexcept { return handle.hashCode(); }
};
