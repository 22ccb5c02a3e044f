// Replaces operator new, pthread_create and mmap for the whole process, with versions that can be told to fail.

#include "Faults.hpp"

#include <juc/detail/base/PoolAllocated.hpp>

#include "base/Slabs.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <new>

namespace failures {
namespace {

// Relaxed where all threads pass, so that ThreadSanitizer sees no ordering that a real program would lack.
std::atomic<bool> armed = false;
std::atomic<Resource> scarce;
std::atomic<bool> persisting;
std::atomic<int> untilFailure;
std::atomic<long> blocks = 0;

bool isDenied(Resource resource) noexcept {
    if (!armed.load(std::memory_order_acquire) || scarce.load(std::memory_order_relaxed) != resource) return false;
    const int left = untilFailure.fetch_sub(1, std::memory_order_relaxed) - 1;
    return left == 0 || (left < 0 && persisting.load(std::memory_order_relaxed));
}

void arm(Fault fault) noexcept {
    scarce = fault.resource;
    persisting = fault.persists;
    untilFailure = fault.nth;
    armed = true;
}

/// Takes every free block for good, so that the next node of each size needs a new slab.
void useUpSlabs() {
    arm({Resource::SLAB});
    const auto& sizes = juc::detail::blockSizes;
    for (auto size = sizes.rbegin(); size != sizes.rend(); ++size) {
        juc::detail::tryInvoke([&] {
            while (true) juc::detail::allocateBlock(*size);
        });
    }
}

void* allocate(std::size_t size, std::size_t alignment = alignof(std::max_align_t)) noexcept {
    void* memory = nullptr;
    if (isDenied(Resource::MEMORY) || posix_memalign(&memory, alignment, size) != 0) return nullptr;
    blocks.fetch_add(1, std::memory_order_relaxed);
    return memory;
}

void* orThrow(void* memory) {
    if (memory == nullptr) throw std::bad_alloc();
    return memory;
}

void deallocate(void* memory) noexcept {
    if (memory != nullptr) blocks.fetch_sub(1, std::memory_order_relaxed);
    std::free(memory);
}

/// The function that this file hides: a sanitizer's if there is one, or else the C library's.
template <class Function>
Function* hidden(const char* interceptor, const char* name) noexcept {
    void* found = dlsym(RTLD_DEFAULT, interceptor);
    return reinterpret_cast<Function*>(found != nullptr ? found : dlsym(RTLD_NEXT, name));
}

}  // namespace

std::string Fault::toString() const {
    constexpr std::array names{"allocation", "slab", "pthread_create", "factory call (throwing)",
                               "factory call (null)"};
    return std::string("failing ") + names.at(static_cast<std::size_t>(resource)) + ' ' + std::to_string(nth) +
           (persists ? " and all later" : " only");
}

void beginOutage(Fault fault) {
    if (fault.resource == Resource::SLAB) useUpSlabs();
    arm(fault);
}

bool endOutage() noexcept {
    armed = false;
    return untilFailure <= 0;
}

juc::ThreadFactory fallibleFactory() {
    return [named = juc::ThreadFactory::named("a-name-long-enough-to-allocate")](juc::Runnable body) {
        if (isDenied(Resource::FACTORY_THROWS)) throw std::runtime_error("the factory has no thread");
        return isDenied(Resource::FACTORY_DECLINES) ? juc::Thread() : named.newThread(std::move(body));
    };
}

long liveBlocks() noexcept {
    return blocks;
}

}  // namespace failures

extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                              void* argument) noexcept {
    static auto* const create = failures::hidden<int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*)>(
        "__interceptor_pthread_create", "pthread_create");
    return failures::isDenied(failures::Resource::THREAD) ? EAGAIN : create(thread, attributes, body, argument);
}

#ifndef SANITIZED
// The C library's own mappings, for stacks and for malloc, do not come through here.
extern "C" void* mmap(void* address, std::size_t size, int protection, int flags, int file, off_t offset) noexcept {
    if (!failures::isDenied(failures::Resource::SLAB))
        return mmap64(address, size, protection, flags, file, offset);
    errno = ENOMEM;
    return MAP_FAILED;
}
#endif

void* operator new(std::size_t size) {
    return failures::orThrow(failures::allocate(size));
}
void* operator new(std::size_t size, std::align_val_t alignment) {
    return failures::orThrow(failures::allocate(size, static_cast<std::size_t>(alignment)));
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    return failures::allocate(size);
}
void operator delete(void* memory) noexcept {
    failures::deallocate(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept {
    failures::deallocate(memory);
}
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
    failures::deallocate(memory);
}
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
    failures::deallocate(memory);
}
