#pragma once

#include <juc/juc.hpp>

#include <boost/test/unit_test.hpp>

#include <atomic>
#include <chrono>
#include <string>
#include <thread>

/// What every suite uses. Boost.Test's checks are not thread-safe, so only the test's own thread makes them.
namespace support {

using namespace std::chrono_literals;

/// Polls until `holds()`. If that never comes, the watchdog fails the test.
template <class Condition>
void waitUntil(Condition holds) {
    while (!holds()) std::this_thread::sleep_for(100us);
}

/// Waits until `thread` sleeps in one of juc's waits.
inline void waitUntilParked(const juc::Thread& thread) {
    waitUntil([&] {
        const auto state = thread.getState();
        return state == juc::Thread::State::WAITING || state == juc::Thread::State::TIMED_WAITING;
    });
}

/// The message of the `E` that `action` throws, or "nothing thrown".
template <class E, class Action>
std::string messageOf(Action action) {
    try {
        action();
    } catch (const E& error) {
        return error.what();
    }
    return "nothing thrown";
}

inline bool contains(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

/// Runs a function on a thread of its own, and joins that thread at the end of the scope.
template <class T>
class Background {
public:
    template <class F>
    explicit Background(F body) : result(std::move(body)), thread(result) {
        thread.start();
    }

    Background(const Background&) = delete;
    Background& operator=(const Background&) = delete;

    ~Background() {
        const bool interrupted = juc::Thread::interrupted();
        thread.join();
        if (interrupted) juc::Thread::currentThread().interrupt();
    }

    /// Returns once the function has begun to wait.
    Background& parked() {
        waitUntilParked(thread);
        return *this;
    }

    /// Whether the function ends by throwing an `E`.
    template <class E>
    bool throws() {
        thread.join();
        return result.state() == juc::FutureState::FAILED && juc::detail::holds<E>(result.exceptionNow());
    }

    juc::FutureTask<T> result;
    juc::Thread thread;
};

template <class F>
Background(F) -> Background<juc::ResultOf<F>>;

/// Collects what reaches the default uncaught-exception handler while it lives.
class Reports {
public:
    Reports() {
        juc::Thread::setDefaultUncaughtExceptionHandler(
            [seen = seen_](const juc::Thread&, const std::exception_ptr& error) {
                seen->add(juc::describeException(error));
            });
    }

    Reports(const Reports&) = delete;
    Reports& operator=(const Reports&) = delete;
    ~Reports() { juc::Thread::setDefaultUncaughtExceptionHandler(nullptr); }

    /// Waits for the next one, and gives its type and message.
    std::string next() { return seen_->take(); }
    int pending() const { return seen_->size(); }

private:
    std::shared_ptr<juc::BlockingQueue<std::string>> seen_ =
        std::make_shared<juc::LinkedBlockingQueue<std::string>>();
};

}  // namespace support
