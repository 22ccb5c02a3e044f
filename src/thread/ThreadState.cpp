#include "thread/ThreadState.hpp"

#include <juc/detail/base/ScopeGuard.hpp>

#include "base/Process.hpp"
#include "base/ThreadExit.hpp"
#include "task/Trampoline.hpp"
#include "thread/InternalThread.hpp"
#include "thread/Uncaught.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <system_error>

namespace juc::detail {
namespace {

// Unwinding an exception and printing it need some tens of kilobytes.
constexpr std::size_t smallestStack = std::size_t{128} * 1024;

JUC_THREAD_WORD ThreadState* currentState = nullptr;

std::int64_t newThreadId() noexcept {
    static Atomic<std::int64_t> last{0};
    return ++last;
}

// Linux keeps 15 bytes. The number at the end is what tells a pool's threads apart, so the cut is made before it.
std::array<char, 16> systemName(std::string_view name) noexcept {
    std::array<char, 16> shown{};
    const std::size_t room = shown.size() - 1;
    if (name.size() > room) {
        const std::size_t separator = name.find_last_not_of("0123456789");
        const std::size_t tail = name.size() - std::min(separator, name.size());
        const std::size_t kept = tail > 1 && tail < room && name[separator] == '-' ? tail : 0;
        std::size_t cut = room - kept;
        while (cut > 0 && (static_cast<unsigned char>(name[cut]) & 0xC0U) == 0x80U)
            --cut;  // whole UTF-8 characters
        name.copy(shown.data(), cut);
        name.copy(shown.data() + cut, kept, name.size() - kept);
    } else {
        name.copy(shown.data(), room);
    }
    return shown;
}

}  // namespace

/// Every ThreadState in the process, and the threads that wait for the non-daemon ones.
struct ThreadState::Registry {
    static void add(ThreadState& state) noexcept {
        auto& registry = process::global<Registry>();
        const std::lock_guard guard(registry.lock);
        registry.threads.pushBack(state);
    }

    static void remove(ThreadState& state) noexcept {
        auto& registry = process::global<Registry>();
        const std::lock_guard guard(registry.lock);
        registry.threads.remove(state);
    }

    static void addToNonDaemonCount(int delta) noexcept {
        auto& registry = process::global<Registry>();
        const std::lock_guard guard(registry.lock);
        registry.nonDaemonCount += delta;
        if (registry.nonDaemonCount <= 1) signalAll(registry.nonDaemonWaiters);
    }

    void resetInChild() noexcept {
        for (ThreadState* state = threads.front(); state != nullptr; state = threads.after(*state))
            state->resetInChild();
        nonDaemonCount = currentState != nullptr && currentState->isCountedAsNonDaemon() ? 1 : 0;
        nonDaemonWaiters = {};
    }

