#pragma once

#include <juc/detail/base/Platform.hpp>

#include <array>
#include <cstddef>
#include <new>

namespace juc::detail {

inline constexpr std::array<std::uint32_t, 13> blockSizes{32,  48,  64,  80,  96,   128, 160,
                                                          192, 256, 384, 512, 1024, 2048};

/// The index of the smallest block size that is at least `size`, which is at most the largest.
constexpr std::size_t getSizeClass(std::size_t size) noexcept {
    std::size_t sizeClass = 0;
#pragma GCC unroll 16  // so that it folds to a constant
    for (const std::size_t blockSize : blockSizes) sizeClass += blockSize < size ? 1 : 0;
    return sizeClass;
}

/// One thread's free blocks: a stack for each size class, which is refilled and emptied in batches.
struct ThreadCache {
    static constexpr std::size_t batchSize = 128;

    std::array<std::size_t, blockSizes.size()> counts{};
    std::array<std::array<void*, 2 * batchSize>, blockSizes.size()> blocks;
};

/// Null until the thread's first use, and always null if blocks come from `operator new`.
extern JUC_API JUC_THREAD_WORD ThreadCache* threadCache;

JUC_API void* refillAndAllocateBlock(std::size_t size);
JUC_API void flushAndFreeBlock(void* block, std::size_t size) noexcept;

/// Returns the calling thread's free blocks, each of which keeps a slab in memory. Call it when the thread goes
/// idle.
JUC_API void releaseThreadCache() noexcept;

/// Memory for objects that one thread creates and another destroys, where `operator new` or mimalloc makes
/// execute_1x2 three times slower.
[[gnu::always_inline]] inline void* allocateBlock(std::size_t size) {
    ThreadCache* const cache = threadCache;
    const std::size_t sizeClass = getSizeClass(size);
    if (size > blockSizes.back() || cache == nullptr || cache->counts[sizeClass] == 0) [[unlikely]]
        return refillAndAllocateBlock(size);
    return cache->blocks[sizeClass][--cache->counts[sizeClass]];
}

[[gnu::always_inline]] inline void freeBlock(void* block, std::size_t size) noexcept {
    ThreadCache* const cache = threadCache;
    const std::size_t sizeClass = getSizeClass(size);
    if (size > blockSizes.back() || cache == nullptr || cache->counts[sizeClass] == 2 * ThreadCache::batchSize)
        [[unlikely]]
        return flushAndFreeBlock(block, size);
    cache->blocks[sizeClass][cache->counts[sizeClass]++] = block;
}

/// Makes a container use those blocks.
template <class T>
struct BlockAllocator {
    using value_type = T;

    BlockAllocator() = default;
    template <class Other>
    BlockAllocator(BlockAllocator<Other> /*other*/) noexcept {}

    static T* allocate(std::size_t count) { return static_cast<T*>(allocateBlock(count * sizeof(T))); }
    static void deallocate(T* block, std::size_t count) noexcept { detail::freeBlock(block, count * sizeof(T)); }
    friend bool operator==(BlockAllocator, BlockAllocator) = default;
};

/// Makes `new` and `delete` of a derived class use those blocks.
class PoolAllocated {
public:
    // NOLINTNEXTLINE(misc-new-delete-overloads): its partner is the sized form.
    [[gnu::always_inline]] static void* operator new(std::size_t size) { return allocateBlock(size); }
    [[gnu::always_inline]] static void operator delete(void* block, std::size_t size) noexcept {
        freeBlock(block, size);
    }

    // A class's own forms hide the global ones, and users' task classes inherit these.
    static void* operator new(std::size_t /*size*/, void* place) noexcept { return place; }
    static void operator delete(void* /*block*/, void* /*place*/) noexcept {}

    static void* operator new(std::size_t size, std::align_val_t alignment) {
        return ::operator new(size, alignment);
    }
    static void operator delete(void* block, std::align_val_t alignment) noexcept {
        ::operator delete(block, alignment);
    }
};

}  // namespace juc::detail
