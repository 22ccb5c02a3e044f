#pragma once

// What juc's Platform.hpp declares, for a build whose threads run one at a time under Scheduler, and whose atomics
// may give any value that Memory allows. It is included before everything else.

namespace schedules {
void releaseAt(const void* address) noexcept;
void acquireAt(const void* address) noexcept;
}  // namespace schedules

// libstdc++'s documented hooks, which tell Memory of the order that shared_ptr's counts give.
// NOLINTBEGIN(bugprone-reserved-identifier)
#define _GLIBCXX_SYNCHRONIZATION_HAPPENS_BEFORE(address) ::schedules::releaseAt(address)
#define _GLIBCXX_SYNCHRONIZATION_HAPPENS_AFTER(address) ::schedules::acquireAt(address)
// NOLINTEND(bugprone-reserved-identifier)

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <source_location>

namespace schedules {

using Order = std::memory_order;
using Where = std::source_location;

/// An object's entry in Memory, made at its first use in a run.
struct Location {
    std::uint32_t run = 0;
    std::uint32_t index = 0;
};

enum class Write { STORE, UPDATE };

/// A point at which another thread may be chosen.
void step() noexcept;
/// Returns `latest`, or an older value that the caller may still see.
std::uint64_t onLoad(Location& location, std::uint64_t latest, Order order, bool mayBeStale, Where where) noexcept;
/// It is a step too, so the object may be gone when it returns.
void onWrite(Location& location, Write kind, std::uint64_t before, std::uint64_t after, Order order,
             Where where) noexcept;
void onDestroyed(Location& location) noexcept;
bool failsSpuriously() noexcept;

}  // namespace schedules

namespace juc::detail {

/// The part of std::atomic that juc uses. The real operation is made too, so ThreadSanitizer sees the real order.
template <class T>
class Atomic {
    using Order = schedules::Order;
    using Where = schedules::Where;

public:
    constexpr Atomic() noexcept = default;
    constexpr Atomic(T value) noexcept : value_(value) {}
    Atomic(const Atomic&) = delete;
    Atomic& operator=(const Atomic&) = delete;
    ~Atomic() { schedules::onDestroyed(location_); }

    T load(Order order = Order::seq_cst, Where where = Where::current()) const noexcept {
        schedules::step();
        T value = value_.load(order);
        const std::uint64_t seen = schedules::onLoad(location_, bits(value), order, true, where);
        std::memcpy(static_cast<void*>(&value), &seen, size);
        return value;
    }

    void store(T value, Order order = Order::seq_cst, Where where = Where::current()) noexcept {
        schedules::step();
        const T before = latest();
        value_.store(value, order);
        schedules::onWrite(location_, schedules::Write::STORE, bits(before), bits(value), order, where);
    }

    T exchange(T value, Order order = Order::seq_cst, Where where = Where::current()) noexcept {
        return update([=](T) { return value; }, order, where);
    }

    bool compare_exchange_strong(T& expected, T value, Order order = Order::seq_cst,
                                 Where where = Where::current()) noexcept {
        schedules::step();
        if (value_.compare_exchange_strong(expected, value, order)) {
            schedules::onWrite(location_, schedules::Write::UPDATE, bits(expected), bits(value), order, where);
            return true;
        }
        schedules::onLoad(location_, bits(expected), order, false, where);
        return false;
    }

    bool compare_exchange_weak(T& expected, T value, Order order = Order::seq_cst,
                               Where where = Where::current()) noexcept {
        return !schedules::failsSpuriously() && compare_exchange_strong(expected, value, order, where);
    }

    T fetch_add(T step, Order order = Order::seq_cst, Where where = Where::current()) noexcept {
        return update([=](T before) { return before + step; }, order, where);
    }

    T fetch_sub(T step, Order order = Order::seq_cst, Where where = Where::current()) noexcept {
        return update([=](T before) { return before - step; }, order, where);
    }

    T fetch_or(T mask, Order order = Order::seq_cst, Where where = Where::current()) noexcept {
        return update([=](T before) { return before | mask; }, order, where);
    }

    T fetch_and(T mask, Order order = Order::seq_cst, Where where = Where::current()) noexcept {
        return update([=](T before) { return before & mask; }, order, where);
    }

    operator T() const noexcept { return load(); }
    T operator++() noexcept { return fetch_add(1) + 1; }
    T operator++(int) noexcept { return fetch_add(1); }

    /// What the kernel would read.
    T latest() const noexcept { return value_.load(Order::relaxed); }

private:
    static constexpr std::size_t size = sizeof(std::atomic<T>);
    static_assert(size <= sizeof(std::uint64_t));

    static std::uint64_t bits(T value) noexcept {
        std::uint64_t word = 0;
        std::memcpy(&word, static_cast<const void*>(&value), size);
        return word;
    }

    template <class Next>
    T update(Next next, Order order, Where where) noexcept {
        schedules::step();
        const T after = next(latest());
        const T before = value_.exchange(after, order);
        schedules::onWrite(location_, schedules::Write::UPDATE, bits(before), bits(after), order, where);
        return before;
    }

    std::atomic<T> value_{};
    mutable schedules::Location location_;
};

class Mutex {
public:
    void lock() noexcept;
    void unlock() noexcept;

private:
    Atomic<std::uint32_t> locked_{0};
};

namespace platform {

inline constexpr bool isModelChecking = true;

void relax() noexcept;
void onThreadMade() noexcept;
void onThreadBegun() noexcept;
void beforeJoining(pthread_t thread) noexcept;

}  // namespace platform
}  // namespace juc::detail
