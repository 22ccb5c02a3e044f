#pragma once

#include "support/Memory.hpp"
#include "support/Support.hpp"

/// Checks that `expression` throws an `Error` whose message contains `part`.
#define CHECK_THROWS_SAYING(expression, Error, part) \
    BOOST_CHECK(support::says(support::messageOf<Error>([&] { static_cast<void>(expression); }), part))

/// A test case whose body runs once for each `kind` in `kinds`. A failure shows that kind's `name`.
#define CONTRACT_TEST(test, kinds)                          \
    void test##_for(const Kind& kind);                      \
    BOOST_AUTO_TEST_CASE(test) {                            \
        for (const Kind& kind : (kinds)) {                  \
            BOOST_TEST_CONTEXT(kind.name) test##_for(kind); \
        }                                                   \
    }                                                       \
    void test##_for(const Kind& kind)

namespace support {

/// How often to repeat a race. A sanitizer is slower, and needs fewer rounds to see a fault.
constexpr int rounds(int plain) {
    return underSanitizer ? plain / 4 : plain;
}

/// As contains(), but a failed check shows the text.
inline boost::test_tools::assertion_result says(const std::string& text, const std::string& part) {
    boost::test_tools::assertion_result result(contains(text, part));
    result.message() << "the text is: " << text;
    return result;
}

/// Checks that `work` leaves the process little larger. Sanitizers hold on to freed memory, so they only run it.
template <class Work>
void checkMemoryStaysFlat(Work work) {
    const long before = residentBytes();
    work();
    if (!underSanitizer) BOOST_CHECK_LT(residentBytes() - before, 8L << 20);
}

/// Holds the calling thread back for a time that differs from round to round, so that a race is met at many points.
inline void stagger(int round) {
    for (int step = round % 64 * 8; step > 0; --step) juc::Thread::onSpinWait();
    if (round % 3 == 0) std::this_thread::yield();
}

/// A fixture that fails a test which leaves a report to the default handler unread.
struct ExpectsNoReports {
    void teardown() {
        while (reports.pending() > 0) BOOST_ERROR("unexpected report: " << reports.next());
    }

    Reports reports;
};

}  // namespace support
