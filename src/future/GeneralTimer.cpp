#include "future/GeneralTimer.hpp"

#include "thread/Uncaught.hpp"

namespace juc::detail {

/// The Runnable that decorators wrap. It calls the task's callable, but only while the timer is running the
/// decorators and never twice at once, since a decorator can keep it or hand it to another thread. Entering RUNNING
/// is a compare-and-swap, so calls never overlap; the write that ends one releases its outcome to close().
class GeneralTimer::Body final : public RunnableNode {
public:
    enum class Phase { CLOSED, SKIPPED, RUNNING, OVERRUNNING, RETURNED, THREW };

    explicit Body(TaskCore& task) noexcept : task_(Owner<TaskCore>::share(&task)) {}

    void invoke() override {
        if (!isOpen(change([](Phase phase) { return isOpen(phase) ? Phase::RUNNING : phase; }))) return;
        const std::exception_ptr thrown = task_->compute();
        thrown_ = thrown;
        const Phase outcome = thrown ? Phase::THREW : Phase::RETURNED;
        change([=](Phase phase) { return phase == Phase::RUNNING ? outcome : Phase::CLOSED; });
        if (thrown) std::rethrow_exception(thrown);
    }

    void* find(const Query& query) noexcept override { return task_->find(query); }

    void open() noexcept {
        change([](Phase phase) { return isInCall(phase) ? phase : Phase::SKIPPED; });
    }

    /// What has become of the body since open().
    Phase close() noexcept {
        return change([](Phase phase) { return isInCall(phase) ? Phase::OVERRUNNING : Phase::CLOSED; });
    }

    const std::exception_ptr& thrown() const noexcept { return thrown_; }

private:
    static bool isInCall(Phase phase) noexcept { return phase == Phase::RUNNING || phase == Phase::OVERRUNNING; }
    static bool isOpen(Phase phase) noexcept { return phase != Phase::CLOSED && !isInCall(phase); }

    /// Returns the phase before.
    template <class Next>
    Phase change(Next next) noexcept {
        Phase phase = phase_.load();
        while (!phase_.compare_exchange_weak(phase, next(phase))) continue;
        return phase;
    }

    Owner<TaskCore> task_;
    Atomic<Phase> phase_{Phase::CLOSED};
    std::exception_ptr thrown_;
};

GeneralTimer::GeneralTimer(NewTask&& work, const Repetition& repetition) noexcept
    : repetition_(repetition),
      work_(Observer<TaskCore>::adopt(static_cast<TaskCore*>(work.future.release()))),
      callable_(std::move(work.runnable)) {}

GeneralTimer::~GeneralTimer() = default;

void GeneralTimer::decorate(FunctionRef<Runnable(Runnable)> decorator) {
    if (!body_) {
        body_ = Owner<Body>::adopt(new Body(*work_));
        callable_ = Access::make<Runnable>(Owner<RunnableNode>(body_));
    }
    callable_ = requireNonNull(decorator(callable_), "the decorated task");
}

void* GeneralTimer::find(const Query& query) noexcept {
    void* decorator = body_ ? Access::node(callable_)->find(query) : nullptr;
    return decorator != nullptr ? decorator : work_->find(query);
}

// A user who has kept the body keeps the callable too.
void GeneralTimer::dropCallable() noexcept {
    callable_ = nullptr;
    body_ = {};
}

void GeneralTimer::invoke() {
    if (claimRun()) isPeriodic() ? runPeriodic() : runOnce();
}

GeneralTimer::Outcome GeneralTimer::callBody() {
    if (!body_) return {attempt([this] { return compute(); })};
    Body& body = *body_;
    body.open();
    Outcome outcome{attempt([this] { return tryInvoke([this] { callable_.run(); }); })};
    const Body::Phase phase = body.close();
    if (outcome.thrown || phase == Body::Phase::RETURNED) return outcome;
    // A decorator that swallows an exception cannot make up the result that is missing.
    if (phase == Body::Phase::THREW && hasResultType()) outcome.thrown = body.thrown();
    outcome.skipped = phase != Body::Phase::THREW;
    return outcome;
}

void GeneralTimer::runOnce() {
    Outcome outcome = callBody();
    if (outcome.skipped) cancel(false);
    finish(std::move(outcome.thrown));
}

void GeneralTimer::runPeriodic() {
    std::exception_ptr thrown = callBody().thrown;
    if (thrown && repetition_.options.continueAfterException) {
        if (!isDone()) reportUncaught(thrown);
        thrown = nullptr;
    }
    if (!thrown) {
        const std::int64_t next = nextDeadline();
        if (!word().unclaim()) {
            word().awaitInterrupt();
            return;
        }
        thrown = tryInvoke([&] {
            if (host() == nullptr) {
                setDeadline(next);
            } else if (!host()->repeat(*this, next)) {
                abandon();
            }
        });
        if (!thrown || !claim()) return;
    }
    excuseFailure();
    if (finish(thrown)) reportUncaught(thrown);
}

std::int64_t GeneralTimer::nextDeadline() const noexcept {
    const std::int64_t period = repetition_.period.toNanos();
    if (!repetition_.fixedRate) return saturatingAdd(now(), period);
    const std::int64_t next = saturatingAdd(deadline(), period);
    const std::int64_t behind = repetition_.options.skipMissedRuns ? now() - next : 0;
    return behind > 0 ? saturatingAdd(next, saturatingMultiply((behind - 1) / period + 1, period)) : next;
}

}  // namespace juc::detail
