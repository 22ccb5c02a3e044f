#include "support/Support.hpp"

#include <boost/make_shared.hpp>

#include <map>
#include <random>
#include <set>
#include <unordered_set>

// What the contract suite leaves out: the orders of PriorityBlockingQueue, LinkedBlockingDeque and DelayQueue.
BOOST_AUTO_TEST_SUITE(OrderedQueuesTest)

using namespace juc;
using namespace support;
using Clock = std::chrono::steady_clock;

BOOST_AUTO_TEST_CASE(a_priority_queue_agrees_with_a_stable_model) {
    using Item = std::pair<int, int>;  // priority, serial number
    PriorityBlockingQueue<Item> queue([](const Item& left, const Item& right) { return left.first < right.first; });
    std::multimap<int, int> model;
    std::minstd_rand random(1);
    for (int serial = 0; serial < 20'000; ++serial) {
        const auto choice = random() % 100;
        if (choice < 56 || model.empty()) {
            queue.put(*model.emplace(random() % 10, serial));
        } else if (choice < 85) {
            BOOST_REQUIRE(queue.peek() == Item(*model.begin()) && queue.take() == Item(*model.begin()));
            model.erase(model.begin());
        } else if (choice < 99) {
            const auto victim = std::next(model.begin(), static_cast<long>(random() % model.size()));
            BOOST_REQUIRE(queue.remove(*victim));
            model.erase(victim);
        } else {
            const auto matches = [&](const Item& item) { return (item.second + serial) % 7 == 0; };
            BOOST_REQUIRE(queue.removeIf(matches) == (std::erase_if(model, matches) > 0));
        }
    }
    std::vector<Item> rest;
    queue.drainTo(rest);
    BOOST_CHECK(rest == std::vector<Item>(model.begin(), model.end()));
}

BOOST_AUTO_TEST_CASE(a_comparison_that_throws_loses_nothing) {
    bool broken = false;
    PriorityBlockingQueue<std::unique_ptr<int>> queue(11, [&](const auto& left, const auto& right) {
        return broken ? throw std::domain_error("cannot compare") : *left < *right;
    });
    for (const int value : {3, 1, 4, 2}) queue.add(std::make_unique<int>(value));
    broken = true;
    auto refused = std::make_unique<int>(0);
    BOOST_CHECK_THROW(queue.offer(std::move(refused)), std::domain_error);
    BOOST_CHECK_THROW(queue.take(), std::domain_error);
    broken = false;
    BOOST_CHECK(queue.comparator()(refused, std::make_unique<int>(1)));  // NOLINT(bugprone-use-after-move)
    for (const int value : {1, 2, 3, 4}) BOOST_TEST(*queue.take() == value);
}

BOOST_AUTO_TEST_CASE(a_priority_queue_orders_submitted_tasks) {
    struct Job {
        int priority;
        char name;
        std::string* order;

        void run() const { *order += name; }
    };
    const auto urgentFirst = [](const Runnable& left, const Runnable& right) {
        return left.as<Job>()->priority > right.as<Job>()->priority;
    };
    std::string order;
    CountDownLatch gate(1);
    ThreadPoolExecutor pool(1, 1, 0s, std::make_shared<PriorityBlockingQueue<Runnable>>(urgentFirst));
    pool.execute([&] { gate.await(); });
    pool.submit(Job{1, 'c', &order});
    pool.submit(Job{2, 'a', &order});
    pool.execute(Job{1, 'd', &order});
    pool.submit(Job{2, 'b', &order});
    gate.countDown();
    pool.close();
    BOOST_TEST(order == "abcd");
}

BOOST_AUTO_TEST_CASE(a_deque_works_at_both_ends) {
    LinkedBlockingDeque<int> deque(7);
    const int one = 1;
    deque.addLast(2);
    deque.putFirst(one);
    deque.putLast(one);
    deque.push(0);
    BOOST_CHECK(deque.offerLast(3, 1, TimeUnit::SECONDS) && deque.offerFirst(-1, 1s) && deque.offerLast(one));
    BOOST_CHECK(!deque.offerFirst(9) && !deque.offerLast(9, 1ms));
    BOOST_CHECK_THROW(deque.addFirst(9), IllegalStateException);
    BOOST_CHECK(deque.removeLastOccurrence(1) && deque.removeFirstOccurrence(1) && !deque.removeLastOccurrence(9));
    BOOST_CHECK(deque.toArray() == std::vector({-1, 0, 2, 1, 3}));
    BOOST_CHECK(deque.peekFirst() == -1 && deque.peekLast() == 3 && deque.getFirst() == -1 && deque.getLast() == 3);
    BOOST_CHECK(deque.takeLast() == 3 && deque.pop() == -1 && deque.pollLast(1s) == 1 && deque.takeFirst() == 0);
    BOOST_CHECK(deque.removeLast() == 2 && !deque.pollFirst() && !deque.pollFirst(1, TimeUnit::MILLISECONDS));
    BOOST_CHECK_THROW(deque.getLast(), NoSuchElementException);
}

