// What needs the process's own stderr, CPUs, signals, pthread keys or clock.

#include "Cases.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <csignal>
#include <ctime>
#include <thread>

using namespace juc;
using namespace std::chrono_literals;

namespace {

/// Seconds by which the wall clock jumps each time that it is read.
std::atomic<long> wallClockJump = 0;

void failWithBoom() {
    throw std::out_of_range("boom");
}

/// The attributes that a new thread would inherit from the calling one.
std::string describeThreadAttributes() {
    cpu_set_t cpus{};
    sched_getaffinity(0, sizeof cpus, &cpus);
    return "cpus " + std::to_string(CPU_COUNT(&cpus)) + ", policy " + std::to_string(sched_getscheduler(0)) +
           ", rounding " + std::to_string(std::fegetround()) + ", priority " +
           std::to_string(Thread::currentThread().getPriority());
}

bool isSignalBlocked(int signal) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    return sigismember(&mask, signal) == 1;
}

/// The results of `function` on a worker of the common pool and on the delay thread.
template <class Function>
std::array<std::string, 2> callOnInternalThreads(Function function) {
    CompletableFuture<int> trigger;
    const auto onDelayThread = trigger.thenApply([function](int) { return function(); });
    trigger.completeOnTimeout(0, 1ms);
    return {CompletableFuture<>::supplyAsync(function).join(), onDelayThread.join()};
}

}  // namespace

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
    static std::atomic<long> offset = 0;
    if (syscall(SYS_clock_gettime, clock, time) != 0) return -1;
    if (clock == CLOCK_REALTIME) time->tv_sec += offset += wallClockJump;
    return 0;
}

PROCESS_CASE(an_uncaught_exception_is_printed) {
    Executors::newFixedThreadPool(1, ThreadFactory::named("worker"))->execute(failWithBoom);
    return 0;
}

PROCESS_CASE(an_unread_failure_is_printed_once) {
    const auto pool = Executors::newFixedThreadPool(1);
    const std::vector<AnyFuture> handles(2, pool->submit(failWithBoom));
    return 0;
}

PROCESS_CASE(a_handler_that_throws_is_printed) {
    Thread::setDefaultUncaughtExceptionHandler([](const Thread&, const std::exception_ptr&) { throw 3; });
    Executors::newFixedThreadPool(1)->execute(failWithBoom);
    return 0;
}

PROCESS_CASE(pools_work_on_one_cpu) {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0) return 1;
    say("cpus: " + std::to_string(availableProcessors()));
    const auto fixed = Executors::newFixedThreadPool(4);
    const auto timers = Executors::newScheduledThreadPool(2);
    int sum = 0;
    for (int round = 0; round < 20'000; ++round) {
        ExecutorService& pool = round % 2 == 0 ? *fixed : *timers;
        sum += pool.submit([] { return 1; }).get();
    }
    say("sum: " + std::to_string(sum));
    return 0;
}

PROCESS_CASE(a_distant_timer_uses_no_cpu) {
    ScheduledThreadPoolExecutor pool(0);
    pool.setKeepAliveTime(0s);
    pool.schedule([] {}, 1h);
    const std::clock_t before = std::clock();
    Thread::sleep(500ms);
    say(std::clock() - before < CLOCKS_PER_SEC / 50 ? "idle" : "busy");
    return 0;
}

PROCESS_CASE(setting_the_wall_clock_has_no_effect) {
    ScheduledThreadPoolExecutor pool(1);
    for (const long jump : {3600, -3600}) {
        wallClockJump = jump;
        const auto due = std::chrono::steady_clock::now() + 20ms;
        say(pool.schedule(std::chrono::steady_clock::now, 20ms).get(30s) >= due ? "on time" : "early");
    }
    return 0;
}

PROCESS_CASE(internal_threads_do_not_inherit_from_their_first_user) {
    const std::string expected = describeThreadAttributes();
    std::thread([&] {
        cpu_set_t one{};
        CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
        sched_setaffinity(0, sizeof one, &one);
        const sched_param parameters{};
        sched_setscheduler(0, SCHED_BATCH, &parameters);
        std::fesetround(FE_UPWARD);
        Thread::currentThread().setPriority(Thread::MAX_PRIORITY);
        for (const std::string& actual : callOnInternalThreads(describeThreadAttributes))
            say(actual == expected ? "same" : actual);
    }).join();
    return 0;
}

PROCESS_CASE(internal_threads_block_signals_except_faults) {
    const auto listBlockedSignals = [] {
        std::string blocked = "blocked:";
        for (const int signal : {SIGINT, SIGSEGV, SIGTERM, SIGPROF})
            blocked += isSignalBlocked(signal) ? " yes" : " no";
        return blocked;
    };
    for (const std::string& blocked : callOnInternalThreads(listBlockedSignals)) say(blocked);
    say(listBlockedSignals());
    say(Executors::newFixedThreadPool(1)->submit(listBlockedSignals).get());
    return 0;
}

PROCESS_CASE(pools_work_when_no_pthread_key_is_left) {
    std::vector<pthread_key_t> keys;
    for (pthread_key_t key{}; pthread_key_create(&key, nullptr) == 0;) keys.push_back(key);
    const auto hasNoValues = [&] {
        return std::none_of(keys.begin(), keys.end(), [](pthread_key_t key) { return pthread_getspecific(key); });
    };
    return Executors::newScheduledThreadPool(1)->submit(hasNoValues).get() && hasNoValues() ? 0 : 1;
}
