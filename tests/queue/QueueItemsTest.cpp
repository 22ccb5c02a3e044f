#include "support/Tasks.hpp"

#include <deque>
#include <random>

// What the queues do with awkward items, and what sets each one apart from the contract.
BOOST_AUTO_TEST_SUITE(QueueItemsTest)

using namespace juc;
using namespace support;

using Pointer = std::unique_ptr<int>;

/// Large, over-aligned and not assignable, and its move can throw.
struct alignas(64) Awkward {
    explicit Awkward(int number) : value(number) {}
    Awkward(Awkward&& other) : value(other.value) {  // NOLINT(performance-noexcept-move-constructor)
        if (refusesToMove) failWithBoom();
    }

    static inline bool refusesToMove = false;
    const int value;
    std::array<char, 5000> ballast{};
};

template <class T>
std::vector<std::shared_ptr<BlockingQueue<T>>> bothEngines(int capacity) {
    return {std::make_shared<LinkedBlockingQueue<T>>(capacity),
            std::make_shared<ArrayBlockingQueue<T>>(capacity, true)};
}

BOOST_AUTO_TEST_CASE(constructors_refuse_bad_capacities) {
    CHECK_THROWS_SAYING(LinkedBlockingQueue<int>(0), IllegalArgumentException,
                        "capacity must be positive, but is 0");
    CHECK_THROWS_SAYING(ArrayBlockingQueue<int>(-3), IllegalArgumentException, "but is -3");
    CHECK_THROWS_SAYING(ArrayBlockingQueue<int>(1, false, {1, 2}), IllegalArgumentException, "capacity");
}

BOOST_AUTO_TEST_CASE(constructors_take_first_items) {
    const std::vector items{1, 2};
    BOOST_CHECK(LinkedBlockingQueue<int>(items).toArray() == items);
    BOOST_CHECK(ArrayBlockingQueue<int>(2, true, items).toArray() == items);
    BOOST_CHECK_EQUAL(LinkedBlockingQueue<int>().remainingCapacity(), INT_MAX);
}

BOOST_AUTO_TEST_CASE(a_null_task_is_refused) {
    for (const int capacity : {0, 1}) {
        CHECK_THROWS_SAYING(queueOf(capacity)->offer(Runnable()), NullPointerException, "item is null");
        BOOST_CHECK_THROW(queueOf(capacity)->put(Runnable()), NullPointerException);
    }
}

BOOST_AUTO_TEST_CASE(an_item_is_moved_from_only_when_it_is_added) {
    for (const auto& queue : bothEngines<Pointer>(1)) {
        Pointer item = std::make_unique<int>(2);
        queue->put(std::make_unique<int>(1));
        // NOLINTBEGIN(bugprone-use-after-move)
        BOOST_CHECK(!queue->offer(std::move(item)) && !queue->offer(std::move(item), 1ms));
        BOOST_CHECK_THROW(queue->add(std::move(item)), IllegalStateException);
        Thread::currentThread().interrupt();
        BOOST_CHECK_THROW(queue->put(std::move(item)), InterruptedException);
        BOOST_CHECK(item && *queue->take() == 1 && queue->offer(std::move(item)) && !item);
        // NOLINTEND(bugprone-use-after-move)
        std::vector<Pointer> sink;
        BOOST_CHECK(queue->drainTo(sink) == 1 && queue->addAll(std::move(sink)) && *queue->remove() == 2);
    }
}

BOOST_AUTO_TEST_CASE(a_move_that_throws_leaves_the_queue_as_it_was) {
    for (const auto& queue : bothEngines<Awkward>(1000)) {
        // Enough items that one of the failures comes at the end of a segment.
        for (int value = 0; value < 600; ++value) {
            Awkward::refusesToMove = true;
            BOOST_REQUIRE_THROW(queue->offer(Awkward(-1)), std::out_of_range);
            if (value > 0) BOOST_REQUIRE_THROW(queue->poll(), std::out_of_range);
            Awkward::refusesToMove = false;
            queue->put(Awkward(value));
        }
        BOOST_CHECK(queue->removeIf([](const Awkward& item) { return item.value % 2 != 0; }));
        for (int value = 0; value < 600; value += 2) BOOST_REQUIRE(queue->take().value == value);
        BOOST_CHECK(queue->isEmpty());
    }
}

BOOST_AUTO_TEST_CASE(items_are_destroyed_when_they_leave_and_with_the_queue) {
    const Tally tally;
    for (const auto& queue : bothEngines<Runnable>(1000)) {
        const long before = tally.alive();
        for (int count = 0; count < 1000; ++count) queue->add(tally.task());
        queue->take();
        queue->extractIf([](const Runnable&) { return true; }, 299);
        BOOST_CHECK_EQUAL(tally.alive() - before, 700);
    }
    BOOST_CHECK_EQUAL(tally.alive(), 0);
}

BOOST_AUTO_TEST_CASE(a_removed_item_may_use_the_queue_in_its_destructor) {
    for (const auto& queue : bothEngines<Runnable>(2)) {
        queue->add([capture = whenDropped([&] { queue->add(doNothing), queue->peek(); })] {});
        queue->clear();
        BOOST_CHECK_EQUAL(queue->size(), 1);
    }
}

