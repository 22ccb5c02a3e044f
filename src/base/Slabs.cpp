#include "base/Slabs.hpp"

#include <juc/detail/base/IntrusiveList.hpp>
#include <juc/detail/base/PoolAllocated.hpp>

#include "base/Process.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <memory>
#include <utility>
#include <vector>

namespace juc::detail::slabs {
namespace {

// This is also the most memory that one surviving block keeps resident.
constexpr std::size_t slabSize = std::size_t{32} * 1024;

constexpr std::size_t slabsPerMapping = 32;

// Empty slabs stay resident up to 2 MiB. The pages of the rest go back to the system at once.
constexpr std::size_t maxSpareCount = 64;

class alignas(falseSharingRange) Slab : public Linked {
public:
    explicit Slab(std::size_t blockSize) noexcept
        : blockSize_(blockSize),
          reciprocal_((std::uint64_t{1} << 32) / blockSize + 1),
          capacity_((slabSize - sizeof(Slab)) / blockSize) {
        std::fill_n(freeBits_.begin(), capacity_ / 64, ~std::uint64_t{0});
        freeBits_[capacity_ / 64] = (std::uint64_t{1} << capacity_ % 64) - 1;
    }

    static Slab& getContaining(void* block) noexcept {
        return *reinterpret_cast<Slab*>(static_cast<std::byte*>(block) -
                                        reinterpret_cast<std::uintptr_t>(block) % slabSize);
    }

    bool isFull() const noexcept { return usedCount_ == capacity_; }
    bool isEmpty() const noexcept { return usedCount_ == 0; }

    std::size_t allocate(std::span<void*> blocks) noexcept {
        const std::size_t count = std::min(blocks.size(), capacity_ - usedCount_);
        for (std::size_t word = 0, done = 0; done < count; ++word) {
            std::uint64_t bits = freeBits_[word];
            for (; bits != 0 && done < count; bits &= bits - 1)
                blocks[done++] =
                    getData() + (64 * word + static_cast<std::size_t>(std::countr_zero(bits))) * blockSize_;
            freeBits_[word] = bits;
        }
        usedCount_ += count;
        return count;
    }

    /// Frees the blocks at the front of `blocks` that are in this slab, and returns how many.
    std::size_t deallocate(std::span<void* const> blocks) noexcept {
        std::size_t count = 0;
        for (; count < blocks.size() && &getContaining(blocks[count]) == this; ++count) {
            const auto offset = static_cast<std::uint64_t>(static_cast<std::byte*>(blocks[count]) - getData());
            const auto index = static_cast<std::size_t>(offset * reciprocal_ >> 32);
            freeBits_[index / 64] |= std::uint64_t{1} << index % 64;
        }
        usedCount_ -= count;
        return count;
    }

private:
    std::byte* getData() noexcept { return reinterpret_cast<std::byte*>(this + 1); }

    const std::size_t blockSize_;
    const std::uint64_t reciprocal_;  // divides exactly, for multiples of blockSize_ below slabSize
    const std::size_t capacity_;
    std::size_t usedCount_ = 0;
    std::array<std::uint64_t, slabSize / blockSizes.front() / 64> freeBits_{};
};

void* mapMemory(std::size_t size) {
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

/// For a container that grows under the lock of a process::global(), where `operator new` must not be called.
template <class T>
struct MappingAllocator {
    using value_type = T;

    static T* allocate(std::size_t count) { return static_cast<T*>(mapMemory(count * sizeof(T))); }
    static void deallocate(T* memory, std::size_t count) noexcept {
        munmap(static_cast<void*>(memory), count * sizeof(T));
    }
    friend bool operator==(MappingAllocator, MappingAllocator) = default;
};

struct alignas(falseSharingRange) Heap {
    /// Returns memory for a slab, resident if there is any.
    void* acquireSlab() {
        if (emptySlabs.empty()) mapSlabs();
        void* slab = emptySlabs.back();
        emptySlabs.pop_back();
        nonResidentCount = std::min(nonResidentCount, emptySlabs.size());
        return slab;
    }

    void releaseSlab(Slab& slab) noexcept {
        emptySlabs.push_back(&slab);
        // A page of 64 KiB holds two slabs, so it cannot be released for one of them.
        if (emptySlabs.size() - nonResidentCount > maxSpareCount && std::cmp_less_equal(getpagesize(), slabSize))
            madvise(emptySlabs[nonResidentCount++], slabSize, MADV_DONTNEED);
    }

    // The memory is mapped, since malloc would not return a burst's pages while any block near them is in use.
    void mapSlabs() {
        emptySlabs.reserve(std::bit_ceil(slabCount + slabsPerMapping));
        std::size_t size = (slabsPerMapping + 1) * slabSize;
        void* memory = mapMemory(size);
        auto* first = static_cast<std::byte*>(std::align(slabSize, slabSize, memory, size));
        for (std::size_t index = slabsPerMapping; index-- > 0;) emptySlabs.push_back(first + index * slabSize);
        slabCount += slabsPerMapping;
        nonResidentCount = slabsPerMapping;
    }

    std::array<IntrusiveList<Slab>, blockSizes.size()> partialSlabs;
    // Its capacity is at least slabCount, so releaseSlab() does not allocate.
    std::vector<void*, MappingAllocator<void*>> emptySlabs;
    std::size_t nonResidentCount = 0;  // those at the front of emptySlabs that have no pages
    std::size_t slabCount = 0;
    AdaptiveMutex lock;
};

}  // namespace

std::size_t allocateBatch(std::size_t sizeClass, std::span<void*> blocks) {
    auto& heap = process::global<Heap>();
    const std::lock_guard guard(heap.lock);
    IntrusiveList<Slab>& partial = heap.partialSlabs[sizeClass];
    if (partial.isEmpty()) partial.pushFront(*new (heap.acquireSlab()) Slab(blockSizes[sizeClass]));
    Slab& slab = *partial.front();
    const std::size_t count = slab.allocate(blocks);
    if (slab.isFull()) partial.remove(slab);
    return count;
}

void deallocateBatch(std::size_t sizeClass, std::span<void* const> blocks) noexcept {
    auto& heap = process::global<Heap>();
    const std::lock_guard guard(heap.lock);
    IntrusiveList<Slab>& partial = heap.partialSlabs[sizeClass];
    while (!blocks.empty()) {
        Slab& slab = Slab::getContaining(blocks.front());
        if (slab.isFull()) partial.pushBack(slab);
        blocks = blocks.subspan(slab.deallocate(blocks));
        if (!slab.isEmpty()) continue;
        partial.remove(slab);
        heap.releaseSlab(slab);
    }
}

}  // namespace juc::detail::slabs
