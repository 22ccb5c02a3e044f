#include <juc/CyclicBarrier.hpp>
#include <juc/detail/base/ScopeGuard.hpp>

#include "base/Text.hpp"

namespace juc {

struct CyclicBarrier::Arrival : detail::Linked {
    Outcome outcome = Outcome::PENDING;
};

CyclicBarrier::CyclicBarrier(int parties, Runnable barrierAction)
    : parties_(detail::requirePositive(parties, "parties")), action_(std::move(barrierAction)) {}

CyclicBarrier::~CyclicBarrier() {
    for (detail::Backoff backoff; inside_.load() > getNumberWaiting();) backoff.pause();
}

int CyclicBarrier::await(Duration timeout) {
    inside_.fetch_add(1);
    const detail::ScopeGuard leave([this] { inside_.fetch_sub(1); });
    const std::lock_guard guard(lock_);
    if (broken_) throw BrokenBarrierException("the barrier is broken");
    Arrival arrival;
    arrivals_.pushBack(arrival);
    const int stillToCome = parties_ - ++waiting_;
    // Whatever ends this wait early ends the others too.
    const detail::ScopeGuard breakUnlessReleased([&] {
        if (arrival.outcome == Outcome::PENDING) release(Outcome::BROKEN);
    });
    detail::throwIfInterrupted();
    if (stillToCome == 0) {
        if (action_) action_.run();
        if (arrival.outcome == Outcome::PENDING) release(Outcome::PASSED);
        return 0;
    }
    try {
        released_.await(timeout);
    } catch (const InterruptedException&) {
        if (arrival.outcome == Outcome::PENDING) throw;
        Thread::currentThread().interrupt();
    }
    if (arrival.outcome == Outcome::BROKEN)
        throw BrokenBarrierException("another party left the barrier, or it was reset");
    if (arrival.outcome == Outcome::PENDING)
        throw TimeoutException("the other parties did not come within " + detail::toText(timeout));
    return stillToCome;
}

void CyclicBarrier::release(Outcome outcome) {
    while (Arrival* arrival = arrivals_.popFront()) arrival->outcome = outcome;
    waiting_ = 0;
    broken_ = outcome == Outcome::BROKEN;
    released_.signalAll();
}

void CyclicBarrier::reset() {
    const std::lock_guard guard(lock_);
    release(Outcome::BROKEN);
    broken_ = false;
}

bool CyclicBarrier::isBroken() const {
    const std::lock_guard guard(lock_);
    return broken_;
}

int CyclicBarrier::getNumberWaiting() const {
    const std::lock_guard guard(lock_);
    return waiting_;
}

}  // namespace juc
