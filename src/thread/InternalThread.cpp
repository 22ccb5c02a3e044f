#include "thread/InternalThread.hpp"

#include "base/Process.hpp"
#include "thread/ThreadState.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cfenv>

// Each system call here is best effort: if a sandbox rejects it, the thread works with what it has inherited.

namespace juc::detail {

ThreadFactory newInternalThreadFactory(std::string prefix) {
    return [factory = ThreadFactory::named(std::move(prefix), true)](Runnable body) {
        Thread thread = factory.newThread(std::move(body));
        ThreadState::of(thread).markInternal();
        return thread;
    };
}

InternalSignalMaskScope::InternalSignalMaskScope() noexcept {
    sigset_t mask;
    sigfillset(&mask);
    for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGSYS, SIGTRAP})
        sigdelset(&mask, signal);
    pthread_sigmask(SIG_SETMASK, &mask, &previousMask_);
}

InternalSignalMaskScope::~InternalSignalMaskScope() {
    pthread_sigmask(SIG_SETMASK, &previousMask_, nullptr);
}

void copyMainThreadScheduling(pthread_t thread) noexcept {
    const pid_t mainThreadId = getpid();
    if (process::CpuMask mask{}; sched_getaffinity(mainThreadId, sizeof mask, mask.data()) == 0)
        pthread_setaffinity_np(thread, sizeof mask, mask.data());
    const int policy = sched_getscheduler(mainThreadId);
    // With SCHED_RESET_ON_FORK, the main thread's own children would not inherit its policy either.
    const bool inheritsPolicy = policy >= 0 && (policy & SCHED_RESET_ON_FORK) == 0;
    sched_param parameters{};
    if (inheritsPolicy) sched_getparam(mainThreadId, &parameters);
    pthread_setschedparam(thread, inheritsPolicy ? policy : SCHED_OTHER, &parameters);
}

void resetInheritedAttributes() noexcept {
    std::fesetenv(FE_DFL_ENV);
    errno = 0;
    const int niceValue = getpriority(PRIO_PROCESS, static_cast<id_t>(getpid()));
    if (errno == 0) setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), niceValue);
}

void unblockAllSignals() noexcept {
    sigset_t mask;
    sigemptyset(&mask);
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
}

}  // namespace juc::detail
