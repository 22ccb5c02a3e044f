#pragma once

#include "support/Checks.hpp"

#include <functional>
#include <memory>
#include <stdexcept>

namespace support {

inline void doNothing() {}

inline int failWithBoom() {
    throw std::out_of_range("boom");
}

inline void sleepForEver() {
    juc::Thread::sleep(juc::Duration::forever());
}

/// Keeps workers busy until it is opened or destroyed. Declare it after their pool.
class Blocker {
public:
    Blocker() = default;
    Blocker(const Blocker&) = delete;
    Blocker& operator=(const Blocker&) = delete;
    ~Blocker() { open(); }

    /// A task that ends when the blocker opens, or when it is interrupted.
    juc::Runnable task() const {
        return [state = state_] {
            ++state->started;
            try {
                state->opened.await();
            } catch (const juc::InterruptedException&) {
                ++state->interrupted;
            }
        };
    }

    /// Returns once `count` more tasks are running on `executor`.
    void occupy(juc::Executor& executor, int count = 1) const {
        const int wanted = state_->started + count;
        for (int index = 0; index < count; ++index) executor.execute(task());
        awaitStarted(wanted);
    }

    void awaitStarted(int count = 1) const {
        waitUntil([&] { return state_->started >= count; });
    }

    int interrupted() const { return state_->interrupted; }
    void open() const { state_->opened.countDown(); }

private:
    struct State {
        std::atomic<int> started{0};
        std::atomic<int> interrupted{0};
        juc::CountDownLatch opened{1};
    };

    std::shared_ptr<State> state_ = std::make_shared<State>();
};

/// Counts the runs of its tasks, and the tasks whose captures are alive.
class Tally {
public:
    juc::Runnable task() const {
        return [runs = runs_] { ++*runs; };
    }

    int runs() const { return *runs_; }
    long alive() const { return runs_.use_count() - 1; }

    void awaitRuns(int count) const {
        waitUntil([&] { return runs() >= count; });
    }

private:
    std::shared_ptr<std::atomic<int>> runs_ = std::make_shared<std::atomic<int>>(0);
};

/// Something to capture, which calls `action` when its last copy is destroyed.
inline std::shared_ptr<void> whenDropped(std::function<void()> action) {
    return {nullptr, [action = std::move(action)](void*) { action(); }};
}

/// A pool's queue, with room for `capacity` tasks; with none, it hands them over directly.
inline juc::ThreadPoolExecutor::Queue queueOf(int capacity = INT_MAX) {
    if (capacity == 0) return std::make_shared<juc::SynchronousQueue<juc::Runnable>>();
    return std::make_shared<juc::LinkedBlockingQueue<juc::Runnable>>(capacity);
}

/// Makes threads, and remembers them.
class ThreadLog {
public:
    juc::ThreadFactory factory() const {
        return [made = made_](juc::Runnable body) {
            juc::Thread thread(std::move(body));
            made->add(thread);
            return thread;
        };
    }

    std::vector<juc::Thread> threads() const { return made_->toArray(); }

    bool anyAlive() const {
        return made_->anyMatch([](const juc::Thread& thread) { return thread.isAlive(); });
    }

    void awaitAllParked() const { made_->forEach(waitUntilParked); }

private:
    std::shared_ptr<juc::BlockingQueue<juc::Thread>> made_ =
        std::make_shared<juc::LinkedBlockingQueue<juc::Thread>>();
};

/// Calls `body(0)` to `body(count - 1)`, each on a thread of its own, and waits for them.
inline void inParallel(int count, const std::function<void(int)>& body) {
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<std::size_t>(count));
    for (int index = 0; index < count; ++index) threads.emplace_back(body, index);
}

}  // namespace support