    IntrusiveList<ThreadState> threads;
    int nonDaemonCount = 0;
    IntrusiveList<Waiter> nonDaemonWaiters;
    AdaptiveMutex lock;
};

ThreadState::ThreadState(Runnable body, std::string name, std::size_t stackSize)
    : id_(newThreadId()),
      parker_(Parker::lease()),
      stackSize_(stackSize),
      body_(std::move(body)),
      daemon_(currentState != nullptr && currentState->isDaemon()),
      name_(std::move(name)) {
    if (currentState != nullptr) priority.store(currentState->priority.load());
    Registry::add(*this);
}

ThreadState::ThreadState() : id_(newThreadId()), parker_(Parker::current()), foreign_(true), phase_(Phase::ALIVE) {
    std::array<char, 16> name{"main"};
    if (gettid() != getpid()) pthread_getname_np(pthread_self(), name.data(), name.size());
    name_ = name.data();
    parker_.retain();
    Registry::add(*this);
}

ThreadState::~ThreadState() {
    Registry::remove(*this);
    native_.detach();
    parker_.release();
}

ThreadState& ThreadState::current() {
    if (currentState == nullptr) {
        const auto state = std::make_shared<ThreadState>();
        state->self_ = state;
        state->becomeCurrent();
    }
    return *currentState;
}

void ThreadState::becomeCurrent() noexcept {
    currentState = this;
    atThreadExit<end>(this);
}

void ThreadState::start() {
    const std::lock_guard guard(mutex_);
    if (phase() != Phase::NEW)
        throw IllegalThreadStateException("thread \"" + name_ + "\" has been started already");
    if (const int error = createNativeThread())
        throw std::system_error(error, std::generic_category(), "cannot start thread \"" + name_ + '"');
    platform::onThreadMade();
    self_ = shared_from_this();
    phase_.store(Phase::ALIVE);
    if (isCountedAsNonDaemon()) Registry::addToNonDaemonCount(1);
}

int ThreadState::createNativeThread() {
    if (const int error = process::initialize()) return error;
    boost::thread::attributes attributes;
    if (stackSize_ != 0) attributes.set_stack_size(std::clamp(stackSize_, smallestStack, SIZE_MAX / 2));
    try {
        std::optional<InternalSignalMaskScope> signalMask;
        if (isInternal_) signalMask.emplace();
        native_ = boost::thread(attributes, [this] { run(); });
    } catch (const boost::thread_resource_error&) {
        return EAGAIN;
    }
    if (isInternal_) copyMainThreadScheduling(native_.native_handle());
    return 0;
}

void ThreadState::run() {
    platform::onThreadBegun();
    {
        const std::lock_guard started(mutex_);
        showName();  // not in start(): naming another thread goes through /proc, which adds a third to a start
    }
    if (isInternal_) resetInheritedAttributes();
    parker_.adopt();
    becomeCurrent();
    parker_.setBridge(this);
    bool hasReturned = false;
    const ScopeGuard detachBridge([&] {
        parker_.setBridge(nullptr);
        // After pthread_exit, Boost never marks the thread as done, and its join() would not return.
        if (!hasReturned) detachAtEnd();
    });
    const std::exception_ptr thrown = tryInvoke([this] {
        if (const Runnable body = std::move(body_)) body.run();
    });
    if (thrown) reportUncaught(thrown);
    hasReturned = true;
}

void ThreadState::end(ThreadState* state) noexcept {
    // During exit, no thread may be left to join a daemon.
    if (state->detachesAtEnd_ || (state->isDaemon() && process::hasExitBegun())) {
        const std::lock_guard guard(state->mutex_);
        state->native_.detach();
    }
    const std::shared_ptr<ThreadState> self = std::move(state->self_);
    state->setHandler(nullptr);  // it may hold a handle to this very thread
    currentState = nullptr;
    const bool wasCounted = state->isCountedAsNonDaemon();
    {
        const std::lock_guard guard(state->joinersLock_);
        state->phase_.store(Phase::ENDED);
        signalAll(state->joiners_);
    }
    if (wasCounted) Registry::addToNonDaemonCount(-1);
}

// Only the thread that called fork() exists in the child. Any other may have held these locks.
void ThreadState::resetInChild() noexcept {
    std::construct_at(&mutex_);
    std::construct_at(&joinersLock_);
    joiners_ = {};
    if (this == currentState) {
        if (isInternal_) unblockAllSignals();
    } else if (phase() != Phase::NEW || native_.joinable()) {
        phase_.store(Phase::ENDED);
        isParentThread_ = true;
        // A new thread may get the same pthread_t, so the destructor must never run and detach it.
        if (!self_) self_ = weak_from_this().lock();
    }
}

WaitResult ThreadState::join(Deadline deadline, Interruptible interruptible) {
    if (isParentThread_) return WaitResult::READY;
    const BlockingScope blocking;
    Waiter waiter;
    std::unique_lock guard(joinersLock_);
    if (phase() == Phase::NEW) return WaitResult::READY;
    if (phase() == Phase::ALIVE) {
        joiners_.pushBack(waiter);
        guard.unlock();
        const WaitResult wake = waiter.leave(waiter.park(deadline, interruptible), joiners_, joinersLock_);
        if (wake != WaitResult::READY) return wake;
    } else {
        guard.unlock();
    }
    // Only the C library's clean-up is left. Boost's join() is an interruption point, which this must not be.
    const std::lock_guard reaping(reapMutex_);
    const boost::this_thread::disable_interruption uninterruptible;
    boost::thread native;
    {
        const std::lock_guard taking(mutex_);
        native.swap(native_);
    }
    if (native.joinable()) {
        platform::beforeJoining(native.native_handle());
        native.join();
    }
    return WaitResult::READY;
}

WaitResult ThreadState::awaitNonDaemons() {
    const int callerCount = current().isCountedAsNonDaemon() ? 1 : 0;
    auto& registry = process::global<Registry>();
    while (true) {
        Waiter waiter;
        {
            const std::lock_guard guard(registry.lock);
            if (registry.nonDaemonCount <= callerCount) return WaitResult::READY;
            registry.nonDaemonWaiters.pushBack(waiter);
        }
        const WaitResult wake = waiter.leave(waiter.park(Deadline::never(), Interruptible::YES),
                                             registry.nonDaemonWaiters, registry.lock);
        if (wake != WaitResult::READY) return wake;
    }
}

std::shared_ptr<ThreadState> ThreadState::findByParkerSerial(std::uint64_t serial) {
    auto& registry = process::global<Registry>();
    const std::lock_guard guard(registry.lock);
    for (ThreadState* state = registry.threads.front(); state != nullptr; state = registry.threads.after(*state)) {
        if (state->parker_.serial() == serial) return state->weak_from_this().lock();
    }
    return nullptr;
}

std::string ThreadState::name() const {
    const std::lock_guard guard(mutex_);
    return name_;
}

void ThreadState::setName(std::string name) {
    const std::lock_guard guard(mutex_);
    name_ = std::move(name);
    showName();
}

// The main thread's name is the process's, which scripts and `kill` go by, so foreign threads keep theirs.
void ThreadState::showName() noexcept {
    if (phase() == Phase::ALIVE && native_.joinable())
        pthread_setname_np(native_.native_handle(), systemName(name_).data());
}

void ThreadState::setDaemon(bool daemon) {
    const std::lock_guard guard(mutex_);
    if (phase() == Phase::ALIVE)
        throw IllegalThreadStateException("setDaemon on thread \"" + name_ + "\", which is alive");
    daemon_.store(daemon);
}

Thread::UncaughtExceptionHandler ThreadState::handler() const {
    const std::lock_guard guard(mutex_);
    return handler_;
}

void ThreadState::setHandler(Thread::UncaughtExceptionHandler handler) {
    const std::lock_guard guard(mutex_);
    std::swap(handler_, handler);
}

// The bridge is attached only while run() is under way, when nobody changes native_.

void ThreadState::raise() noexcept {
    native_.interrupt();
}

bool ThreadState::isRaised() const noexcept {
    return native_.interruption_requested();
}

// Boost's public interface clears the flag only by throwing, and not at all inside a disable_interruption.
void ThreadState::clear() noexcept {
    if (boost::detail::thread_data_base* threadData = boost::detail::get_current_thread_data()) {
        const std::lock_guard guard(threadData->data_mutex);
        threadData->interrupt_requested = false;
    }
}

}  // namespace juc::detail
