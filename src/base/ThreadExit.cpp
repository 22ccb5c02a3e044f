#include "base/ThreadExit.hpp"

#include "base/Process.hpp"

#include <pthread.h>

#include <optional>
#include <utility>

namespace juc::detail {
namespace {

constinit std::optional<pthread_key_t> threadExitKey;

JUC_THREAD_WORD ThreadExitEntry* newestExitEntry = nullptr;
JUC_THREAD_WORD bool hasDeferredCleanups = false;

void runCleanups() noexcept {
    while (ThreadExitEntry* entry = newestExitEntry) {
        newestExitEntry = entry->next;
        std::exchange(entry->cleanup, nullptr)(entry->object);
    }
}

bool armThreadExitKey() noexcept {
    return threadExitKey && pthread_setspecific(*threadExitKey, &threadExitKey) == 0;
}

// Key destructors run in rounds. The cleanups run in the second, after the destructors of other keys: the user's
// may call juc, and after pthread_exit Boost's needs data that the cleanup of a ThreadState frees.
void onThreadExitKeyDestroyed(void* /*value*/) noexcept {
    if (std::exchange(hasDeferredCleanups, true) || !armThreadExitKey()) runCleanups();
}

struct CleanupFallback {
    ~CleanupFallback() { runCleanups(); }
};

}  // namespace

int createThreadExitKey() noexcept {
    pthread_key_t key{};
    const int error = pthread_key_create(&key, onThreadExitKeyDestroyed);
    if (error == 0) threadExitKey = key;
    return error;
}

void addThreadExitEntry(ThreadExitEntry& entry) noexcept {
    entry.next = std::exchange(newestExitEntry, &entry);
    process::initialize();
    // Without the key, the cleanups run among the thread_local destructors instead.
    if (!armThreadExitKey()) thread_local const CleanupFallback fallback;
}

}  // namespace juc::detail
