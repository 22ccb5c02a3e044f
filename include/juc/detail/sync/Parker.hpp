#pragma once

#include <juc/detail/base/AdaptiveMutex.hpp>
#include <juc/detail/base/Api.hpp>
#include <juc/detail/base/Deadline.hpp>
#include <juc/detail/base/FunctionRef.hpp>
#include <juc/detail/base/IntrusiveList.hpp>
#include <juc/detail/base/Platform.hpp>

#include <cstdint>

namespace juc::detail {

class InlineTaskScope;
class Parker;
class StopScope;

/// The calling thread's parker, or null before its first use.
extern JUC_API JUC_THREAD_WORD Parker* currentParker;

/// Why a wait ended.
enum class WaitResult { READY, TIMED_OUT, INTERRUPTED };

enum class Interruptible : bool { NO, YES };

/// Another library's interrupt flag for the same thread. That library clears it by throwing, without telling juc,
/// so while a bridge is attached its flag is the truth and the parker's bit only means "maybe".
class InterruptBridge {
public:
    virtual void raise() noexcept = 0;
    virtual bool isRaised() const noexcept = 0;
    /// Called on the thread itself.
    virtual void clear() noexcept = 0;

protected:
    ~InterruptBridge() = default;
};

/// One thread's means of sleeping and of being woken, with its interrupt flag. Every wait in juc ends here.
///
/// Parkers are reused but never freed. So a waker may call unpark() after the sleeper has returned, or even after
/// its thread has ended, and the worst that follows is a spurious wake-up.
class JUC_API Parker {
public:
    Parker(const Parker&) = delete;
    Parker& operator=(const Parker&) = delete;

    static Parker& current() { return currentParker != nullptr ? *currentParker : adoptNew(); }

    /// A parker that belongs to no thread yet, with one reference.
    static Parker& lease();
    void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
    void release() noexcept;
    /// Makes this the calling thread's parker until the thread ends.
    void adopt() noexcept;

    /// Never zero.
    std::uint32_t id() const noexcept { return id_; }
    /// Unlike the id, no other thread has had it.
    std::uint64_t serial() const noexcept { return serial_; }
    static Parker& byId(std::uint32_t id) noexcept;
    /// Calls `action` with every parker that there has been.
    static void forEach(FunctionRef<void(Parker&)> action);

    // Sleeping, on the parker's own thread.

    /// Sleeps until `ready()`. Whoever makes it true must then call unpark(). An interrupt is left pending.
    WaitResult parkUntil(FunctionRef<bool()> ready, Deadline deadline, Interruptible interruptible);

    /// A cheap test that is true whenever an interruptible wait should end, and now and then when it should not.
    bool mayBeAlerted() const noexcept { return (word_.load(std::memory_order_acquire) & alerts_) != 0; }

    void throwIfInterrupted() {
        if (mayBeAlerted() && isAlerted()) throwInterrupted();
    }

    /// Clears what ended a wait.
    void clearAlerts() noexcept;

    /// Does that, and throws InterruptedException.
    [[noreturn]] void throwInterrupted();

    /// Clears the interrupt flag, and returns what it was.
    bool clearInterrupt() noexcept {
        return (word_.load(std::memory_order_acquire) & INTERRUPTED) != 0 && clearRaisedInterrupt();
    }

    /// While a worker is idle, a nudge ends its waits as an interrupt would. At other times it stays pending.
    void setIdle(bool idle) noexcept { alerts_ = idle ? INTERRUPTED | NUDGED : INTERRUPTED; }

    void turnNudgeIntoInterrupt() noexcept {
        if ((word_.fetch_and(~(alerts_ & NUDGED)) & alerts_ & NUDGED) != 0) interrupt();
    }

    /// Uses up LockSupport's permit, if it is there.
    bool takePermit() noexcept;

    /// Attaches a bridge, or with null detaches it. The flag keeps its value.
    void setBridge(InterruptBridge* bridge) noexcept;

    // Waking, from any thread.

    void unpark() noexcept { raise(UNPARKED); }
    void nudge() noexcept { raise(NUDGED); }
    void grantPermit() noexcept { raise(PERMIT | UNPARKED); }
    /// Interrupts the thread, and so the innermost task on it.
    void interrupt() noexcept;
    bool isInterrupted() noexcept;

    /// Identifies the task that is running on this thread among those nested on its stack: see InlineTaskScope.
    /// Only that thread may call it. The result has 48 bits, and is never zero.
    std::uint64_t getTaskContext() const noexcept { return id_ | std::uint64_t{inlineDepth_} << idBits; }
    /// Interrupts only the task that runs in `taskContext`, which must not end meanwhile.
    static void interruptTask(std::uint64_t taskContext) noexcept;

    /// Interrupts every task on the thread, for a pool that is being stopped. The InterruptedExceptions that follow
    /// are no failures.
    void interruptToStop() noexcept;

    bool expectsInterrupts() const noexcept { return (word_.load() & STOPPING) != 0; }

    enum class Activity { AWAKE, WAITING, TIMED_WAITING };
    Activity activity() const noexcept;

private:
    friend class InlineTaskScope;
    friend class StopScope;
    friend class Visited;
    struct Registry;

    static constexpr int idBits = 28;

    static constexpr std::uint32_t UNPARKED = 1;
    static constexpr std::uint32_t SLEEPING = 2;
    static constexpr std::uint32_t TIMED = 4;
    static constexpr std::uint32_t INTERRUPTED = 8;
    static constexpr std::uint32_t NUDGED = 16;
    static constexpr std::uint32_t PERMIT = 32;
    static constexpr std::uint32_t STOPPING = 64;

    explicit Parker(std::uint32_t id) noexcept : id_(id) {}
    ~Parker() = default;

    static Parker& adoptNew();
    void raise(std::uint32_t bits) noexcept;
    void sleep(std::uint32_t wakeOn, Deadline deadline) noexcept;
    bool isAlerted() noexcept;
    bool clearRaisedInterrupt() noexcept;
    bool confirmInterrupt() noexcept;
    void requestOwedStops() noexcept;
    void deliverInterrupt(FunctionRef<void()> markLocked) noexcept;
    void markInterruptedLocked(std::uint32_t depth) noexcept;
    bool clearInterruptLocked() noexcept;

    alignas(falseSharingRange) Atomic<std::uint32_t> word_{0};
    std::uint32_t alerts_ = INTERRUPTED;  // the bits that end an interruptible wait; its own thread's alone
    const std::uint32_t id_;
    std::uint64_t serial_ = 0;
    Atomic<int> references_{0};
    Atomic<const void*> visited_{nullptr};  // see Visited
    Parker* older_ = nullptr;               // the list of all parkers
    Parker* nextFree_ = nullptr;

    // The lock guards these four, and every change of INTERRUPTED.
    InterruptBridge* bridge_ = nullptr;
    IntrusiveList<StopScope> stopScopes_;
    IntrusiveList<InlineTaskScope> inlineScopes_;  // outermost first
    std::uint32_t inlineDepth_ = 0;                // their number; only the parker's own thread writes it
    AdaptiveMutex interruptLock_;
};

/// Throws InterruptedException, clearing the flag, if the calling thread has been interrupted.
inline void throwIfInterrupted() {
    if (currentParker != nullptr) currentParker->throwIfInterrupted();
}

/// The end of every interruptible wait: true if it succeeded, false if it timed out, or else InterruptedException.
inline bool checkWaitResult(WaitResult wake) {
    if (wake == WaitResult::INTERRUPTED) Parker::current().throwInterrupted();
    return wake == WaitResult::READY;
}

}  // namespace juc::detail
