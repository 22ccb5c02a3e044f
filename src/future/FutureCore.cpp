#include <juc/AnyFuture.hpp>
#include <juc/detail/base/ScopeGuard.hpp>
#include <juc/detail/future/Callback.hpp>
#include <juc/detail/future/FutureCore.hpp>
#include <juc/detail/sync/Waiter.hpp>

#include "base/Text.hpp"
#include "future/Blocking.hpp"
#include "task/Trampoline.hpp"
#include "thread/Uncaught.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace juc {
namespace detail {
namespace {

struct WaitingThread final : Listener {
    Observer<FutureCore> onDone(FutureCore& /*source*/) noexcept override {
        waiter.signal();
        return {};
    }

    bool isThread() const noexcept override { return true; }

    Waiter waiter;
};

const char* wordsFor(FutureState state) noexcept {
    constexpr std::array words{"Not completed", "Completed normally", "Completed exceptionally", "Cancelled"};
    return words[static_cast<std::size_t>(state)];
}

[[noreturn]] void throwTaken() {
    throw IllegalStateException("the result has been moved out of this future");
}

}  // namespace

JUC_THREAD_WORD BlockingPolicy* BlockingPolicy::current = nullptr;

FutureCore::~FutureCore() {
    // A done future has no listeners left: its completer held a reference until it had seen the list empty.
    if (!isDone() && word_.hasHadListeners()) [[unlikely]]
        orphanListeners();
    if (failure_) [[unlikely]]
        dropFailure();
}

// Under the lock, since a stage that waits for several futures may be taking its listener out just now.
[[gnu::noinline]] void FutureCore::orphanListeners() noexcept {
    for (bool wasLast = false; !wasLast;) {
        if (Listener* listener = popListener(Turn::FIRST, wasLast, false)) listener->onOrphaned();
    }
}

[[gnu::noinline]] void FutureCore::dropFailure() noexcept {
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    if (state() == FutureState::FAILED && !word_.has(FutureWord::FAILURE_READ)) reportUnread(failure);
}

void FutureCore::storeFailure(std::exception_ptr failure) noexcept {
    if (isExpectedInterruption(failure)) excuseFailure();
    failure_ = std::move(failure);
}

WaitResult FutureCore::await(Deadline deadline, Interruptible interruptible) {
    if (isDone()) return WaitResult::READY;
    if (interruptible == Interruptible::YES) throwIfInterrupted();
    const BlockingScope blocking;
    if (isDone()) return WaitResult::READY;
    return deadline.hasPassed() ? WaitResult::TIMED_OUT : block(deadline, interruptible);
}

WaitResult FutureCore::block(Deadline deadline, Interruptible interruptible) {
    if (deadline.isNever() && BlockingPolicy::current != nullptr &&
        BlockingPolicy::current->tryRun(*this, interruptible))
        return WaitResult::READY;
    if (spinUntil([this] { return isDone(); }, deadline)) return WaitResult::READY;

    WaitingThread thread;
    word_.set(FutureWord::SLEPT_ON);
    if (!addListener(thread, Turn::FIRST)) return WaitResult::READY;
    const auto sleep = [&](Deadline until) { return thread.waiter.park(until, interruptible); };
    const WaitResult wake = BlockingPolicy::apply(*this, deadline, sleep);
    // Threads are signalled under the list's lock, so none is about to be once this returns.
    if (wake != WaitResult::READY) removeListener(thread);
    if (wake == WaitResult::TIMED_OUT && deadline.isNever() && !isDone()) BlockingPolicy::throwStarved();
    return isDone() ? WaitResult::READY : wake;
}

ExecutionException FutureCore::wrappedFailure() {
    return ExecutionException(readCause(), keepAlive());
}

bool FutureCore::awaitSuccess(Duration timeout) {
    if (!checkWaitResult(await(Deadline::after(timeout), Interruptible::YES))) {
        throw TimeoutException("the future was not done within " + toText(timeout));
    }
    if (state() == FutureState::CANCELLED) throwCancelled();
    if (word_.has(FutureWord::RESULT_TAKEN)) throwTaken();
    return state() == FutureState::SUCCESS;
}

void FutureCore::throwCauseUnlessSucceeded() {
    if (state() == FutureState::CANCELLED) throwCancelled();
    if (state() == FutureState::FAILED) std::rethrow_exception(readCause());
}

void FutureCore::throwCancelled() {
    throw CancellationException(word_.has(FutureWord::ABANDONED) ? "the task was discarded, and will never run"
                                                                 : "the task was cancelled");
}

[[gnu::noinline]] void FutureCore::throwNoResult() const {
    if (word_.has(FutureWord::RESULT_TAKEN)) throwTaken();
    // It may have succeeded just now.
    const FutureState now = state();
    const FutureState seen = now == FutureState::SUCCESS ? FutureState::RUNNING : now;
    throw IllegalStateException(std::string("the future has no result: ") + wordsFor(seen));
}

void FutureCore::takeResult() {
    if (!word_.set(FutureWord::RESULT_TAKEN)) throwTaken();
}

std::exception_ptr FutureCore::failureNow() {
    if (const FutureState now = state(); now != FutureState::FAILED) {
        throw IllegalStateException(std::string("the future has no exception: ") + wordsFor(now));
    }
    return readCause();
}

std::shared_ptr<const void> FutureCore::keepAlive() {
    return std::allocate_shared<Observer<FutureCore>>(BlockAllocator<char>(), Observer<FutureCore>::share(this));
}

bool FutureCore::addListener(Listener& listener, Turn turn) noexcept {
    if (!word_.lockToListen()) return false;
    if (turn == Turn::FIRST) {
        listeners_.pushFront(listener);
    } else {
        listeners_.pushBack(listener);
    }
    word_.unlockListeners();
    return true;
}

bool FutureCore::removeListener(Listener& listener, Kept kept) noexcept {
    if (kept == Kept::YES || listener.isThread()) {
        word_.lockListeners();
    } else if (!word_.lockToListen()) {
        return false;
    }
    const bool linked = listener.isLinked();
    if (linked) listeners_.remove(listener);
    word_.unlockListeners();
    return linked;
}

// A listed InputListener owns its stage, so `visit` may share that. Whoever fires or removes it takes the lock
// afterwards, and so sees the new handle before it asks isUnshared().
void FutureCore::forEachListener(FunctionRef<void(const Listener&)> visit) {
    if (!word_.hasHadListeners()) return;
    word_.lockListeners();
    const ScopeGuard unlock([this] { word_.unlockListeners(); });
    for (const Listener* one = listeners_.front(); one != nullptr; one = listeners_.after(*one)) visit(*one);
}

[[gnu::noinline]] void FutureCore::wakeListedThreads() noexcept {
    word_.lockListeners();
    for (Listener* next = listeners_.front(); next != nullptr;) {
        Listener& listener = *std::exchange(next, listeners_.after(*next));
        if (!listener.isThread()) continue;
        listeners_.remove(listener);
        listener.onDone(*this);
    }
    word_.unlockListeners();
}

void FutureCore::fireUrgentListeners() noexcept {
    while (word_.has(FutureWord::HAS_URGENT_LISTENER)) {
        word_.lockListeners();
        Listener* listener = listeners_.front();
        while (listener != nullptr && !listener->isUrgent()) listener = listeners_.after(*listener);
        if (listener != nullptr) listeners_.remove(*listener);
        word_.unlockListeners();
        if (listener == nullptr) return;
        listener->onDone(*this);
    }
}

// Only a thread with a reference can lock the listeners of a done future, so the sole reference needs no lock.
Listener* FutureCore::popListener(Turn turn, bool& wasLast, bool isSoleReference) noexcept {
    if (!isSoleReference) word_.lockListeners();
    Listener* listener = turn == Turn::FIRST ? listeners_.front() : listeners_.back();
    if (listener != nullptr) listeners_.remove(*listener);
    wasLast = listeners_.isEmpty();
    if (!isSoleReference) word_.unlockListeners();
    return listener;
}

// Firing that nests without a function in between is a chain of stages on an executor that runs them inline.
[[gnu::noinline, gnu::flatten]] void FutureCore::fireListenersOfKept(Observer<FutureCore>&& self) noexcept {
    const bool isLoop = Trampoline::findInnermost(Trampoline::Kind::FIRING) != nullptr;
    if (!Trampoline::hasReachedDepth(isLoop ? Trampoline::maxLoopDepth : Trampoline::maxDepth) ||
        !Trampoline::tryDefer(
            [future = Observer<FutureCore>::share(*this)]() mutable { future->fireListenersNow(future); }))
        fireListenersNow(self);
}

// The order is Java's: depth first, this future's dependents from the newest, and those of the others from the
// oldest. Each listener is removed before it fires, so a nested call for the same future is harmless.
void FutureCore::fireListenersNow(Observer<FutureCore>& self) noexcept {
    bool wasLast = false;  // once true, this future may have been freed
    const auto fireRemaining = [&] {
        if (!wasLast) fireListenersOfKept();
    };
    const Trampoline::PendingWork pendingWork(fireRemaining);
    const Trampoline frame(Trampoline::Kind::FIRING, &pendingWork);
    while (!wasLast) {
        Listener* listener = popListener(Turn::FIRST, wasLast, self && isUnshared());
        if (listener == nullptr) return;
        if (auto completed = wasLast && self ? listener->onDoneTakingSource(self) : listener->onDone(*this))
            fireDescendants(std::move(completed));
    }
}

[[gnu::noinline]] void FutureCore::fireDescendants(Observer<FutureCore> source) noexcept {
    std::vector<Observer<FutureCore>> ancestors;  // of `source`, with listeners left
    const auto fireRemaining = [&] {
        if (source) source->fireListenersOfKept();
        for (const auto& ancestor : ancestors) ancestor->fireListenersOfKept();
    };
    const Trampoline::PendingWork pendingWork(fireRemaining);
    const Trampoline frame(Trampoline::Kind::FIRING, &pendingWork);
    while (source) {
        bool wasLast = false;
        Listener* listener = source->popListener(Turn::LAST, wasLast, source->isUnshared());
        // Dropped last, since the destructor of its result may block and call fireRemaining().
        Observer<FutureCore> finished = wasLast ? std::exchange(source, {}) : Observer<FutureCore>();
        Observer<FutureCore> completed;
        if (listener != nullptr)
            completed = wasLast ? listener->onDoneTakingSource(finished) : listener->onDone(*source);
        if (completed && source && tryInvoke([&] { ancestors.push_back(std::move(source)); })) {
            fireDescendants(std::move(completed));  // out of memory, so use the stack
        } else if (completed) {
            source = std::move(completed);
        } else if (!source && !ancestors.empty()) {
            source = std::move(ancestors.back());
            ancestors.pop_back();
        }
    }
}

std::string FutureCore::toString() {
    return join({identityText("Future", reinterpret_cast<std::size_t>(this)), "[", wordsFor(state()), "]"});
}

void Callback::attach(FutureCore& future, std::unique_ptr<Callback> callback) noexcept {
    Callback& released = *callback.release();
    if (released.isUrgent()) future.word().set(FutureWord::HAS_URGENT_LISTENER);
    if (future.addListener(released, FutureCore::Turn::LAST)) return;
    if (!Trampoline::hasReachedDepth() ||
        !Trampoline::tryDefer(
            [&released, source = Observer<FutureCore>::share(future)] { released.onDone(*source); }))
        released.onDone(future);
}

Observer<FutureCore> Callback::onDone(FutureCore& source) noexcept {
    Trampoline frame(Trampoline::Kind::FUNCTION);
    if (const auto thrown = tryInvoke([&] { call(source); })) reportUncaught(thrown);
    frame.setKind(Trampoline::Kind::DESTRUCTOR);
    Trampoline::runDestructor([this] { delete this; });
    return {};
}

}  // namespace detail

AnyFuture AnyFuture::from(const Runnable& task) noexcept {
    return AnyFuture(
        detail::Observer<detail::FutureCore>::share(task ? detail::Access::node(task)->future() : nullptr));
}

std::string AnyFuture::toString() const {
    return core().toString();
}

}  // namespace juc
