// What stages need from executors: the default one, the delay thread, and stop tokens.

#include <juc/Executors.hpp>
#include <juc/ForkJoinPool.hpp>
#include <juc/detail/base/LeakySingleton.hpp>
#include <juc/detail/completion/Combinators.hpp>
#include <juc/detail/future/Callback.hpp>

#include "base/Process.hpp"
#include "base/Text.hpp"
#include "task/Trampoline.hpp"
#include "thread/InternalThread.hpp"
#include "thread/ThreadState.hpp"

namespace juc::detail {
namespace {

std::shared_ptr<ScheduledThreadPoolExecutor> newDelayThread();

constinit Atomic<int> delayThreadCount{1};

void resetDelayThreadCount() noexcept {
    delayThreadCount.store(1);
}

/// Adds a thread for each one that is blocked in a destructor, so that timeouts keep firing.
void resizeDelayPool(int threadCountDelta) noexcept {
    process::registerChildHandler<resetDelayThreadCount>();
    delayThreadCount.fetch_add(threadCountDelta);
    tryInvoke([] {
        // Concurrent calls may store their sizes in any order, so each checks its own afterwards.
        for (int size = 0; size != delayThreadCount.load();)
            getLeakySingleton<newDelayThread>().setCorePoolSize(size = delayThreadCount.load());
    });
}

std::shared_ptr<ScheduledThreadPoolExecutor> newDelayThread() {
    const ThreadFactory factory = newInternalThreadFactory("juc-delay");
    return Executors::newScheduledThreadPool(1, [factory](Runnable body) {
        return factory.newThread([body = std::move(body)] {
            ThreadState::current().detachAtEnd();  // the pool is never destroyed, so nothing would join it
            BlockingScope::compensate = resizeDelayPool;
            body.run();
        });
    });
}

class DelayedExecutor final : public Executor {
public:
    DelayedExecutor(Duration delay, ExecutorRef<> target) noexcept : delay_(delay), target_(std::move(target)) {}
    ~DelayedExecutor() override { Borrow::invalidateAll(*this, true); }

    // If the target rejects the task, no caller can catch the exception. So it is reported, and the dropped task is
    // cancelled.
    void execute(Runnable task) override {
        requireNonNull(task, "task");
        getLeakySingleton<newDelayThread>().schedule(
            [target = target_, task = std::move(task)]() mutable { target.execute(std::move(task)); }, delay_);
    }

private:
    const Duration delay_;
    const ExecutorRef<> target_;
};

}  // namespace

Executor& defaultStageExecutor() {
    return ForkJoinPool::commonPool();
}

SupplierStopScope::SupplierStopScope(Stage& stage) : isRunning_(std::make_shared<Atomic<bool>>(true)) {
    const auto requestStop = [source = scope_.getSource(), isRunning = isRunning_](const AnyFuture&) mutable {
        if (isRunning->load()) source.request_stop();
    };
    Callback::attachUrgent(stage, newCallback<AnyFuture>(requestStop));
}

void onTimeout(Stage& stage, Duration timeout, Runnable expire) {
    if (stage.isDone()) return;
    AnyFuture timer = getLeakySingleton<newDelayThread>().schedule(std::move(expire), timeout);
    if (timeout != Duration::forever()) stage.noteDeadline();
    Callback::attach(stage,
                     newCallback<AnyFuture>([timer = std::move(timer)](const AnyFuture&) { timer.cancel(false); }));
}

void failOnTimeout(Stage& stage, Duration timeout) {
    onTimeout(stage, timeout, [late = Observer<Stage>::share(stage), timeout] {
        late->postComplete(late->fail(
            std::make_exception_ptr(TimeoutException("the stage was not done within " + toText(timeout)))));
    });
}

std::shared_ptr<Executor> newDelayedExecutor(Duration delay, ExecutorRef<> executor) {
    return std::make_shared<DelayedExecutor>(delay, std::move(executor));
}

}  // namespace juc::detail
