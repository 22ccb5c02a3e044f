#pragma once

#include <juc/ThreadPoolExecutor.hpp>

#include <optional>
#include <string>

namespace juc {

/// Builds a ThreadPoolExecutor from named settings. The pool is bounded unless it is asked, by name, not to be.
///
/// Left alone it has a thread for each CPU, room for 1,000 tasks, a keep-alive of a minute, and AbortPolicy. A
/// setting that is out of range throws IllegalArgumentException at once; settings that contradict each other do so
/// in build().
class JUC_API ThreadPoolBuilder {
public:
    /// Names the threads "name-1", "name-2" and so on.
    ThreadPoolBuilder& name(std::string name);

    /// Makes the threads daemons, which process exit does not wait for.
    ThreadPoolBuilder& daemon(bool daemon = true);

    /// Makes the threads, in place of name() and daemon().
    ThreadPoolBuilder& threadFactory(ThreadFactory factory);

    /// Sets the core size and the maximum.
    ThreadPoolBuilder& threads(int count);

    /// The threads that stay when idle. Left alone it is the number of CPUs, or the maximum if that is less.
    ThreadPoolBuilder& coreThreads(int count);

    /// The most threads. Left alone it is the core size.
    ThreadPoolBuilder& maxThreads(int count);

    /// No limit on threads.
    ThreadPoolBuilder& unboundedThreads();

    /// How long a thread beyond the core size stays when idle.
    ThreadPoolBuilder& keepAlive(Duration time);

    /// Applies the keep-alive time to core threads too.
    ThreadPoolBuilder& allowCoreThreadTimeOut(bool allow = true);

    /// The most tasks that wait. With 0, a task goes straight to a thread or is rejected.
    ThreadPoolBuilder& queueCapacity(int capacity);

    /// No limit on waiting tasks.
    ThreadPoolBuilder& unboundedQueue();

    /// Starts threads up to the maximum whenever none is idle, and queues only after that. Java's order is the
    /// reverse.
    ThreadPoolBuilder& growBeforeQueueing(bool grow = true);

    /// How long an idle worker polls the queue before it sleeps. The default is 5 microseconds, about what sleeping
    /// costs. A time above the usual gap between tasks starts them sooner, and keeps one CPU busy; zero never
    /// polls. A worker polls less often while that keeps failing, and never if the process may use only one CPU.
    /// @throws IllegalArgumentException if `time` is negative
    ThreadPoolBuilder& spinTime(Duration time);

    /// What happens to a task when the pool is full.
    ThreadPoolBuilder& policy(RejectedExecutionHandler handler);

    /// Enables the histograms in ThreadPoolExecutor::stats().
    ThreadPoolBuilder& histograms(bool enable = true);

    /// A new pool. The builder can be used again.
    /// @throws IllegalArgumentException if the settings contradict each other, as when the queue never fills and so
    ///         the maximum can never be reached
    std::shared_ptr<ThreadPoolExecutor> build() const;

private:
    ThreadFactory makeFactory() const;

    std::optional<std::string> name_;
    bool daemon_ = false;
    ThreadFactory factory_;
    std::optional<int> coreThreads_;
    std::optional<int> maxThreads_;
    Duration keepAlive_{60, TimeUnit::SECONDS};
    std::optional<Duration> spinTime_;
    bool coreTimesOut_ = false;
    int queueCapacity_ = 1000;
    bool growsFirst_ = false;
    RejectedExecutionHandler policy_ = ThreadPoolExecutor::AbortPolicy();
    bool histograms_ = false;
};

}  // namespace juc
