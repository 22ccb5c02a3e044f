#include "thread/Uncaught.hpp"

#include "base/Process.hpp"
#include "thread/ThreadState.hpp"

#include <cstdio>

namespace juc {
namespace {

struct DefaultHandler {
    Thread::UncaughtExceptionHandler handler;
    detail::AdaptiveMutex lock;
};

constexpr const char* uncaughtHeading = "Exception";

// A handler that drops a failed future would otherwise call itself without end.
JUC_THREAD_WORD bool insideHandler = false;

void print(const char* heading, const Thread& thread, const std::exception_ptr& error) {
    std::fprintf(stderr, "%s in thread \"%s\" %s\n", heading, thread.getName().c_str(),
                 describeException(error).c_str());
}

void report(const char* heading, const std::exception_ptr& error, bool toOwnHandler) noexcept {
    const bool nested = std::exchange(insideHandler, true);
    try {
        const Thread thread = Thread::currentThread();
        auto handler = toOwnHandler ? detail::ThreadState::of(thread).handler() : nullptr;
        if (!handler) handler = Thread::getDefaultUncaughtExceptionHandler();
        if (!handler || nested) {
            print(heading, thread, error);
        } else if (const auto second = detail::tryInvoke([&] { handler.uncaughtException(thread, error); })) {
            print(heading, thread, error);
            print("Exception from the UncaughtExceptionHandler", thread, second);
        }
    } catch (const std::bad_alloc&) {
        std::fprintf(stderr, "%s, and no memory left to describe it\n", heading);
    }
    insideHandler = nested;
}

}  // namespace

JUC_THREAD_WORD const void* detail::meteredTask = nullptr;

void detail::reportUncaught(const std::exception_ptr& error) noexcept {
    if (!isExpectedInterruption(error)) report(uncaughtHeading, error, true);
}

void detail::reportToDefaultHandler(const char* heading, const std::exception_ptr& error) noexcept {
    report(heading, error, false);
}

[[gnu::noinline]] bool detail::isExpectedInterruption(const std::exception_ptr& error) noexcept {
    if (currentParker == nullptr || !currentParker->expectsInterrupts()) return false;
    return holds<InterruptedException>(error) || holds<boost::thread_interrupted>(error);
}

[[gnu::noinline]] std::exception_ptr detail::threadExitFailure() noexcept {
    return tryInvoke(
        [] { throw IllegalStateException("the thread exited in the task, by pthread_exit or pthread_cancel"); });
}

Thread::UncaughtExceptionHandler Thread::getUncaughtExceptionHandler() const {
    if (state().phase() == detail::ThreadState::Phase::ENDED) return nullptr;
    if (auto own = state().handler()) return own;
    return [](const Thread& thread, const std::exception_ptr& error) {
        if (const auto handler = getDefaultUncaughtExceptionHandler()) {
            handler.uncaughtException(thread, error);
        } else {
            print(uncaughtHeading, thread, error);
        }
    };
}

Thread::UncaughtExceptionHandler Thread::getDefaultUncaughtExceptionHandler() {
    auto& shared = detail::process::global<DefaultHandler>();
    const std::lock_guard guard(shared.lock);
    return shared.handler;
}

void Thread::setDefaultUncaughtExceptionHandler(UncaughtExceptionHandler handler) {
    auto& shared = detail::process::global<DefaultHandler>();
    const std::lock_guard guard(shared.lock);
    std::swap(shared.handler, handler);
}

}  // namespace juc