BOOST_AUTO_TEST_CASE(a_waiting_producer_keeps_its_end) {
    LinkedBlockingDeque<std::unique_ptr<int>> deque(2);
    deque.add(std::make_unique<int>(1));
    deque.add(std::make_unique<int>(2));
    Background producer([&] { deque.putFirst(std::make_unique<int>(0)); });
    producer.parked();
    BOOST_TEST(*deque.takeLast() == 2);
    BOOST_TEST(*deque.take() == 0);
}

BOOST_AUTO_TEST_CASE(an_interrupted_thread_can_still_put_where_java_lets_it) {
    LinkedBlockingDeque<int> deque;
    PriorityBlockingQueue<int> heap(std::vector{2, 3});
    Thread::currentThread().interrupt();
    deque.put(1);
    heap.put(deque.take());
    BOOST_CHECK_THROW(heap.take(), InterruptedException);
    BOOST_TEST(heap.take() == 1);
}

struct Alarm {
    Clock::time_point due;
    int id;

    Duration getDelay() const { return due - Clock::now(); }
};

BOOST_AUTO_TEST_CASE(a_delay_queue_gives_out_only_what_is_due) {
    DelayQueue<Alarm> queue;
    const auto now = Clock::now();
    queue.put({now + 1h, 3});
    BOOST_CHECK(!queue.poll() && !queue.poll(1ms) && queue.peek()->id == 3 && queue.size() == 1);
    queue.put({now - 1s, 2});
    queue.put({now - 2s, 1});
    std::vector<Alarm> due;
    BOOST_REQUIRE(queue.drainTo(due) == 2);
    BOOST_CHECK(due[0].id == 1 && due[1].id == 2);
    queue.clear();
    BOOST_CHECK(queue.isEmpty() && queue.remainingCapacity() == INT_MAX);
}

BOOST_AUTO_TEST_CASE(an_earlier_item_wakes_the_takers_and_none_is_early) {
    DelayQueue<Alarm> queue(std::vector<Alarm>{{Clock::now() + 1h, 0}});
    const auto takeOnTime = [&] {
        const Alarm alarm = queue.take();
        return Clock::now() >= alarm.due ? alarm.id : 0;
    };
    Background first(takeOnTime);
    Background second(takeOnTime);
    Background third(takeOnTime);
    first.parked();
    second.parked();
    third.parked();
    for (const int id : {1, 2, 4}) queue.put({Clock::now() + 5ms, id});
    BOOST_TEST(first.result.get() + second.result.get() + third.result.get() == 7);
}

BOOST_AUTO_TEST_CASE(a_delay_that_throws_loses_no_item_and_strands_no_taker) {
    struct Moody {
        Duration getDelay() const { return ++*calls == throwsAt ? throw std::out_of_range("boom") : Duration(); }

        int throwsAt;
        std::shared_ptr<int> calls = std::make_shared<int>(0);
    };
    DelayQueue<Moody> queue;
    queue.put({0});
    queue.put({2});  // when the first has just been taken
    BOOST_TEST(queue.take().throwsAt == 0);
    BOOST_TEST(queue.take().throwsAt == 2);

    const auto takeOrFail = [&] { return detail::tryInvoke([&] { queue.take(); }) ? 0 : 1; };
    Background first(takeOrFail);
    Background second(takeOrFail);
    first.parked();
    second.parked();
    queue.put({2});  // on the taker that is woken for it
    BOOST_TEST(first.result.get() + second.result.get() == 1);
}

BOOST_AUTO_TEST_CASE(a_delay_queue_takes_javas_methods_through_a_pointer) {
    struct Lease {
        int rank;

        static std::int64_t getDelay(TimeUnit unit) { return unit.convert(-1, TimeUnit::SECONDS); }
        int compareTo(const Lease& other) const { return rank - other.rank; }
    };
    DelayQueue<std::shared_ptr<Lease>> queue;
    for (const int rank : {2, 1, 3}) queue.add(std::make_shared<Lease>(Lease{rank}));
    BOOST_CHECK_THROW(queue.add(nullptr), NullPointerException);
    for (const int rank : {1, 2, 3}) BOOST_TEST(queue.take()->rank == rank);
}

struct RankedByLess {
    bool operator<(const RankedByLess& other) const { return rank < other.rank; }
    Duration getDelay() const { return {}; }
    int rank;
};

struct RankedByCompareTo {
    int compareTo(const RankedByCompareTo& other) const { return rank - other.rank; }
    int rank;
};

