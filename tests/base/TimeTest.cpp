#include "support/Checks.hpp"

#include <cmath>

BOOST_AUTO_TEST_SUITE(TimeTest)

using namespace juc;
using namespace support;
namespace chrono = std::chrono;

BOOST_AUTO_TEST_CASE(units_convert_towards_zero_and_saturate) {
    constexpr TimeUnit days = TimeUnit::DAYS;
    BOOST_CHECK(days.toDays(2) == 2 && days.toHours(2) == 48 && days.toMinutes(1) == 1440);
    BOOST_CHECK(days.toSeconds(1) == 86'400 && days.toMillis(-1) == -86'400'000);
    BOOST_CHECK(TimeUnit::MILLISECONDS.toMicros(3) == 3000 && TimeUnit::MICROSECONDS.toNanos(3) == 3000);
    BOOST_CHECK(TimeUnit::SECONDS.convert(-1999, TimeUnit::MILLISECONDS) == -1);
    BOOST_CHECK(days.toNanos(1'000'000) == LLONG_MAX && days.toHours(LLONG_MIN) == LLONG_MIN);
}

BOOST_AUTO_TEST_CASE(a_unit_converts_a_chrono_duration_of_any_length) {
    BOOST_CHECK(TimeUnit::SECONDS.convert(1999ms) == 1 && TimeUnit::MINUTES.convert(Duration(-150s)) == -2);
    BOOST_CHECK_EQUAL(TimeUnit::DAYS.convert(chrono::years(1000)), 365'242);
    BOOST_CHECK_EQUAL(TimeUnit::MINUTES.convert(chrono::seconds::max()), LLONG_MAX / 60);
    BOOST_CHECK_EQUAL(TimeUnit::MILLISECONDS.convert(chrono::seconds::max()), LLONG_MAX);
    BOOST_CHECK_EQUAL(TimeUnit::NANOSECONDS.convert(chrono::hours::min()), LLONG_MIN);
}

BOOST_AUTO_TEST_CASE(units_have_names) {
    for (const TimeUnit unit : TimeUnit::values()) BOOST_CHECK(TimeUnit::valueOf(unit.toString()) == unit);
    BOOST_CHECK(TimeUnit::values()[3].toString() == "SECONDS" && TimeUnit::valueOf("DAYS") == TimeUnit::DAYS);
    CHECK_THROWS_SAYING(TimeUnit::valueOf("weeks"), IllegalArgumentException, "\"weeks\"");
}

BOOST_AUTO_TEST_CASE(a_unit_sleeps_only_for_a_positive_count) {
    const auto start = chrono::steady_clock::now();
    TimeUnit::MILLISECONDS.sleep(3);
    BOOST_CHECK(chrono::steady_clock::now() - start >= 3ms);
    Thread::currentThread().interrupt();
    BOOST_CHECK_NO_THROW(TimeUnit::DAYS.sleep(0));
    BOOST_CHECK_THROW(TimeUnit::DAYS.sleep(LLONG_MAX), InterruptedException);
}

BOOST_AUTO_TEST_CASE(a_duration_converts_compares_and_rounds_up) {
    BOOST_CHECK(Duration() == 0s && Duration(2, TimeUnit::SECONDS) == 2000ms && Duration(1.5s) < 2s);
    BOOST_CHECK(Duration(1999ms).to(TimeUnit::SECONDS) == 1 && Duration::ofNanos(5).toNanos() == 5);
    BOOST_CHECK(Duration(0.1ns) == 1ns && Duration(chrono::duration<int, std::pico>(1001)) == 2ns);
    const chrono::nanoseconds back = Duration(3us);
    BOOST_CHECK(back == 3us);
}

BOOST_AUTO_TEST_CASE(a_duration_saturates_and_refuses_nan) {
    using Floating = chrono::duration<double>;
    for (const Duration endless : std::initializer_list<Duration>{chrono::seconds::max(),
                                                                  chrono::nanoseconds::max(),
                                                                  chrono::years::max(),
                                                                  Floating::max(),
                                                                  Floating(HUGE_VAL),
                                                                  chrono::duration<std::uint64_t, std::nano>::max(),
                                                                  {LLONG_MAX, TimeUnit::DAYS}})
        BOOST_CHECK(endless == Duration::forever());
    BOOST_CHECK(Duration(chrono::seconds::min()).toNanos() == LLONG_MIN);
    BOOST_CHECK(Duration(Floating(-HUGE_VAL)).toNanos() == LLONG_MIN);
    CHECK_THROWS_SAYING(Thread::sleep(Floating(std::nan(""))), IllegalArgumentException, "NaN");
}

BOOST_AUTO_TEST_SUITE_END()
