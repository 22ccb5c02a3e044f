#include <juc/detail/base/ScopeGuard.hpp>
#include <juc/detail/executor/Batch.hpp>

#include "base/Text.hpp"
#include "future/Blocking.hpp"

namespace juc::detail {
namespace {

/// The outcome of an invokeAny, as a future of its own: done at the first success or the last failure. So the
/// caller waits, and a fork/join worker is replaced meanwhile, just as for any other future.
class Race final : public FutureCore {
public:
    struct Entrant final : Listener {
        Observer<FutureCore> onDone(FutureCore& source) noexcept override {
            const auto entered = Observer<Race>::adopt(race);  // dropping it may free this entrant
            if (source.state() == FutureState::SUCCESS || race->unfinished_.fetch_sub(1) == 1) race->decide(source);
            return {};
        }

        Race* race = nullptr;
        const FutureCore* task = nullptr;
    };

    explicit Race(std::size_t count) : entrants_(count), unfinished_(count) {}

    /// `task` has not been run. It has to be done, by cancellation if need be, before the race can be freed.
    void enter(std::size_t index, FutureCore& task) noexcept {
        task.excuseFailure();
        entrants_[index].race = Observer<Race>::share(this).release();
        entrants_[index].task = &task;
        task.addListener(entrants_[index], Turn::FIRST);
    }

    /// The task that succeeded, or else the one that failed last.
    const FutureCore* decider() const noexcept { return decider_; }

    void forEachAwaitedTask(FunctionRef<void(const FutureCore&)> visit) const override {
        for (const Entrant& entrant : entrants_) {
            if (entrant.task != nullptr && !entrant.task->isDone()) visit(*entrant.task);
        }
        if (isDone()) visit(*this);
    }

    void invoke() override {}
    bool cancel(bool /*interrupt*/) override { return false; }
    void* result() noexcept override { return nullptr; }

private:
    void decide(const FutureCore& task) noexcept {
        if (!word().claim(1)) return;
        decider_ = &task;
        if (word().finish(FutureState::SUCCESS).hasListeners()) fireListeners();
    }

    std::vector<Entrant, BlockAllocator<Entrant>> entrants_;
    Atomic<std::size_t> unfinished_;
    const FutureCore* decider_ = nullptr;
};

}  // namespace

// From the back, so that a worker whose task is interrupted does not go on to start one that is about to be
// cancelled.
void Batch::cancelAll() noexcept {
    for (auto task = tasks_.rbegin(); task != tasks_.rend(); ++task) task->future->cancel(true);
}

void Batch::runAll(Executor& executor, Deadline deadline) {
    bool allDone = false;
    const ScopeGuard cancelTheRest([&] {
        if (!allDone) cancelAll();
    });
    for (NewTask& task : tasks_) {
        if (deadline.hasPassed()) return;
        executor.execute(std::move(task.runnable));
    }
    // The last tends to finish last, so starting there means one wait and not one for each.
    for (std::size_t left = tasks_.size(); left > 0; --left) {
        BlockingPolicy::runSubtasks(*tasks_[left - 1].future, deadline);
        if (!checkWaitResult(tasks_[left - 1].future->await(deadline, Interruptible::YES))) return;
    }
    allDone = true;
}

NewTask& Batch::runUntilOneSucceeds(Executor& executor, Duration timeout) {
    if (tasks_.empty()) throw IllegalArgumentException("tasks must have at least one task, but is empty");
    const auto deadline = Deadline::after(timeout);
    const auto race = Observer<Race>::adopt(new Race(tasks_.size()));
    const ScopeGuard cancelTheRest([this] { cancelAll(); });
    for (std::size_t index = 0; index < tasks_.size() && !race->isDone(); ++index) {
        race->enter(index, *tasks_[index].future);
        executor.execute(std::move(tasks_[index].runnable));
    }
    if (!checkWaitResult(race->await(deadline, Interruptible::YES))) {
        throw TimeoutException("no task succeeded within " + toText(timeout));
    }
    NewTask* decider = tasks_.data();
    while (decider->future.get() != race->decider()) ++decider;
    if (decider->future->state() == FutureState::CANCELLED) {
        throw ExecutionException(
            std::make_exception_ptr(CancellationException("the last task was cancelled or discarded")));
    }
    return *decider;
}

}  // namespace juc::detail
