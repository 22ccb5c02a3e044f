#include "queue/MinimalQueue.hpp"
#include "support/Tasks.hpp"

#include <deque>

// What every BlockingQueue does. Items are added in ascending order, so the contract fits a priority queue too.
BOOST_AUTO_TEST_SUITE(QueueContractTest)

using namespace juc;
using namespace support;

using Queue = BlockingQueue<int>;
using Items = std::vector<int>;

enum Trait : unsigned {
    STORES = 1,    // it holds items
    BOUNDED = 2,   // it holds no more than its capacity
    BUILT_IN = 4,  // it wakes its waiters, and knows its capacity
    HEAP = 8,      // its snapshots are in no order
};

struct Kind {
    const char* name;
    unsigned traits;
    Queue* (*create)(int capacity);

    std::unique_ptr<Queue> make(int capacity = 10'000) const { return std::unique_ptr<Queue>(create(capacity)); }

    std::unique_ptr<Queue> with(const Items& items, int capacity = 10'000) const {
        auto queue = make(capacity);
        queue->addAll(items);
        return queue;
    }

    Items snapshot(const Queue& queue) const {
        Items items = queue.toArray();
        if ((traits & HEAP) != 0) std::ranges::sort(items);
        return items;
    }
};

constexpr unsigned ALL = STORES | BOUNDED | BUILT_IN;

const std::vector<Kind> kinds{
    {"unbounded linked", STORES | BUILT_IN, [](int) -> Queue* { return new LinkedBlockingQueue<int>; }},
    {"linked", ALL, [](int room) -> Queue* { return new LinkedBlockingQueue<int>(room); }},
    {"array", ALL, [](int room) -> Queue* { return new ArrayBlockingQueue<int>(room); }},
    {"fair array", ALL, [](int room) -> Queue* { return new ArrayBlockingQueue<int>(room, true); }},
    {"synchronous", BUILT_IN, [](int) -> Queue* { return new SynchronousQueue<int>; }},
    {"fair synchronous", BUILT_IN, [](int) -> Queue* { return new SynchronousQueue<int>(true); }},
    {"deque", ALL, [](int room) -> Queue* { return new LinkedBlockingDeque<int>(room); }},
    {"priority", STORES | BUILT_IN | HEAP, [](int) -> Queue* { return new PriorityBlockingQueue<int>; }},
    {"user-written", STORES | BOUNDED, [](int room) -> Queue* { return new MinimalQueue(room); }},
};

std::vector<Kind> kindsWith(unsigned traits) {
    std::vector<Kind> found = kinds;
    std::erase_if(found, [=](const Kind& kind) { return (kind.traits & traits) != traits; });
    BOOST_REQUIRE(!found.empty());
    return found;
}

CONTRACT_TEST(a_new_queue_is_empty, kinds) {
    const auto queue = kind.make();
    Items sink;
    BOOST_CHECK(queue->isEmpty() && queue->size() == 0 && queue->toArray().empty());
    BOOST_CHECK(!queue->poll() && !queue->peek() && !queue->contains(1) && !queue->remove(1));
    BOOST_CHECK(queue->drainTo(sink) == 0);
    BOOST_CHECK(queue->waitsInterruptibly() == ((kind.traits & BUILT_IN) != 0));
    CHECK_THROWS_SAYING(queue->remove(), NoSuchElementException, "empty");
    CHECK_THROWS_SAYING(queue->element(), NoSuchElementException, "empty");
}

CONTRACT_TEST(every_way_of_adding_and_removing_keeps_the_order, kindsWith(STORES)) {
    const auto queue = kind.make();
    const Items copied{5, 6, 7, 8, 9};
    BOOST_CHECK(queue->offer(0) && queue->add(1) && queue->offer(2, 1h) && queue->offer(3, 1, TimeUnit::HOURS));
    queue->put(4);
    BOOST_CHECK(queue->offer(copied[0]) && queue->add(copied[1]) && queue->offer(copied[2], 1h));
    BOOST_CHECK(queue->offer(copied[3], 1, TimeUnit::HOURS));
    queue->put(copied[4]);
    BOOST_CHECK(queue->size() == 10 && !queue->isEmpty() && queue->peek() == 0 && queue->element() == 0);
    BOOST_CHECK(queue->poll() == 0 && queue->take() == 1 && queue->remove() == 2);
    BOOST_CHECK(queue->poll(0s) == 3 && queue->poll(1, TimeUnit::HOURS) == 4);
    BOOST_CHECK(kind.snapshot(*queue) == copied);
}

CONTRACT_TEST(remove_takes_only_the_first_equal_item, kindsWith(STORES)) {
    const auto queue = kind.with({1, 2, 2, 3});
    BOOST_CHECK(queue->remove(2) && !queue->remove(7) && queue->contains(2));
    BOOST_CHECK(kind.snapshot(*queue) == (Items{1, 2, 3}));
}

CONTRACT_TEST(bulk_operations_say_whether_they_changed_it, kindsWith(STORES)) {
    const auto queue = kind.make();
    const auto isEven = [](int item) { return item % 2 == 0; };
    BOOST_CHECK(queue->addAll({1, 2, 3, 4, 5, 6, 7}) && !queue->addAll(Items{}));
    BOOST_CHECK(queue->containsAll({7, 1}) && !queue->containsAll({1, 8}));
    BOOST_CHECK(queue->removeAll({1, 9}) && !queue->removeAll({9}));
    BOOST_CHECK(queue->retainAll({2, 3, 4, 5, 6}) && !queue->retainAll({2, 3, 4, 5, 6}));
    BOOST_CHECK(queue->extractIf(isEven, 0).empty() && queue->extractIf(isEven, 1) == Items{2});
    BOOST_CHECK(queue->removeIf(isEven) && !queue->removeIf(isEven) && !queue->anyMatch(isEven));
    BOOST_CHECK(kind.snapshot(*queue) == (Items{3, 5}));
    queue->forEach([&](int item) { queue->add(item + 10); });
    BOOST_CHECK(kind.snapshot(*queue) == (Items{3, 5, 13, 15}));
    queue->clear();
    BOOST_CHECK(queue->isEmpty() && queue->offer(1) && queue->take() == 1);
}

CONTRACT_TEST(drain_appends_up_to_its_limit, kindsWith(STORES)) {
    const auto queue = kind.with({1, 2, 3});
    Items sink{0};
    BOOST_CHECK(queue->drainTo(sink, 0) == 0 && queue->drainTo(sink, -1) == 0);
    BOOST_CHECK(queue->drainTo(sink, 2) == 2 && queue->drainTo(sink) == 1);
    BOOST_CHECK(sink == (Items{0, 1, 2, 3}));
}

CONTRACT_TEST(a_predicate_that_throws_loses_nothing, kindsWith(STORES | BUILT_IN)) {
    const auto queue = kind.with({1, 2, 3});
    BOOST_CHECK_THROW(queue->removeIf([](int item) { return item < 3 || failWithBoom() > 0; }), std::out_of_range);
    BOOST_CHECK(kind.snapshot(*queue) == (Items{1, 2, 3}));
}

CONTRACT_TEST(a_full_queue_refuses, kindsWith(STORES | BOUNDED)) {
    const auto queue = kind.with({1, 2}, 2);
    const auto start = std::chrono::steady_clock::now();
    BOOST_CHECK(!queue->offer(3) && !queue->offer(3, 5ms) && !queue->offer(3, std::chrono::seconds::min()));
    BOOST_CHECK(std::chrono::steady_clock::now() - start >= 5ms);
    CHECK_THROWS_SAYING(queue->add(3), IllegalStateException, "full");
    BOOST_CHECK(queue->take() == 1 && queue->offer(3) && queue->size() == 2);
}

CONTRACT_TEST(remaining_capacity_follows_the_size, kindsWith(ALL)) {
    const auto queue = kind.with({1, 2}, 5);
    BOOST_CHECK(queue->remainingCapacity() == 3 && queue->remove(2) && queue->remainingCapacity() == 4);
}

CONTRACT_TEST(a_timed_poll_never_gives_up_early, kinds) {
    const auto queue = kind.make();
    const auto start = std::chrono::steady_clock::now();
    BOOST_CHECK(!queue->poll(0s) && !queue->poll(-1h) && !queue->poll(5.5ms));
    BOOST_CHECK(std::chrono::steady_clock::now() - start >= 5.5ms);
}

CONTRACT_TEST(a_waiting_consumer_gets_the_next_item, kinds) {
    const auto queue = kind.make();
    const std::vector<std::function<std::optional<int>()>> waits{
        [&] { return queue->take(); }, [&] { return queue->poll(std::chrono::seconds::max()); },
        [&] { return queue->poll(std::chrono::nanoseconds::max() - 1ns); }, [&] { return queue->poll(1h); }};
    for (const auto& wait : waits) {
        Background consumer(wait);
        consumer.parked();
        BOOST_CHECK(queue->offer(7) && consumer.result.get() == 7);
    }
}

CONTRACT_TEST(every_way_of_making_room_admits_a_waiting_producer, kindsWith(STORES | BOUNDED)) {
    Items sink;
    const std::vector<std::function<void(Queue&)>> removals{
        [](Queue& queue) { queue.take(); }, [](Queue& queue) { queue.poll(); },
        [](Queue& queue) { queue.remove(1); }, [](Queue& queue) { queue.clear(); },
        [&](Queue& queue) { queue.drainTo(sink, 1); }};
    for (const auto& removal : removals) {
        const auto queue = kind.with({1}, 1);
        Background producer([&] { return queue->offer(2, std::chrono::seconds::max()); });
        producer.parked();
        removal(*queue);
        BOOST_CHECK(producer.result.get() && kind.snapshot(*queue) == Items{2});
    }
}

CONTRACT_TEST(room_for_several_admits_several, kindsWith(STORES | BOUNDED)) {
    const auto queue = kind.with({1, 2, 3}, 3);
    std::deque<Background<void>> producers;
    for (int index = 0; index < 3; ++index) producers.emplace_back([&] { queue->put(4); }).parked();
    queue->clear();
    producers.clear();
    BOOST_CHECK(kind.snapshot(*queue) == (Items{4, 4, 4}));
}

CONTRACT_TEST(several_items_reach_several_sleeping_consumers, kinds) {
    const auto queue = kind.make();
    std::deque<Background<int>> consumers;
    for (int index = 0; index < 6; ++index) consumers.emplace_back([&] { return queue->take(); }).parked();
    for (int item = 1; item <= 6; ++item) BOOST_CHECK(queue->offer(item));
    int sum = 0;
    for (auto& consumer : consumers) sum += consumer.result.get();
    BOOST_CHECK_EQUAL(sum, 21);
}

void checkInterruptible(const std::function<void()>& wait) {
    Background waiter([&] { return messageOf<InterruptedException>(wait) + (Thread::interrupted() ? "!" : "."); });
    waiter.parked().thread.interrupt();
    BOOST_CHECK(says(waiter.result.get(), "interrupted."));
}

CONTRACT_TEST(an_interrupt_ends_a_wait_for_an_item, kinds) {
    const auto queue = kind.make();
    checkInterruptible([&] { queue->take(); });
    checkInterruptible([&] { queue->poll(1h); });
}

CONTRACT_TEST(an_interrupt_ends_a_wait_for_room, kindsWith(STORES | BOUNDED)) {
    const auto queue = kind.with({1}, 1);
    checkInterruptible([&] { queue->put(2); });
    checkInterruptible([&] { queue->offer(2, 1h); });
    BOOST_CHECK(queue->take() == 1 && queue->isEmpty());
}

CONTRACT_TEST(a_pending_interrupt_stops_only_the_methods_that_can_wait, kindsWith(STORES)) {
    const auto queue = kind.make();
    Thread::currentThread().interrupt();
    BOOST_CHECK(queue->offer(1) && queue->offer(2) && queue->poll() == 1);
    BOOST_CHECK_THROW(queue->poll(1h), InterruptedException);
    BOOST_CHECK(!Thread::interrupted() && queue->size() == 1);
}

CONTRACT_TEST(a_consumer_that_leaves_as_it_is_signalled_strands_no_item, kindsWith(BUILT_IN)) {
    const auto queue = kind.make();
    for (int round = 0; round < rounds(200); ++round) {
        const auto poll = [&](Duration timeout) {
            try {
                return queue->poll(timeout).value_or(0);
            } catch (const InterruptedException&) {
                return 0;
            }
        };
        Background patient([&] { return poll(1h); });
        patient.parked();
        Background leaver([&] { return poll(round % 2 == 0 ? 1h : 1us * round); });
        if (round % 2 == 0) leaver.parked().thread.interrupt();
        stagger(round);
        queue->put(1);
        if (leaver.result.get() == 1) queue->put(1);
        BOOST_REQUIRE(patient.result.get() == 1 && queue->isEmpty());
    }
}

CONTRACT_TEST(under_contention_each_item_leaves_once_and_in_its_producers_order, kindsWith(BUILT_IN)) {
    constexpr int producers = 3;
    for (const int capacity : {2, 1000}) {
        // With little room nearly every item costs a wake-up, which is slow on a busy machine.
        const int total = kind.make(capacity)->remainingCapacity() < 1000 ? 1500 : rounds(15'000);
        const auto queue = kind.make(capacity);
        std::vector<std::atomic<int>> seen(static_cast<std::size_t>(total));
        std::atomic<int> left = total;
        std::atomic<int> faults = 0;
        const auto produce = [&](int first) {
            for (int item = first; item < total; item += producers) {
                if (item % 2 == 0) queue->put(item);
                while (item % 2 != 0 && !queue->offer(item, 20us)) continue;
            }
        };
        const auto consume = [&](bool fromTheMiddle) {
            int turn = 0;
            for (Items last(producers, -1); left > 0;) {
                const int most = fromTheMiddle && ++turn % 16 == 0 && queue->size() <= 1000 ? 2 : 0;
                for (const int item : queue->extractIf([](int any) { return any % 7 == 0; }, most))
                    ++seen[static_cast<std::size_t>(item)], --left;
                const auto item = queue->poll(200us);
                if (!item) continue;
                ++seen[static_cast<std::size_t>(*item)], --left;
                if (std::exchange(last[static_cast<std::size_t>(*item % producers)], *item) > *item) ++faults;
                if ((kind.traits & BOUNDED) != 0 && queue->size() > capacity) ++faults;
            }
        };
        inParallel(6, [&](int index) { index < producers ? produce(index) : consume(index == 5); });
        BOOST_CHECK(faults == 0 && queue->isEmpty() && std::count(seen.begin(), seen.end(), 1) == total);
    }
}

CONTRACT_TEST(a_blocked_producer_is_not_passed_over_by_later_ones, kindsWith(ALL)) {
    const auto queue = kind.with({0}, 1);
    std::deque<Background<void>> producers;
    for (int item = 1; item <= 3; ++item) producers.emplace_back([&, item] { queue->put(item); }).parked();
    BOOST_CHECK((Items{queue->take(), queue->take(), queue->take(), queue->take()}) == (Items{0, 1, 2, 3}));
}

CONTRACT_TEST(the_consumer_of_the_last_item_may_destroy_the_queue_at_once, kindsWith(BUILT_IN)) {
    const auto producers = Executors::newFixedThreadPool(2);
    for (int round = 0; round < rounds(4000); ++round) {
        const auto queue = kind.make(1);
        for (int item = 0; item < 3; ++item) {
            producers->execute([shared = queue.get(), round] {
                if (round % 2 == 0) shared->put(1);
                while (round % 2 != 0 && !shared->offer(1, 1us * (round % 8))) continue;
            });
        }
        stagger(round);
        BOOST_REQUIRE(queue->take() + queue->take() + queue->take() == 3);
    }
}

BOOST_AUTO_TEST_SUITE_END()