BOOST_AUTO_TEST_CASE(removal_across_segments_agrees_with_a_deque) {
    for (const auto& queue : bothEngines<int>(INT_MAX)) {
        std::minstd_rand random(7);
        const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
        std::deque<int> model;
        for (int round = 0, next = 0; round < rounds(1000); ++round) {
            for (int count = below(1200); count > 0; --count) queue->add(model.emplace_back(next++));
            const int divisor = 1 + below(round % 2 == 0 ? 4 : 600);
            const auto matches = [=](int item) { return item % divisor == 0; };
            BOOST_REQUIRE(queue->removeIf(matches) == (std::erase_if(model, matches) > 0));
            for (int count = below(1200); count > 0 && !model.empty(); --count, model.pop_front()) {
                if (queue->poll() != model.front()) BOOST_FAIL("wrong head in round " << round);
            }
            BOOST_REQUIRE(std::ranges::equal(queue->toArray(), model) && queue->size() == std::ssize(model));
        }
    }
}

BOOST_AUTO_TEST_CASE(memory_follows_the_size) {
    LinkedBlockingQueue<int> queue;
    checkMemoryStaysFlat([&] {
        for (int item = 0; item < rounds(5'000'000); ++item) queue.offer(item);
        while (queue.poll()) continue;
    });
    BOOST_CHECK(queue.isEmpty());
}

std::vector<int> servedToWaitingConsumers(BlockingQueue<int>& queue) {
    std::deque<Background<int>> consumers;
    for (int index = 0; index < 3; ++index) consumers.emplace_back([&] { return queue.take(); }).parked();
    for (int item = 0; item < 3; ++item) queue.put(item);
    return {consumers[0].result.get(), consumers[1].result.get(), consumers[2].result.get()};
}

std::vector<int> takenFromWaitingProducers(BlockingQueue<int>& queue) {
    std::deque<Background<void>> producers;
    const bool stored = queue.offer(-1);
    for (int item = 0; item < 3; ++item) producers.emplace_back([&, item] { queue.put(item); }).parked();
    if (stored) BOOST_CHECK(queue.take() == -1 && !queue.offer(9));
    return {queue.take(), queue.take(), queue.take()};
}

BOOST_AUTO_TEST_CASE(a_fair_queue_serves_waiters_in_order) {
    ArrayBlockingQueue<int> array(1, true);
    SynchronousQueue<int> synchronous(true);
    for (auto* queue : std::initializer_list<BlockingQueue<int>*>{&array, &synchronous}) {
        BOOST_CHECK(servedToWaitingConsumers(*queue) == (std::vector{0, 1, 2}));
        BOOST_CHECK(takenFromWaitingProducers(*queue) == (std::vector{0, 1, 2}));
    }
}

BOOST_AUTO_TEST_CASE(an_unfair_synchronous_queue_serves_the_newest_consumer) {
    SynchronousQueue<int> queue;
    BOOST_CHECK(servedToWaitingConsumers(queue) == (std::vector{2, 1, 0}));
}

BOOST_AUTO_TEST_CASE(a_synchronous_queue_is_empty_even_while_a_producer_waits) {
    SynchronousQueue<int> queue;
    BOOST_CHECK(!queue.offer(1) && !queue.offer(1, 1ms) && queue.remainingCapacity() == 0);
    BOOST_CHECK_THROW(queue.add(1), IllegalStateException);
    Background producer([&] { queue.put(2), queue.put(3), queue.put(4); });
    producer.parked();
    queue.clear();
    BOOST_CHECK(queue.isEmpty() && !queue.peek() && !queue.remove(2) && queue.poll() == 2);
    std::vector<int> sink;
    waitUntil([&] { return queue.drainTo(sink, 1) == 1; });
    BOOST_CHECK(sink == std::vector{3});
    producer.thread.interrupt();
    BOOST_CHECK(producer.throws<InterruptedException>() && !queue.poll());
}

BOOST_AUTO_TEST_CASE(add_calls_an_overridden_offer_and_put_does_not) {
    struct Refusing : LinkedBlockingQueue<int> {
        bool offer(int&& /*item*/) override { return false; }
    } queue;
    BOOST_CHECK_THROW(queue.add(1), IllegalStateException);
    queue.put(2);
    BOOST_CHECK(queue.toArray() == std::vector{2});
}

/// An item whose move constructor throws from the `failingMove`th move on, counting from zero.
struct FragileItem {
    static inline int failingMove = INT_MAX;

    explicit FragileItem(int rank) : value(rank) {}
    FragileItem(FragileItem&& other) : value(other.value) {  // NOLINT(performance-noexcept-move-constructor)
        if (failingMove-- <= 0) throw std::bad_alloc();
    }

    static Duration getDelay() { return 0s; }
    bool operator<(const FragileItem& other) const { return value < other.value; }

    int value;
};

BOOST_AUTO_TEST_CASE(an_item_stays_at_the_head_if_its_move_throws_in_take_or_poll) {
    LinkedBlockingQueue<FragileItem> linked;
    ArrayBlockingQueue<FragileItem> fair(2, true);
    LinkedBlockingDeque<FragileItem> deque;
    PriorityBlockingQueue<FragileItem> priority;
    DelayQueue<FragileItem> delay;
    for (BlockingQueue<FragileItem>* queue :
         std::array<BlockingQueue<FragileItem>*, 5>{&linked, &fair, &deque, &priority, &delay}) {
        for (int round = 0; round < 12; ++round) {
            queue->put(FragileItem(1));
            queue->put(FragileItem(2));
            FragileItem::failingMove = round / 3;
            int value = 0;
            const auto failure = detail::tryInvoke([&] {
                value = round % 3 == 0   ? queue->take().value
                        : round % 3 == 1 ? queue->poll()->value
                                         : queue->poll(1h)->value;
            });
            FragileItem::failingMove = INT_MAX;
            BOOST_REQUIRE_EQUAL(queue->size(), failure ? 2 : 1);
            BOOST_TEST((failure ? queue->take().value : value) == 1);
            BOOST_TEST(queue->take().value == 2);
        }
    }
}

BOOST_AUTO_TEST_SUITE_END()
