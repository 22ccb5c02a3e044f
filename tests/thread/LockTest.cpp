#include "support/Support.hpp"

#include <shared_mutex>

BOOST_AUTO_TEST_SUITE(LockTest)

using namespace juc;
using namespace support;

/// Calls `test(lock)` with each exclusive lock, fair and unfair.
template <class Test>
void forEachExclusiveLock(Test test) {
    for (const bool fair : {false, true}) {
        ReentrantLock plain(fair);
        test(static_cast<Lock&>(plain));
        ReentrantReadWriteLock pair(fair);
        test(static_cast<Lock&>(pair.writeLock()));
    }
}

bool anotherThreadCanTake(Lock& lock) {
    return Background([&] { return std::unique_lock(lock, std::try_to_lock).owns_lock(); }).result.get();
}

BOOST_AUTO_TEST_CASE(a_lock_is_free_only_after_as_many_unlocks_as_locks) {
    forEachExclusiveLock([](Lock& lock) {
        lock.lock();
        BOOST_CHECK(lock.tryLock());
        BOOST_CHECK(lock.tryLock(0, TimeUnit::SECONDS));
        lock.lockInterruptibly();
        for (int holds = 4; holds > 0; --holds) {
            BOOST_CHECK(!anotherThreadCanTake(lock));
            lock.unlock();
        }
        BOOST_CHECK(anotherThreadCanTake(lock));
        BOOST_CHECK_THROW(lock.unlock(), IllegalMonitorStateException);
    });
}

BOOST_AUTO_TEST_CASE(only_the_owner_can_unlock_wait_or_signal) {
    forEachExclusiveLock([](Lock& lock) {
        const Condition condition = lock.newCondition();
        const std::lock_guard guard(lock);
        BOOST_CHECK(Background([&] { lock.unlock(); }).throws<IllegalMonitorStateException>());
        BOOST_CHECK(Background([&] { condition.await(); }).throws<IllegalMonitorStateException>());
        BOOST_CHECK(Background([&] { condition.signal(); }).throws<IllegalMonitorStateException>());
    });
}

BOOST_AUTO_TEST_CASE(it_excludes_under_contention) {
    forEachExclusiveLock([](Lock& lock) {
        int count = 0;
        const Callable<void> add = [&] {
            for (int step = 0; step < 2000; ++step) {
                const std::lock_guard guard(lock);
                ++count;
            }
        };
        Executors::newFixedThreadPool(4)->invokeAll({add, add, add, add});
        BOOST_TEST(count == 8000);
    });
}

BOOST_AUTO_TEST_CASE(the_first_waiter_shows_as_waiting_without_a_timeout) {
    forEachExclusiveLock([](Lock& lock) {
        lock.lock();
        const Background waiter([&] { const std::lock_guard guard(lock); });
        auto state = Thread::State::RUNNABLE;
        waitUntil([&] { return (state = waiter.thread.getState()) != Thread::State::RUNNABLE; });
        BOOST_CHECK(state == Thread::State::WAITING);
        lock.unlock();
    });
}

BOOST_AUTO_TEST_CASE(an_interrupt_ends_only_the_interruptible_waits) {
    forEachExclusiveLock([](Lock& lock) {
        lock.lock();
        Background gives([&] { lock.lockInterruptibly(); });
        gives.parked();
        Background stays([&] {
            const std::lock_guard guard(lock);
            return Thread::interrupted();
        });
        stays.parked().thread.interrupt();
        gives.thread.interrupt();
        BOOST_CHECK(gives.throws<InterruptedException>());
        BOOST_CHECK(!Background([&] { return lock.try_lock_for(1ms); }).result.get());
        BOOST_CHECK(
            !Background([&] { return lock.try_lock_until(std::chrono::system_clock::now()); }).result.get());
        lock.unlock();
        BOOST_CHECK(stays.result.get());

        Thread::currentThread().interrupt();
        BOOST_CHECK_THROW(lock.lockInterruptibly(), InterruptedException);
        BOOST_CHECK(!Thread::interrupted());
    });
}

BOOST_AUTO_TEST_CASE(a_fair_lock_serves_in_order_and_its_releaser_goes_last) {
    ReentrantLock lock(true);
    BOOST_CHECK(lock.isFair() && !ReentrantLock().isFair());
    std::string order;
    const auto append = [&](char letter) {
        return [&, letter] {
            const std::lock_guard guard(lock);
            order += letter;
        };
    };
    lock.lock();
    Background first(append('a'));
    first.parked();
    Background second(append('b'));
    second.parked();
    BOOST_CHECK(lock.hasQueuedThreads() && lock.hasQueuedThread(second.thread));
    BOOST_CHECK(!lock.hasQueuedThread(Thread::currentThread()));
    BOOST_TEST(lock.getQueueLength() == 2);
    BOOST_CHECK(lock.isLocked() && lock.isHeldByCurrentThread() && lock.getHoldCount() == 1);
    BOOST_TEST(lock.toString() == "ReentrantLock[Locked by thread main]");
    lock.unlock();
    append('c')();
    BOOST_TEST(order == "abc");
}

