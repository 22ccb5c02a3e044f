#pragma once

#include <juc/ForkJoinTask.hpp>
#include <juc/Runnable.hpp>

#include <bit>
#include <cstdint>

namespace juc::detail {

/// What a fork/join queue holds, in one word: a Runnable, or a task that is held or lent. Whoever takes a job out
/// of a queue must run it or cancel it, once.
class Job {
public:
    Job() = default;
    explicit Job(Runnable task) noexcept : Job(Access::node(task).release(), RUNNABLE) {}
    static Job held(ForkJoinTask& task) noexcept { return {&task, 0}; }
    static Job lent(ForkJoinTask& task) noexcept { return {&task, LENT}; }

    ForkJoinTask* task() const noexcept {
        return (bits_ & RUNNABLE) == 0 ? std::bit_cast<ForkJoinTask*>(address()) : nullptr;
    }
    RunnableNode* node() const noexcept {
        return (bits_ & RUNNABLE) != 0 ? std::bit_cast<RunnableNode*>(address()) : nullptr;
    }
    bool isLent() const noexcept { return (bits_ & LENT) != 0; }

    /// The task's or the node's.
    const void* getAddress() const noexcept { return std::bit_cast<const void*>(address()); }

    /// Records the job's `index` in a deque, where a joiner looks for a task.
    void setDequeIndex(std::int64_t index) const noexcept {
        if (ForkJoinTask* forked = task())
            forked->dequeIndex_.store(static_cast<std::uint32_t>(index), std::memory_order_relaxed);
    }

    void run() const;
    /// It takes a value, so that the hot paths which may call it can keep theirs in a register.
    static void cancel(Job job) noexcept;

    explicit operator bool() const noexcept { return bits_ != 0; }
    friend bool operator==(Job, Job) = default;

private:
    static constexpr std::uintptr_t RUNNABLE = 1;
    static constexpr std::uintptr_t LENT = 2;

    Job(const void* object, std::uintptr_t tag) noexcept : bits_(std::bit_cast<std::uintptr_t>(object) | tag) {}
    std::uintptr_t address() const noexcept { return bits_ & ~(RUNNABLE | LENT); }

    std::uintptr_t bits_ = 0;
};

}  // namespace juc::detail
