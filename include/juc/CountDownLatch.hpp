#pragma once

#include <juc/Duration.hpp>
#include <juc/Exceptions.hpp>
#include <juc/detail/sync/Waiter.hpp>

#include <cstdint>
#include <string>

namespace juc {

namespace detail {
class PoolLife;
}

/// A gate that opens for good when its count reaches zero.
///
/// What a thread did before countDown() is visible after await(). Once the count is zero, either side may destroy
/// the latch, while the other is still returning.
class JUC_API CountDownLatch {
public:
    /// @throws IllegalArgumentException if `count` is negative
    explicit CountDownLatch(std::int64_t count);

    /// Takes one from the count, unless it is zero.
    void countDown() noexcept;

    /// Waits until the count is zero.
    /// @throws InterruptedException
    void await() const { await(Duration::forever()); }

    /// Waits at most `timeout`, and returns whether the count is zero.
    /// @throws InterruptedException
    bool await(Duration timeout) const {
        return detail::checkWaitResult(wait(timeout, detail::Interruptible::YES));
    }

    /// The same, with Java's arguments.
    bool await(std::int64_t timeout, TimeUnit unit) const { return await({timeout, unit}); }

    /// The count.
    std::int64_t getCount() const noexcept { return count_.load(); }

    /// "CountDownLatch[Count = n]".
    std::string toString() const;

private:
    friend class detail::PoolLife;

    detail::WaitResult wait(Duration timeout, detail::Interruptible interruptible) const;

    detail::Atomic<std::int64_t> count_;
    mutable detail::IntrusiveList<detail::Waiter> waiters_;
    mutable detail::AdaptiveMutex lock_;
};

}  // namespace juc
