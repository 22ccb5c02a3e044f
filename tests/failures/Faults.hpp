#pragma once

#include <juc/ThreadFactory.hpp>

#include <string>

namespace failures {

enum class Resource {
    MEMORY,           // operator new
    SLAB,             // mmap, which task nodes come from; only without a sanitizer
    THREAD,           // pthread_create
    FACTORY_THROWS,   // fallibleFactory()
    FACTORY_DECLINES  // the same, by returning null
};

struct Fault {
    Resource resource = Resource::MEMORY;
    int nth = 1;
    bool persists = true;  // whether all later requests fail too

    std::string toString() const;
};

/// Makes `fault` happen, counting the requests of all threads from now.
void beginOutage(Fault fault);

/// Returns whether any request has been failed.
bool endOutage() noexcept;

juc::ThreadFactory fallibleFactory();

/// Blocks from operator new that have not been deleted.
long liveBlocks() noexcept;

}  // namespace failures
