#pragma once

#include <juc/Duration.hpp>
#include <juc/Exceptions.hpp>
#include <juc/Runnable.hpp>
#include <juc/detail/base/IntrusiveList.hpp>
#include <juc/detail/future/FutureWord.hpp>
#include <juc/detail/sync/Parker.hpp>

#include <exception>
#include <memory>
#include <string>

namespace juc::detail {

class FutureCore;
class Timer;

/// Something that happens when a future is done: a thread wakes, a callback runs, or a dependent stage fires.
class JUC_API Listener : public Linked {
public:
    /// Called once, and under no lock unless isThread(). If it ends another future that has listeners, it returns
    /// that future and leaves them to the caller, so that a chain of any length takes constant stack.
    virtual Observer<FutureCore> onDone(FutureCore& source) noexcept = 0;

    /// Called in place of onDone() for the last listener, which may move from `source` to save a reference count.
    virtual Observer<FutureCore> onDoneTakingSource(Observer<FutureCore>& source) noexcept {
        return onDone(*source);
    }

    /// Called in place of onDone() when the future is freed without ever being done.
    virtual void onOrphaned() noexcept {}

    virtual bool isThread() const noexcept { return false; }

    /// Whether it stops the work behind a stage. It fires before the dependents, which may wait for that work.
    virtual bool isUrgent() const noexcept { return false; }

    /// A stage that cannot go on once `inputs` of the futures that it listens to cannot.
    struct HeldUp {
        FutureCore* stage = nullptr;
        std::size_t inputs = 0;
    };

    /// The stage that waits through this listener, if any. Only for a listener that is still in its list.
    virtual HeldUp heldUp() const noexcept { return {}; }

protected:
    ~Listener() = default;
};

/// The state machine behind every kind of future. Subclasses add the result and what produces it.
class JUC_API FutureCore : public RunnableNode {
public:
    FutureCore* future() noexcept final { return this; }

    FutureState state() const noexcept { return word_.state(); }
    bool isDone() const noexcept { return state() != FutureState::RUNNING; }

    /// Whether some thread has begun to produce the result.
    bool isClaimed() const noexcept { return word_.isClaimed(); }

    virtual bool cancel(bool interrupt) = 0;

    /// Where the result is, in the state SUCCESS.
    virtual void* result() = 0;

    virtual Timer* timer() noexcept { return nullptr; }

    /// Visits the tasks of which at least one has to end before this future can.
    virtual void forEachAwaitedTask(FunctionRef<void(const FutureCore&)> visit) const { visit(*this); }

    WaitResult await(Deadline deadline, Interruptible interruptible);

    /// `get`: returns once there is a result to read, or else throws. A failure is thrown from the caller's own
    /// frame, since unwinding is slow.
    [[gnu::always_inline]] void awaitResult(Duration timeout) {
        if (!word_.holdsResult() && !awaitSuccess(timeout)) throw wrappedFailure();
    }

    /// For a done future: throws what the task itself threw, or CancellationException.
    void throwCauseUnlessSucceeded();

    /// `resultNow`: throws IllegalStateException unless there is a result to read.
    void requireResult() const {
        if (!word_.holdsResult()) throwNoResult();
    }

    /// Gives the caller the sole right to move the result out.
    virtual void takeResult();

    /// `exceptionNow`.
    std::exception_ptr failureNow();

    /// What a done future failed with, as it was stored. Reading it means that it need not be reported.
    const std::exception_ptr& readFailure() noexcept {
        excuseFailure();
        return failure_;
    }

    /// Says that a failure, past or to come, is not to be reported.
    void excuseFailure() noexcept { word_.set(FutureWord::FAILURE_READ); }

    /// Keeps this node alive, for an exception that wraps its failure.
    std::shared_ptr<const void> keepAlive();

    /// An end of the list. fireListenersOfKept() has the order of firing.
    enum class Turn { FIRST, LAST };

    /// Returns false, and adds nothing, if the future is done.
    bool addListener(Listener& listener, Turn turn) noexcept;

    /// Whether the caller has a reference that no listener can drop.
    enum class Kept : bool { NO, YES };

    /// Returns false if the listener has fired, or is about to. Once the future is done, only a waiting thread or a
    /// caller with a reference can remove one.
    bool removeListener(Listener& listener, Kept kept = Kept::NO) noexcept;

    /// Visits the listeners under their lock.
    void forEachListener(FunctionRef<void(const Listener&)> visit);

    /// Fires the listeners of a done future, and those of the futures that they end in turn.
    void fireListeners(Kept kept = Kept::NO) noexcept {
        const auto keep = Observer<FutureCore>::share(kept == Kept::YES ? nullptr : this);
        wakeThreads();
        fireListenersOfKept();
    }

    /// The same, for a caller that has woken the threads, and that either keeps a reference or passes it as `self`.
    void fireListenersOfKept(Observer<FutureCore>&& self = {}) noexcept;

    virtual std::string toString();

protected:
    using RunnableNode::RunnableNode;
    ~FutureCore() override;

    /// The cause that `get` and `exceptionNow` give for the stored failure.
    virtual std::exception_ptr readCause() { return readFailure(); }

    /// The slow part of await(). A fork/join task runs itself here if it can.
    virtual WaitResult block(Deadline deadline, Interruptible interruptible);

    [[noreturn]] virtual void throwCancelled();

    FutureWord& word() noexcept { return word_; }
    const FutureWord& word() const noexcept { return word_; }

    /// Wakes the threads that wait for a done future, ahead of the user code that may have to run before its
    /// listeners fire.
    void wakeThreads() noexcept {
        // A thread sets the flag before it is listed, in the same word, so a completer that came after finds it.
        if (word_.has(FutureWord::SLEPT_ON)) wakeListedThreads();
    }

    /// Fires the listeners of a done future that are urgent. The caller has a reference that no listener can drop.
    void fireUrgentListeners() noexcept;

    /// Gives an unread failure to the default handler, and lets go of it.
    void dropFailure() noexcept;

    /// readFailure(), but the failure stays unread.
    const std::exception_ptr& peekFailure() const noexcept { return failure_; }

    /// For the claimant, before it finishes.
    void storeFailure(std::exception_ptr failure) noexcept;

private:
    friend class Callback;

    /// False if the future has failed. For any other outcome but a result, it throws.
    bool awaitSuccess(Duration timeout);
    ExecutionException wrappedFailure();
    [[noreturn]] void throwNoResult() const;
    void orphanListeners() noexcept;
    void wakeListedThreads() noexcept;
    void fireListenersNow(Observer<FutureCore>& self) noexcept;
    static void fireDescendants(Observer<FutureCore> source) noexcept;
    Listener* popListener(Turn turn, bool& wasLast, bool isSoleReference) noexcept;

    FutureWord word_;
    IntrusiveList<Listener> listeners_;
    std::exception_ptr failure_;
};

}  // namespace juc::detail
