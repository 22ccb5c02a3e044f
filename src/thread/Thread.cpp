#include <juc/Thread.hpp>
#include <juc/ThreadFactory.hpp>

#include "thread/ThreadState.hpp"

namespace juc {

using detail::Deadline;
using detail::Interruptible;
using detail::Parker;
using Phase = detail::ThreadState::Phase;

namespace {

std::string nextThreadName() {
    static detail::Atomic<std::int64_t> next{0};
    return "Thread-" + std::to_string(next++);
}

}  // namespace

Thread::Thread(Runnable body) : Thread(std::move(body), nextThreadName()) {}

Thread::Thread(Runnable body, std::string name, std::size_t stackSize)
    : node_(std::make_shared<detail::ThreadState>(std::move(body), std::move(name), stackSize)) {}

detail::ThreadState& Thread::state() const {
    return *detail::requireNonNull(node_, "the Thread");
}

void Thread::start() const {
    // The new thread may drop this very handle.
    const Thread thread = *this;
    thread.state().start();
}

void Thread::join() const {
    join(0);
}

bool Thread::join(Duration timeout) const {
    if (state().phase() == Phase::NEW) throw IllegalThreadStateException(toString() + " has not been started");
    if (timeout <= Duration() && isAlive()) return false;
    return detail::checkWaitResult(state().join(Deadline::after(timeout), Interruptible::YES));
}

void Thread::join(std::int64_t millis) const {
    detail::requireNonNegative(millis, "millis");
    if (state().phase() != Phase::NEW)
        join(millis == 0 ? Duration::forever() : Duration(millis, TimeUnit::MILLISECONDS));
}

void Thread::interrupt() const {
    state().parker().interrupt();
}

bool Thread::isInterrupted() const {
    return state().parker().isInterrupted();
}

bool Thread::isAlive() const {
    return state().phase() == Phase::ALIVE;
}

Thread::State Thread::getState() const {
    if (!isAlive()) return state().phase() == Phase::NEW ? State::NEW : State::TERMINATED;
    const Parker::Activity activity = state().parker().activity();
    if (activity == Parker::Activity::AWAKE) return State::RUNNABLE;
    return activity == Parker::Activity::WAITING ? State::WAITING : State::TIMED_WAITING;
}

std::int64_t Thread::threadId() const {
    return state().id();
}

std::string Thread::getName() const {
    return state().name();
}

void Thread::setName(std::string name) const {
    state().setName(std::move(name));
}

bool Thread::isDaemon() const {
    return state().isDaemon();
}

void Thread::setDaemon(bool daemon) const {
    state().setDaemon(daemon);
}

int Thread::getPriority() const {
    return state().priority.load();
}

void Thread::setPriority(int priority) const {
    if (priority < MIN_PRIORITY || priority > MAX_PRIORITY)
        detail::throwBadArgument("priority", "from 1 to 10", priority);
    if (state().phase() != Phase::ENDED) state().priority.store(priority);
}

void Thread::setUncaughtExceptionHandler(UncaughtExceptionHandler handler) const {
    state().setHandler(std::move(handler));
}

std::string Thread::toString() const {
    return "Thread[#" + std::to_string(threadId()) + ',' + getName() + ']';
}

Thread Thread::currentThread() {
    return detail::ThreadState::current().handle();
}

bool Thread::interrupted() {
    return Parker::current().clearInterrupt();
}

void Thread::sleep(Duration duration) {
    if (duration < Duration()) return;
    detail::checkWaitResult(
        Parker::current().parkUntil([] { return false; }, Deadline::after(duration), Interruptible::YES));
}

void Thread::sleep(std::int64_t millis) {
    sleep({detail::requireNonNegative(millis, "millis"), TimeUnit::MILLISECONDS});
}

void Thread::awaitNonDaemonThreads() {
    detail::checkWaitResult(detail::ThreadState::awaitNonDaemons());
}

void TimeUnit::sleep(std::int64_t count) const {
    if (count > 0) Thread::sleep({count, *this});
}

ThreadFactory ThreadFactory::named(std::string prefix, bool daemon) {
    return [prefix = std::move(prefix), daemon,
            made = std::make_unique<detail::Atomic<std::int64_t>>(0)](Runnable body) {
        Thread thread(std::move(body), prefix + '-' + std::to_string(++*made));
        thread.setDaemon(daemon);
        thread.setPriority(Thread::NORM_PRIORITY);
        return thread;
    };
}

ThreadFactory detail::newDefaultThreadFactory(bool daemon) {
    static Atomic<std::int64_t> pools{0};
    return ThreadFactory::named("pool-" + std::to_string(++pools) + "-thread", daemon);
}

}  // namespace juc
