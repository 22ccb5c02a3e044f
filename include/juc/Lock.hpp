#pragma once

#include <juc/Condition.hpp>
#include <juc/Duration.hpp>

namespace juc {

/// Java's Lock. It also works with std::lock_guard, std::unique_lock and std::scoped_lock.
class JUC_API Lock {
public:
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    virtual ~Lock() = default;

    /// Waits for the lock. An interrupt only stays pending.
    virtual void lock() = 0;

    /// Takes the lock if it is free now, even ahead of the line of a fair one.
    virtual bool tryLock() = 0;

    /// Waits at most `timeout` for the lock.
    /// @throws InterruptedException
    virtual bool tryLock(Duration timeout) = 0;

    /// The same, with Java's arguments.
    bool tryLock(std::int64_t time, TimeUnit unit) { return tryLock({time, unit}); }

    /// Waits for the lock.
    /// @throws InterruptedException
    void lockInterruptibly() { tryLock(Duration::forever()); }

    /// Lets go of one hold.
    /// @throws IllegalMonitorStateException if the caller has none
    virtual void unlock() = 0;

    /// A new condition of this lock.
    virtual Condition newCondition() = 0;

    /// @name The standard library's names for tryLock()
    /// @{
    bool try_lock() { return tryLock(); }
    bool try_lock_for(Duration timeout) { return tryLock(timeout); }
    template <class Clock, class Resolution>
    bool try_lock_until(std::chrono::time_point<Clock, Resolution> deadline) {
        return tryLock(Duration::until(deadline));
    }
    /// @}

protected:
    Lock() = default;
};

}  // namespace juc
