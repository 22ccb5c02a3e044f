#include "support/Support.hpp"

BOOST_AUTO_TEST_SUITE(CyclicBarrierTest)

using namespace juc;
using namespace support;

BOOST_AUTO_TEST_CASE(the_action_runs_once_a_round_before_anyone_goes_on) {
    int rounds = 0;
    CyclicBarrier barrier(3, [&] { ++rounds; });
    const Callable<int> party = [&] {
        int indexes = 0;
        for (int round = 1; round <= 200; ++round) indexes += barrier.await() + (rounds == round ? 0 : 1000);
        return indexes;
    };
    int indexes = 0;
    for (const auto& sum : Executors::newFixedThreadPool(3)->invokeAll({party, party, party})) indexes += sum.get();
    BOOST_TEST(indexes == 200 * (0 + 1 + 2));
    BOOST_TEST(barrier.getParties() == 3);
    BOOST_TEST(messageOf<IllegalArgumentException>([] { CyclicBarrier(0); }) ==
               "parties must be positive, but is 0");
}

BOOST_AUTO_TEST_CASE(a_party_that_leaves_breaks_it_until_reset) {
    CyclicBarrier barrier(3);
    Background waiting([&] { barrier.await(); });
    waitUntil([&] { return barrier.getNumberWaiting() == 1; });
    BOOST_CHECK_THROW(barrier.await(1, TimeUnit::MILLISECONDS), TimeoutException);
    BOOST_CHECK(waiting.throws<BrokenBarrierException>());
    BOOST_CHECK(barrier.isBroken());
    BOOST_CHECK_THROW(barrier.await(), BrokenBarrierException);

    barrier.reset();
    BOOST_CHECK(!barrier.isBroken());
    Background interrupted([&] { barrier.await(); });
    interrupted.parked().thread.interrupt();
    BOOST_CHECK(interrupted.throws<InterruptedException>());
    BOOST_CHECK(barrier.isBroken());
}

BOOST_AUTO_TEST_CASE(reset_breaks_the_waits_under_way) {
    CyclicBarrier barrier(2);
    Background waiting([&] { barrier.await(); });
    waiting.parked();
    barrier.reset();
    BOOST_CHECK(waiting.throws<BrokenBarrierException>());
    BOOST_CHECK(!barrier.isBroken());
}

BOOST_AUTO_TEST_CASE(an_action_that_throws_breaks_it) {
    CyclicBarrier barrier(2, [] { throw std::out_of_range("action"); });
    Background waiting([&] { barrier.await(); });
    waiting.parked();
    BOOST_CHECK_THROW(barrier.await(), std::out_of_range);
    BOOST_CHECK(waiting.throws<BrokenBarrierException>());
}

BOOST_AUTO_TEST_CASE(a_party_can_destroy_it_as_soon_as_it_has_passed) {
    const auto pool = Executors::newFixedThreadPool(2);
    for (int round = 0; round < 500; ++round) {
        auto barrier = std::make_unique<CyclicBarrier>(3);
        const auto party = [shared = barrier.get()] { return shared->await(); };
        const auto first = pool->submit(party);
        const auto second = pool->submit(party);
        const int own = party();
        barrier.reset();
        BOOST_REQUIRE(own + first.get() + second.get() == 3);
    }
}

BOOST_AUTO_TEST_SUITE_END()
