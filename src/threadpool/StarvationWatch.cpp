#include "threadpool/StarvationWatch.hpp"

#include "thread/Uncaught.hpp"
#include "threadpool/PoolCore.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace juc::detail {
namespace {

// Looking costs a pass over the queue, which short waits should not pay for. A long wait looks again, ever more
// rarely, since what it waits for may be queued only later.
constexpr Duration timeBeforeLooking(200, TimeUnit::MILLISECONDS);
constexpr Duration longestBetweenLooks(30, TimeUnit::SECONDS);

using Futures = std::vector<Observer<FutureCore>>;

/// False if it is done, or something other than a task will end it.
bool needsATask(const FutureCore& future) {
    bool needs = false;
    if (!future.isDone()) future.forEachAwaitedTask([&](const FutureCore&) { needs = true; });
    return needs;
}

/// Adds the stages that `stuck` hold up, directly or not. The walk is from inputs to dependents, because an input
/// owns its dependents, whereas a stage's inputs may be freed at any moment.
void addHeldUpStages(Futures& stuck) {
    std::unordered_map<std::uint64_t, std::size_t> stuckInputs;
    for (std::size_t index = 0; index < stuck.size(); ++index) {
        if (!needsATask(*stuck[index])) continue;
        stuck[index]->forEachListener([&](const Listener& listener) {
            const auto [stage, inputs] = listener.heldUp();
            if (stage != nullptr && ++stuckInputs[stage->id()] == inputs)
                stuck.push_back(Observer<FutureCore>::share(stage));
        });
    }
}

}  // namespace

WaitResult StarvationWatch::block(FutureCore& future, Deadline deadline, Sleep sleep) noexcept {
    if (!deadline.isNever() || future.isClaimed()) return sleep(deadline);
    Blocked blocked;
    blocked.future = &future;
    std::unique_lock guard(lock_);
    blocked_.pushBack(blocked);
    const bool isLast = ++count_ >= pool_.control().workers();
    guard.unlock();

    const WaitResult wake = isLast ? sleepAndLook(sleep) : sleep(deadline);

    guard.lock();
    blocked_.remove(blocked);
    --count_;
    reported_.store(false);
    return wake;
}

WaitResult StarvationWatch::sleepAndLook(Sleep sleep) noexcept {
    for (Duration pause = timeBeforeLooking; !reported_.load();) {
        if (const WaitResult wake = sleep(Deadline::after(pause)); wake != WaitResult::TIMED_OUT) return wake;
        const auto thrown = tryInvoke([this] { throwIfNewlyStarved(); });
        if (thrown && !holds<std::bad_alloc>(thrown)) {
            reportToDefaultHandler("Deadlock", thrown);
            break;
        }
        pause = std::min(Duration::ofNanos(2 * pause.toNanos()), longestBetweenLooks);
    }
    return sleep(Deadline::never());
}

void StarvationWatch::throwIfNewlyStarved() {
    if (!isStarved() || reported_.exchange(true)) return;
    throw IllegalStateException("thread starvation deadlock in the pool of \"" + Thread::currentThread().getName() +
                                "\", " + pool_.toString() +
                                ": every worker is waiting for a task in the pool's own queue, and the pool cannot "
                                "grow. Run such tasks on another pool, or on a ForkJoinPool");
}

bool StarvationWatch::isStarved() {
    const auto control = pool_.control();
    const bool queueNeverFills = pool_.queue().remainingCapacity() > INT_MAX / 2;
    if (control.isRunning() && control.workers() < (queueNeverFills ? pool_.coreSize() : pool_.maximumSize()))
        return false;
    std::unordered_set<std::uint64_t> awaited;  // by id, since a task may be freed once the lock is let go
    {
        const std::lock_guard guard(lock_);
        if (count_ < control.workers()) return false;
        for (const Blocked* one = blocked_.front(); one != nullptr; one = blocked_.after(*one)) {
            bool awaitsATask = false;
            one->future->forEachAwaitedTask([&](const FutureCore& task) {
                awaited.insert(task.id());
                awaitsATask = true;
            });
            if (!awaitsATask) return false;
        }
    }
    Futures stuck;
    pool_.queue().anyMatch([&](const Runnable& task) {
        if (FutureCore* future = task ? Access::node(task)->future() : nullptr)
            stuck.push_back(Observer<FutureCore>::share(future));
        return false;
    });
    addHeldUpStages(stuck);
    for (const auto& future : stuck) {
        if (!future->isDone()) awaited.erase(future->id());
    }
    return awaited.empty();
}

}  // namespace juc::detail
