// How pools and threads behave as the process starts, forks and ends.

#include "Cases.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

using namespace juc;
using namespace std::chrono_literals;

namespace {

struct Subclass : ThreadPoolExecutor {
    explicit Subclass(const ThreadFactory& factory = Executors::defaultThreadFactory())
        : ThreadPoolExecutor(1, 1, 0s, std::make_shared<LinkedBlockingQueue<Runnable>>(), factory) {}
};

struct ClosingSubclass : Subclass {
    ~ClosingSubclass() override { close(); }
};

ThreadFactory daemons() {
    return ThreadFactory::named("daemon", true);
}

void sleepForEver() {
    Thread::sleep(Duration::forever());
}

int answer() {
    return 42;
}

void startOn(Executor& executor, const Runnable& task) {
    CountDownLatch started(1);
    executor.execute([&started, task] { started.countDown(), task.run(); });
    started.await();
}

/// A task that ends only when the pool's destructor has begun, where a virtual call would race with it.
Runnable outlasting(const ThreadPoolExecutor& pool) {
    return [&pool] {
        while (!pool.ThreadPoolExecutor::isShutdown()) Thread::sleep(1ms);
        say("ran");
    };
}

/// Constructed before any of juc's own statics, and so destroyed after them.
struct UsesPools {
    UsesPools() { use("before main: "); }
    ~UsesPools() { use("after main: "); }

    static void use(const std::string& when) {
        std::string argument;
        std::ifstream commandLine("/proc/self/cmdline");
        std::getline(std::getline(commandLine, argument, '\0'), argument, '\0');
        if (!argument.starts_with("static_constructors")) return;
        say(when + std::to_string(Executors::newScheduledThreadPool(1)->schedule(answer, 1ms).get()));
    }
};

[[gnu::init_priority(102)]] const UsesPools usesPools;

/// Leaves a scope whose daemon pool still has a task running and one queued. Prints whether both finish.
void useScopedDaemonPool() {
    std::atomic<int> finishedCount = 0;
    {
        const auto pool = Executors::newFixedThreadPool(1, daemons());
        pool->execute([&finishedCount, &executor = *pool] {
            while (!executor.isShutdown()) std::this_thread::yield();
            ++finishedCount;
        });
        pool->execute([&] { ++finishedCount; });
    }
    say("finished: " + std::to_string(finishedCount));
}

/// Its destructor uses a block-scoped pool.
struct ScopedPoolUser {
    ~ScopedPoolUser() { useScopedDaemonPool(); }
};

/// Starts a daemon task that never ends, before its own destructor is registered with exit().
struct BackgroundService {
    BackgroundService() { startOn(*pool, sleepForEver); }

    const std::shared_ptr<ExecutorService> pool = Executors::newFixedThreadPool(1, daemons());
};

}  // namespace

PROCESS_CASE(static_constructors_and_destructors_can_use_pools) {
    return 0;
}

PROCESS_CASE(exit_stops_static_daemon_pools) {
    static const auto timers = Executors::newScheduledThreadPool(2, daemons());
    static const auto made = make<Subclass>(daemons());
    static Subclass plain(daemons());
    timers->scheduleAtFixedRate([] {}, 0s, 100us);
    for (Executor* pool : std::initializer_list<Executor*>{timers.get(), made.get(), &plain})
        startOn(*pool, sleepForEver);
    made->execute([] { say("a queued task ran"); });
    timers->schedule([] { say("a timer ran"); }, 1h);
    return 7;
}

PROCESS_CASE(exit_does_not_wait_for_a_stuck_daemon_task) {
    static const auto pool = Executors::newFixedThreadPool(1, daemons());
    startOn(*pool, [] { std::this_thread::sleep_for(1h); });
    return 7;
}

PROCESS_CASE(exit_waits_for_a_static_pool) {
    static const auto pool = Executors::newFixedThreadPool(1);
    pool->execute(outlasting(*pool));
    pool->execute(outlasting(*pool));
    return 7;
}

PROCESS_CASE(exit_may_be_called_by_a_task) {
    static const auto pool = Executors::newFixedThreadPool(1);
    pool->execute([] { std::exit(7); });
    sleepForEver();
    return 0;
}

PROCESS_CASE(exit_does_not_wait_for_a_bare_thread) {
    Thread(sleepForEver).start();
    return 7;
}

