#include <juc/detail/sync/QueuedSynchronizer.hpp>
#include <juc/detail/sync/Replaceable.hpp>

namespace juc::detail {

struct QueuedSynchronizer::WaitNode : Waiter {
    Mode mode = Mode::EXCLUSIVE;
    bool isInWaitQueue = false;
};

QueuedSynchronizer::~QueuedSynchronizer() {
    const auto isFirstOnItsWay = [this] {
        const std::lock_guard guard(lock_);
        const WaitNode* first = waitQueue_.front();
        return first != nullptr && first->isSignalled();
    };
    for (Backoff backoff; isFirstOnItsWay();) backoff.pause();
}

bool QueuedSynchronizer::isQueued(const Parker& parker) const noexcept {
    const std::lock_guard guard(lock_);
    for (const WaitNode* node = waitQueue_.front(); node != nullptr; node = waitQueue_.after(*node)) {
        if (&node->parker() == &parker) return true;
    }
    return false;
}

WaitResult QueuedSynchronizer::await(FunctionRef<bool()> attempt, Mode mode, Deadline deadline,
                                     Interruptible interruptible) {
    if (deadline.hasPassed()) return WaitResult::TIMED_OUT;
    WaitNode node;
    node.mode = mode;
    return contend(node, attempt, deadline, interruptible);
}

WaitResult QueuedSynchronizer::awaitCondition(ConditionLine& line, FunctionRef<void()> release,
                                              FunctionRef<bool()> attempt, Deadline deadline,
                                              Interruptible interruptible) {
    WaitNode node;
    std::unique_lock guard(lock_);
    line.pushBack(node);
    guard.unlock();
    release();
    WaitResult result =
        Replaceable::ifUntimed(deadline, [&] { return node.spinThenPark(deadline, interruptible); });
    if (result != WaitResult::READY) {
        // A signal that has come meanwhile wins, so that it is not lost. An interrupt then stays pending.
        guard.lock();
        if (node.isInWaitQueue) {
            result = WaitResult::READY;
        } else {
            line.remove(node);
        }
        guard.unlock();
    }
    contend(node, attempt, Deadline::never(), Interruptible::NO);
    return result;
}

bool QueuedSynchronizer::transfer(ConditionLine& line, int most) noexcept {
    const std::lock_guard guard(lock_);
    for (; most > 0 && !line.isEmpty(); --most) {
        enqueue(*line.popFront());
        word_.fetch_or(WANTS_SIGNAL);
    }
    return !line.isEmpty();
}

int QueuedSynchronizer::lengthOf(const ConditionLine& line) const noexcept {
    const std::lock_guard guard(lock_);
    int length = 0;
    for (const WaitNode* node = line.front(); node != nullptr; node = line.after(*node)) ++length;
    return length;
}

void QueuedSynchronizer::enqueue(WaitNode& node) noexcept {
    waitQueue_.pushBack(node);
    node.isInWaitQueue = true;
    length_.fetch_add(1);
    firstExclusive_.store(waitQueue_.front()->mode == Mode::EXCLUSIVE, std::memory_order_relaxed);
}

WaitResult QueuedSynchronizer::contend(WaitNode& node, FunctionRef<bool()> attempt, Deadline deadline,
                                       Interruptible interruptible) {
    while (!tryInTurn(node, attempt)) {
        const WaitResult result =
            fair_ ? node.spinThenPark(deadline, interruptible) : node.park(deadline, interruptible);
        if (result == WaitResult::READY) continue;
        DeferredUnpark next;
        const std::lock_guard guard(lock_);
        next = unlink(node, true);
        return result;
    }
    return WaitResult::READY;
}

// The try is made under the lock, so the destructor sees a node either before it or after it.
bool QueuedSynchronizer::tryInTurn(WaitNode& node, FunctionRef<bool()> attempt) {
    DeferredUnpark next;
    const std::lock_guard guard(lock_);
    if (!node.isInWaitQueue) enqueue(node);
    node.reset();
    if (waitQueue_.front() != &node) return false;
    word_.fetch_or(WANTS_SIGNAL);
    if (!attempt()) return false;
    next = unlink(node, node.mode == Mode::SHARED);
    return true;
}

// Behind an exclusive owner the next in line has no chance yet, and the flag, still set, has the release signal it.
DeferredUnpark QueuedSynchronizer::unlink(WaitNode& node, bool nextMaySucceed) noexcept {
    const bool wasFirst = waitQueue_.front() == &node;
    waitQueue_.remove(node);
    length_.fetch_sub(1);
    WaitNode* first = waitQueue_.front();
    firstExclusive_.store(first != nullptr && first->mode == Mode::EXCLUSIVE, std::memory_order_relaxed);
    if (first == nullptr) word_.fetch_and(~WANTS_SIGNAL);
    return first != nullptr && wasFirst && nextMaySucceed ? first->signal() : DeferredUnpark();
}

// It clears the flag: the first in line sets it again before its next try, or signals its successor as it leaves.
// The state changes under the lock, which the destructor waits for.
void QueuedSynchronizer::releaseAndSignal(FunctionRef<State(State)> next) {
    DeferredUnpark wakeup;
    const std::lock_guard guard(lock_);
    for (State word = word_.load(); !word_.compare_exchange_weak(word, next(word >> 1) * 2);) continue;
    if (WaitNode* first = waitQueue_.front()) wakeup = first->signal();
}

}  // namespace juc::detail
