#pragma once

// The seam: every atomic, mutex, sleep, thread and reading of the clock in juc goes through this header, so that
// tests/schedules can decide which thread runs and what it sees. The exceptions are in Process and Text.

#include <juc/detail/base/Api.hpp>

#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#ifdef JUC_CONTROLLED_SEAM
#include JUC_CONTROLLED_SEAM
#else

namespace juc::detail {

template <class T>
using Atomic = std::atomic<T>;

using Mutex = std::mutex;

namespace platform {

/// Under the controlled scheduler, segments, rings and spins are tiny, so that a few steps reach their edges.
inline constexpr bool isModelChecking = false;

/// One step of a busy wait.
inline void relax() noexcept {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
}

// Where a thread has just been made, where it begins, and where it is about to be joined.
inline void onThreadMade() noexcept {}
inline void onThreadBegun() noexcept {}
inline void beforeJoining(pthread_t /*thread*/) noexcept {}

}  // namespace platform
}  // namespace juc::detail

#endif

namespace juc::detail {

inline constexpr std::size_t cacheLine = 64;

/// Words that different threads write are kept this far apart. CPUs fetch 64-byte lines in pairs.
inline constexpr std::size_t falseSharingRange = 128;

namespace platform {

/// Nanoseconds on the steady clock.
JUC_API std::int64_t now() noexcept;

/// Sleeps while `word` holds `expected`, until now() reaches `deadline`. Returns false if it did; may return early.
bool sleepWhile(const Atomic<std::uint32_t>& word, std::uint32_t expected, std::int64_t deadline) noexcept;

/// Wakes one of the threads that sleep on `word`, or all of them. Neither accesses `word`.
void wake(const Atomic<std::uint32_t>& word) noexcept;
void wakeAll(const Atomic<std::uint32_t>& word) noexcept;

/// Asks the kernel not to delay the end of the calling thread's timed sleeps, by 50 microseconds, to batch them.
void disableTimerSlack() noexcept;

/// Offers the CPU to another thread.
JUC_API void yield() noexcept;

/// Whether another thread can run while this one spins: availableProcessors() > 1, at the first call.
bool hasSeveralCpus() noexcept;

}  // namespace platform
}  // namespace juc::detail
