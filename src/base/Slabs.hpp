#pragma once

#include <cstddef>
#include <span>

/// The shared allocator behind the threads' caches.
///
/// A slab is an aligned range of memory that is divided into blocks of one size, with a bitmap of the free ones. So
/// neither call touches a block, whose cache line another CPU may hold. A block passes between two threads' caches
/// only under the allocator's lock, which orders its last use before its next.
namespace juc::detail::slabs {

/// Writes at least one free block to the front of `blocks`, in ascending order, and returns how many.
/// @throws std::bad_alloc
std::size_t allocateBatch(std::size_t sizeClass, std::span<void*> blocks);

void deallocateBatch(std::size_t sizeClass, std::span<void* const> blocks) noexcept;

}  // namespace juc::detail::slabs
