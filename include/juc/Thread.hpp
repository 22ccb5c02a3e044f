#pragma once

#include <juc/Duration.hpp>
#include <juc/Exceptions.hpp>
#include <juc/Runnable.hpp>

#include <cstdint>
#include <exception>
#include <memory>
#include <string>

namespace juc {

class Thread;

namespace detail {
class ThreadState;

struct JUC_API UncaughtExceptionMethod {
    static constexpr const char* handleName = "the UncaughtExceptionHandler";

    template <class Object>
    static auto call(Object& object, const Thread& thread, std::exception_ptr error)
        -> decltype(object.uncaughtException(thread, error)) {
        return object.uncaughtException(thread, std::move(error));
    }
};
}  // namespace detail

/// A thread with Java's name, interrupt flag and handlers: a copyable handle. Dropping it neither joins nor stops
/// it.
///
/// Unlike in Java, returning from `main` does not wait for a Thread: join it, or call awaitNonDaemonThreads().
/// On a null handle, every method throws NullPointerException.
class JUC_API Thread {
public:
    /// What a thread is doing. Only juc's own waits count as waiting, so no thread is ever BLOCKED.
    enum class State { NEW, RUNNABLE, BLOCKED, WAITING, TIMED_WAITING, TERMINATED };

    /// Receives an exception that nobody caught. It converts from a lambda, or an object with `uncaughtException`.
    class JUC_API UncaughtExceptionHandler
        : public detail::Handle<detail::UncaughtExceptionMethod, void(const Thread&, std::exception_ptr)> {
    public:
        using Handle::Handle;

        /// Calls the handler.
        void uncaughtException(const Thread& thread, std::exception_ptr error) const {
            invoke(thread, std::move(error));
        }
    };

    /// @name The range of setPriority()
    /// @{
    static constexpr int MIN_PRIORITY = 1;
    static constexpr int NORM_PRIORITY = 5;
    static constexpr int MAX_PRIORITY = 10;
    /// @}

    /// Java's null.
    Thread() = default;

    /// An unstarted thread named "Thread-N". It has the calling thread's priority and daemon status.
    explicit Thread(Runnable body);

    /// An unstarted thread. A `stackSize` of 0 bytes is the system's default; a smaller one than 128 KiB is raised.
    Thread(Runnable body, std::string name, std::size_t stackSize = 0);

    /// @throws IllegalThreadStateException if it has been started already
    /// @throws std::system_error if the system cannot start a thread; start() can then be tried again
    void start() const;

    /// Waits until the thread has ended and its thread_local objects have been destroyed.
    /// @throws InterruptedException
    void join() const;

    /// Waits at most `timeout`, and returns whether the thread has ended. A `timeout` of zero or less does not
    /// wait, and ignores the interrupt flag.
    /// @throws IllegalThreadStateException if it has not been started
    bool join(Duration timeout) const;

    /// Waits at most `millis`; as in Java, 0 means for ever.
    void join(std::int64_t millis) const;

    /// Sets the interrupt flag, which ends the thread's interruptible waits, Boost.Thread's too.
    void interrupt() const;

    /// The interrupt flag.
    bool isInterrupted() const;

    /// Whether it has been started and has not ended.
    bool isAlive() const;

    /// What it is doing, for monitoring.
    State getState() const;

    /// A positive number that no other thread has had.
    std::int64_t threadId() const;

    /// The older name for threadId().
    std::int64_t getId() const { return threadId(); }

    /// The whole name.
    std::string getName() const;

    /// Debuggers and `top` show 15 bytes. A longer name is cut there so that it keeps its trailing number.
    void setName(std::string name) const;

    /// Whether it is a daemon: one that process exit and awaitNonDaemonThreads() do not wait for.
    bool isDaemon() const;

    /// @throws IllegalThreadStateException if it is alive
    void setDaemon(bool daemon) const;

    /// What setPriority() stored, or else the priority of the thread that created this one.
    int getPriority() const;

    /// As on the JDK under Linux, the priority does not affect scheduling. A thread that has ended ignores it.
    /// @throws IllegalArgumentException unless it is from MIN_PRIORITY to MAX_PRIORITY
    void setPriority(int priority) const;

    /// The thread's own handler if it has one, or else one that calls the default handler. Null once it has ended.
    UncaughtExceptionHandler getUncaughtExceptionHandler() const;

    /// Null removes it.
    void setUncaughtExceptionHandler(UncaughtExceptionHandler handler) const;

    /// "Thread[#id,name]".
    std::string toString() const;

    /// The calling thread, whoever started it.
    static Thread currentThread();

    /// Clears the calling thread's interrupt flag, and returns what it was.
    static bool interrupted();

    /// A negative `duration` returns at once, and ignores the interrupt flag.
    /// @throws InterruptedException
    static void sleep(Duration duration);

    /// @throws InterruptedException
    /// @throws IllegalArgumentException if `millis` is negative
    static void sleep(std::int64_t millis);

    /// Offers the CPU to another thread.
    static void yield() noexcept { detail::platform::yield(); }

    /// Tells the CPU that the caller is in a busy wait.
    static void onSpinWait() noexcept { detail::platform::relax(); }

    /// Null if none is set; then the type and the message are printed on stderr.
    static UncaughtExceptionHandler getDefaultUncaughtExceptionHandler();

    /// The handler for threads without their own, and for failed futures that nobody read.
    static void setDefaultUncaughtExceptionHandler(UncaughtExceptionHandler handler);

    /// Waits, as the JVM does before it exits, until every other non-daemon thread that juc started has ended.
    /// @throws InterruptedException
    static void awaitNonDaemonThreads();

    /// False for null.
    explicit operator bool() const noexcept { return node_ != nullptr; }

    /// Whether these are one thread.
    friend bool operator==(const Thread&, const Thread&) = default;

private:
    friend struct detail::Access;

    explicit Thread(std::shared_ptr<detail::ThreadState> state) noexcept : node_(std::move(state)) {}
    detail::ThreadState& state() const;

    std::shared_ptr<detail::ThreadState> node_;
};

}  // namespace juc

/// @cond
template <>
struct std::hash<juc::Thread> {
    std::size_t operator()(const juc::Thread& thread) const noexcept {
        return std::hash<const void*>()(juc::detail::Access::node(thread).get());
    }
};
/// @endcond
