#include <juc/detail/base/PoolAllocated.hpp>

#include "base/Slabs.hpp"
#include "base/ThreadExit.hpp"

#include <algorithm>
#include <utility>

// Defined if the program has AddressSanitizer or LeakSanitizer, however juc itself was built.
extern "C" [[gnu::weak]] void __lsan_do_leak_check();  // NOLINT(bugprone-reserved-identifier)

namespace juc::detail {
namespace {

#ifdef JUC_USE_OPERATOR_NEW
constexpr bool isPoolingDisabled = true;
#else
constexpr bool isPoolingDisabled = platform::isModelChecking;
#endif

// A sanitizer finds leaks and uses after free only in memory that comes from its own allocator.
bool usesOperatorNew(std::size_t size) noexcept {
    return isPoolingDisabled || &__lsan_do_leak_check != nullptr || size > blockSizes.back();
}

void destroyThreadCache(ThreadCache* cache) noexcept {
    releaseThreadCache();
    threadCache = nullptr;
    delete cache;
}

/// Null if there is no memory for it.
ThreadCache* getThreadCache() noexcept {
    if (threadCache != nullptr) return threadCache;
    threadCache = new (std::nothrow) ThreadCache;
    if (threadCache != nullptr) atThreadExit<destroyThreadCache>(threadCache);
    return threadCache;
}

}  // namespace

JUC_THREAD_WORD ThreadCache* threadCache = nullptr;

[[gnu::noinline]] void* refillAndAllocateBlock(std::size_t size) {
    if (usesOperatorNew(size)) return ::operator new(size);
    ThreadCache* cache = getThreadCache();
    if (cache == nullptr) throw std::bad_alloc();
    const std::size_t sizeClass = getSizeClass(size);
    const std::span batch(cache->blocks[sizeClass].data(), ThreadCache::batchSize);
    const auto blocks = batch.first(slabs::allocateBatch(sizeClass, batch));
    std::reverse(blocks.begin(), blocks.end());  // so that the stack gives them in ascending order
    cache->counts[sizeClass] = blocks.size() - 1;
    return blocks.back();
}

[[gnu::noinline]] void flushAndFreeBlock(void* block, std::size_t size) noexcept {
    if (usesOperatorNew(size)) return ::operator delete(block);
    const std::size_t sizeClass = getSizeClass(size);
    ThreadCache* cache = getThreadCache();
    if (cache == nullptr) return slabs::deallocateBatch(sizeClass, {&block, 1});
    void** const blocks = cache->blocks[sizeClass].data();
    std::size_t& count = cache->counts[sizeClass];
    if (count > 0) {
        // The older half is returned, so that no block stays at the bottom of the stack for ever.
        count = ThreadCache::batchSize;
        slabs::deallocateBatch(sizeClass, {blocks, count});
        std::copy_n(blocks + count, count, blocks);
    }
    blocks[count++] = block;
}

void releaseThreadCache() noexcept {
    ThreadCache* const cache = threadCache;
    for (std::size_t sizeClass = 0; cache != nullptr && sizeClass < blockSizes.size(); ++sizeClass) {
        if (const std::size_t count = std::exchange(cache->counts[sizeClass], 0))
            slabs::deallocateBatch(sizeClass, {cache->blocks[sizeClass].data(), count});
    }
}

}  // namespace juc::detail
