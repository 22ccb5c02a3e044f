#pragma once

#include <juc/detail/base/Api.hpp>
#include <juc/detail/base/Thrown.hpp>

#include <exception>
#include <memory>
#include <stdexcept>
#include <string>

namespace juc {

/// Java's Exception. `catch (const Exception&)` catches the exceptions of juc, of the standard library and of your
/// own code. Its message is `what()`. Catch it by reference: a copy loses the type and the message.
using Exception = std::exception;

/// The base of every exception class in juc. Below it, the names and the inheritance are Java's.
class JUC_API ExceptionBase : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;

    /// An exception with an empty message.
    ExceptionBase() : std::runtime_error("") {}

    /// The same text as what().
    std::string getMessage() const { return what(); }
};

/// The base of juc's exceptions that Java leaves unchecked. The standard library's exceptions do not derive from
/// it.
class JUC_API RuntimeException : public ExceptionBase {
public:
    using ExceptionBase::ExceptionBase;
};

/// A wait ended because its thread was interrupted. The thread's flag is clear again.
class JUC_API InterruptedException : public ExceptionBase {
public:
    using ExceptionBase::ExceptionBase;
};

/// A timed wait ran out.
class JUC_API TimeoutException : public ExceptionBase {
public:
    using ExceptionBase::ExceptionBase;
};

/// Another party left the barrier early, or the barrier was reset.
class JUC_API BrokenBarrierException : public ExceptionBase {
public:
    using ExceptionBase::ExceptionBase;
};

/// An executor refused a task, which has not run and can be offered again.
class JUC_API RejectedExecutionException : public RuntimeException {
public:
    using RuntimeException::RuntimeException;
};

/// An argument has a value that the method cannot use.
class JUC_API IllegalArgumentException : public RuntimeException {
public:
    using RuntimeException::RuntimeException;
};

/// The thread has already been started, or has not been yet.
class JUC_API IllegalThreadStateException : public IllegalArgumentException {
public:
    using IllegalArgumentException::IllegalArgumentException;
};

/// The object is in no state to do what was asked.
class JUC_API IllegalStateException : public RuntimeException {
public:
    using RuntimeException::RuntimeException;
};

/// The task was cancelled, so it has no result.
class JUC_API CancellationException : public IllegalStateException {
public:
    using IllegalStateException::IllegalStateException;
};

/// The caller does not hold the lock.
class JUC_API IllegalMonitorStateException : public RuntimeException {
public:
    using RuntimeException::RuntimeException;
};

/// The queue is empty.
class JUC_API NoSuchElementException : public RuntimeException {
public:
    using RuntimeException::RuntimeException;
};

/// A handle or a pointer is null.
class JUC_API NullPointerException : public RuntimeException {
public:
    using RuntimeException::RuntimeException;
};

/// The type and the message of any exception, as in "std::out_of_range: no such key".
JUC_API std::string describeException(const std::exception_ptr& error);

/// What ExecutionException and CompletionException have in common: the exception that they wrap.
class JUC_API Caused {
public:
    /// What the task threw; null if there is only a message.
    std::exception_ptr getCause() const noexcept { return cause_; }

    /// Throws the cause, with its own type.
    /// @throws IllegalStateException if there is no cause
    [[noreturn]] void rethrowCause() const;

    /// Whether `catch (const E&)` would catch the cause.
    template <class E>
    bool causeIs() const noexcept {
        return detail::holds<E>(cause_);
    }

    /// Java's `getCause() instanceof E cause`: the cause if it is an `E`, or else null. It lasts as long as this
    /// exception. For a pointer type, use causeIs() or rethrowCause().
    template <class E>
        requires(!std::is_pointer_v<E>)
    const E* causeAs() const noexcept {
        return detail::castExceptionPtr<E>(cause_);
    }

protected:
    /// `origin` is whatever else owns `cause`. Holding it lets ThreadSanitizer, which cannot see the count inside
    /// an exception_ptr, see that the cause is read before it is freed.
    explicit Caused(std::exception_ptr cause = nullptr, std::shared_ptr<const void> origin = nullptr) noexcept
        : origin_(std::move(origin)), cause_(std::move(cause)) {}

private:
    std::shared_ptr<const void> origin_;
    std::exception_ptr cause_;
};

/// What `get()` throws when the task threw.
class JUC_API ExecutionException : public ExceptionBase, public Caused {
public:
    using ExceptionBase::ExceptionBase;

    /// Wraps `cause`, whose description becomes the message.
    explicit ExecutionException(const std::exception_ptr& cause, std::shared_ptr<const void> origin = nullptr)
        : ExceptionBase(describeException(cause)), Caused(cause, std::move(origin)) {}

    /// Wraps `cause`, whose description follows `message`.
    ExecutionException(const std::string& message, const std::exception_ptr& cause)
        : ExceptionBase(message + ": " + describeException(cause)), Caused(cause) {}
};

/// What `join()` throws, and what dependent stages see, when a stage threw.
class JUC_API CompletionException : public RuntimeException, public Caused {
public:
    using RuntimeException::RuntimeException;

    /// Wraps `cause`, whose description becomes the message.
    explicit CompletionException(const std::exception_ptr& cause, std::shared_ptr<const void> origin = nullptr)
        : RuntimeException(describeException(cause)), Caused(cause, std::move(origin)) {}

    /// Wraps `cause`, whose description follows `message`.
    CompletionException(const std::string& message, const std::exception_ptr& cause)
        : RuntimeException(message + ": " + describeException(cause)), Caused(cause) {}
};

}  // namespace juc
