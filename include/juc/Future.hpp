#pragma once

#include <juc/AnyFuture.hpp>
#include <juc/detail/base/Copyable.hpp>

#include <type_traits>

namespace juc {

namespace detail {
/// How a named future gives its result: `const T&`, or void.
template <class T>
using ResultRef = std::conditional_t<std::is_void_v<T>, void, std::add_lvalue_reference_t<const T>>;
}  // namespace detail

/// The result of a task, once there is one. `Future<void>` is a Runnable's. See AnyFuture for the other methods.
///
/// Any number of threads can read the result any number of times. A named future gives a reference, which lasts as
/// long as the handle. A temporary gives a value, so `submit(f).get()` never dangles: a copy, or for a move-only
/// `T` what take() gives.
template <class T>
class Future : public AnyFuture {
    static_assert(!std::is_reference_v<T>, "a future holds a value: use a pointer or std::reference_wrapper");

public:
    /// The type of the result.
    using ResultType = T;

    /// Java's null.
    Future() = default;

    /// @name Waiting for the result
    /// These throw what AnyFuture::get does, and IllegalStateException after take().
    /// @{
    detail::ResultRef<T> get() const& { return get(Duration::forever()); }
    detail::ResultRef<T> get(std::int64_t timeout, TimeUnit unit) const& { return get({timeout, unit}); }
    detail::ResultRef<T> get(Duration timeout) const& {
        AnyFuture::get(timeout);
        return resultRef();
    }

    T get() const&& { return std::move(*this).get(Duration::forever()); }
    T get(std::int64_t timeout, TimeUnit unit) const&& { return std::move(*this).get({timeout, unit}); }
    T get(Duration timeout) const&& {
        AnyFuture::get(timeout);
        return resultValue();
    }
    /// @}

    /// Waits as get() does, and moves the result out. After that, reading it throws IllegalStateException on every
    /// handle. No other thread may be reading it meanwhile.
    T take() && {
        AnyFuture::get();
        return moveResult();
    }

    /// @name The result, without waiting
    /// These throw IllegalStateException unless the state is SUCCESS.
    /// @{
    detail::ResultRef<T> resultNow() const& {
        core().requireResult();
        return resultRef();
    }

    T resultNow() const&& {
        core().requireResult();
        return resultValue();
    }
    /// @}

protected:
    /// @cond
    explicit Future(detail::Observer<detail::FutureCore> node) noexcept : AnyFuture(std::move(node)) {}

    detail::ResultRef<T> resultRef() const {
        if constexpr (!std::is_void_v<T>) return *static_cast<const T*>(core().result());
    }

    T resultValue() const {
        if constexpr (std::is_void_v<T> || detail::Copyable<T>) {
            return resultRef();
        } else {
            return moveResult();
        }
    }
    /// @endcond

private:
    friend struct detail::Access;

    T moveResult() const {
        if constexpr (!std::is_void_v<T>) {
            T& result = *static_cast<T*>(core().result());
            core().takeResult();
            return std::move(result);
        }
    }
};

namespace detail {
/// The result of a done future, as a temporary gives it; or else it throws what the task itself threw.
template <class T>
T resultOrCause(const Future<T>& done) {
    Access::node(done)->throwCauseUnlessSucceeded();
    return std::move(done).resultNow();  // NOLINT(performance-move-const-arg): it chooses the overload.
}
}  // namespace detail

}  // namespace juc
