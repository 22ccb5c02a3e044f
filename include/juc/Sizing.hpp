#pragma once

#include <juc/Duration.hpp>
#include <juc/detail/base/Api.hpp>

namespace juc {

/// How many CPUs the process can use: those in its affinity mask, or its cgroup's quota rounded up if that is less.
JUC_API int availableProcessors();

/// The number of threads that keeps `cpus` busy for the fraction `utilization` of the time, when each task is
/// blocked for `wait` and on a CPU for `compute`: cpus * utilization * (1 + wait / compute), rounded up.
/// @throws IllegalArgumentException unless cpus > 0, 0 < utilization <= 1, wait >= 0 and compute > 0
JUC_API int optimalPoolSize(int cpus, double utilization, Duration wait, Duration compute);

/// The same, with `wait` and `compute` in any one unit.
JUC_API int optimalPoolSize(int cpus, double utilization, double wait, double compute);

}  // namespace juc
