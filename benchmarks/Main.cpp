#include <benchmark/benchmark.h>

#include <iostream>
#include <string>
#include <string_view>

namespace {

/// Prints a run as one line of `name=number`: the nanoseconds for one operation, and the counters, which
/// replace a value of the same name.
struct LineReporter final : benchmark::BenchmarkReporter {
    bool ReportContext(const Context& /*context*/) override { return true; }

    void ReportRuns(const std::vector<Run>& runs) override {
        for (const Run& run : runs) {
            std::cout << "time=" << run.GetAdjustedRealTime() << " cpu=" << run.GetAdjustedCPUTime();
            for (const auto& [name, counter] : run.counters) std::cout << ' ' << name << '=' << counter.value;
            std::cout << '\n' << std::flush;
        }
    }
};

}  // namespace

/// Google Benchmark's usual program. With --serve it runs one benchmark for each line that it reads, so that the
/// process stays warm while other engines take their turns.
int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (argc == 2 && argv[1] == std::string_view("--serve")) {
        LineReporter reporter;
        for (std::string name; std::getline(std::cin, name);) {
            if (benchmark::RunSpecifiedBenchmarks(&reporter, '^' + name + '/') != 1) return 1;
        }
        return 0;
    }
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
}
