#include "support/Tasks.hpp"

#include <cmath>
#include <deque>

// Every call that waits for a time, with the durations that break the standard library's and Boost's.
BOOST_FIXTURE_TEST_SUITE(TimedCallsTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

using Seconds = std::chrono::duration<double>;

/// What the calls wait for, none of which ever comes.
struct Stuck {
    Stuck() {
        lock.lock();
        readWrite.writeLock().lock();
        blocker.occupy(pool);
        worker = log.threads().at(0);
    }

    ~Stuck() {
        lock.unlock();
        readWrite.writeLock().unlock();
        pool.shutdownNow();
    }

    ReentrantLock lock;
    ReentrantReadWriteLock readWrite;
    ThreadLog log;
    ThreadPoolExecutor pool{1, 1, 0s, queueOf(), log.factory()};
    Blocker blocker;
    Thread worker;
};

struct Kind {
    const char* name;
    bool (*timesOut)(Stuck& stuck, Duration timeout);
};

template <class Wait>
bool throwsTimeout(Wait wait) {
    return messageOf<TimeoutException>(wait) != "nothing thrown";
}

template <class Queue>
bool offerTimesOut(Stuck& /*stuck*/, Duration timeout) {
    Queue queue(1);
    queue.offer(1);
    return !queue.offer(2, timeout);
}

template <class Queue>
bool pollTimesOut(Stuck& /*stuck*/, Duration timeout) {
    return !Queue(1).poll(timeout);
}

struct Idle : RecursiveAction {
    void compute() override {}
};

struct Distant {
    static Duration getDelay() { return std::chrono::seconds::max(); }
};

const std::vector<Kind> kinds{
    {"sleep", [](Stuck&, Duration time) { return Thread::sleep(time), true; }},
    {"Thread::join", [](Stuck& stuck, Duration time) { return !stuck.worker.join(time); }},
    {"parkNanos", [](Stuck&, Duration time) { return LockSupport::parkNanos(time), Thread::sleep(0), true; }},
    {"latch", [](Stuck&, Duration time) { return !CountDownLatch(1).await(time); }},
    {"semaphore", [](Stuck&, Duration time) { return !Semaphore(0).tryAcquire(time); }},
    {"barrier", [](Stuck&, Duration time) { return throwsTimeout([&] { CyclicBarrier(2).await(time); }); }},
    {"lock", [](Stuck& stuck, Duration time) { return !stuck.lock.tryLock(time); }},
    {"read lock", [](Stuck& stuck, Duration time) { return !stuck.readWrite.readLock().tryLock(time); }},
    {"write lock", [](Stuck& stuck, Duration time) { return !stuck.readWrite.writeLock().tryLock(time); }},
    {"condition",
     [](Stuck&, Duration time) {
         ReentrantLock lock;
         const std::lock_guard guard(lock);
         return !lock.newCondition().await(time);
     }},
    {"linked offer", offerTimesOut<LinkedBlockingQueue<int>>},
    {"linked poll", pollTimesOut<LinkedBlockingQueue<int>>},
    {"array offer", offerTimesOut<ArrayBlockingQueue<int>>},
    {"array poll", pollTimesOut<ArrayBlockingQueue<int>>},
    {"deque offer", offerTimesOut<LinkedBlockingDeque<int>>},
    {"deque poll", pollTimesOut<LinkedBlockingDeque<int>>},
    {"synchronous offer", offerTimesOut<SynchronousQueue<int>>},
    {"synchronous poll", pollTimesOut<SynchronousQueue<int>>},
    {"priority poll", pollTimesOut<PriorityBlockingQueue<int>>},
    {"delay poll", [](Stuck&, Duration time) { return !DelayQueue<Distant>(std::vector<Distant>(1)).poll(time); }},
    {"get", [](Stuck&, Duration time) { return throwsTimeout([&] { FutureTask(doNothing).get(time); }); }},
    {"fork/join get", [](Stuck&, Duration time) { return throwsTimeout([&] { Idle().get(time); }); }},
    {"awaitTermination", [](Stuck& stuck, Duration time) { return !stuck.pool.awaitTermination(time); }},
    {"invokeAll",
     [](Stuck& stuck, Duration time) { return stuck.pool.invokeAll<void>({doNothing}, time)[0].isCancelled(); }},
    {"invokeAny",
     [](Stuck& stuck, Duration time) {
         return throwsTimeout([&] { stuck.pool.invokeAny<void>({doNothing}, time); });
     }},
    {"completion service",
     [](Stuck& stuck, Duration time) { return !ExecutorCompletionService<int>(stuck.pool).poll(time); }},
    {"scope",
     [](Stuck& stuck, Duration time) {
         StructuredTaskScope scope(stuck.pool);
         scope.fork(doNothing);
         return throwsTimeout([&] { scope.join(time); });
     }},
    {"schedule",
     [](Stuck&, Duration time) { return ScheduledThreadPoolExecutor(1).schedule(doNothing, time).get(), true; }},
    {"orTimeout",
     [](Stuck&, Duration time) {
         const CompletableFuture<> future;
         const auto withdrawn = whenDropped([&] { future.cancel(false); });
         return contains(messageOf<ExecutionException>([&] { future.orTimeout(time).get(); }), "Timeout");
     }},
};

BOOST_AUTO_TEST_CASE(the_longest_durations_wait_until_they_are_interrupted) {
    Stuck stuck;
    for (const Duration timeout :
         std::vector<Duration>{std::chrono::seconds::max(), std::chrono::nanoseconds::max(),
                               std::chrono::nanoseconds::max() - 1ns, Seconds(1e300)}) {
        std::deque<Background<bool>> waiters;
        for (const Kind& kind : kinds) waiters.emplace_back([&] { return kind.timesOut(stuck, timeout); });
        Thread::sleep(20ms);  // time for a wait that has overflowed to end
        for (std::size_t index = 0; index < kinds.size(); ++index) {
            waiters[index].thread.interrupt();
            BOOST_TEST(waiters[index].throws<InterruptedException>(), kinds[index].name);
        }
    }
}

CONTRACT_TEST(a_negative_duration_does_not_wait_and_a_fraction_is_waited_out, kinds) {
    Stuck stuck;
    for (const Duration timeout :
         std::vector<Duration>{-1ns, std::chrono::seconds::min(), Seconds(-1e300), Seconds(0.0015)}) {
        const auto start = std::chrono::steady_clock::now();
        BOOST_CHECK(Background([&] { return kind.timesOut(stuck, timeout); }).result.get());
        BOOST_CHECK(Duration(std::chrono::steady_clock::now() - start) >= timeout);
    }
}

// Interrupts do not end this one, as in Java.
BOOST_AUTO_TEST_CASE(await_quiescence_saturates_too) {
    ForkJoinPool pool(1);
    const Blocker blocker;
    blocker.occupy(pool);
    Background longest([&] { return pool.awaitQuiescence(std::chrono::seconds::max()); });
    BOOST_CHECK(!pool.awaitQuiescence(std::chrono::seconds::min()) && !pool.awaitQuiescence(Seconds(0.02)));
    blocker.open();
    BOOST_CHECK(longest.result.get());
}

BOOST_AUTO_TEST_CASE(nan_is_refused_before_the_call_begins) {
    const Seconds nan(std::nan(""));
    ScheduledThreadPoolExecutor pool(1);
    BOOST_CHECK_THROW(pool.schedule(doNothing, nan), IllegalArgumentException);
    BOOST_CHECK_THROW(pool.awaitTermination(nan), IllegalArgumentException);
    BOOST_CHECK_THROW(ReentrantLock().try_lock_for(nan), IllegalArgumentException);
    BOOST_CHECK_THROW(Thread::sleep(nan), IllegalArgumentException);
    BOOST_CHECK_EQUAL(pool.getTaskCount(), 0);
}

BOOST_AUTO_TEST_SUITE_END()
