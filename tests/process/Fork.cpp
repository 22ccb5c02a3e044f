// What a forked child can do, and what it must not do with its parent's threads and tasks.

#include <juc/asio/AsioExecutor.hpp>

#include "Cases.hpp"

#include <boost/asio/steady_timer.hpp>

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <thread>

using namespace juc;
using namespace std::chrono_literals;

namespace {

/// Forks. The child is killed if it hangs, so that it does not outlive the test.
pid_t forkWithTimeout() {
    const pid_t child = fork();
    if (child == 0) alarm(30);
    return child;
}

/// The child's exit status, or the negated number of the signal that killed it.
int waitForChild(pid_t child) {
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/// Calls `body` in a child, which exits with the result.
int runInChild(const std::function<int()>& body) {
    const pid_t child = forkWithTimeout();
    if (child == 0) _exit(body());
    return waitForChild(child);
}

void waitUntilParked(const Thread& thread) {
    while (thread.getState() != Thread::State::WAITING) std::this_thread::yield();
}

/// Uses a new pool, the common pool and the delay thread. Returns 0.
int useEveryKindOfPool() {
    return Executors::newFixedThreadPool(1)->submit([] { return 0; }).get() +
           CompletableFuture<>::supplyAsync([] { return 0; }).join() +
           CompletableFuture<int>().completeOnTimeout(0, 1ms).join();
}

int waitForAsioTimer() {
    CountDownLatch expired(1);
    const auto pool = Executors::newFixedThreadPool(1);
    boost::asio::steady_timer timer(AsioExecutor(pool), 1ms);
    timer.async_wait([&](const boost::system::error_code&) { expired.countDown(); });
    expired.await();
    return 0;
}

struct ProcessIdTask : RecursiveTask<pid_t> {
    pid_t compute() override { return getpid(); }
};

struct PrintingTask : RecursiveAction {
    void compute() override { say("subtask"); }
};

}  // namespace

PROCESS_CASE(fork_handlers_can_use_pools) {
    const auto usePools = [] { alarm(30), useEveryKindOfPool(); };
    pthread_atfork(usePools, usePools, usePools);
    useEveryKindOfPool();
    return runInChild(useEveryKindOfPool);
}

PROCESS_CASE(a_child_can_use_pools_whatever_other_threads_were_doing) {
    // Each trial is a new process, so that fork() races with the first use of every global.
    for (int trial = 0; trial < 20; ++trial) {
        const int status = runInChild([trial] {
            std::thread([] {
                while (true) useEveryKindOfPool();
            }).detach();
            std::this_thread::sleep_for(trial * 25us);
            return runInChild(useEveryKindOfPool);
        });
        if (status != 0) return 1;
    }
    return 0;
}

PROCESS_CASE(a_child_can_use_asio_timers_after_its_parent_has) {
    waitForAsioTimer();
    return runInChild(waitForAsioTimer) + waitForAsioTimer();
}

PROCESS_CASE(a_child_of_a_fork_join_task_does_not_use_the_parents_pool) {
    ForkJoinPool pool(1);
    const auto forkProcess = [&pool] {
        const auto subtask = make<PrintingTask>();
        subtask->fork();
        const int status = runInChild([&pool] {
            const auto childTask = make<ProcessIdTask>();
            childTask->fork();
            LinkedBlockingQueue<int> results;
            CompletableFuture<>::delayedExecutor(1ms)->execute([&] { results.put(useEveryKindOfPool()); });
            return results.take() + (childTask->join() == getpid() && pool.getPoolSize() == 0 ? 0 : 1);
        });
        say("child: " + std::to_string(status));
        subtask->join();
    };
    pool.submit(forkProcess).get();
    return 0;
}

PROCESS_CASE(a_child_that_returns_from_its_task_exits) {
    const std::initializer_list<std::shared_ptr<ExecutorService>> pools{
        Executors::newFixedThreadPool(1), Executors::newScheduledThreadPool(1), Executors::newWorkStealingPool(1)};
    for (const auto& pool : pools) {
        CountDownLatch started(1);
        std::atomic<bool> isQueued = false;
        pool->execute([&] {
            started.countDown();
            while (!isQueued) std::this_thread::yield();
            if (const pid_t child = forkWithTimeout()) say("child: " + std::to_string(waitForChild(child)));
        });
        started.await();
        const auto queued = pool->submit([] { say("queued"); });
        isQueued = true;
        queued.get();
    }
    return 0;
}

PROCESS_CASE(the_parents_pools_are_terminated_in_a_child) {
    CountDownLatch started(2), released(1);
    const auto fixed = Executors::newFixedThreadPool(1);
    ForkJoinPool forkJoin(1);
    const std::initializer_list<ExecutorService*> pools{fixed.get(), &forkJoin};
    for (ExecutorService* pool : pools) pool->execute([&] { started.countDown(), released.await(); });
    started.await();
    const int status = runInChild([&] {
        for (ExecutorService* pool : pools) {
            if (!pool->awaitTermination(1h) || !pool->isTerminated() || !pool->isShutdown()) return 1;
        }
        return forkJoin.awaitQuiescence(1h) && fixed->getActiveCount() == 0 && fixed->getPoolSize() == 0 ? 0 : 2;
    });
    released.countDown();
    return fixed->isShutdown() ? 3 : status;
}

PROCESS_CASE(the_parents_threads_are_terminated_in_a_child) {
    CountDownLatch released(1);
    const Thread waiting([&] { released.await(); });
    const Thread finished([] {});
    const Thread unstarted([] { say("started in the child"); });
    waiting.start();
    finished.start();
    waitUntilParked(waiting);
    while (finished.isAlive()) std::this_thread::yield();
    const int status = runInChild([&] {
        unstarted.start();
        waiting.interrupt();
        for (const Thread& thread : {waiting, finished, unstarted}) thread.join();
        Thread::awaitNonDaemonThreads();
        return !waiting.isAlive() && Thread::currentThread().isAlive() ? 0 : 1;
    });
    released.countDown();
    for (const Thread& thread : {waiting, finished}) thread.join();
    return status;
}

PROCESS_CASE(a_child_of_the_common_pool_receives_signals) {
    const auto signalChild = [] { return runInChild([] { return raise(SIGTERM); }); };
    return CompletableFuture<>::supplyAsync(signalChild).join() == -SIGTERM ? 0 : 1;
}
