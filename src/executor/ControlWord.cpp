#include "executor/ControlWord.hpp"

#include <juc/detail/base/Deadline.hpp>
#include <juc/detail/base/SpinPolicy.hpp>

namespace juc::detail {
namespace {

// How long a thread waits to learn whether another's attempt to start the only worker succeeds. It is bounded
// because that other thread is in the user's factory, which may be waiting for this one.
constexpr Duration patienceWithFactory(100, TimeUnit::MILLISECONDS);

}  // namespace

std::exception_ptr ControlWord::ensureWorker(FunctionRef<std::exception_ptr()> addWorker,
                                             FunctionRef<bool()> hasWork) {
    const auto deadline = Deadline::after(patienceWithFactory);
    for (Backoff backoff;; backoff.pause()) {
        const Value seen = load();
        if (seen.hasStartedWorker() || seen.state() >= RunState::STOP || !hasWork()) return nullptr;
        if (seen.workers() == 0) {
            const std::exception_ptr failure = addWorker();
            if (failure) return load().hasStartedWorker() ? nullptr : failure;
        } else if (deadline.hasPassed()) {
            reliedOn_.store(true);
            if (load().workers() > 0) return nullptr;
        }
    }
}

void ControlWord::honourReliance(FunctionRef<void()> retry) noexcept {
    static JUC_THREAD_WORD bool isRetrying = false;
    if (isRetrying || !reliedOn_.exchange(false)) return;
    isRetrying = true;
    retry();
    isRetrying = false;
}

}  // namespace juc::detail
