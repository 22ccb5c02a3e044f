#include <juc/detail/sync/Replaceable.hpp>
#include <juc/detail/sync/Waiter.hpp>

namespace juc::detail {

JUC_THREAD_WORD Replaceable* Replaceable::current = nullptr;

bool Waiter::spin(Deadline deadline) {
    spinUntil([this] { return isSignalled() || parker_.mayBeAlerted(); }, deadline);
    return isSignalled();
}

WaitResult Waiter::park(Deadline deadline, Interruptible interruptible) {
    State expected = State::AWAKE;
    state_.compare_exchange_strong(expected, State::PARKED);
    return parker_.parkUntil([this] { return isSignalled(); }, deadline, interruptible);
}

}  // namespace juc::detail
