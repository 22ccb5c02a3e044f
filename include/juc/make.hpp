#pragma once

#include <juc/Executor.hpp>
#include <juc/detail/base/PoolAllocated.hpp>

#include <concepts>
#include <memory>

namespace juc {

namespace detail {

/// The base of fork/join tasks. They come from the pooled blocks, and say for themselves when they may be deleted.
class JUC_API SelfOwned : public PoolAllocated {};

}  // namespace detail

/// Makes an object that juc's threads will call back: a subclass of a pool, or a fork/join task.
///
/// When the last pointer to a pool from `make` is dropped, the pool finishes its work *before* any destructor runs,
/// so its hooks always see a whole object. A task from `make` can be forked. For other types this is
/// std::make_shared.
template <class T, class... Args>
    requires std::constructible_from<T, Args...>
std::shared_ptr<T> make(Args&&... args) {
    if constexpr (std::derived_from<T, Executor>) {
        return std::shared_ptr<T>(new T(std::forward<Args>(args)...), detail::Access::dispose<Executor>);
    } else if constexpr (std::derived_from<T, detail::SelfOwned>) {
        using Base = typename T::ForkJoinTask;
        T* task = new T(std::forward<Args>(args)...);
        detail::Access::adopt<Base>(*task);
        // Through void*, so that enable_shared_from_this, which costs two atomic writes, is left out.
        const auto dispose = [](void* erased) { detail::Access::dispose<Base>(static_cast<T*>(erased)); };
        return {std::shared_ptr<void>(static_cast<void*>(task), dispose, detail::BlockAllocator<char>()), task};
    } else {
        return std::make_shared<T>(std::forward<Args>(args)...);
    }
}

}  // namespace juc
