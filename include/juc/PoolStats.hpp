#pragma once

#include <juc/DurationHistogram.hpp>

#include <cstdint>

namespace juc {

/// A pool's figures. They are read one after another while it runs, so they need not add up exactly.
struct PoolStats {
    int threads = 0;             ///< alive
    int active = 0;              ///< threads that are running a task
    std::int64_t queued = 0;     ///< tasks that wait, timers that are not yet due among them
    std::int64_t completed = 0;  ///< runs that have ended, however they did
    std::int64_t failed = 0;     ///< those of them that threw, into a future or not; not what they ran inline
    std::int64_t rejected = 0;   ///< tasks that were refused or given to the rejection handler

    /// @name Filled only while the pool's histograms are enabled
    /// @{
    DurationHistogram queueWait;      ///< from being accepted to starting, for tasks without a delay
    DurationHistogram runTime;        ///< from starting to ending
    DurationHistogram timerLateness;  ///< from being due to starting, for tasks with a delay or a period
    /// @}
};

}  // namespace juc