BOOST_AUTO_TEST_CASE(a_condition_lets_go_of_every_hold_and_wakes_in_order) {
    ReentrantLock lock;
    const Condition ready = lock.newCondition();
    std::string order;
    const auto waiter = [&](char letter) {
        return [&, letter] {
            const std::lock_guard outer(lock);
            const std::lock_guard inner(lock);
            ready.await();
            order += letter;
            return lock.getHoldCount();
        };
    };
    Background first(waiter('a'));
    first.parked();
    Background second(waiter('b'));
    second.parked();
    Background third(waiter('c'));
    third.parked();
    {
        const std::lock_guard guard(lock);
        BOOST_TEST(lock.getWaitQueueLength(ready) == 3);
        ready.signal();
        BOOST_TEST(lock.getWaitQueueLength(ready) == 2);
        ready.signalAll();
        BOOST_CHECK(!lock.hasWaiters(ready));
        BOOST_CHECK_THROW(lock.hasWaiters(ReentrantLock().newCondition()), IllegalArgumentException);
    }
    BOOST_TEST(first.result.get() + second.result.get() + third.result.get() == 6);
    BOOST_TEST(order == "abc");
}

BOOST_AUTO_TEST_CASE(a_timed_wait_runs_out_with_the_lock_held_again) {
    forEachExclusiveLock([](Lock& lock) {
        const Condition never = lock.newCondition();
        const std::lock_guard guard(lock);
        BOOST_CHECK(!never.await(1, TimeUnit::MILLISECONDS));
        BOOST_CHECK(!never.awaitUntil(std::chrono::system_clock::now() + 1ms));
        BOOST_CHECK(never.awaitNanos(1000) <= 0);
        BOOST_CHECK(never.awaitNanos(INT64_MIN) <= 0);
        BOOST_CHECK(!anotherThreadCanTake(lock));
    });
}

BOOST_AUTO_TEST_CASE(a_signal_is_not_lost_to_an_interrupt) {
    ReentrantLock lock;
    const Condition ready = lock.newCondition();
    const auto wait = [&] {
        const std::lock_guard guard(lock);
        ready.await();
        return Thread::interrupted();
    };
    Background early(wait);
    early.parked();
    Background late(wait);
    late.parked();
    {
        const std::lock_guard guard(lock);
        early.thread.interrupt();
        waitUntil([&] { return lock.hasQueuedThread(early.thread); });
        ready.signal();
        late.thread.interrupt();
    }
    BOOST_CHECK(early.throws<InterruptedException>());
    BOOST_CHECK(late.result.get());
}

BOOST_AUTO_TEST_CASE(an_uninterruptible_wait_keeps_the_flag) {
    ReentrantLock lock;
    const Condition ready = lock.newCondition();
    Background waiter([&] {
        const std::lock_guard guard(lock);
        Thread::currentThread().interrupt();
        ready.awaitUninterruptibly();
        return Thread::interrupted();
    });
    waiter.parked();
    std::unique_lock guard(lock);
    ready.signal();
    guard.unlock();
    BOOST_CHECK(waiter.result.get());
}

BOOST_AUTO_TEST_CASE(readers_share_and_give_way_to_a_waiting_writer) {
    for (const bool fair : {false, true}) {
        ReentrantReadWriteLock lock(fair);
        std::shared_lock reading(lock.readLock());
        BOOST_CHECK(anotherThreadCanTake(lock.readLock()));
        BOOST_CHECK(!lock.writeLock().tryLock());
        Background writer([&] { const std::lock_guard guard(lock.writeLock()); });
        writer.parked();
        BOOST_CHECK(lock.hasQueuedThread(writer.thread) && lock.hasQueuedThreads() && lock.isFair() == fair);
        BOOST_CHECK(!Background([&] { return std::shared_lock(lock.readLock(), 1ms).owns_lock(); }).result.get());
        {
            const std::shared_lock again(lock.readLock());
            BOOST_CHECK(lock.getReadHoldCount() == 2 && lock.getReadLockCount() == 2);
        }
        BOOST_CHECK(Background([&] { lock.readLock().unlock(); }).throws<IllegalMonitorStateException>());
        reading.unlock();
        writer.result.get();
        BOOST_TEST(lock.toString() == "ReentrantReadWriteLock[Write locks = 0, Read locks = 0]");
    }
}

