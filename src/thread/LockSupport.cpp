#include <juc/LockSupport.hpp>

#include "thread/ThreadState.hpp"

namespace juc {

void LockSupport::parkNanos(Duration timeout) {
    if (timeout <= Duration()) return;
    detail::Parker& parker = detail::Parker::current();
    const auto deadline = detail::Deadline::after(timeout);
    bool permitted = false;
    const auto hasPermit = [&] { return permitted || (permitted = parker.takePermit()); };
    if (!hasPermit()) detail::spinUntil([&] { return hasPermit() || parker.mayBeAlerted(); }, deadline);
    // A worker that is parked in a queue of the user's own cannot be woken by its pool in any other way than an
    // interrupt.
    if (parker.parkUntil(hasPermit, deadline, detail::Interruptible::YES) == detail::WaitResult::INTERRUPTED)
        parker.turnNudgeIntoInterrupt();
}

void LockSupport::unpark(const Thread& thread) noexcept {
    if (thread) detail::ThreadState::of(thread).parker().grantPermit();
}

}  // namespace juc
