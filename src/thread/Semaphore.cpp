#include <juc/Semaphore.hpp>
#include <juc/detail/base/Checks.hpp>

#include "task/Trampoline.hpp"

namespace juc {

using State = detail::QueuedSynchronizer::State;

bool Semaphore::tryAcquire(int permits, Duration timeout) {
    return detail::checkWaitResult(wait(permits, timeout, detail::Interruptible::YES));
}

void Semaphore::acquireUninterruptibly(int permits) {
    wait(permits, Duration::forever(), detail::Interruptible::NO);
}

detail::WaitResult Semaphore::wait(int permits, Duration timeout, detail::Interruptible interruptible) {
    detail::requireNonNegative(permits, "permits");
    std::optional<detail::BlockingScope> blocking;
    if (availablePermits() < permits) blocking.emplace();
    return permits_.acquire([&] { return tryAcquire(permits); }, detail::QueuedSynchronizer::Mode::SHARED, timeout,
                            interruptible);
}

void Semaphore::reducePermits(int reduction) {
    add(-detail::requireNonNegative(reduction, "reduction"));
}

void Semaphore::throwOverflow(std::int64_t count) {
    throw IllegalStateException("a Semaphore cannot count to " + std::to_string(count));
}

int Semaphore::drainPermits() {
    State drained = 0;
    permits_.release([&](State count) {
        drained = count;
        return State{0};
    });
    return static_cast<int>(drained);
}

std::string Semaphore::toString() const {
    return "Semaphore[Permits = " + std::to_string(availablePermits()) + ']';
}

}  // namespace juc
