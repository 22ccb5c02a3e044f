#pragma once

#include <juc/ThreadPoolExecutor.hpp>

namespace juc {

/// Makes the submitter wait until the pool has room: back-pressure that never runs a task on the submitter's
/// thread. Submitters that wait are accepted in the order of their arrival.
///
/// It throws RejectedExecutionException if the time runs out, if the pool is shut down before or meanwhile, or if
/// the submitter is interrupted, whose flag then stays set.
class JUC_API WaitForRoomPolicy {
public:
    /// Waits at most a minute.
    WaitForRoomPolicy() : WaitForRoomPolicy({60, TimeUnit::SECONDS}) {}

    /// @throws IllegalArgumentException if `timeout` is negative
    explicit WaitForRoomPolicy(Duration timeout);

    /// Applies the policy.
    void rejectedExecution(Runnable task, ThreadPoolExecutor& pool) const;

private:
    Duration timeout_;
};

}  // namespace juc
