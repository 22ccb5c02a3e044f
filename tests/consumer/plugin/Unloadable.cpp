// A plug-in that leaves no task behind, and so can be compiled with JUC_ALLOW_UNLOAD.

#include <juc/Executors.hpp>

#include <system_error>
#include <thread>

using namespace juc;

extern "C" [[gnu::visibility("default")]] bool usePool() {
    return Executors::newFixedThreadPool(1)->submit([] { return true; }).get();
}

/// A foreign thread is still cleaned up when it exits, and starting a thread fails with an exception.
extern "C" [[gnu::visibility("default")]] bool runWithoutPthreadKey() {
    Thread foreign;
    std::thread([&] { foreign = Thread::currentThread(); }).join();
    try {
        Thread([] {}).start();
    } catch (const std::system_error&) {
        return !foreign.isAlive();
    }
    return false;
}
