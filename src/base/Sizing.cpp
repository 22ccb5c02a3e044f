#include <juc/Exceptions.hpp>
#include <juc/Sizing.hpp>
#include <juc/detail/base/Checks.hpp>

#include "base/CpuQuota.hpp"
#include "base/Process.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <sstream>

namespace juc {
namespace {

void require(bool holds, const char* name, const char* requirement, double value) {
    if (holds) return;
    std::ostringstream message;
    message.imbue(std::locale::classic());
    message << name << " must be " << requirement << ", but is " << value;
    throw IllegalArgumentException(message.str());
}

}  // namespace

// platform::hasSeveralCpus() calls this while it waits for a lock, so it must not allocate, lock or throw.
[[gnu::noinline]] int availableProcessors() {
    return std::min(detail::process::countAffinityCpus(), detail::readCpuQuota().value_or(INT_MAX));
}

int optimalPoolSize(int cpus, double utilization, double wait, double compute) {
    detail::requirePositive(cpus, "cpus");
    require(utilization > 0 && utilization <= 1, "utilization", "above 0 and at most 1", utilization);
    require(wait >= 0 && std::isfinite(wait), "wait", "zero or more", wait);
    require(compute > 0 && std::isfinite(compute), "compute", "positive", compute);
    // Keeps binary rounding from turning an exact answer, such as 100 * 0.07, into one thread more.
    constexpr double tolerance = 1 - 1e-12;
    const double size = std::ceil(cpus * utilization * (1 + wait / compute) * tolerance);
    return static_cast<int>(std::clamp(size, 1.0, double{INT_MAX}));
}

int optimalPoolSize(int cpus, double utilization, Duration wait, Duration compute) {
    return optimalPoolSize(cpus, utilization, static_cast<double>(wait.toNanos()),
                           static_cast<double>(compute.toNanos()));
}

}  // namespace juc
