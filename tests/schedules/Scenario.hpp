#pragma once

// What a scenario is written with. A scenario is a small program that draws its own shape from the seed.

#include <juc/juc.hpp>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#define SCENARIO(name)                                                    \
    static void name();                                                   \
    static const bool name##_known = (scenarios()[#name] = (name), true); \
    static void name()

namespace schedules {

using namespace juc;
using namespace std::chrono_literals;

inline std::map<std::string, void (*)(), std::less<>>& scenarios() {
    static std::map<std::string, void (*)(), std::less<>> all;
    return all;
}

int below(int bound);

inline bool oneIn(int chances) {
    return below(chances) == 0;
}

template <class T>
T oneOf(std::initializer_list<T> all) {
    return std::data(all)[below(static_cast<int>(all.size()))];
}

/// From no time at all to much longer than a spin.
inline Duration shortTime() {
    return oneOf<Duration>({1ns, 3us, 40us, 300us, 2ms});
}

[[noreturn]] void fail(std::string_view why);

inline void require(bool holds, std::string_view what) {
    if (!holds) fail("not so: " + std::string(what));
}

/// Waits until no other thread can do anything more, short of a timeout of many seconds. It gives the caller no
/// order with them.
void settle();

std::uint64_t stepsSoFar();

/// Lets other threads go ahead by a random amount.
inline void dawdle() {
    if (oneIn(4)) Thread::sleep(shortTime());
    for (int steps = below(12); steps > 0; --steps) step();
}

/// Stands for plain data: any two uses of it must be ordered.
class Plain {
public:
    Plain() { touch(); }
    Plain(const Plain& other) noexcept : Plain() { other.touch(); }
    Plain& operator=(const Plain&) = delete;

    ~Plain() {
        touch();
        onDestroyed(location_);
    }

    void touch(Where where = Where::current()) const;

private:
    mutable Location location_;
};

/// A scenario's own record. It is always up to date, takes no step, and orders nothing.
class Count {
public:
    int operator++() { return value_.fetch_add(1, std::memory_order_relaxed) + 1; }
    int operator--() { return value_.fetch_sub(1, std::memory_order_relaxed) - 1; }
    operator int() const { return value_.load(std::memory_order_relaxed); }

private:
    std::atomic<int> value_ = 0;
};

/// Threads that are joined at the end of the scope.
class Actors {
public:
    Actors() = default;
    Actors(const Actors&) = delete;
    Actors& operator=(const Actors&) = delete;
    ~Actors() { join(); }

    Thread add(Runnable body) {
        threads_.emplace_back(std::move(body), "actor").start();
        return threads_.back();
    }

    void interrupt() const {
        for (const Thread& thread : threads_) thread.interrupt();
    }

    void join() const {
        for (const Thread& thread : threads_) thread.join();
    }

private:
    std::vector<Thread> threads_;
};

/// What scenarios throw on purpose.
struct Deliberate {};

template <class Error, std::invocable Action>
bool throws(Action action) {
    try {
        action();
    } catch (const Error&) {
        return true;
    }
    return false;
}

}  // namespace schedules
