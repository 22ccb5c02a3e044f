// Runs scenarios under the controlled scheduler.

#include "Scenario.hpp"
#include "Scheduler.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <optional>

namespace schedules {
namespace {

using detail::Parker;

/// Where a child process has got to. It outlasts a crash.
struct Progress {
    std::uint64_t seed;
    std::uint64_t digest;
};

/// Leaves the parkers, which outlive their threads, as every run finds them: so a seed means the same in any batch.
void resetParkers() {
    std::array<Parker*, mostThreads> parkers{};
    for (Parker*& parker : parkers) parker = &Parker::lease();
    std::ranges::sort(parkers, {}, &Parker::id);
    for (Parker* parker : parkers) parker->release();
}

/// Fills the free list that borrowing an executor draws from, for the same reason.
void resetExecutorLifetimes() {
    struct Unused final : Executor {
        void execute(Runnable /*task*/) override {}
    };
    std::array<Unused, 8> executors;
    for (Executor& executor : executors) static_cast<void>(ExecutorRef<>(executor));
}

void runHere(void (*scenario)(), std::uint64_t first, std::uint64_t count, bool traces, Progress& progress) {
    // Only one thread runs at a time, and turns are quickest on one CPU.
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    sched_setaffinity(0, sizeof one, &one);

    Thread::setDefaultUncaughtExceptionHandler([](const Thread&, const std::exception_ptr& error) {
        const std::string text = describeException(error);
        require(text.ends_with("Deliberate"), "only deliberate exceptions go uncaught, unlike " + text);
    });
    static Scheduler scheduler;
    // A thread's clean-ups run in the order of their first use in the process, which this fixes.
    scheduler.run([] { ScheduledThreadPoolExecutor(1).submit([] {}).get(); }, 0, false);
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        alarm(300);  // for a wait that does not go through the seam
        resetParkers();
        resetExecutorLifetimes();
        progress.seed = seed;
        progress.digest = scheduler.run(scenario, seed, traces);
    }
}

bool runInChild(void (*scenario)(), std::uint64_t first, std::uint64_t count, bool traces, Progress& progress) {
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        runHere(scenario, first, count, traces, progress);
        std::exit(0);
    }
    int status = 1;
    waitpid(child, &status, 0);
    if (WIFSIGNALED(status)) std::printf("%s\n", strsignal(WTERMSIG(status)));
    return status == 0;
}

/// A batch of one is a replay, and prints each step.
bool check(const char* program, const std::string& name, std::uint64_t first, std::uint64_t count) {
    static auto& progress = *static_cast<Progress*>(
        mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    const auto scenario = scenarios()[name];
    if (!runInChild(scenario, first, count, count == 1, progress)) {
        std::printf("%s failed. To replay it: %s %s 1 %" PRIu64 "\n", name.c_str(), program, name.c_str(),
                    progress.seed);
        return false;
    }
    const Progress last = progress;
    if (!runInChild(scenario, last.seed, 1, false, progress) || progress.digest != last.digest) {
        std::printf("%s: seed %" PRIu64 " ran differently alone\n", name.c_str(), last.seed);
        return false;
    }
    std::printf("%s: %" PRIu64 " schedules passed\n", name.c_str(), count);
    return true;
}

std::optional<std::uint64_t> positive(std::string_view text) {
    std::uint64_t number = 0;
    const bool isWhole = std::from_chars(text.begin(), text.end(), number).ptr == text.end();
    return isWhole && number > 0 ? std::optional(number) : std::nullopt;
}

}  // namespace
}  // namespace schedules

int main(int argc, char** argv) {
    using namespace schedules;
    const std::string_view wanted = argc > 1 ? argv[1] : "";
    const auto count = positive(argc > 2 ? argv[2] : "");
    const auto first = positive(argc > 3 ? argv[3] : "1");
    if (argc > 4 || !count || !first || (wanted != "all" && !scenarios().contains(wanted))) {
        std::fputs("arguments: SCENARIO COUNT [FIRST_SEED], with numbers from 1. SCENARIO is all, or one of:\n",
                   stderr);
        for (const auto& [name, scenario] : scenarios()) std::fprintf(stderr, "  %s\n", name.c_str());
        return 2;
    }
    bool passed = true;
    for (const auto& [name, scenario] : scenarios()) {
        if (name == wanted || (wanted == "all" && !name.starts_with("faulty_")))
            passed = check(argv[0], name, *first, *count) && passed;
    }
    return passed ? 0 : 1;
}
