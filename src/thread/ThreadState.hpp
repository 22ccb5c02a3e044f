#pragma once

#include <juc/Thread.hpp>
#include <juc/detail/sync/Waiter.hpp>

#include <boost/thread/thread_only.hpp>

#include <mutex>

namespace juc::detail {

/// What Thread handles share. The running thread holds a reference too.
class ThreadState final : public std::enable_shared_from_this<ThreadState>, public Linked, private InterruptBridge {
public:
    /// For a thread that juc is to start.
    ThreadState(Runnable body, std::string name, std::size_t stackSize);
    /// For the calling thread, which juc did not start.
    ThreadState();
    ThreadState(const ThreadState&) = delete;
    ThreadState& operator=(const ThreadState&) = delete;
    ~ThreadState();

    static ThreadState& current();
    /// The thread whose Parker::serial() is `serial`, or null if it has terminated and has no handle left.
    static std::shared_ptr<ThreadState> findByParkerSerial(std::uint64_t serial);
    static ThreadState& of(const Thread& thread) noexcept { return *Access::node(thread); }
    Thread handle() { return Access::make<Thread>(shared_from_this()); }

    void start();
    WaitResult join(Deadline deadline, Interruptible interruptible);
    static WaitResult awaitNonDaemons();

    /// For the running thread: it is to free its own stack when it ends, since nobody will join it.
    void detachAtEnd() noexcept { detachesAtEnd_ = true; }

    /// Before start(): the thread is to inherit nothing from the thread that starts it. See InternalThread.hpp.
    void markInternal() noexcept { isInternal_ = true; }

    enum class Phase { NEW, ALIVE, ENDED };
    Phase phase() const noexcept { return phase_.load(); }
    Parker& parker() const noexcept { return parker_; }
    std::int64_t id() const noexcept { return id_; }

    std::string name() const;
    void setName(std::string name);
    bool isDaemon() const noexcept { return daemon_.load(); }
    void setDaemon(bool daemon);
    Thread::UncaughtExceptionHandler handler() const;
    void setHandler(Thread::UncaughtExceptionHandler handler);

    Atomic<int> priority{Thread::NORM_PRIORITY};

private:
    struct Registry;

    /// Returns 0 or an error number.
    int createNativeThread();
    bool isCountedAsNonDaemon() const noexcept { return !foreign_ && !isDaemon(); }
    void run();
    void becomeCurrent() noexcept;
    static void end(ThreadState* state) noexcept;
    void showName() noexcept;
    void resetInChild() noexcept;

    void raise() noexcept override;
    bool isRaised() const noexcept override;
    void clear() noexcept override;

    const std::int64_t id_;
    Parker& parker_;
    const std::size_t stackSize_ = 0;
    const bool foreign_ = false;
    bool isInternal_ = false;
    bool isParentThread_ = false;  // it was started in a process that has forked this one
    Runnable body_;
    Atomic<Phase> phase_{Phase::NEW};
    Atomic<bool> daemon_{false};
    std::shared_ptr<ThreadState> self_;  // the running thread's reference

    bool detachesAtEnd_ = false;  // only the running thread uses it

    IntrusiveList<Waiter> joiners_;
    AdaptiveMutex joinersLock_;
    Mutex reapMutex_;

    // Held across system calls. It guards what follows, and the step from NEW to ALIVE.
    mutable Mutex mutex_;
    std::string name_;
    Thread::UncaughtExceptionHandler handler_;
    boost::thread native_;
};

}  // namespace juc::detail
