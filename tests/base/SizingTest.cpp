#include "base/CpuQuota.hpp"
#include "support/Checks.hpp"

#include <cmath>
#include <filesystem>
#include <locale>
#include <map>

BOOST_AUTO_TEST_SUITE(SizingTest)

using namespace juc;
using namespace support;

/// The quota of a machine that has only `files`, or 0 if it has none.
int quotaWith(const std::map<std::string, std::string>& files) {
    const auto root = std::filesystem::temp_directory_path() / ("juc-cgroups-" + std::to_string(getpid()));
    for (const auto& [name, text] : files) {
        create_directories((root / name).parent_path());
        std::ofstream(root / name) << text << '\n';
    }
    const int quota = detail::readCpuQuota(root.native()).value_or(0);
    remove_all(root);
    return quota;
}

BOOST_AUTO_TEST_CASE(optimal_pool_size_follows_the_formula_and_rounds_up) {
    BOOST_TEST(optimalPoolSize(2, 1.0, 50ms, 2ms) == 52);
    BOOST_TEST(optimalPoolSize(3, 0.5, 0ms, 2ms) == 2);
    BOOST_TEST(optimalPoolSize(100, 0.07, 0.0, 1.0) == 7);
    BOOST_TEST(optimalPoolSize(8, 1.0, std::chrono::hours::max(), 1ns) == INT_MAX);
}

BOOST_AUTO_TEST_CASE(optimal_pool_size_names_a_bad_argument) {
    CHECK_THROWS_SAYING(optimalPoolSize(0, 1, 1, 1), IllegalArgumentException, "cpus must be positive, but is 0");
    CHECK_THROWS_SAYING(optimalPoolSize(1, 1.5, 1, 1), IllegalArgumentException, "at most 1, but is 1.5");
    CHECK_THROWS_SAYING(optimalPoolSize(1, std::nan(""), 1, 1), IllegalArgumentException, "utilization");
    CHECK_THROWS_SAYING(optimalPoolSize(1, 1, -1s, 1s), IllegalArgumentException, "wait");
    CHECK_THROWS_SAYING(optimalPoolSize(1, 1, 1s, 0s), IllegalArgumentException, "compute");
}

BOOST_AUTO_TEST_CASE(available_processors_are_some_of_the_machines) {
    BOOST_CHECK(availableProcessors() >= 1 && availableProcessors() <= sysconf(_SC_NPROCESSORS_CONF));
}

BOOST_AUTO_TEST_CASE(the_tightest_cgroup_2_quota_counts_and_rounds_up) {
    BOOST_TEST(quotaWith({{"proc/self/cgroup", "0::/a/b"},
                          {"sys/fs/cgroup/cpu.max", "800000 100000"},
                          {"sys/fs/cgroup/a/cpu.max", "250000 100000"},
                          {"sys/fs/cgroup/a/b/cpu.max", "max 100000"}}) == 3);
    BOOST_TEST(quotaWith({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "1000 100000"}}) == 1);
}

BOOST_AUTO_TEST_CASE(a_cgroup_1_quota_is_found_at_the_top_of_a_container) {
    BOOST_TEST(quotaWith({{"proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/a:b"},
                          {"sys/fs/cgroup/cpu/other/cpu.max", "1 1"},
                          {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000"},
                          {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}) == 2);
}

BOOST_AUTO_TEST_CASE(a_cgroup_1_quota_is_found_through_the_mount_table) {
    const auto getQuota = [](const std::string& mount, const std::string& group, const std::string& directory) {
        return quotaWith(
            {{"proc/self/cgroup", "4:cpu,cpuacct:" + group},
             {"proc/self/mountinfo", "30 20 0:5 " + mount + " rw shared:7 - cgroup none rw,cpu,cpuacct"},
             {directory + "/cpu.cfs_quota_us", "300000"},
             {directory + "/cpu.cfs_period_us", "100000"}});
    };
    BOOST_TEST(getQuota("/ /sys/fs/cgroup/cpu,cpuacct", "/a", "sys/fs/cgroup/cpu,cpuacct/a") == 3);
    BOOST_TEST(getQuota("/docker/a /cpu", "/docker/a", "cpu") == 3);
    BOOST_TEST(getQuota("/docker/a /cpu", "/docker/a/service/worker", "cpu/service") == 3);
    BOOST_TEST(getQuota("/a\\040b /my\\040cpu", "/a b/c", "my cpu/c") == 3);
    BOOST_TEST(getQuota("/docker/a /cpu", "/docker/ab", "cpu") == 0);
}

BOOST_AUTO_TEST_CASE(a_hybrid_layout_is_read_past_long_and_unrelated_mounts) {
    const std::string mountTable = "20 1 0:1 / / rw - overlay overlay lowerdir=" + std::string(10'000, 'x') +
                                   "\n30 20 0:5 / /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset"
                                   "\n31 20 0:6 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw";
    BOOST_TEST(quotaWith({{"proc/self/cgroup", "3:cpuset:/\n0::/a"},
                          {"proc/self/mountinfo", mountTable},
                          {"sys/fs/cgroup/unified/a/cpu.max", "400000 100000"}}) == 4);
}

BOOST_AUTO_TEST_CASE(the_quota_does_not_depend_on_the_global_locale) {
    struct SpaceSeparatedThousands : std::numpunct<char> {
        char do_thousands_sep() const override { return ' '; }
        std::string do_grouping() const override { return "\3"; }
    };
    const std::locale previous = std::locale::global({std::locale(), new SpaceSeparatedThousands});
    const int quota = quotaWith({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "200000 100000"}});
    std::locale::global(previous);
    BOOST_TEST(quota == 2);
}

BOOST_AUTO_TEST_CASE(missing_unlimited_and_garbled_quotas_are_no_limit) {
    BOOST_TEST(quotaWith({}) == 0);
    for (const char* text : {"max 100000", "-1 100000", "5 0", "5", "", "what"})
        BOOST_TEST(quotaWith({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", text}}) == 0);
}

BOOST_AUTO_TEST_SUITE_END()
