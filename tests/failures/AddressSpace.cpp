// Real exhaustion: nothing is injected here, and the kernel refuses.

#include <juc/juc.hpp>

#include "Cases.hpp"
#include "Pools.hpp"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

namespace failures {
namespace {

constexpr std::size_t megabyte = std::size_t{1} << 20;

/// While it lasts, the process can map only `room` bytes more.
class AddressSpaceCap {
public:
    explicit AddressSpaceCap(std::size_t room) {
        std::size_t pages = 0;
        std::ifstream("/proc/self/statm") >> pages;
        require(pages > 0 && getrlimit(RLIMIT_AS, &before_) == 0, "the address space can be measured");
        const rlimit cap{pages * static_cast<std::size_t>(getpagesize()) + room, before_.rlim_max};
        require(setrlimit(RLIMIT_AS, &cap) == 0, "the address space can be capped");
    }

    AddressSpaceCap(const AddressSpaceCap&) = delete;
    AddressSpaceCap& operator=(const AddressSpaceCap&) = delete;
    ~AddressSpaceCap() { setrlimit(RLIMIT_AS, &before_); }

private:
    rlimit before_{};
};

/// Submits tasks that wait, under a cap, until the pool throws. Checks that all those accepted run, with the cap
/// still there, and returns the exception.
std::exception_ptr flood(const PoolKind& kind, std::size_t room) {
    announce(kind.name);
    juc::CountDownLatch released(1);
    std::atomic<long> runs = 0;
    long accepted = 0;
    const Pool pool = kind.make();
    const auto submit = [&] {
        pool->execute([&] {
            released.await(std::chrono::hours(1));
            ++runs;
        });
        ++accepted;
    };
    // The C library ends the process if a thread that is just starting finds no memory at all.
    juc::CyclicBarrier started(kind.threads + 1);
    for (int thread = 0; thread < kind.threads; ++thread)
        pool->execute([&] { started.await(std::chrono::hours(1)); });
    started.await();

    const AddressSpaceCap cap(room);
    std::exception_ptr refusal;
    while (!refusal) refusal = juc::detail::tryInvoke(submit);
    released.countDown();
    pool->close();
    require(accepted > 1 && runs == accepted, "every accepted task runs, once");
    return refusal;
}

void setDefaultStackSize(std::size_t size) {
    pthread_attr_t attributes;
    require(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, size) == 0 &&
                pthread_setattr_default_np(&attributes) == 0,
            "the stack size can be set");
    pthread_attr_destroy(&attributes);
}

}  // namespace

FAILURE_CASE(an_unbounded_queue_ends_in_an_exception) {
    for (const char* name : {"fixed", "scheduled", "fork/join", "priority"})
        require(juc::detail::holds<std::bad_alloc>(flood(poolKind(name), megabyte)), "it throws std::bad_alloc");
}

FAILURE_CASE(a_cached_pool_ends_in_an_exception) {
    // Half a stack is left over, so it is a thread that cannot be had, and not the memory to say so.
    constexpr std::size_t stack = 8 * megabyte;
    setDefaultStackSize(stack);
    require(juc::detail::holds<juc::RejectedExecutionException>(flood(poolKind("cached"), 6 * stack + stack / 2)),
            "it throws RejectedExecutionException");
}

}  // namespace failures
