#include <juc/detail/base/SpinPolicy.hpp>

#include "support/Checks.hpp"

#include <sys/resource.h>

BOOST_FIXTURE_TEST_SUITE(SpinPolicyTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

const auto hasSeveralCpus = [](boost::unit_test::test_unit_id) { return availableProcessors() > 1; };

/// Makes `waitCount` waits whose condition is always `isReady`, and returns how many of them polled it.
static int countSpins(int waitCount, bool isReady) {
    int spinCount = 0;
    for (int wait = 0; wait < waitCount; ++wait) {
        bool hasPolled = false;
        detail::spinUntil([&] { return hasPolled = true, isReady; }, detail::Deadline::never());
        spinCount += hasPolled ? 1 : 0;
    }
    return spinCount;
}

static long countVoluntarySwitches() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

BOOST_AUTO_TEST_CASE(a_thread_spins_rarely_while_that_fails_and_resumes_once_it_succeeds,
                     *boost::unit_test::precondition(hasSeveralCpus)) {
    Background counts([] { return std::array{countSpins(1000, false), countSpins(1000, true)}; });
    BOOST_TEST(counts.result.get()[0] < 50);
    BOOST_TEST(counts.result.get()[1] > 900);
}

BOOST_AUTO_TEST_CASE(a_spin_time_of_zero_never_polls) {
    const detail::SpinTimeScope spinTime(0s);
    BOOST_TEST(countSpins(100, true) == 0);
}

BOOST_AUTO_TEST_CASE(a_worker_with_a_long_spin_time_does_not_sleep_between_tasks_and_still_shuts_down,
                     *boost::unit_test::precondition(hasSeveralCpus)) {
    const auto pool = ThreadPoolBuilder().threads(1).spinTime(Duration::forever()).build();
    const Thread worker = pool->submit(Thread::currentThread).get();
    for (int round = 0; round < 20; ++round) {
        Thread::sleep(1ms);
        BOOST_CHECK(worker.getState() == Thread::State::RUNNABLE);
        BOOST_TEST(pool->submit([=] { return round; }).get() == round);
    }
    pool->close();
    CHECK_THROWS_SAYING(ThreadPoolBuilder().spinTime(-1us), IllegalArgumentException,
                        "spinTime must be zero or more");
}

BOOST_AUTO_TEST_CASE(a_thread_sleeps_once_for_an_internal_lock_that_is_held_over_user_code) {
    LinkedBlockingQueue<int> linked;
    PriorityBlockingQueue<int> priority;
    for (BlockingQueue<int>* queue : std::array<BlockingQueue<int>*, 2>{&linked, &priority}) {
        queue->add(1);
        CountDownLatch isLocked(1);
        Background holder(
            [&] { queue->anyMatch([&](int) { return isLocked.countDown(), Thread::sleep(100ms), true; }); });
        isLocked.await();
        const long switchesBefore = countVoluntarySwitches();
        BOOST_TEST(queue->take() == 1);
        BOOST_TEST(countVoluntarySwitches() - switchesBefore < 10);
    }
}

BOOST_AUTO_TEST_SUITE_END()
