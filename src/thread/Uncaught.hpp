#pragma once

#include <juc/Thread.hpp>
#include <juc/detail/base/Thrown.hpp>

#include <exception>

namespace juc::detail {

/// The address of the task that the calling worker has taken from a queue, or null once that task has failed.
extern JUC_THREAD_WORD const void* meteredTask;

/// For PoolStats::failed: the body of `task` has thrown. It has no effect for a task that runs inside another.
inline void noteTaskFailure(const void* task) noexcept {
    if (meteredTask == task) meteredTask = nullptr;
}

/// Gives `error` to the calling thread's handler, or else to the default one.
void reportUncaught(const std::exception_ptr& error) noexcept;

/// Gives `error` to the default handler. Without one it is printed, after `heading`.
void reportToDefaultHandler(const char* heading, const std::exception_ptr& error) noexcept;

/// For a failure that nobody has read, and that nobody now can.
inline void reportUnread(const std::exception_ptr& error) noexcept {
    reportToDefaultHandler("Unread failure of a future dropped", error);
}

/// Whether `error` is what a wait throws on a worker whose pool is being stopped.
bool isExpectedInterruption(const std::exception_ptr& error) noexcept;

/// What a task fails with when its thread exits in it.
std::exception_ptr threadExitFailure() noexcept;

}  // namespace juc::detail
