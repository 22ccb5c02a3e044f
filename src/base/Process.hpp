#pragma once

#include <juc/detail/base/AdaptiveMutex.hpp>
#include <juc/detail/base/LeakySingleton.hpp>
#include <juc/detail/base/Platform.hpp>

#include <sched.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <new>

/// Owns juc's process-wide state, from static initialization through fork() to exit().
///
/// - Initialization happens once, before the module's static constructors, or at an earlier first use. It registers
///   juc's only fork handlers and creates its only pthread key.
/// - Mutable global state is a constant-initialized atomic, a global<State>() or a getLeakySingleton(). None is
///   ever destroyed. A function-local static with a dynamic initializer is not allowed: a child that is forked
///   while another thread holds its guard would deadlock on it.
/// - Threads clean up through atThreadExit(). A thread_local with a destructor is not allowed on a worker:
///   registering it takes the dynamic linker's lock, which dlopen() holds while a constructor waits for that
///   worker.
/// - dlclose() never unmaps juc: see pinModule().
///
/// The atomics and the mutex here bypass Platform.hpp, so that a controlled schedule does not depend on which state
/// earlier runs have constructed.
namespace juc::detail::process {

/// Idempotent and thread-safe. Returns 0, or the error number of the step that failed.
int initialize() noexcept;

/// Holds 8,192 CPUs, the most that Linux can be built for.
using CpuMask = std::array<cpu_set_t, 8>;

/// The number of CPUs in the main thread's affinity mask.
int countAffinityCpus() noexcept;

/// Whether the calling thread is inside exit(), and so is the one that destroys static objects. Except on the main
/// thread, this walks the call stack, which takes microseconds.
bool isExiting() noexcept;

/// 0 unless isExiting(). Otherwise a positive number that changes when the current static destructor or atexit
/// handler has returned.
int getExitHandlerId() noexcept;

/// Whether some thread is known to be inside exit(). An exit() on another thread than the main one is known only
/// after that thread has called isExiting().
bool hasExitBegun() noexcept;

/// Increases by 2 in each forked child. It is odd between juc's fork handlers.
extern std::atomic<int> forkSequence;

/// A member of an object that belongs to the process which constructed it.
class ForkDetector {
public:
    /// Whether the calling process is a forked descendant of that process.
    bool isInherited() const noexcept {
        return generation_ != forkSequence.load(std::memory_order_relaxed) && generation_ != getForkGeneration();
    }

private:
    const int generation_ = getForkGeneration();
};

/// The type-erased registration of one global<State>().
struct GlobalEntry {
    void* (*construct)();
    void (*lock)(void* state);
    void (*unlock)(void* state);
    void (*resetInChild)(void* state);
    std::atomic<void*> state{nullptr};
    GlobalEntry* next = nullptr;
};

/// Returns `entry.state`, which it constructs and registers first if it is null.
void* getGlobalState(GlobalEntry& entry) noexcept;

/// The one instance of `State`, constructed on first use in static storage. Both members below are optional.
///
/// - `lock` is held across fork(), so a child finds it unlocked and the state consistent. It is a leaf lock: its
///   holder must not call global(), operator new or the user's code.
/// - `resetInChild()` is called in a forked child, on its only thread, to discard what refers to other threads.
///
/// The constructor runs under a lock that fork() takes, with the same restrictions, and must not throw.
template <class State>
State& global() noexcept {
    constexpr bool hasLock = requires(State& state) { state.lock.lock(); };
    constexpr bool hasReset = requires(State& state) { state.resetInChild(); };
    alignas(State) static constinit std::array<std::byte, sizeof(State)> storage{};
    static constinit GlobalEntry entry{[]() -> void* { return ::new (storage.data()) State; },
                                       []([[maybe_unused]] void* state) {
                                           if constexpr (hasLock) static_cast<State*>(state)->lock.lock();
                                       },
                                       []([[maybe_unused]] void* state) {
                                           if constexpr (hasLock) static_cast<State*>(state)->lock.unlock();
                                       },
                                       []([[maybe_unused]] void* state) {
                                           if constexpr (hasReset) static_cast<State*>(state)->resetInChild();
                                       }};
    return *static_cast<State*>(getGlobalState(entry));
}

/// From now on, `Reset()` is called in each forked child, on the thread that called fork(). It is for thread-locals
/// that refer to the parent's pools or tasks. Repeated calls register it once.
template <auto Reset>
void registerChildHandler() noexcept {
    struct Handler {
        void resetInChild() const noexcept { Reset(); }
    };
    global<Handler>();
}

}  // namespace juc::detail::process
