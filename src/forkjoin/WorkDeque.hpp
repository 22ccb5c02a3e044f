#pragma once

#include <juc/detail/base/AdaptiveMutex.hpp>
#include <juc/detail/base/FunctionRef.hpp>
#include <juc/detail/base/IntrusiveList.hpp>

#include "forkjoin/Job.hpp"

#include <vector>

namespace juc::detail {

/// One worker's jobs. Its owner adds and takes at the top, and thieves take at the base.
///
/// A job belongs to whoever swaps it out of its slot, and only then does that thread move its own end. So the
/// indexes are hints, a stale one costs a miss and nothing else, and each job is taken once on any CPU. The slot is
/// stored with release and swapped with acquire, which carries the job's contents. A slot is refilled only after
/// the owner has emptied it or has acquired a base beyond it. The base moves only under a lock, so a reused address
/// cannot fool a slow thief; the owner takes that lock only to grow the ring, to keep its frames and to take a job
/// from below the top. It then moves the top job into that slot, so the deque has no gaps.
class WorkDeque {
public:
    /// While it lives, the jobs that the owner adds are descendants of `task`.
    class Frame : public Linked {
    public:
        Frame(WorkDeque& deque, const ForkJoinTask& task) noexcept;
        ~Frame();

    private:
        friend class WorkDeque;

        WorkDeque& deque_;
        const ForkJoinTask* const task_;
        const std::int64_t start_;
    };

    int size() const noexcept { return static_cast<int>(std::max<std::int64_t>(top_.load() - base_.load(), 0)); }

    // For the owner.

    bool hasRoomAt(std::int64_t index) const noexcept {
        return index - base_.load(std::memory_order_acquire) <= mask_;
    }

    /// Makes sure that push() has room.
    void reserve() {
        if (!hasRoomAt(top())) grow();
    }

    /// Where the next job goes.
    std::int64_t top() const noexcept { return top_.load(std::memory_order_relaxed); }

    /// `index` is top(). It is sequentially consistent, as size() is.
    void push(Job job, std::int64_t index) noexcept {
        slot(index).store(job, std::memory_order_release);
        top_.store(index + 1);
    }

    Job pop() noexcept;

    /// Takes out `job` if it is at the top.
    bool takeIfTop(Job job) noexcept {
        const std::int64_t last = top() - 1;
        Atomic<Job>& topSlot = slot(last);
        if (topSlot.load(std::memory_order_relaxed) != job || !topSlot.compare_exchange_strong(job, Job()))
            [[unlikely]]
            return false;
        top_.store(last, std::memory_order_relaxed);
        return true;
    }

    /// Takes out `task` if it is at `index`, of which the low 32 bits are enough.
    Job remove(const ForkJoinTask& task, std::int64_t index) noexcept;

    /// Takes out a Runnable whose future `matches`. That is called under the lock, so no thief can free the future.
    /// In a long deque it may miss one that is far from both ends and from the previous match.
    Job removeIf(FunctionRef<bool(FutureCore&)> matches) noexcept;

    // For any thread.

    Job steal() noexcept;

    /// Steals only a job that was forked while the owner was running `ancestor`.
    Job stealDescendantOf(const ForkJoinTask& ancestor) noexcept;

private:
    static constexpr std::int64_t firstCapacity = platform::isModelChecking ? 2 : 256;

    // Each removeIf() earns some steps and may spend all that are saved, so its amortized cost is constant.
    static constexpr int stepsPerSearch = 32;
    static constexpr int maxSavedSteps = 1 << 16;

    Atomic<Job>& slot(std::int64_t index) noexcept { return slots_[static_cast<std::size_t>(index & mask_)]; }
    void grow();
    Job removeLocked(std::int64_t index) noexcept;
    Job stealLocked() noexcept;

    alignas(falseSharingRange) Atomic<std::int64_t> top_{0};
    Atomic<std::int64_t> base_{0};
    std::int64_t mask_ = firstCapacity - 1;
    std::vector<Atomic<Job>> slots_ = std::vector<Atomic<Job>>(firstCapacity);
    alignas(falseSharingRange) IntrusiveList<Frame> frames_;
    std::int64_t lastMatchIndex_ = 0;
    int savedSteps_ = maxSavedSteps;
    AdaptiveMutex lock_;
};

}  // namespace juc::detail
