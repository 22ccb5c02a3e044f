#pragma once

namespace juc {

/// Java's `Future.State`.
enum class FutureState {
    RUNNING,   ///< not done: waiting to run, or running
    SUCCESS,   ///< done, with a result
    FAILED,    ///< done, with an exception
    CANCELLED  ///< done, by cancellation
};

}  // namespace juc
