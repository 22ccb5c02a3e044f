#include <juc/detail/sync/IdleWaiters.hpp>

#include "support/Tasks.hpp"

BOOST_FIXTURE_TEST_SUITE(IdleWaitersTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

using Order = detail::IdleWaiters::Order;

BOOST_AUTO_TEST_CASE(a_producer_does_not_spin_ahead_of_a_sleeping_one) {
    detail::IdleWaiters waiters(Order::FIFO);
    std::atomic<bool> hasCapacity = false;
    std::atomic<int> attemptCount = 0;
    const auto put = [&] {
        const auto isAvailable = [&] { return hasCapacity.load(); };
        waiters.await([&] { return ++attemptCount, isAvailable(); }, isAvailable, detail::Deadline::never());
    };
    Background first(put);
    first.parked();
    BOOST_TEST((attemptCount.exchange(0) > 0) == (availableProcessors() > 1));
    Background second(put);
    second.parked();
    BOOST_TEST(attemptCount == 0);
    hasCapacity = true;
    waiters.signal();
}

BOOST_AUTO_TEST_SUITE_END()