template <template <class> class Queue>
void checkOrdersPointees(auto makePointer) {
    using Pointer = decltype(makePointer(0));
    Queue<Pointer> queue;
    for (const int rank : {3, 1, 4, 0, 2}) queue.put(makePointer(rank));
    BOOST_CHECK_THROW(queue.put(Pointer()), NullPointerException);
    for (int expected = 0; expected < 5; ++expected) BOOST_TEST(queue.take()->rank == expected);
}

BOOST_AUTO_TEST_CASE(pointers_are_ordered_by_their_pointees) {
    std::array<RankedByLess, 5> descending{{{4}, {3}, {2}, {1}, {0}}};
    const auto getRawPointer = [&](int rank) { return &descending.at(static_cast<std::size_t>(4 - rank)); };
    checkOrdersPointees<PriorityBlockingQueue>(getRawPointer);
    checkOrdersPointees<DelayQueue>(getRawPointer);
    checkOrdersPointees<PriorityBlockingQueue>(
        [](int rank) { return std::make_unique<RankedByCompareTo>(RankedByCompareTo{rank}); });
    checkOrdersPointees<PriorityBlockingQueue>(
        [](int rank) { return boost::make_shared<RankedByLess>(RankedByLess{rank}); });

    PriorityBlockingQueue<RankedByLess*> withCapacity(11);
    withCapacity.addAll({getRawPointer(1), getRawPointer(0)});
    BOOST_TEST(withCapacity.take()->rank == 0);
}

BOOST_AUTO_TEST_CASE(an_order_that_would_be_wrong_does_not_compile) {
    struct Unordered {};
    using Pointer = std::shared_ptr<Unordered>;
    static_assert(!std::is_default_constructible_v<PriorityBlockingQueue<Pointer>>);
    static_assert(!std::is_constructible_v<PriorityBlockingQueue<Pointer>, int>);
    static_assert(!std::is_constructible_v<PriorityBlockingQueue<Pointer>, std::vector<Pointer>>);
    static_assert(!std::is_default_constructible_v<PriorityBlockingQueue<const char*>>);
    static_assert(!std::is_default_constructible_v<PriorityBlockingQueue<std::shared_ptr<void>>>);

    const auto subtract = [](int left, int right) { return left - right; };
    static_assert(!std::is_constructible_v<PriorityBlockingQueue<int>, decltype(subtract)>);
    static_assert(!std::is_constructible_v<PriorityBlockingQueue<int>, int, decltype(subtract)>);
    PriorityBlockingQueue<int> queue(11, [&](int left, int right) { return subtract(left, right) > 0; });
    queue.addAll({1, 3, 2});
    BOOST_TEST(queue.take() == 3);
}

struct CountedKey {
    bool operator==(const CountedKey& other) const { return ++comparisonCount, value == other.value; }
    bool operator<(const CountedKey& other) const { return ++comparisonCount, value < other.value; }
    std::size_t operator()(const CountedKey& key) const { return static_cast<std::size_t>(key.value); }

    static inline int comparisonCount = 0;
    int value = 0;
};

template <class Set>
void checkBulkOperationsUseLookup(BlockingQueue<CountedKey>&& queue, int maxComparisonsPerItem) {
    constexpr int itemCount = 2000;
    Set evenKeys;
    for (int value = 0; value < itemCount; ++value) {
        queue.put(CountedKey{value});
        if (value % 2 == 0) evenKeys.insert({CountedKey{value}, CountedKey{value}});
    }
    CountedKey::comparisonCount = 0;
    BOOST_CHECK(queue.containsAll(evenKeys) && queue.retainAll(evenKeys) && queue.size() == itemCount / 2);
    queue.put(CountedKey{2});  // a duplicate does not make up for a missing key
    BOOST_CHECK(queue.remove(CountedKey{0}) && !queue.containsAll(evenKeys));
    BOOST_CHECK(queue.removeAll(evenKeys) && queue.isEmpty());
    BOOST_TEST(CountedKey::comparisonCount <= maxComparisonsPerItem * itemCount);
}

BOOST_AUTO_TEST_CASE(bulk_operations_use_the_lookup_of_a_set) {
    using HashSet = std::unordered_set<CountedKey, CountedKey>;
    checkBulkOperationsUseLookup<HashSet>(LinkedBlockingDeque<CountedKey>(), 10);
    checkBulkOperationsUseLookup<HashSet>(PriorityBlockingQueue<CountedKey>(), 10);
    checkBulkOperationsUseLookup<std::multiset<CountedKey>>(LinkedBlockingDeque<CountedKey>(), 100);
}

BOOST_AUTO_TEST_CASE(removing_the_last_item_after_its_priority_has_changed_keeps_the_others) {
    PriorityBlockingQueue<std::shared_ptr<int>> queue;
    const auto first = std::make_shared<int>(1);
    const auto last = std::make_shared<int>(2);
    queue.addAll({first, last});
    *last = 0;
    BOOST_CHECK(queue.remove(last));
    BOOST_CHECK(queue.poll() == first);
}

BOOST_AUTO_TEST_SUITE_END()
