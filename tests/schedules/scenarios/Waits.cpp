// Parking against waking.

#include "Scenario.hpp"

namespace schedules {

SCENARIO(park_and_wake) {
    const Plain message;
    const int way = below(3);
    CountDownLatch latch(1);
    detail::Atomic<bool> sent;
    Actors actors;
    const Thread sleeper = actors.add([&] {
        if (way == 0) {
            while (!sent.load(Order::acquire)) LockSupport::park();
        } else if (way == 1) {
            require(throws<InterruptedException>([] { Thread::sleep(1h); }), "an interrupt ends a sleep");
            require(!Thread::interrupted(), "throwing clears the flag");
        } else {
            while (!latch.await(oneIn(2) ? shortTime() : Duration::forever())) continue;
        }
        message.touch();
    });
    dawdle();
    message.touch();
    if (way == 0) sent.store(true, Order::release), LockSupport::unpark(sleeper);
    if (way == 1) sleeper.interrupt();
    if (way == 2) latch.countDown();
}

SCENARIO(latch_destroyed_by_its_waiter) {
    const std::array<Plain, 2> work;
    Actors actors;
    const auto latch = std::make_unique<CountDownLatch>(work.size());
    for (const Plain& part : work) actors.add([&part, &latch = *latch] { part.touch(), latch.countDown(); });
    while (!latch->await(shortTime())) continue;
    for (const Plain& part : work) part.touch();
}

// The last user destroys the mutex, while an earlier one may still be waking a sleeper.
SCENARIO(adaptive_mutex) {
    Actors actors;
    const Plain guarded;
    const auto mutex = std::make_unique<detail::AdaptiveMutex>();
    const int threadCount = 1 + below(3);
    int finishedCount = 0;
    for (int index = 0; index < threadCount; ++index) {
        actors.add([&, &mutex = *mutex] {
            const std::lock_guard guard(mutex);
            guarded.touch();
            dawdle();
            ++finishedCount;
        });
    }
    for (bool isLast = false; !isLast; Thread::sleep(shortTime())) {
        const std::lock_guard guard(*mutex);
        guarded.touch();
        isLast = finishedCount == threadCount;
    }
}

// Some waiters give up just as they are signalled, and must pass the signal on.
SCENARIO(semaphore) {
    const int permits = 1 + below(2);
    Semaphore semaphore(permits, oneIn(2));
    Count held;
    Actors actors;
    for (int count = 0; count < 3; ++count) {
        const Thread actor = actors.add([&] {
            const int wanted = 1 + below(permits);
            throws<InterruptedException>([&] {
                if (!semaphore.tryAcquire(wanted, oneIn(3) ? shortTime() : Duration::forever())) return;
                for (int taken = 0; taken < wanted; ++taken) require(++held <= permits, "no permit is made up");
                step();
                for (int taken = 0; taken < wanted; ++taken) --held;
                semaphore.release(wanted);
            });
        });
        if (oneIn(4)) dawdle(), actor.interrupt();
    }
    actors.join();
    require(semaphore.availablePermits() == permits, "no permit is lost");
}

SCENARIO(permit_against_giving_up) {
    Semaphore semaphore(0, oneIn(2));
    Actors actors;
    const Thread quitter = actors.add([&] {
        if (!throws<InterruptedException>([&] { semaphore.acquire(1 + below(2)); })) semaphore.release();
    });
    dawdle();
    actors.add([&] { semaphore.acquire(); });
    dawdle();
    actors.add([&] { semaphore.release(); });
    quitter.interrupt();
}

SCENARIO(lock_and_condition) {
    ReentrantLock lock(oneIn(2));
    const Condition ready = lock.newCondition();
    const Plain guarded;
    int tokens = 0;
    Count waiting;
    Actors actors;
    for (int count = 0; count < 3; ++count) {
        const Thread actor = actors.add([&] {
            const std::lock_guard guard(lock);
            const Duration patience = oneIn(3) ? shortTime() : Duration::forever();
            ++waiting;
            throws<InterruptedException>([&] {
                while (tokens == 0) {
                    if (!ready.await(patience)) return;
                }
                --tokens;
            });
            --waiting;
            guarded.touch();
        });
        if (oneIn(4)) dawdle(), actor.interrupt();
    }
    for (int count = 0; count < 2; ++count) {
        dawdle();
        const std::lock_guard guard(lock);
        guarded.touch();
        ++tokens;
        ready.signal();
    }
    settle();
    const std::lock_guard guard(lock);
    require(tokens == 0 || waiting == 0, "no signal is lost");
    actors.interrupt();
}

// The last user destroys the lock.
SCENARIO(lock_destroyed_by_its_last_user) {
    Actors actors;
    const Plain guarded;
    const auto lock = std::make_unique<ReentrantLock>(oneIn(2));
    const int others = 1 + below(2);
    int done = 0;
    for (int count = 0; count < others; ++count) {
        actors.add([&, &lock = *lock] {
            dawdle();
            if (oneIn(2) || !lock.tryLock(shortTime())) lock.lock();
            guarded.touch();
            ++done;
            if (oneIn(3)) Thread::sleep(oneOf<Duration>({1ms, 11ms, 30ms}));
            lock.unlock();
        });
    }
    for (bool isLast = false; !isLast; Thread::sleep(1ms)) {
        const std::lock_guard guard(*lock);
        guarded.touch();
        isLast = done == others;
    }
}

// Nobody comes later whose release could rescue the waiter.
SCENARIO(first_waiter_against_release) {
    ReentrantLock lock(oneIn(2));
    Actors actors;
    const std::lock_guard guard(lock);
    actors.add([&] { const std::lock_guard own(lock); });
    if (oneIn(4)) Thread::sleep(oneOf<Duration>({1ms, 11ms}));
    dawdle();
}

SCENARIO(read_write_lock) {
    ReentrantReadWriteLock lock(oneIn(2));
    const std::array<Plain, 3> readBy;
    Actors actors;
    for (const Plain& own : readBy) {
        actors.add([&] {
            for (int round = 0; round < 2; ++round) {
                const bool writes = oneIn(2);
                Lock& half = writes ? static_cast<Lock&>(lock.writeLock()) : lock.readLock();
                if (!half.tryLock(oneIn(4) ? shortTime() : Duration::forever())) continue;
                step();
                for (const Plain& part : readBy) {
                    if (writes || &part == &own) part.touch();
                }
                if (oneIn(3))
                    lock.readLock().lock(), half.unlock(), own.touch(), lock.readLock().unlock();
                else
                    half.unlock();
            }
        });
    }
}

}  // namespace schedules
