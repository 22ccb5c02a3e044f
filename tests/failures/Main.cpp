#include <juc/Exceptions.hpp>
#include <juc/Thread.hpp>

#include "Cases.hpp"

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

namespace failures {
namespace {

std::mutex stepMutex;
std::string currentStep;
long stepsAnnounced = 0;

std::map<std::string, void (*)()>& cases() {
    static std::map<std::string, void (*)()> all;
    return all;
}

/// Turns a hang into a failure. It uses nothing of juc's, since that is what may be hanging.
void watch(std::condition_variable_any& sleeper, const std::stop_token& finished) {
    std::unique_lock lock(stepMutex);
    for (long seen = -1; std::exchange(seen, stepsAnnounced) != stepsAnnounced;) {
        sleeper.wait_for(lock, finished, std::chrono::seconds(30), [] { return false; });
        if (finished.stop_requested()) return;
    }
    lock.unlock();
    require(false, "it does not hang");
}

}  // namespace

bool addCase(const char* name, void (*body)()) {
    return cases().emplace(name, body).second;
}

void announce(const std::string& step) {
    const std::lock_guard guard(stepMutex);
    currentStep = step;
    ++stepsAnnounced;
}

void require(bool holds, const char* expectation) noexcept {
    if (holds) return;
    const std::lock_guard guard(stepMutex);
    std::fprintf(stderr, "%s: expected that %s\n", currentStep.c_str(), expectation);
    std::_Exit(EXIT_FAILURE);
}

}  // namespace failures

int main(int count, char** arguments) {
    using namespace failures;
    const auto chosen = count == 2 ? cases().find(arguments[1]) : cases().end();
    if (chosen == cases().end()) {
        std::fputs("give the name of one case:\n", stderr);
        for (const auto& [name, body] : cases()) std::fprintf(stderr, "  %s\n", name.c_str());
        return 2;
    }
    std::set_terminate([] { require(false, "std::terminate is not called"); });
    juc::Thread::setDefaultUncaughtExceptionHandler([](const juc::Thread&, const std::exception_ptr& error) {
        if (juc::detail::holds<Planned>(error)) return;
        std::fprintf(
            stderr, "uncaught: %s\n",
            juc::detail::holds<std::bad_alloc>(error) ? "std::bad_alloc" : juc::describeException(error).c_str());
        require(false, "nothing reaches the uncaught-exception handler");
    });
    announce(chosen->first);
    std::condition_variable_any sleeper;
    const std::jthread watchdog([&](const std::stop_token& finished) { watch(sleeper, finished); });
    chosen->second();
    const std::lock_guard guard(stepMutex);
    std::printf("%ld steps\n", stepsAnnounced);
}
