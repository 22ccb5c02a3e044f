#pragma once

#include <juc/Thread.hpp>

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace differential {

/// A pool's thread factory, which can tell when its threads have nothing left to do. Its twin is java/Workers.java.
///
/// A thread's own state still says WAITING for a while after it has been woken. The kernel's changes before the
/// waker's call returns. So if two surveys in a row find every thread waiting by both accounts, and switched as
/// often as before, then all were asleep at one moment, and none is left to wake another.
class Workers {
public:
    juc::Thread newThread(juc::Runnable body);

    /// Waits until every thread has ended or sleeps. New threads are held back until then, and let go one at a
    /// time, so that they race neither with the call that made them nor with each other.
    ///
    /// A timed wait counts as sleep only while `timedWaitsAreLong`.
    void settle(const std::function<bool()>& timedWaitsAreLong);

private:
    struct Worker;

    void awaitSleep(const std::function<bool()>& timedWaitsAreLong);
    std::optional<std::string> survey(bool timedWaitsAreLong);
    std::vector<std::shared_ptr<Worker>> all();

    std::mutex mutex_;
    std::vector<std::shared_ptr<Worker>> workers_;
    std::size_t letGo_ = 0;
};

}  // namespace differential
