#include <juc/detail/base/ScopeGuard.hpp>
#include <juc/detail/completion/Completion.hpp>
#include <juc/detail/future/Callback.hpp>

#include "task/Trampoline.hpp"
#include "thread/Uncaught.hpp"

#include <algorithm>

namespace juc::detail {

[[gnu::flatten]] Observer<Stage> Completion::start(std::span<Stage* const> sources) noexcept {
    if (hasOneInput()) [[likely]] {
        // No other thread can see the stage yet, so its only listener needs no lock, and takes over the owner.
        inputs_->stage_ = this;
        inputs_->watched_.store(sources.front(), std::memory_order_relaxed);
        if (sources.front()->addListener(*inputs_, Turn::FIRST)) return Observer<Stage>::adopt(this);
        inputs_->watched_.store(nullptr, std::memory_order_relaxed);
    }
    watchSources(sources);
    return Observer<Stage>::adopt(this);
}

[[gnu::noinline]] void Completion::watchSources(std::span<Stage* const> sources) noexcept {
    const auto owner = Owner<Completion>::adopt(this);
    const bool waitsForAny = mode_.waits == TriggerMode::FOR_ANY;
    pendingInputCount_.store(waitsForAny ? 1 : inputCount_, std::memory_order_relaxed);
    // The failure of an input that loses the race is not reported.
    if (waitsForAny) std::for_each(sources.begin(), sources.end(), [](Stage* source) { source->excuseFailure(); });
    for (std::size_t index = 0; index < sources.size(); ++index) watchSource(inputs_[index], *sources[index], true);
}

Observer<Stage> Completion::launch() {
    auto future = Observer<Stage>::adopt(this);
    phase_.store(Phase::DISPATCHED, std::memory_order_relaxed);
    std::exchange(executor_, std::nullopt)->execute(Access::make<Runnable>(Owner<RunnableNode>::adopt(this)));
    return future;
}

void Completion::launchFor(Stage& target) {
    // This owner delays the cancellation of a rejected stage until `isRejected` is set.
    const auto owner = Owner<Completion>::adopt(this);
    const auto self = Access::make<AnyFuture>(Observer<FutureCore>::adopt(this));
    excuseFailure();  // `target` reports it
    const auto isRejected = std::make_shared<Atomic<bool>>(false);
    const auto completeTarget = [this, isRejected, stage = Observer<Stage>::share(target)](const AnyFuture&) {
        if (!isRejected->load()) stage->completeByMoving(*this);
    };
    Callback::attachUrgent(target, newCallback<AnyFuture>([self](const AnyFuture&) { self.cancel(false); }));
    Callback::attach(*this, newCallback<AnyFuture>(completeTarget));
    addOwner();
    addObserver();
    if (const auto rejection = tryInvoke([this] { launch(); })) {
        isRejected->store(true);
        std::rethrow_exception(rejection);
    }
}

[[gnu::noinline]] CompletionResult Completion::watchSource(InputListener& input, Stage& source,
                                                           bool atStart) noexcept {
    input.stage_ = this;
    if (!source.isDone()) {
        const std::lock_guard guard(lock_);
        // The thread that decides the stage writes its state or `pendingInputCount_` and then reads `watched_`, and
        // this one does the reverse, all sequentially consistent. So either the listener is not added, or
        // detachFromInputs() finds it.
        input.watched_.store(&source);
        const bool isNeeded = !isDone() && (mode_.waits != TriggerMode::FOR_ANY || pendingInputCount_.load() != 0);
        if (isNeeded) {
            addOwner();  // first, so that the listener cannot find the stage unshared while this thread uses it
            if (source.addListener(input, Turn::FIRST)) return CompletionResult::NOT_COMPLETED;
            dropOwner();
        }
        input.watched_.store(nullptr, std::memory_order_relaxed);
        if (!isNeeded) return CompletionResult::NOT_COMPLETED;
    }
    auto reference = Observer<FutureCore>::share(source);
    return onInputDone(input, reference, atStart);
}

Observer<FutureCore> Completion::InputListener::onDone(FutureCore& source) noexcept {
    auto reference = Observer<FutureCore>::share(source);
    return onDoneTakingSource(reference);
}

[[gnu::flatten]] Observer<FutureCore> Completion::InputListener::onDoneTakingSource(
    Observer<FutureCore>& source) noexcept {
    Completion& stage = *stage_;
    // Without another handle, no thread can be completing the stage and detaching it from its inputs.
    if (stage.isUnshared()) [[likely]] {
        watched_.store(nullptr, std::memory_order_relaxed);
    } else {
        stopWatching();
    }
    return stage.dropOwnerBeforeFiring(stage.onInputDone(*this, source, false));
}

void Completion::InputListener::stopWatching() noexcept {
    const std::lock_guard guard(stage_->lock_);
    watched_.store(nullptr, std::memory_order_relaxed);
}

void Completion::InputListener::onOrphaned() noexcept {
    stopWatching();
    stage_->dropOwner();
}

Listener::HeldUp Completion::InputListener::heldUp() const noexcept {
    return {stage_, stage_->mode_.waits == TriggerMode::FOR_ANY ? stage_->inputCount_ : 1};
}

// Removes the listeners from the inputs that are not done, so that one which never completes does not collect them.
void Completion::detachFromInputs() noexcept {
    for (InputListener& input : getInputs()) {
        if (input.watched_.load() == nullptr) continue;
        std::unique_lock guard(lock_);
        Stage* source = input.watched_.load(std::memory_order_relaxed);
        if (source == nullptr || !source->removeListener(input)) continue;
        input.watched_.store(nullptr, std::memory_order_relaxed);
        guard.unlock();
        dropOwner();
    }
}

// Moves from `source` if the stage needs it later. `atStart` means that the source was done before start().
CompletionResult Completion::onInputDone(InputListener& input, Observer<FutureCore>& source,
                                         bool atStart) noexcept {
    if (phase_.load(std::memory_order_relaxed) == Phase::FOLLOWING) return relay(static_cast<Stage&>(*source));
    if (hasOneInput()) [[likely]] {
        input.source_ = std::move(source);
    } else if (!countInput(input, source)) {
        return CompletionResult::NOT_COMPLETED;
    }
    const bool hasSucceeded = getDecidingInput().state() == FutureState::SUCCESS;
    callsFunction_ = (mode_.calls & (hasSucceeded ? TriggerMode::ON_SUCCESS : TriggerMode::ON_FAILURE)) != 0;

    // As in Java, even a relayed outcome goes through the executor for a "both" stage whose inputs were done at the
    // start, and for an "either" stage whose inputs were not.
    const bool usesExecutor = executor_ && (callsFunction_ || mode_.alwaysVisitsExecutor ||
                                            (inputCount_ > 1 && atStart == (mode_.waits == TriggerMode::FOR_ALL)));
    if (atStart && mode_.calls != TriggerMode::NEVER &&
        Trampoline::hasReachedDepth(mode_.isComposition ? Trampoline::maxLoopDepth : Trampoline::maxDepth) &&
        Trampoline::tryDefer([owner = Owner<Completion>::share(*this), usesExecutor] {
            owner->fireIfListened(owner->tryFire(usesExecutor));
        })) {
        return CompletionResult::NOT_COMPLETED;
    }
    return tryFire(usesExecutor);
}

// Returns whether `input` is the last one that the stage waits for.
[[gnu::noinline]] bool Completion::countInput(InputListener& input, Observer<FutureCore>& source) noexcept {
    if (mode_.waits == TriggerMode::FOR_ANY) {
        if (pendingInputCount_.exchange(0) == 0) return false;
        detachFromInputs();  // the other listeners are owners, and would hide that an executor dropped the stage
    }
    if (source->state() == FutureState::FAILED) source->excuseFailure();
    input.source_ = std::move(source);
    return mode_.waits == TriggerMode::FOR_ANY || pendingInputCount_.fetch_sub(1) == 1;
}

[[gnu::noinline]] Stage& Completion::findDecidingInput() noexcept {
    const auto inputs = getInputs();
    const auto deciding = std::find_if(inputs.begin(), inputs.end(), [this](const InputListener& input) {
        return input.source_ &&
               (mode_.waits == TriggerMode::FOR_ANY || input.source_->state() != FutureState::SUCCESS);
    });
    return (deciding != inputs.end() ? *deciding : inputs.front()).getSource();
}

CompletionResult Completion::tryFire(bool usesExecutor) noexcept {
    if (isDone()) return CompletionResult::NOT_COMPLETED;
    if (!usesExecutor) return computeResult();
    phase_.store(Phase::DISPATCHED, std::memory_order_relaxed);
    // The caller's owner outlasts the call, so a rejected stage has not been cancelled.
    const auto rejection =
        tryInvoke([this] { executor_->execute(Access::make<Runnable>(Owner<RunnableNode>::share(*this))); });
    return rejection ? failWrapped(rejection) : CompletionResult::NOT_COMPLETED;
}

// Other threads may reach the stage through the caller's handle, so it must not appear unshared.
void Completion::invoke() {
    const auto owner = Owner<Completion>::share(*this);
    fireIfListened(runDispatched());
}

[[gnu::flatten]] void Completion::invokeAndDrop() {
    auto owner = Owner<Completion>::adopt(this);
    const CompletionResult result = runDispatched();
    if (auto completed = owner.release()->dropOwnerBeforeFiring(result)) fireListenersOfKept(std::move(completed));
}

CompletionResult Completion::runDispatched() {
    Phase phase = phase_.load(std::memory_order_relaxed);
    if (phase != Phase::DISPATCHED || isDone()) return CompletionResult::NOT_COMPLETED;
    if (hasOneOwner()) [[likely]] {
        phase_.store(Phase::STARTED, std::memory_order_relaxed);
    } else if (!phase_.compare_exchange_strong(phase, Phase::STARTED)) {
        return CompletionResult::NOT_COMPLETED;
    }
    bool threadExits = true;
    const ScopeGuard failIfExiting([&] {
        if (threadExits) postComplete(failWrapped(threadExitFailure()));
    });
    const CompletionResult result = computeResult();
    threadExits = false;
    return result;
}

CompletionResult Completion::computeResult() {
    auto result = CompletionResult::NOT_COMPLETED;
    const auto fireOwnListeners = [&] { fireIfListened(result); };
    const Trampoline::PendingWork pendingWork(fireOwnListeners);
    Trampoline frame(Trampoline::Kind::FUNCTION, &pendingWork);
    if (!callsFunction_) {
        result = relay(getDecidingInput());
    } else if (std::exception_ptr thrown = tryInvoke([&] { result = callFunction(); })) {
        noteTaskFailure(this);
        result = failWrapped(std::move(thrown));
    }

    const auto releaseLater = [this] {
        return [owner = Owner<Completion>::share(*this)] {
            const Trampoline destructorFrame(Trampoline::Kind::DESTRUCTOR);
            owner->releaseCaptures();
        };
    };
    frame.setKind(Trampoline::Kind::DESTRUCTOR);
    if (!frame.isAtMaxDepth() || !Trampoline::tryDefer(releaseLater(), Trampoline::Kind::DESTRUCTOR))
        releaseCaptures();
    return result;
}

// With a second owner, another thread may still be inside the executor's execute().
void Completion::releaseCaptures() noexcept {
    hasCaptures_ = false;
    destroyFunction();
    for (InputListener& input : getInputs()) input.source_ = {};
    if (hasOneOwner()) executor_.reset();
}

// Returns this stage if the caller has to fire its listeners.
Observer<FutureCore> Completion::dropOwnerBeforeFiring(CompletionResult result) noexcept {
    if (result != CompletionResult::COMPLETED_WITH_LISTENERS) {
        dropOwner();
        return {};
    }
    // retire() would only drop the observer that the owners share, so the caller takes that over.
    if (hasOneOwner() && !hasCaptures_ && !executor_) return Observer<FutureCore>::adopt(this);
    auto completed = Observer<FutureCore>::share(*this);
    const auto fireOwnListeners = [this] { fireListenersOfKept(); };
    const Trampoline::PendingWork pendingWork(fireOwnListeners);
    const Trampoline frame(Trampoline::Kind::DESTRUCTOR, &pendingWork);
    dropOwner();
    return completed;
}

CompletionResult Completion::follow(Stage& inner) noexcept {
    phase_.store(Phase::FOLLOWING, std::memory_order_relaxed);
    return watchSource(*inputs_, inner, false);
}

CompletionResult Completion::relayAfter(FunctionRef<void()> action) {
    Stage& source = getDecidingInput();
    if (source.state() == FutureState::SUCCESS) {
        action();
        return relay(source);
    }
    const std::exception_ptr thrown = tryInvoke(action);
    const bool isRethrown = thrown == source.error();
    if (thrown && !isRethrown) reportUncaught(thrown);  // Java adds it to the failure as a suppressed exception
    return failLike(source, !isRethrown);
}

void Completion::abandon() noexcept {
    if (phase_.load() == Phase::DISPATCHED) cancel(false);
}

void Completion::retire() noexcept {
    // A stage that its executor has dropped is cancelled. One whose inputs were destroyed stays incomplete, since
    // it can still be completed or time out.
    if (phase_.load(std::memory_order_relaxed) == Phase::DISPATCHED && !isDone()) cancel(false);
    if (hasCaptures_) releaseCaptures();
    executor_.reset();
    dropObserver();
}

}  // namespace juc::detail
