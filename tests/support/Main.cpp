#define BOOST_TEST_MODULE juc
#include <juc/Thread.hpp>

#include <boost/test/tree/observer.hpp>
#include <boost/test/unit_test.hpp>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace {

/// Turns a hang into a failure that names the test. It uses nothing of juc's, since that is what may be hanging.
class Watchdog : public boost::unit_test::test_observer {
public:
    void test_unit_start(const boost::unit_test::test_unit& unit) override {
        if (unit.p_type != boost::unit_test::TUT_CASE) return;
        juc::Thread::interrupted();  // a failed test may have left the flag set
        watcher_ = std::jthread([name = unit.full_name()](const std::stop_token& finished) {
            std::mutex mutex;
            std::unique_lock lock(mutex);
            std::condition_variable_any().wait_for(lock, finished, patience, [] { return false; });
            if (finished.stop_requested()) return;
            std::fprintf(stderr, "%s hangs\n", name.c_str());
            std::_Exit(EXIT_FAILURE);
        });
    }

    void test_unit_finish(const boost::unit_test::test_unit& /*unit*/, unsigned long /*elapsed*/) override {
        watcher_ = {};
    }

private:
    // The longest tests hand over between threads 100,000 times, and take most of a minute on a busy machine.
    static constexpr std::chrono::minutes patience{5};

    std::jthread watcher_;
};

struct WithWatchdog {
    WithWatchdog() {
        static Watchdog watchdog;  // the framework uses its observers after it has destroyed its fixtures
        boost::unit_test::framework::register_observer(watchdog);
    }
};

}  // namespace

BOOST_TEST_GLOBAL_CONFIGURATION(WithWatchdog);
