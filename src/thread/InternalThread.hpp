#pragma once

#include <juc/ThreadFactory.hpp>

#include <pthread.h>

#include <csignal>
#include <string>

// An internal thread is one that juc shares across the process: a worker of the common pool, or the delay thread.
// Linux copies a new thread's attributes from its creator, which for these is whichever thread needed them first.
// The functions below replace those attributes with ones that do not depend on the creator.

namespace juc::detail {

/// A factory of internal threads, which are daemons named "prefix-1", "prefix-2" and so on.
ThreadFactory newInternalThreadFactory(std::string prefix);

/// For its lifetime, gives the calling thread an internal thread's signal mask, for a new thread to inherit. That
/// blocks every signal except those for faults and for profiling.
class InternalSignalMaskScope {
public:
    InternalSignalMaskScope() noexcept;
    InternalSignalMaskScope(const InternalSignalMaskScope&) = delete;
    InternalSignalMaskScope& operator=(const InternalSignalMaskScope&) = delete;
    ~InternalSignalMaskScope();

private:
    sigset_t previousMask_{};
};

/// Gives `thread` the main thread's CPU affinity and scheduling policy. Its creator calls this, because the new
/// thread may not get to run on the CPU of a pinned real-time creator.
void copyMainThreadScheduling(pthread_t thread) noexcept;

/// Gives the calling thread the default floating-point environment and, if the kernel permits, the main thread's
/// nice value.
void resetInheritedAttributes() noexcept;

/// For a child that an internal thread has forked, which would otherwise ignore SIGTERM, even after exec.
void unblockAllSignals() noexcept;

}  // namespace juc::detail
