// Built with -fsanitize=address against a library without it. The argument names the error to commit, if any.

#include <juc/CompletableFuture.hpp>
#include <juc/Executors.hpp>

#include <string>
#include <thread>
#include <vector>

using namespace juc;
using namespace std::chrono_literals;

namespace {

/// Exits with heap memory that only queued tasks, timers, stages and juc's globals refer to.
void leaveReachableMemory() {
    const std::vector<int> capture(100);
    Thread::setDefaultUncaughtExceptionHandler([capture](const Thread&, const std::exception_ptr&) {});
    CompletableFuture<>::supplyAsync([capture] { return capture; }).join();
    CompletableFuture<int>().orTimeout(1h).thenRun([capture] {});
    std::thread([] { Thread::currentThread().setName(std::string(100, 'x')); }).join();
    Executors::newFixedThreadPool(1)->submit([capture] {}).get();
    static const auto daemons = Executors::newScheduledThreadPool(1, ThreadFactory::named("daemon", true));
    daemons->execute([capture] { std::this_thread::sleep_for(1h); });
    daemons->schedule([capture] {}, 1h);
}

// The only pointer is in the capture, so the leak is hidden if the task's memory stays reachable after it is freed.
void leakFromCapture() {
    std::thread([] {
        Executors::newFixedThreadPool(1)->submit([leaked = new char[12345]] { *leaked = 1; }).get();
    }).join();
}

int readCaptureOfDestroyedTask() {
    const int* dangling = nullptr;
    Executors::newFixedThreadPool(1)->execute([&dangling, capture = 42] { dangling = &capture; });
    return *dangling;
}

}  // namespace

int main(int count, char** arguments) {
    const std::string error = count == 2 ? arguments[1] : "";
    if (error == "no_error") {
        leaveReachableMemory();
    } else if (error == "leak") {
        leakFromCapture();
    } else if (error == "use_after_free") {
        readCaptureOfDestroyedTask();
    } else {
        return 2;
    }
    return 0;
}