PROCESS_CASE(non_daemon_threads_can_be_awaited) {
    daemons().newThread(sleepForEver).start();
    Thread([main = Thread::currentThread()] {
        while (main.getState() != Thread::State::WAITING) Thread::sleep(1ms);
        Thread([] { Thread::awaitNonDaemonThreads(), say("inner"); }).start();
    }).start();
    Thread::awaitNonDaemonThreads();
    say("awaited");
    return 0;
}

PROCESS_CASE(an_unterminated_subclass_ends_the_process) {
    std::set_terminate([] { say("terminate"), std::_Exit(9); });
    Subclass pool;
    pool.execute(answer);
    // A worker that was still in a hook would be the very race that the message warns of.
    while (pool.getCompletedTaskCount() == 0) Thread::yield();
    return 0;
}

PROCESS_CASE(an_unterminated_subclass_drains_while_unwinding) {
    try {
        Subclass pool;
        startOn(pool, outlasting(pool));
        throw std::out_of_range("boom");
    } catch (const std::out_of_range&) {
        say("caught");
    }
    return 0;
}

PROCESS_CASE(a_forked_child_cannot_submit_and_can_exit) {
    static const auto fixed = Executors::newFixedThreadPool(1);
    static const auto timers = Executors::newScheduledThreadPool(1);
    static ClosingSubclass closing;
    const std::initializer_list<ExecutorService*> pools{fixed.get(), timers.get(), &closing};
    for (ExecutorService* pool : pools) pool->submit(answer).get();
    if (fork() == 0) {
        alarm(30);  // a child that hangs must not outlive the test
        for (ExecutorService* pool : pools) {
            try {
                pool->submit(answer);
                say("accepted");
            } catch (const RejectedExecutionException& error) {
                say(error.what());
            }
        }
        return 7;
    }
    int status = 0;
    wait(&status);
    say("child: " + std::to_string(WIFEXITED(status) ? WEXITSTATUS(status) : -1));
    say("parent: " + std::to_string(fixed->submit(answer).get()));
    return 0;
}

PROCESS_CASE(exit_does_not_wait_for_the_common_pool_or_a_timeout) {
    CompletableFuture<int>().orTimeout(1h);
    startOn(ForkJoinPool::commonPool(), sleepForEver);
    static ForkJoinPool own(1);
    startOn(own, sleepForEver);
    return 7;
}

PROCESS_CASE(a_retired_worker_of_the_common_pool_is_not_left_unjoined) {
    const Thread worker = CompletableFuture<>::supplyAsync(Thread::currentThread).join();
    while (worker.isAlive()) Thread::sleep(100ms);
    Thread::sleep(200ms);
    return 7;
}

PROCESS_CASE(exit_waits_for_a_task_on_an_overflow_thread) {
    static const auto pool =
        ThreadPoolBuilder().daemon().threads(1).queueCapacity(0).policy(RunOnNewThreadPolicy()).build();
    startOn(*pool, sleepForEver);
    // Longer than the grace that daemons get.
    pool->execute([] { Thread::sleep(300ms), say("ran"); });
    return 7;
}

PROCESS_CASE(a_scoped_pool_finishes_in_a_static_destructor) {
    static const ScopedPoolUser user;
    return 7;
}

PROCESS_CASE(a_scoped_pool_finishes_in_a_task_that_outlives_main) {
    static const auto pool = Executors::newFixedThreadPool(1);
    pool->execute([&executor = *pool] {
        while (!executor.isShutdown()) Thread::sleep(1ms);
        useScopedDaemonPool();
    });
    return 7;
}

PROCESS_CASE(exit_on_a_foreign_thread_abandons_only_static_pools) {
    static const ScopedPoolUser user;
    static const BackgroundService service;
    std::thread([] { std::exit(7); }).join();
    return 0;
}

PROCESS_CASE(exit_on_a_worker_abandons_only_static_pools) {
    static const ScopedPoolUser user;
    static const BackgroundService service;
    ForkJoinPool::commonPool().execute([] { std::exit(7); });
    sleepForEver();
    return 0;
}

PROCESS_CASE(exit_abandons_a_static_pool_that_starts_during_exit) {
    static const auto pool = Executors::newFixedThreadPool(1, daemons());
    std::atexit([] { startOn(*pool, sleepForEver); });
    return 7;
}
