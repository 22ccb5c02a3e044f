#include <juc/ForkJoinPool.hpp>
#include <juc/detail/asio/ContextState.hpp>
#include <juc/detail/base/ScopeGuard.hpp>

#include "thread/Uncaught.hpp"

#include <shared_mutex>

namespace juc::detail {

bool ContextState::runUnlessShutDown(FunctionRef<void()> action) {
    const std::shared_lock guard(shutdownLock_.readLock());
    if (isShutDown_) return false;
    action();
    return true;
}

void ContextState::shutdown() noexcept {
    {
        const std::lock_guard guard(shutdownLock_.writeLock());
        isShutDown_ = true;
    }
    const auto getFirstWait = [this] {
        const std::lock_guard guard(mutex_);
        return pendingWaits_.isEmpty() ? nullptr : pendingWaits_.front()->listReference_;
    };
    while (const std::shared_ptr<AsyncWait> wait = getFirstWait()) {
        if (wait->tryUnlink()) wait->destroyHandler();
    }
}

void AsyncWait::start(const AnyFuture& future) noexcept {
    FutureCore& core = *Access::node(future);
    {
        const std::lock_guard guard(context_->mutex_);
        context_->pendingWaits_.pushBack(*this);
        listReference_ = listenerReference_ = shared_from_this();
        future_ = &core;
        if (core.addListener(listener_, FutureCore::Turn::LAST)) return;
    }
    listener_.onDone(core);
}

Observer<FutureCore> AsyncWait::FutureListener::onDone(FutureCore& source) noexcept {
    wait_.onListenerRemoved()->complete(Observer<FutureCore>::share(&source), nullptr);
    return {};
}

void AsyncWait::FutureListener::onOrphaned() noexcept {
    const std::exception_ptr error = tryInvoke(
        [] { throw CancellationException("the future's last handle was destroyed, so it will never complete"); });
    wait_.onListenerRemoved()->complete({}, error);
}

std::shared_ptr<AsyncWait> AsyncWait::onListenerRemoved() noexcept {
    const std::lock_guard guard(context_->mutex_);
    future_ = nullptr;
    return std::move(listenerReference_);
}

void AsyncWait::complete(const Observer<FutureCore>& future, const std::exception_ptr& error) noexcept {
    const std::exception_ptr failure = tryInvoke([&] {
        if (!mayRunInline_) return completeOnCallingThread(future, error);
        ForkJoinPool::commonPool().execute(
            [self = shared_from_this(), future, error] { self->completeOnCallingThread(future, error); });
    });
    if (failure) reportUncaught(failure);
}

void AsyncWait::completeOnCallingThread(const Observer<FutureCore>& future, const std::exception_ptr& error) {
    context_->runUnlessShutDown([&] {
        if (!tryUnlink()) return;
        const ScopeGuard releaseExecutor([this] { destroyHandler(); });
        postHandler(future, error);
    });
}

// The caller has a reference. A non-null `future_` is valid under the mutex: neither the future's completion nor
// its destructor can get past the listener's call of onListenerRemoved().
bool AsyncWait::tryUnlink() noexcept {
    const std::lock_guard guard(context_->mutex_);
    if (!listReference_) return false;
    context_->pendingWaits_.remove(*this);
    listReference_.reset();
    if (future_ != nullptr && future_->removeListener(listener_)) {
        future_ = nullptr;
        listenerReference_.reset();
    }
    return true;
}

}  // namespace juc::detail
