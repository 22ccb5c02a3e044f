#pragma once

/// Marks what the shared library exports: the public classes, and the machinery that their templates call.
#define JUC_API __attribute__((visibility("default")))

/// Declares a thread-local variable that needs no dynamic initialization and no destructor.
///
/// The initial-exec model avoids a call to __tls_get_addr, but puts all thread-locals of the module into glibc's
/// static TLS block, which has under 2 KiB spare for dlopen. So only libjuc.so uses it: the archive and the headers
/// may become part of a plug-in with large thread-locals. In an executable, the linker removes the call.
#ifdef JUC_BUILDING_SHARED_LIBRARY
#define JUC_THREAD_WORD __thread __attribute__((tls_model("initial-exec")))
#else
#define JUC_THREAD_WORD __thread
#endif

namespace juc::detail::process {

/// Makes dlclose() leave the shared object that contains `address` loaded. Returns false if there is none.
JUC_API bool pinModule(const void* address) noexcept;

#if defined(__PIC__) && !defined(__PIE__) && !defined(JUC_ALLOW_UNLOAD)
/// One instance in each shared object that uses juc. Its code must stay mapped, because threads that it cannot join
/// still run it: a worker of the common pool destroys a task after the task's future is done, for example.
[[gnu::visibility("hidden")]] inline const bool isModulePinned = pinModule(&isModulePinned);
#endif

}  // namespace juc::detail::process
