#include <juc/Sizing.hpp>
#include <juc/detail/base/Platform.hpp>

#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <ctime>
#include <limits>
#include <thread>

namespace juc::detail::platform {
namespace {

// The kernel's timespec for this system call. On a 32-bit target, the C library's may have other field sizes.
#ifdef SYS_futex
constexpr long futexSystemCall = SYS_futex;
using FutexTimeField = __kernel_long_t;
#else
constexpr long futexSystemCall = SYS_futex_time64;
using FutexTimeField = std::int64_t;
#endif

}  // namespace

std::int64_t now() noexcept {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

bool sleepWhile(const Atomic<std::uint32_t>& word, std::uint32_t expected, std::int64_t deadline) noexcept {
    // FUTEX_WAIT_BITSET takes an absolute time on CLOCK_MONOTONIC, which is the steady clock. A deadline that does
    // not fit is at least 68 years after boot, and is treated as none.
    const std::int64_t seconds = deadline / 1'000'000'000;
    const bool hasDeadline = deadline != std::numeric_limits<std::int64_t>::max() &&
                             seconds <= std::numeric_limits<FutexTimeField>::max();
    const std::array<FutexTimeField, 2> time{static_cast<FutexTimeField>(seconds),
                                             static_cast<FutexTimeField>(deadline % 1'000'000'000)};
    return syscall(futexSystemCall, &word, FUTEX_WAIT_BITSET_PRIVATE, expected, hasDeadline ? time.data() : nullptr,
                   nullptr, FUTEX_BITSET_MATCH_ANY) == 0 ||
           errno != ETIMEDOUT;
}

void wake(const Atomic<std::uint32_t>& word) noexcept {
    syscall(futexSystemCall, &word, FUTEX_WAKE_PRIVATE, 1);
}

void wakeAll(const Atomic<std::uint32_t>& word) noexcept {
    syscall(futexSystemCall, &word, FUTEX_WAKE_PRIVATE, std::numeric_limits<int>::max());
}

// Racing first calls each count, so no thread waits for another, in a forked child either.
bool hasSeveralCpus() noexcept {
    static constinit Atomic<int> cpuCount{0};
    int count = cpuCount.load(std::memory_order_relaxed);
    if (count == 0) [[unlikely]] {
        const int callerErrno = errno;
        cpuCount.compare_exchange_strong(count, availableProcessors());
        errno = callerErrno;
        count = cpuCount.load();
    }
    return count > 1;
}

void disableTimerSlack() noexcept {
    prctl(PR_SET_TIMERSLACK, 1UL);  // 0 would restore the default
}

void yield() noexcept {
    std::this_thread::yield();
}

}  // namespace juc::detail::platform
