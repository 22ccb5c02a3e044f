#include <juc/Exceptions.hpp>
#include <juc/detail/base/ScopeGuard.hpp>
#include <juc/detail/future/TaskCore.hpp>

#include "thread/Uncaught.hpp"

namespace juc::detail {

void TaskCore::invoke() {
    run(Kept::NO);
}

void TaskCore::run(Kept kept) {
    if (claim()) [[likely]]
        finish(attempt([this] { return compute(); }), kept);
}

void TaskCore::invokeAndDrop() {
    const ScopeGuard drop([this] {
        if (dropsLastOwner()) [[likely]]
            retire();
    });
    run(Kept::YES);
}

std::exception_ptr TaskCore::attempt(FunctionRef<std::exception_ptr()> body) {
    bool threadExits = true;
    const ScopeGuard failIfExiting([&] {
        if (threadExits) finish(threadExitFailure());
    });
    std::exception_ptr thrown = body();
    threadExits = false;
    if (thrown) noteTaskFailure(this);
    return thrown;
}

bool TaskCore::finish(std::exception_ptr failure, Kept kept) noexcept {
    const FutureState outcome = failure ? FutureState::FAILED : FutureState::SUCCESS;
    if (failure) storeFailure(std::move(failure));
    const auto ended = word().finish(outcome);
    if (!ended) word().awaitInterrupt();
    return announce(ended, kept);
}

bool TaskCore::cancel(bool interrupt) {
    return announce(markCancelled(interrupt));
}

FutureWord::Ended TaskCore::markCancelled(bool interrupt) noexcept {
    return interrupt ? cancelInterrupting() : word().finish(FutureState::CANCELLED);
}

FutureWord::Ended TaskCore::cancelInterrupting() noexcept {
    const auto ended = word().cancelInterrupting();
    if (ended && ended.claimant() != 0) {
        Parker::interruptTask(ended.claimant());
        word().endInterrupt();
    }
    return ended;
}

void TaskCore::abandon() noexcept {
    if (isDone() || isClaimed()) return;
    word().set(FutureWord::ABANDONED);
    if (!cancel(false)) return;
    if (Node* wrapped = wrappedTask()) wrapped->abandon();
}

void TaskCore::retire() noexcept {
    if (!isDone()) [[unlikely]] {
        word().set(FutureWord::ABANDONED);
        cancel(false);
    }
    dropCallable();
    dropObserver();
}

}  // namespace juc::detail
