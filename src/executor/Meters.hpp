#pragma once

#include <juc/PoolStats.hpp>
#include <juc/Runnable.hpp>

#include "thread/Uncaught.hpp"

#include <array>

namespace juc::detail {

/// What a pool counts and times for stats(), beyond what its WorkerSet knows.
class Meters {
public:
    void enableHistograms(bool enable) noexcept { timing_.store(enable); }
    bool isTiming() const noexcept { return timing_.load(std::memory_order_relaxed); }

    void countRejection() noexcept { rejected_.fetch_add(1, std::memory_order_relaxed); }

    /// Attaches the time of its acceptance to `task`. To users it is still the same task.
    static void stamp(Runnable& task);

    /// One run of a task. It is timed if timing is on, and has failed if the task itself throws, into a future or
    /// not.
    class Run {
    public:
        Run(Meters& meters, Node* task) noexcept : Run(meters, task, task) {}

        /// For a task at `address` whose `node` may be null.
        Run(Meters& meters, Node* node, const void* address) noexcept
            : meters_(meters), start_(meters.isTiming() ? meters.begin(node) : 0) {
            meteredTask = address;
        }
        Run(const Run&) = delete;
        Run& operator=(const Run&) = delete;

        ~Run() {
            if (start_ != 0) [[unlikely]]
                meters_.end(start_);
            if (!returned_ || meteredTask == nullptr) [[unlikely]]
                meters_.failed_.fetch_add(1, std::memory_order_relaxed);
        }

        void onReturned() noexcept { returned_ = true; }

    private:
        Meters& meters_;
        const std::int64_t start_;
        bool returned_ = false;
    };

    void fill(PoolStats& stats) const noexcept;

private:
    class alignas(falseSharingRange) Recorder {
    public:
        void add(std::int64_t nanos) noexcept;
        DurationHistogram read() const noexcept;

    private:
        Atomic<std::int64_t> sum_{0};
        std::array<Atomic<std::int64_t>, DurationHistogram::bucketCount> buckets_{};
    };

    std::int64_t begin(Node* task) noexcept;
    void end(std::int64_t start) noexcept;

    Atomic<bool> timing_{false};
    alignas(falseSharingRange) Atomic<std::int64_t> failed_{0};
    Atomic<std::int64_t> rejected_{0};
    Recorder queueWait_;
    Recorder runTime_;
    Recorder lateness_;
};

}  // namespace juc::detail
