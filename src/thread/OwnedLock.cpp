#include <juc/detail/thread/OwnedLock.hpp>

#include "thread/ThreadState.hpp"

#include <climits>

namespace juc {
namespace detail {

using State = QueuedSynchronizer::State;

struct ConditionState {
    explicit ConditionState(OwnedLock& owner) noexcept : lock(owner) {}

    WaitResult await(Deadline deadline, Interruptible interruptible) {
        if (interruptible == Interruptible::YES) throwIfInterrupted();
        lock.requireHeld();
        // While it is owned, any read holds are the owner's, and they go too.
        const State state = lock.line_.state();
        const int reentries = lock.getReentryCount();
        mayHaveWaiters = true;
        OwnedLock& held = lock;  // the condition may be gone once it has been signalled
        const auto release = [&] {
            held.setReentryCount(0);
            held.line_.disown(state);
        };
        const WaitResult wake = held.line_.awaitCondition(
            waiters, release, [&] { return held.line_.tryOwn(state); }, deadline, interruptible);
        held.setReentryCount(reentries);
        return wake;
    }

    void signal(int most) {
        lock.requireHeld();
        // Threads join only while they hold the lock, so none can be missed.
        if (mayHaveWaiters) mayHaveWaiters = lock.line_.transfer(waiters, most);
    }

    OwnedLock& lock;
    QueuedSynchronizer::ConditionLine waiters;
    bool mayHaveWaiters = false;  // guarded by the lock
};

JUC_THREAD_WORD bool hasThreadState = false;

bool OwnedLock::tryReenter() {
    // Every slow path starts here. Locking must not fail for lack of memory for the thread's name.
    if (!hasThreadState) [[unlikely]]
        hasThreadState = !tryInvoke([] { ThreadState::current(); });
    if (line_.owner() != Parker::current().serial()) return false;
    if (getReentryCount() == INT_MAX - 1)
        throw IllegalStateException("a lock cannot be held more than INT_MAX times");
    setReentryCount(getReentryCount() + 1);
    return true;
}

WaitResult OwnedLock::acquire(Duration timeout, Interruptible interruptible) {
    if (interruptible == Interruptible::YES) throwIfInterrupted();
    if (tryReenter()) return WaitResult::READY;
    return line_.acquire([this] { return line_.tryOwn(OWNED); }, QueuedSynchronizer::Mode::EXCLUSIVE, timeout,
                         interruptible);
}

bool OwnedLock::tryLock() {
    return tryReenter() || line_.tryOwn(OWNED);
}

bool OwnedLock::tryLock(Duration timeout) {
    return checkWaitResult(acquire(timeout, Interruptible::YES));
}

void OwnedLock::requireHeld() const {
    if (!isHeldByCurrentThread()) throw IllegalMonitorStateException("the calling thread does not hold the lock");
}

std::string OwnedLock::describeOwner() const {
    const std::uint64_t serial = line_.owner();
    // isOwned() acquires the owner's locking, which follows the construction of its ThreadState.
    if (serial == 0 || !isOwned()) return "[Unlocked]";
    const std::shared_ptr<ThreadState> owner = ThreadState::findByParkerSerial(serial);
    return "[Locked by thread " + (owner ? owner->name() : "(terminated)") + ']';
}

Condition OwnedLock::newCondition() {
    return Access::make<Condition>(std::make_shared<ConditionState>(*this));
}

bool OwnedLock::isQueued(const Thread& thread) const {
    return line_.isQueued(ThreadState::of(requireNonNull(thread, "thread")).parker());
}

int OwnedLock::waitersOf(const Condition& condition) const {
    const ConditionState& state = *requireNonNull(Access::node(condition), "condition");
    if (&state.lock != this) throw IllegalArgumentException("condition must be this lock's, but is another's");
    requireHeld();
    return line_.lengthOf(state.waiters);
}

}  // namespace detail

detail::ConditionState& Condition::state() const {
    return *detail::requireNonNull(node_, "the Condition");
}

bool Condition::await(Duration timeout) const {
    return detail::checkWaitResult(state().await(detail::Deadline::after(timeout), detail::Interruptible::YES));
}

std::int64_t Condition::awaitNanos(std::int64_t nanos) const {
    const auto deadline = detail::Deadline::after(Duration::ofNanos(nanos));
    detail::checkWaitResult(state().await(deadline, detail::Interruptible::YES));
    return nanos > 0 ? deadline.remaining().toNanos() : nanos;
}

void Condition::awaitUninterruptibly() const {
    state().await(detail::Deadline::never(), detail::Interruptible::NO);
}

void Condition::signal() const {
    state().signal(1);
}

void Condition::signalAll() const {
    state().signal(INT_MAX);
}

}  // namespace juc
