#pragma once

#include <juc/Duration.hpp>
#include <juc/Thread.hpp>

#include <algorithm>

namespace juc {

/// Each thread's one permit, for building waits of your own. juc's other waits neither use nor spoil it.
class JUC_API LockSupport {
public:
    LockSupport() = delete;

    /// Waits for the permit and uses it up. It also returns while the thread is interrupted, and leaves the flag
    /// set.
    static void park() { parkNanos(Duration::forever()); }

    /// The same for at most `timeout`. With zero or less it does nothing.
    static void parkNanos(Duration timeout);

    /// The same, with Java's argument.
    static void parkNanos(std::int64_t nanos) { parkNanos(Duration::ofNanos(nanos)); }

    /// The same until a time on any clock, which is read once.
    template <class Clock, class Resolution>
    static void parkUntil(std::chrono::time_point<Clock, Resolution> deadline) {
        parkNanos(std::max(Duration::until(deadline), Duration::ofNanos(1)));
    }

    /// The same until that many milliseconds since 1970.
    static void parkUntil(std::int64_t epochMillis) {
        parkUntil(std::chrono::sys_time<std::chrono::milliseconds>(std::chrono::milliseconds(epochMillis)));
    }

    /// Gives `thread` its permit, if it has none. A null thread is ignored.
    static void unpark(const Thread& thread) noexcept;
};

}  // namespace juc
