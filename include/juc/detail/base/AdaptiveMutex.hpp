#pragma once

#include <juc/detail/base/Platform.hpp>

#include <cstdint>
#include <mutex>

namespace juc::detail {

/// A mutex of one word. A thread that finds it locked spins briefly, and then sleeps on that word. Unlike
/// std::mutex it may be destroyed while it is locked.
///
/// A thread that is signalled from inside a critical section may destroy the mutex's owner at once. So the
/// destructor waits for that section to end, and a class declares its mutex after the data that the mutex guards.
class JUC_API AdaptiveMutex {
public:
    AdaptiveMutex() = default;
    AdaptiveMutex(const AdaptiveMutex&) = delete;
    AdaptiveMutex& operator=(const AdaptiveMutex&) = delete;

    ~AdaptiveMutex() {
        if (word_.load(std::memory_order_acquire) != 0) awaitUnused();
    }

    void lock() noexcept {
        if (std::uint32_t expected = 0; !word_.compare_exchange_strong(expected, LOCKED)) [[unlikely]]
            lockContended();
    }

    void unlock() noexcept {
        if (std::uint32_t expected = LOCKED; !word_.compare_exchange_strong(expected, 0)) [[unlikely]]
            unlockContended();
    }

    /// A sequentially consistent load, as lock() and unlock() are writes. It acquires every section that has ended.
    bool isLocked() const noexcept { return (word_.load() & LOCKED) != 0; }

    /// Makes the destructor wait for a thread that is about to lock the mutex, until that thread has called unpin()
    /// and unlock(). The caller of either holds the mutex.
    void pin() noexcept { word_.fetch_add(PIN); }
    void unpin() noexcept { word_.fetch_sub(PIN); }

    /// Waits until the mutex is neither locked nor pinned.
    void awaitUnused() noexcept;

private:
    static constexpr std::uint32_t LOCKED = 1;
    static constexpr std::uint32_t CONTENDED = 2;  // a thread may be asleep; set only together with LOCKED
    static constexpr std::uint32_t PIN = 4;        // the remaining bits count pins

    void lockContended() noexcept;
    void unlockContended() noexcept;

    Atomic<std::uint32_t> word_{0};
};

}  // namespace juc::detail
