#include "executor/Meters.hpp"

#include <juc/Exceptions.hpp>

#include "future/TimerHost.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace juc {
namespace detail {
namespace {

/// Stands in for a task in the queue. A task's own node has no room for the time, and may be queued several times
/// at once.
class Stamped final : public RunnableNode {
public:
    explicit Stamped(Owner<RunnableNode> inner) noexcept : task(std::move(inner)) {
        if (task->isContinuation()) markAsContinuation();
    }

    void invoke() override {
        const void* outerTask = std::exchange(meteredTask, task.get());
        const ScopeGuard forwardFailure([&] {
            if (std::exchange(meteredTask, outerTask) == nullptr) noteTaskFailure(this);
        });
        task->invoke();
    }

    const void* identity() const noexcept override { return task->identity(); }
    void* find(const Query& query) noexcept override { return task->find(query); }
    FutureCore* future() noexcept override { return task->future(); }
    void abandon() noexcept override { task->abandon(); }

    const Owner<RunnableNode> task;
    const std::int64_t acceptedAt = platform::now();
};

}  // namespace

void Meters::stamp(Runnable& task) {
    Owner<RunnableNode> node = std::move(Access::node(task));
    if (const auto* stamped = dynamic_cast<Stamped*>(node.get())) node = stamped->task;
    task = Access::make<Runnable>(Owner<RunnableNode>::adopt(new Stamped(std::move(node))));
}

std::int64_t Meters::begin(Node* task) noexcept {
    const std::int64_t now = platform::now();
    if (const auto* stamped = dynamic_cast<Stamped*>(task)) {
        queueWait_.add(now - stamped->acceptedAt);
    } else if (const Timer* timer =
                   task != nullptr && task->future() != nullptr ? task->future()->timer() : nullptr) {
        (timer->wasDueAtOnce() && !timer->isPeriodic() ? queueWait_ : lateness_).add(now - timer->deadline());
    }
    return now;
}

void Meters::end(std::int64_t start) noexcept {
    runTime_.add(platform::now() - start);
}

void Meters::fill(PoolStats& stats) const noexcept {
    stats.failed = failed_.load();
    stats.rejected = rejected_.load();
    stats.queueWait = queueWait_.read();
    stats.runTime = runTime_.read();
    stats.timerLateness = lateness_.read();
}

void Meters::Recorder::add(std::int64_t nanos) noexcept {
    const auto multiples = static_cast<std::uint64_t>(std::max<std::int64_t>(nanos - 1, 0) /
                                                      DurationHistogram::upperBound(0).toNanos());
    buckets_[std::min<std::size_t>(static_cast<std::size_t>(std::bit_width(multiples)), buckets_.size() - 1)]
        .fetch_add(1, std::memory_order_relaxed);
    sum_.fetch_add(std::max<std::int64_t>(nanos, 0), std::memory_order_relaxed);
}

DurationHistogram Meters::Recorder::read() const noexcept {
    DurationHistogram histogram;
    std::copy(buckets_.begin(), buckets_.end(), histogram.buckets.begin());
    histogram.sum = Duration::ofNanos(sum_.load());
    return histogram;
}

}  // namespace detail

std::int64_t DurationHistogram::count() const noexcept {
    return std::accumulate(buckets.begin(), buckets.end(), std::int64_t{0});
}

Duration DurationHistogram::quantile(double fraction) const {
    if (std::isnan(fraction) || fraction < 0 || fraction > 1) {
        throw IllegalArgumentException("fraction must be from 0 to 1, but is " + std::to_string(fraction));
    }
    auto rank = std::max<std::int64_t>(std::llround(std::ceil(fraction * static_cast<double>(count()))), 1);
    for (std::size_t bucket = 0; bucket < bucketCount; ++bucket) {
        rank -= buckets[bucket];
        if (rank <= 0) return upperBound(bucket);
    }
    return {};
}

}  // namespace juc
