#pragma once

#include <juc/AbstractExecutorService.hpp>
#include <juc/Semaphore.hpp>
#include <juc/Thread.hpp>

#include <atomic>
#include <deque>
#include <mutex>

namespace support {

/// A user's executor of one thread, with only the overrides that it has to have.
class MinimalService final : public juc::AbstractExecutorService {
public:
    MinimalService() { worker_.start(); }

    ~MinimalService() override {
        shutdown();
        worker_.join();
    }

    void execute(juc::Runnable task) override {
        if (!task) throw juc::NullPointerException("task is null");
        const std::lock_guard guard(mutex_);
        if (shutDown_) throw juc::RejectedExecutionException("shut down");
        tasks_.push_back(std::move(task));
        changes_.release();
    }

    void shutdown() override {
        const std::lock_guard guard(mutex_);
        shutDown_ = true;
        changes_.release();
    }

    std::vector<juc::Runnable> shutdownNow() override {
        shutdown();
        const std::lock_guard guard(mutex_);
        worker_.interrupt();
        const auto unstarted = std::exchange(tasks_, {});
        return {unstarted.begin(), unstarted.end()};
    }

    bool isShutdown() const override { return shutDown_; }
    bool isTerminated() const override { return !worker_.isAlive(); }
    bool awaitTermination(juc::Duration timeout) override { return worker_.join(timeout); }

private:
    juc::Runnable next() {
        changes_.acquireUninterruptibly();
        const std::lock_guard guard(mutex_);
        if (tasks_.empty()) return nullptr;
        juc::Thread::interrupted();
        juc::Runnable task = std::move(tasks_.front());
        tasks_.pop_front();
        return task;
    }

    std::mutex mutex_;
    std::deque<juc::Runnable> tasks_;
    std::atomic<bool> shutDown_ = false;
    juc::Semaphore changes_{0};
    juc::Thread worker_{[this] {
        while (const juc::Runnable task = next()) task.run();
    }};
};

}  // namespace support
