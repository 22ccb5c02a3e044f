#include <juc/CompletableFuture.hpp>
#include <juc/detail/base/ScopeGuard.hpp>
#include <juc/detail/completion/Scope.hpp>
#include <juc/detail/future/Callback.hpp>

#include "base/Text.hpp"
#include "future/Blocking.hpp"
#include "thread/Uncaught.hpp"

#include <list>

namespace juc::detail {

/// A future that is done when a count, which starts at one for the scope's owner, reaches zero. A future, because a
/// fork/join worker that waits on one is replaced.
struct Scope::Countdown {
    void leave() {
        if (count.fetch_sub(1) == 1) zero.complete();
    }

    Atomic<std::int64_t> count{1};
    CompletableFuture<> zero;
};

struct Scope::Subtask {
    /// Destroys the body, for whoever has claimed it.
    void end() {
        body.reset();
        bodies->leave();
    }

    std::shared_ptr<Countdown> bodies;
    std::shared_ptr<void> body;
    Atomic<bool> claimed{false};  // by the run, or by the scope if that has not begun
    AnyFuture future;
    std::list<std::shared_ptr<Subtask>>::iterator position;  // in State::subtasks
};

struct Scope::State {
    /// What join() waits for. The outcome of any one subtask may end it.
    struct Outcomes final : WithValue<void, Stage> {
        explicit Outcomes(const State& owner) noexcept : state(owner) {}

        void forEachAwaitedTask(FunctionRef<void(const FutureCore&)> visit) const override {
            const std::lock_guard guard(state.lock);
            if (state.cancelled) return;  // and the subtasks' futures are being taken away
            for (const auto& subtask : state.subtasks) {
                if (!subtask->future.isDone()) visit(*Access::node(subtask->future));
            }
        }

        const State& state;
    };

    explicit State(EndsAt when)
        : endsAt(when),
          outcomes{.zero = Access::make<CompletableFuture<>>(Observer<Stage>::adopt(new Outcomes(*this)))} {}

    void onDone(const AnyFuture& subtask) {
        const bool succeeded = subtask.state() == FutureState::SUCCESS;
        const bool ends = succeeded == (endsAt == EndsAt::FIRST_SUCCESS);
        AnyFuture replaced;  // dropped outside the lock
        if (const std::lock_guard guard(lock); !cancelled && !ended && (ends || (!succeeded && !decider))) {
            replaced = std::exchange(decider, subtask);
            ended = ends;
        }
        if (ends) cancel();
        outcomes.leave();
    }

    void cancel() noexcept {
        std::unique_lock guard(lock);
        if (std::exchange(cancelled, true)) return;
        guard.unlock();
        // Nothing is added from now on. Backwards, so that a worker which is freed starts none of the rest.
        for (auto subtask = subtasks.rbegin(); subtask != subtasks.rend(); ++subtask) withdraw(**subtask);
    }

    /// Releases a subtask that is done or was rejected, so that a long-lived scope does not accumulate them.
    void remove(Subtask& subtask) noexcept {
        std::list<std::shared_ptr<Subtask>> removed;
        std::unique_lock guard(lock);
        if (cancelled) return;
        removed.splice(removed.end(), subtasks, subtask.position);
        guard.unlock();
        withdraw(subtask);
    }

    static void withdraw(Subtask& subtask) noexcept {
        std::exchange(subtask.future, {}).cancel(true);
        if (!subtask.claimed.exchange(true)) subtask.end();
    }

    /// Cancels what is left, and waits until no body exists.
    void close() noexcept {
        cancel();
        if (!std::exchange(closed, true)) bodies->leave();
        BlockingPolicy::retryWhileStarved([this] { bodies->zero.join(); });
    }

    const EndsAt endsAt;
    Countdown outcomes;
    const std::shared_ptr<Countdown> bodies = std::make_shared<Countdown>();
    bool joined = false;  // the owner's, as is the next
    bool closed = false;

    std::list<std::shared_ptr<Subtask>> subtasks;  // those that are not done; constant once `cancelled`
    AnyFuture decider;  // the subtask that ended the scope, or else the first that failed
    bool ended = false;
    bool cancelled = false;
    mutable AdaptiveMutex lock;
};

Scope::Scope(ExecutorRef<> executor, EndsAt endsAt)
    : executor_(std::move(executor)), state_(std::make_shared<State>(endsAt)) {}

Scope::~Scope() {
    state_->close();
    std::unique_lock guard(state_->lock);
    const AnyFuture decider = state_->joined ? AnyFuture() : state_->decider;
    guard.unlock();
    if (decider && decider.state() == FutureState::FAILED) reportUnread(decider.exceptionNow());
}

Scope::Turn::Turn(Subtask& subtask) : subtask_(subtask) {
    if (subtask.claimed.exchange(true)) throw CancellationException("the scope was cancelled");
}

Scope::Turn::~Turn() {
    subtask_.end();
}

std::shared_ptr<Scope::Subtask> Scope::newSubtask(std::shared_ptr<void> body) {
    if (state_->bodies->zero.isDone()) throw IllegalStateException("fork() after join()");
    auto subtask = std::make_shared<Subtask>();
    subtask->bodies = state_->bodies;
    subtask->body = std::move(body);
    return subtask;
}

void Scope::start(const std::shared_ptr<Subtask>& subtask, NewTask& made) {
    State& state = *state_;
    auto listener = newCallback<AnyFuture>([shared = state_, subtask](const AnyFuture& done) {
        shared->onDone(done);
        shared->remove(*subtask);
    });
    subtask->future = Access::make<AnyFuture>(made.future);
    made.future->excuseFailure();  // join() gives the one that matters
    {
        std::unique_lock guard(state.lock);
        const bool accepted = !state.cancelled;
        if (accepted) subtask->position = state.subtasks.insert(state.subtasks.end(), subtask);
        state.bodies->count.fetch_add(1);
        guard.unlock();
        if (!accepted) return State::withdraw(*subtask);
    }
    state.outcomes.count.fetch_add(1);
    try {
        executor_.execute(std::move(made.runnable));
    } catch (...) {
        state.remove(*subtask);
        state.outcomes.leave();
        throw;
    }
    Callback::attach(*made.future, std::move(listener));
}

Observer<FutureCore> Scope::join(Duration timeout) {
    State& state = *state_;
    if (std::exchange(state.joined, true)) throw IllegalStateException("join() has been called already");
    const ScopeGuard close([&] { state.close(); });
    state.outcomes.leave();
    BlockingPolicy::runSubtasks(stageOf(state.outcomes.zero), Deadline::after(timeout));
    if (!checkWaitResult(stageOf(state.outcomes.zero).await(Deadline::after(timeout), Interruptible::YES))) {
        throw TimeoutException("the subtasks were not done within " + toText(timeout));
    }
    std::unique_lock guard(state.lock);
    const bool cancelledByUser = state.cancelled && !state.ended;
    const AnyFuture decider = state.decider;
    guard.unlock();
    if (cancelledByUser) throw CancellationException("the scope was cancelled");
    if (!decider && state.endsAt == EndsAt::FIRST_SUCCESS) throw NoSuchElementException("no subtask was forked");
    if (decider && decider.isCancelled()) {
        throw ExecutionException(
            std::make_exception_ptr(CancellationException("a subtask was cancelled or discarded")));
    }
    if (decider) decider.get();
    return Access::node(decider);
}

void Scope::cancel() noexcept {
    std::shared_ptr(state_)->cancel();
}

bool Scope::isCancelled() const noexcept {
    const std::lock_guard guard(state_->lock);
    return state_->cancelled;
}

}  // namespace juc::detail
