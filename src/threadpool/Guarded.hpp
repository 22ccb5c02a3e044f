#pragma once

#include <juc/detail/base/AdaptiveMutex.hpp>

#include <utility>

namespace juc::detail {

/// A handle that one thread can replace while others use it. The old target is dropped outside the lock.
template <class Handle>
class alignas(falseSharingRange) Guarded {
public:
    explicit Guarded(Handle handle) noexcept : handle_(std::move(handle)) {}

    Handle get() const noexcept {
        const std::lock_guard guard(lock_);
        return handle_;
    }

    void set(Handle handle) noexcept {
        const std::lock_guard guard(lock_);
        std::swap(handle_, handle);
    }

private:
    Handle handle_;
    mutable AdaptiveMutex lock_;
};

}  // namespace juc::detail
