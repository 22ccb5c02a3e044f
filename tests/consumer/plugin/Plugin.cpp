// A plug-in with a large thread_local, which uses pools while dlopen runs its constructors.

#include <juc/CompletableFuture.hpp>
#include <juc/Executors.hpp>

#include <array>
#include <atomic>

using namespace juc;
using namespace std::chrono_literals;

namespace {

thread_local std::array<char, 1 << 20> largeBuffer;

int incrementBuffer() {
    return ++largeBuffer.back();
}

}  // namespace

extern "C" [[gnu::visibility("default")]] bool usePools() {
    return Executors::newFixedThreadPool(1)->submit(incrementBuffer).get() == 1 &&
           CompletableFuture<>::supplyAsync(incrementBuffer).join() > 0 &&
           CompletableFuture<bool>().completeOnTimeout(true, 1ms).join();
}

namespace {

/// Its daemon task never ends, and must not delay exit.
struct Service {
    Service() {
        pool->execute([] { Thread::sleep(Duration::forever()); });
    }

    const bool usedPoolsDuringDlopen = usePools();
    const std::shared_ptr<ExecutorService> pool =
        Executors::newFixedThreadPool(1, ThreadFactory::named("service", true));
};

const Service service;

}  // namespace

extern "C" [[gnu::visibility("default")]] bool startTask(const std::atomic<bool>* isClosed,
                                                         std::atomic<bool>* hasFinished) {
    CompletableFuture<>::runAsync([=] {
        while (!*isClosed) Thread::yield();
        *hasFinished = true;
    });
    return service.usedPoolsDuringDlopen;
}
