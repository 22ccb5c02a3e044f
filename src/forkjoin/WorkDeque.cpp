#include "forkjoin/WorkDeque.hpp"

#include <algorithm>

namespace juc::detail {

WorkDeque::Frame::Frame(WorkDeque& deque, const ForkJoinTask& task) noexcept
    : deque_(deque), task_(&task), start_(deque.top()) {
    const std::lock_guard guard(deque_.lock_);
    deque_.frames_.pushFront(*this);
}

WorkDeque::Frame::~Frame() {
    const std::lock_guard guard(deque_.lock_);
    deque_.frames_.remove(*this);
}

void WorkDeque::grow() {
    std::vector<Atomic<Job>> larger(2 * slots_.size());
    const std::int64_t mask = 2 * mask_ + 1;
    const std::lock_guard guard(lock_);
    for (std::int64_t index = base_.load(); index < top(); ++index) {
        larger[static_cast<std::size_t>(index & mask)].store(slot(index).load(std::memory_order_relaxed),
                                                             std::memory_order_relaxed);
    }
    slots_.swap(larger);
    mask_ = mask;
}

Job WorkDeque::pop() noexcept {
    const Job job = top() > base_.load(std::memory_order_acquire) ? slot(top() - 1).exchange(Job()) : Job();
    if (job) top_.store(top() - 1, std::memory_order_relaxed);
    return job;
}

Job WorkDeque::remove(const ForkJoinTask& task, std::int64_t index) noexcept {
    const Job job = slot(index).load(std::memory_order_relaxed);
    if (job.getAddress() != &task) return {};
    if (takeIfTop(job)) return job;
    const std::lock_guard guard(lock_);
    const std::int64_t base = base_.load(std::memory_order_relaxed);
    return slot(index).load(std::memory_order_relaxed) ? removeLocked(base + ((index - base) & mask_)) : Job();
}

// The oldest job comes first, as for a thief, since a task may block until an earlier one has run.
Job WorkDeque::removeIf(FunctionRef<bool(FutureCore&)> matches) noexcept {
    const std::lock_guard guard(lock_);
    const std::int64_t base = base_.load(std::memory_order_relaxed);
    savedSteps_ = std::min(savedSteps_ + stepsPerSearch, maxSavedSteps);
    for (std::int64_t step = 0; 2 * step < top() - base && savedSteps_ > 0; ++step, --savedSteps_) {
        for (const std::int64_t index : {base + step, top() - 1 - step, lastMatchIndex_ + 1 + step}) {
            RunnableNode* node =
                base <= index && index < top() ? slot(index).load(std::memory_order_relaxed).node() : nullptr;
            if (node != nullptr && node->future() != nullptr && matches(*node->future()))
                return removeLocked(lastMatchIndex_ = index);
        }
    }
    return {};
}

Job WorkDeque::removeLocked(std::int64_t index) noexcept {
    if (index == base_.load(std::memory_order_relaxed)) return stealLocked();
    const Job topJob = pop();
    if (index == top()) return topJob;
    topJob.setDequeIndex(index);
    return slot(index).exchange(topJob);
}

Job WorkDeque::steal() noexcept {
    if (size() == 0) return {};
    const std::lock_guard guard(lock_);
    return stealLocked();
}

Job WorkDeque::stealDescendantOf(const ForkJoinTask& ancestor) noexcept {
    if (size() == 0) return {};
    const std::lock_guard guard(lock_);
    for (const Frame* frame = frames_.front(); frame != nullptr; frame = frames_.after(*frame)) {
        if (frame->task_ == &ancestor) return base_.load() >= frame->start_ ? stealLocked() : Job();
    }
    return {};
}

Job WorkDeque::stealLocked() noexcept {
    const std::int64_t base = base_.load(std::memory_order_relaxed);
    const Job job = base < top_.load(std::memory_order_acquire) ? slot(base).exchange(Job()) : Job();
    if (job) base_.store(base + 1, std::memory_order_release);
    return job;
}

}  // namespace juc::detail
