#pragma once

#include <juc/detail/base/Api.hpp>
#include <juc/detail/base/IntrusiveList.hpp>
#include <juc/detail/base/SpinPolicy.hpp>
#include <juc/detail/sync/Parker.hpp>

#include <utility>

namespace juc::detail {

/// Unparks a thread in its destructor. Declare it before the lock guard, so that the system call is made outside
/// the lock. It touches nothing but the parker.
class DeferredUnpark {
public:
    DeferredUnpark() = default;
    explicit DeferredUnpark(Parker* parker) noexcept : parker_(parker) {}
    DeferredUnpark(DeferredUnpark&& other) noexcept : parker_(std::exchange(other.parker_, nullptr)) {}

    DeferredUnpark& operator=(DeferredUnpark&& other) noexcept {
        std::swap(parker_, other.parker_);
        return *this;
    }

    ~DeferredUnpark() {
        if (parker_ != nullptr) parker_->unpark();
    }

    Parker* release() noexcept { return std::exchange(parker_, nullptr); }

private:
    Parker* parker_ = nullptr;
};

/// A thread's node in a wait queue. It lives on that thread's stack.
///
/// park() and signal() each change the state with a read-modify-write. If signal() is first, the waiter sees it and
/// does not sleep; otherwise the signaller sees PARKED, and unparks. SIGNALLED publishes the signaller's writes.
class JUC_API Waiter : public Linked {
public:
    Waiter() : parker_(Parker::current()) {}

    /// Ends the wait. The caller holds the queue's lock and has unlinked the waiter, which may be destroyed at
    /// once.
    DeferredUnpark signal() noexcept {
        Parker* parker = &parker_;
        const State previous = state_.exchange(State::SIGNALLED, std::memory_order_acq_rel);
        if (previous == State::LEAVING) [[unlikely]]
            queueLock_->pin();
        return DeferredUnpark(previous == State::PARKED ? parker : nullptr);
    }

    bool isSignalled() const noexcept { return state_.load(std::memory_order_acquire) == State::SIGNALLED; }

    /// Makes a signalled waiter ready to wait again. No thread may be about to signal it.
    void reset() noexcept { state_.store(State::AWAKE, std::memory_order_relaxed); }

    /// Spins as the spin policy allows, and returns whether signal() has been called.
    bool spin(Deadline deadline);

    /// Sleeps until signal(), `deadline` or an interrupt.
    WaitResult park(Deadline deadline, Interruptible interruptible);

    WaitResult spinThenPark(Deadline deadline, Interruptible interruptible) {
        return spin(deadline) ? WaitResult::READY : park(deadline, interruptible);
    }

    /// Finishes a wait in `queue` that ended with `result`. If a signal has raced with a timeout or an interrupt,
    /// the wait has succeeded and the interrupt stays pending, so no signal is lost.
    ///
    /// A signaller may destroy the queue next. So `lock` is touched only in the state LEAVING, in which signal()
    /// pins it.
    template <std::derived_from<Waiter> Node>
    WaitResult leave(WaitResult result, IntrusiveList<Node>& queue, AdaptiveMutex& lock) noexcept {
        if (result == WaitResult::READY) return result;
        queueLock_ = &lock;
        if (state_.exchange(State::LEAVING, std::memory_order_acq_rel) == State::SIGNALLED)
            return WaitResult::READY;
        const std::lock_guard guard(lock);
        if (isLinked()) {
            queue.remove(*this);
            return result;
        }
        lock.unpin();
        return WaitResult::READY;
    }

    Parker& parker() const noexcept { return parker_; }

private:
    enum class State { AWAKE, PARKED, LEAVING, SIGNALLED };

    Parker& parker_;
    Atomic<State> state_{State::AWAKE};
    AdaptiveMutex* queueLock_ = nullptr;
};

/// Signals every waiter in `queue`. The caller holds the queue's lock.
inline void signalAll(IntrusiveList<Waiter>& queue) noexcept {
    while (Waiter* waiter = queue.popFront()) waiter->signal();
}

}  // namespace juc::detail
