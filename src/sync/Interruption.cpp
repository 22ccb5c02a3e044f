// The parker's interrupt flag, and what mirrors it: a bridge's flag, and the stop tokens of running tasks.

#include <juc/Exceptions.hpp>
#include <juc/detail/sync/Parker.hpp>
#include <juc/detail/sync/StopScope.hpp>

#include "sync/InlineTaskScope.hpp"

namespace juc::detail {

using Relation = InlineTaskScope::Relation;

void Parker::interrupt() noexcept {
    deliverInterrupt([this] {
        std::uint32_t depth = inlineDepth_;
        if (this != currentParker) {
            // The sender may mean the host of a subtask, which has to end its wait even if the subtask clears the
            // flag.
            depth = 0;
            for (auto* scope = inlineScopes_.front(); scope != nullptr; scope = inlineScopes_.after(*scope)) {
                scope->isThreadInterrupted_ = true;
                if (scope->relation_ == Relation::INDEPENDENT) depth = scope->hostDepth_ + 1;
            }
        }
        markInterruptedLocked(depth);
    });
}

void Parker::interruptTask(std::uint64_t taskContext) noexcept {
    Parker& parker = byId(static_cast<std::uint32_t>(taskContext % (1U << idBits)));
    parker.deliverInterrupt(
        [&] { parker.markInterruptedLocked(static_cast<std::uint32_t>(taskContext >> idBits)); });
}

void Parker::interruptToStop() noexcept {
    deliverInterrupt([this] {
        word_.fetch_or(STOPPING);
        for (auto* scope = inlineScopes_.front(); scope != nullptr; scope = inlineScopes_.after(*scope))
            scope->isHostInterrupted_ = true;
        for (auto* scope = stopScopes_.front(); scope != nullptr; scope = stopScopes_.after(*scope))
            scope->stopOwed_ = true;
        markInterruptedLocked(inlineDepth_);
    });
}

void Parker::deliverInterrupt(FunctionRef<void()> markLocked) noexcept {
    {
        const std::lock_guard guard(interruptLock_);
        markLocked();
    }
    unpark();
    requestOwedStops();
}

// Interrupts the task at `depth`, and the subtasks that are nested directly in it.
void Parker::markInterruptedLocked(std::uint32_t depth) noexcept {
    std::uint32_t lastDepth = depth;
    for (auto* scope = inlineScopes_.front(); scope != nullptr; scope = inlineScopes_.after(*scope)) {
        if (scope->hostDepth_ != lastDepth) continue;
        scope->isHostInterrupted_ = true;
        if (scope->relation_ == Relation::SUBTASK) ++lastDepth;
    }
    if (lastDepth == inlineDepth_) {
        // A thread that sees the bit takes the lock, and so finds the bridge and the stop scopes updated too.
        word_.fetch_or(INTERRUPTED);
        if (bridge_ != nullptr) bridge_->raise();
    }
    for (StopScope* scope = stopScopes_.front(); scope != nullptr; scope = stopScopes_.after(*scope)) {
        if (depth <= scope->inlineDepth_ && scope->inlineDepth_ <= lastDepth) scope->stopOwed_ = true;
    }
}

bool Parker::confirmInterrupt() noexcept {
    if ((word_.load() & INTERRUPTED) == 0) return false;
    if (bridge_ == nullptr || bridge_->isRaised()) return true;
    word_.fetch_and(~INTERRUPTED);
    return false;
}

bool Parker::isInterrupted() noexcept {
    if ((word_.load() & INTERRUPTED) == 0) return false;
    requestOwedStops();
    const std::lock_guard guard(interruptLock_);
    return confirmInterrupt();
}

bool Parker::isAlerted() noexcept {
    return (word_.load() & alerts_ & NUDGED) != 0 || isInterrupted();
}

bool Parker::clearRaisedInterrupt() noexcept {
    requestOwedStops();
    const std::lock_guard guard(interruptLock_);
    return clearInterruptLocked();
}

bool Parker::clearInterruptLocked() noexcept {
    if ((word_.load() & INTERRUPTED) == 0) return false;
    const bool wasSet = confirmInterrupt();
    word_.fetch_and(~INTERRUPTED);
    if (bridge_ != nullptr) bridge_->clear();
    return wasSet;
}

void Parker::clearAlerts() noexcept {
    word_.fetch_and(~(alerts_ & NUDGED));
    clearInterrupt();
}

void Parker::throwInterrupted() {
    clearAlerts();
    throw InterruptedException("the thread was interrupted");
}

void Parker::setBridge(InterruptBridge* bridge) noexcept {
    const std::lock_guard guard(interruptLock_);
    if (confirmInterrupt() && bridge != nullptr) bridge->raise();
    bridge_ = bridge;
}

// The interrupted thread calls this too, so that it never sees its flag set and its token not yet stopped.
void Parker::requestOwedStops() noexcept {
    while (true) {
        std::stop_source source(std::nostopstate);
        {
            const std::lock_guard guard(interruptLock_);
            StopScope* scope = stopScopes_.front();
            while (scope != nullptr && (!scope->stopOwed_ || scope->source_.stop_requested())) {
                scope = stopScopes_.after(*scope);
            }
            if (scope == nullptr) return;
            source = scope->source_;
        }
        source.request_stop();
    }
}

StopScope::StopScope() : parker_(Parker::current()), inlineDepth_(parker_.inlineDepth_) {
    const std::lock_guard guard(parker_.interruptLock_);
    if (parker_.confirmInterrupt())
        source_.request_stop();  // the token has not been handed out yet, so no callback runs
    parker_.stopScopes_.pushFront(*this);
}

StopScope::~StopScope() {
    {
        const std::lock_guard guard(parker_.interruptLock_);
        parker_.stopScopes_.remove(*this);
    }
    if (stopOwed_) source_.request_stop();
}

InlineTaskScope::InlineTaskScope(Relation relation)
    : parker_(Parker::current()), hostDepth_(parker_.inlineDepth_), relation_(relation) {
    const std::lock_guard guard(parker_.interruptLock_);
    const bool sharesFlag = relation == Relation::SUBTASK || parker_.expectsInterrupts();
    isHostInterrupted_ = sharesFlag ? parker_.confirmInterrupt() : parker_.clearInterruptLocked();
    parker_.inlineScopes_.pushBack(*this);
    ++parker_.inlineDepth_;
}

InlineTaskScope::~InlineTaskScope() {
    {
        const std::lock_guard guard(parker_.interruptLock_);
        parker_.inlineScopes_.remove(*this);
        --parker_.inlineDepth_;
        const bool wasFlagSet = parker_.clearInterruptLocked();
        if (!isHostInterrupted_ && !(wasFlagSet && isThreadInterrupted_)) return;
        parker_.markInterruptedLocked(hostDepth_);
    }
    parker_.requestOwedStops();
}

}  // namespace juc::detail
