#pragma once

#include <juc/AnyFuture.hpp>
#include <juc/ReentrantReadWriteLock.hpp>

#include <memory>

namespace juc::detail {

class AsyncWait;

/// What juc knows of one Asio execution context: whether it has shut down, and the waits that are pending on it. It
/// is shared, and can outlive the context.
class JUC_API ContextState {
public:
    /// Calls `action` and returns true, unless shutdown() has begun. The context is not destroyed during the call.
    bool runUnlessShutDown(FunctionRef<void()> action);

    /// Waits for the calls of runUnlessShutDown() in progress, and destroys the handlers of all pending waits.
    void shutdown() noexcept;

private:
    friend class AsyncWait;

    ReentrantReadWriteLock shutdownLock_;
    bool isShutDown_ = false;  // guarded by `shutdownLock_`

    Mutex mutex_;  // guards `pendingWaits_`, and the last three members of each wait
    IntrusiveList<AsyncWait> pendingWaits_;
};

/// The part of an asyncGet operation that does not depend on Asio or on the handler's type.
///
/// The future's completion, a cancellation and the context's shutdown race to unlink the wait from
/// ContextState::pendingWaits_. Only the winner accesses the handler. The first two do so inside
/// runUnlessShutDown(), so a handler is never posted or destroyed after its context has been.
class JUC_API AsyncWait : public Linked, public std::enable_shared_from_this<AsyncWait> {
public:
    /// Starts to listen to `future`. The wait does not keep the future alive.
    void start(const AnyFuture& future) noexcept;

    /// Completes the wait with `error`, unless it has completed. The future is unaffected.
    void cancel(const std::exception_ptr& error) noexcept { shared_from_this()->complete({}, error); }

protected:
    /// If `mayRunInline`, postHandler() can invoke the handler, and so is called only on the common pool.
    AsyncWait(std::shared_ptr<ContextState> context, bool mayRunInline) noexcept
        : context_(std::move(context)), mayRunInline_(mayRunInline) {}
    virtual ~AsyncWait() = default;

private:
    friend class ContextState;

    class FutureListener final : public Listener {
    public:
        explicit FutureListener(AsyncWait& wait) noexcept : wait_(wait) {}

        Observer<FutureCore> onDone(FutureCore& source) noexcept override;
        void onOrphaned() noexcept override;

    private:
        AsyncWait& wait_;
    };

    /// Passes the handler to its executor, with `error` or, if that is null, with the outcome of `future`.
    virtual void postHandler(Observer<FutureCore> future, const std::exception_ptr& error) = 0;

    /// Destroys the handler, if it is still stored, and releases its executor.
    virtual void destroyHandler() noexcept = 0;

    void complete(const Observer<FutureCore>& future, const std::exception_ptr& error) noexcept;
    void completeOnCallingThread(const Observer<FutureCore>& future, const std::exception_ptr& error);
    std::shared_ptr<AsyncWait> onListenerRemoved() noexcept;
    bool tryUnlink() noexcept;

    const std::shared_ptr<ContextState> context_;
    const bool mayRunInline_;
    FutureListener listener_{*this};
    FutureCore* future_ = nullptr;  // null once `listener_` has fired or been removed
    std::shared_ptr<AsyncWait> listenerReference_;
    std::shared_ptr<AsyncWait> listReference_;  // non-null while it is in ContextState::pendingWaits_
};

}  // namespace juc::detail