BOOST_AUTO_TEST_CASE(a_writer_can_downgrade_and_that_admits_all_waiting_readers) {
    ReentrantReadWriteLock lock;
    CyclicBarrier together(3);
    lock.writeLock().lock();
    BOOST_CHECK(lock.isWriteLocked() && lock.isWriteLockedByCurrentThread() && lock.getWriteHoldCount() == 1);
    const auto read = [&] {
        const std::shared_lock guard(lock.readLock());
        together.await();
    };
    Background first(read);
    Background second(read);
    waitUntil([&] { return lock.getQueueLength() == 2; });
    const std::shared_lock reading(lock.readLock());
    lock.writeLock().unlock();
    together.await();
    BOOST_CHECK(!lock.isWriteLocked());
    BOOST_CHECK_THROW(lock.readLock().newCondition(), IllegalStateException);
}

BOOST_AUTO_TEST_CASE(readers_never_see_half_a_write) {
    ReentrantReadWriteLock lock;
    std::pair<int, int> twins;
    const Callable<bool> mix = [&] {
        bool whole = true;
        for (int step = 0; step < 3000; ++step) {
            if (step % 5 == 0) {
                const std::lock_guard guard(lock.writeLock());
                twins = {twins.first + 1, twins.second + 1};
            }
            const std::shared_lock guard(lock.readLock());
            whole = whole && twins.first == twins.second;
        }
        return whole;
    };
    for (const auto& whole : Executors::newFixedThreadPool(3)->invokeAll({mix, mix, mix})) BOOST_CHECK(whole.get());
    BOOST_TEST(twins.first == 1800);
}

BOOST_AUTO_TEST_CASE(the_permit_is_kept_once_and_other_waits_leave_it) {
    LockSupport::unpark(Thread::currentThread());
    LockSupport::unpark(Thread::currentThread());
    LockSupport::unpark(Thread());
    Thread::sleep(1ms);
    LockSupport::park();
    const auto start = std::chrono::steady_clock::now();
    LockSupport::parkNanos(5ms);
    BOOST_CHECK(std::chrono::steady_clock::now() - start >= 5ms);
    LockSupport::parkUntil(0);

    Background parked([] { LockSupport::park(); });
    LockSupport::unpark(parked.parked().thread);
    Background interrupted([] {
        LockSupport::park();
        return Thread::interrupted();
    });
    interrupted.parked().thread.interrupt();
    BOOST_CHECK(interrupted.result.get());
}

BOOST_AUTO_TEST_CASE(a_new_thread_does_not_inherit_the_lock_of_one_that_has_ended) {
    ReentrantLock lock;
    Background([&] { lock.lock(); }).thread.join();
    BOOST_CHECK(!anotherThreadCanTake(lock));
}

BOOST_AUTO_TEST_CASE(to_string_names_the_owner_on_any_thread) {
    ReentrantLock lock;
    const auto describeOnAnotherThread = [&] { return Background([&] { return lock.toString(); }).result.get(); };
    BOOST_TEST(lock.toString() == "ReentrantLock[Unlocked]");
    std::string description;
    std::thread([&] {
        pthread_setname_np(pthread_self(), "foreign");
        LockSupport::parkNanos(1);  // gives the thread a parker, which the fast path of lock() needs
        const std::lock_guard guard(lock);
        description = describeOnAnotherThread();
    }).join();
    BOOST_TEST(description == "ReentrantLock[Locked by thread foreign]");

    const Thread owner([&] { lock.lock(); }, "owner");
    owner.start();
    owner.join();
    owner.setName("renamed");
    BOOST_TEST(lock.toString() == "ReentrantLock[Locked by thread renamed]");
}

BOOST_AUTO_TEST_CASE(to_string_of_a_read_write_lock_counts_the_holds_of_other_threads) {
    ReentrantReadWriteLock lock;
    const auto describe = [&] {
        return lock.toString() + ' ' + lock.writeLock().toString() + ' ' + lock.readLock().toString();
    };
    BOOST_TEST(
        describe() ==
        "ReentrantReadWriteLock[Write locks = 0, Read locks = 0] WriteLock[Unlocked] ReadLock[Read locks = 0]");
    const std::lock_guard outer(lock.writeLock());
    const std::lock_guard inner(lock.writeLock());
    const std::shared_lock reading(lock.readLock());
    BOOST_TEST(Background(describe).result.get() ==
               "ReentrantReadWriteLock[Write locks = 2, Read locks = 1] WriteLock[Locked by thread main] "
               "ReadLock[Read locks = 1]");
}

BOOST_AUTO_TEST_SUITE_END()
