#pragma once

#include <optional>
#include <string_view>

namespace juc::detail {

/// The smallest CPU quota of this process's cgroup and its ancestors, in CPUs rounded up; empty if there is none.
/// It reads cgroups v1 and v2, wherever the mount table has them. `rootDirectory` is prepended to every path.
///
/// It does not allocate, lock or use the locale, and is no cancellation point. It may change errno.
std::optional<int> readCpuQuota(std::string_view rootDirectory = "") noexcept;

}  // namespace juc::detail
