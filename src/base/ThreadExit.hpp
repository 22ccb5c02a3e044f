#pragma once

#include <juc/detail/base/Api.hpp>

namespace juc::detail {

/// A node in a thread's list of pending cleanups.
struct ThreadExitEntry {
    void (*cleanup)(void* object);  // null while the entry is not in the list
    void* object;
    ThreadExitEntry* next;
};

/// For process::initialize(). Returns 0 or an error number.
int createThreadExitKey() noexcept;

/// Adds `entry` to the calling thread's list.
void addThreadExitEntry(ThreadExitEntry& entry) noexcept;

/// Calls `Cleanup(object)` when the calling thread terminates, in reverse order of registration. That is after its
/// thread_local objects have been destroyed, so their destructors can still use juc. A second call with the same
/// `Cleanup` replaces `object`. A cleanup may register cleanups. This neither allocates nor fails.
template <auto Cleanup, class Object>
void atThreadExit(Object* object) noexcept {
    static JUC_THREAD_WORD ThreadExitEntry entry{};
    entry.object = object;
    if (entry.cleanup != nullptr) return;
    entry.cleanup = [](void* erased) { Cleanup(static_cast<Object*>(erased)); };
    addThreadExitEntry(entry);
}

}  // namespace juc::detail
