#include "base/Process.hpp"

#include "base/ThreadExit.hpp"

#include <boost/thread/thread_only.hpp>

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unistd.h>
#include <unwind.h>

#include <cstdlib>
#include <mutex>

namespace juc::detail::process {

constinit std::atomic<int> forkSequence{0};

namespace {

constinit std::mutex globalsMutex;
constinit GlobalEntry* newestGlobal = nullptr;  // guarded by globalsMutex
constinit std::atomic<pid_t> forkingProcessId{0};

void prepareFork() noexcept {
    globalsMutex.lock();
    for (GlobalEntry* entry = newestGlobal; entry != nullptr; entry = entry->next) entry->lock(entry->state);
    forkingProcessId.store(getpid());
    forkSequence.fetch_add(1);
}

void unlockGlobals() noexcept {
    for (GlobalEntry* entry = newestGlobal; entry != nullptr; entry = entry->next) entry->unlock(entry->state);
    globalsMutex.unlock();
}

void finishForkInParent() noexcept {
    forkSequence.fetch_sub(1);
    unlockGlobals();
}

bool isForkInProgress() noexcept {
    return forkSequence.load() % 2 != 0;
}

void finishForkInChild() noexcept {
    if (!isForkInProgress()) return;
    forkSequence.fetch_add(1);
    unlockGlobals();
    for (GlobalEntry* entry = newestGlobal; entry != nullptr; entry = entry->next)
        entry->resetInChild(entry->state);
}

// A child handler that was registered before juc was loaded runs before juc's, and may use juc.
void finishForkIfChild() noexcept {
    if (isForkInProgress() && getpid() != forkingProcessId.load()) [[unlikely]]
        finishForkInChild();
}

constinit std::atomic<bool> exitBegun{false};

enum class MainThreadState : char { OTHER_THREAD, RUNNING, EXITING };
JUC_THREAD_WORD MainThreadState mainThreadState = MainThreadState::OTHER_THREAD;

/// exit() destroys the calling thread's thread_local objects before any static object. An atexit handler would run
/// only after the destructors of the statics that were constructed later.
struct MainThreadExitDetector {
    MainThreadExitDetector() noexcept { mainThreadState = MainThreadState::RUNNING; }

    ~MainThreadExitDetector() {
        mainThreadState = MainThreadState::EXITING;
        exitBegun.store(true);
    }
};

bool isExitOnCallStack() noexcept {
    bool found = false;
    const auto inspectFrame = [](_Unwind_Context* frame, void* result) {
        if (_Unwind_GetRegionStart(frame) != reinterpret_cast<_Unwind_Ptr>(&::exit)) return _URC_NO_REASON;
        *static_cast<bool*>(result) = true;
        return _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(inspectFrame, &found);
    return found;
}

// Priority 101 precedes the module's static constructors. So the program's fork handlers are registered after
// juc's, and run while juc's locks are free.
[[gnu::constructor(101)]] void initializeAtLoad() {
    initialize();
    if (gettid() == getpid()) thread_local const MainThreadExitDetector detector;
}

}  // namespace

int initialize() noexcept {
    // Unlike the guard of a static, pthread_once starts again in a child that was forked during the call.
    static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
    static constinit int error = 0;
    pthread_once(&once, [] {
        // Boost creates its pthread key on first use, ignores a failure, and is not fork-safe meanwhile. If juc's
        // key can be created afterwards, Boost has its own too.
        boost::detail::get_current_thread_data();
        error = createThreadExitKey();
        if (const int result = pthread_atfork(prepareFork, finishForkInParent, finishForkInChild)) error = result;
    });
    return error;
}

void* getGlobalState(GlobalEntry& entry) noexcept {
    finishForkIfChild();
    if (void* state = entry.state.load(std::memory_order_acquire)) [[likely]]
        return state;
    initialize();
    const std::lock_guard guard(globalsMutex);
    if (entry.state == nullptr) {
        entry.state = entry.construct();
        entry.next = std::exchange(newestGlobal, &entry);
    }
    return entry.state;
}

int getForkGeneration() noexcept {
    finishForkIfChild();
    return forkSequence.load() & ~1;
}

bool pinModule(const void* address) noexcept {
    Dl_info symbol{};
    void* module = nullptr;
    if (dladdr1(address, &symbol, &module, RTLD_DL_LINKMAP) == 0) return false;
    const char* path = static_cast<const link_map*>(module)->l_name;
    if (*path == '\0') return false;  // the executable
    // Naming dlopen directly would give every fully static program a linker warning.
    const auto openModule = reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_DEFAULT, "dlopen"));
    return openModule != nullptr && openModule(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) != nullptr;
}

int countAffinityCpus() noexcept {
    CpuMask mask{};
    return sched_getaffinity(getpid(), sizeof mask, mask.data()) == 0 ? CPU_COUNT_S(sizeof mask, mask.data()) : 1;
}

bool isExiting() noexcept {
    if (mainThreadState != MainThreadState::OTHER_THREAD) return mainThreadState == MainThreadState::EXITING;
    if (!isExitOnCallStack()) return false;
    exitBegun.store(true);
    return true;
}

int getExitHandlerId() noexcept {
    if (!isExiting()) return 0;
    static JUC_THREAD_WORD int returnedHandlerCount = 0;
    static JUC_THREAD_WORD bool isCounterRegistered = false;
    // exit() calls a handler that is registered during exit before all that were registered earlier.
    if (!isCounterRegistered)
        isCounterRegistered = std::atexit([] { ++returnedHandlerCount, isCounterRegistered = false; }) == 0;
    return returnedHandlerCount + 1;
}

bool hasExitBegun() noexcept {
    return exitBegun.load();
}

}  // namespace juc::detail::process
