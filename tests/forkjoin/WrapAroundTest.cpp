#include "executor/ControlWord.hpp"
#include "forkjoin/WorkQueue.hpp"
#include "support/Tasks.hpp"

// Counters and indexes at their limits. Counting that far takes minutes, so each test starts them just below.
BOOST_FIXTURE_TEST_SUITE(WrapAroundTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;
using detail::ControlWord;
using detail::RunState;
using Segments = detail::SegmentQueue<int>;

/// Defines `name(object)`, which gives a private member. An explicit instantiation is allowed to name one.
#define EXPOSE(name, Class, member)                                    \
    auto& name(std::add_lvalue_reference_t<Class> object);             \
    template <auto Member>                                             \
    struct name##Exposer {                                             \
        friend auto& name(std::add_lvalue_reference_t<Class> object) { \
            return object.*Member;                                     \
        }                                                              \
    };                                                                 \
    template struct name##Exposer<&Class::member>

EXPOSE(wordOf, ControlWord, word_);
EXPOSE(headOf, Segments, head_);
EXPOSE(tailOf, Segments, tail_);

constexpr std::array boundaries{std::int64_t{1} << 31, std::int64_t{1} << 32};

BOOST_AUTO_TEST_CASE(the_most_workers_leave_the_run_state_alone) {
    ControlWord probe;
    BOOST_REQUIRE(probe.tryReserveWorker(probe.load()));
    const std::uint64_t oneStarting = wordOf(probe).load();

    constexpr int most = ControlWord::mostWorkers;
    ControlWord control;
    wordOf(control).store(oneStarting * (most - 1));
    BOOST_REQUIRE(control.tryReserveWorker(control.load()));
    BOOST_CHECK(control.load().workers() == most && control.load().isRunning() &&
                !control.load().hasStartedWorker());
    control.confirmWorker();
    for (const RunState state : {RunState::SHUTDOWN, RunState::STOP, RunState::TIDYING, RunState::TERMINATED}) {
        control.advanceTo(state);
        BOOST_CHECK(control.load().state() == state && control.load().workers() == most &&
                    control.load().hasStartedWorker());
    }
    control.retireWorker();
    control.cancelReservation();
    BOOST_CHECK(control.load().workers() == most - 2 && control.load().state() == RunState::TERMINATED &&
                !control.load().hasStartedWorker());
}

BOOST_AUTO_TEST_CASE(a_linked_queue_keeps_its_order_size_and_bound_as_its_indexes_outgrow_32_bits) {
    constexpr int capacity = 100;
    for (const std::int64_t boundary : boundaries) {
        Segments queue(capacity);
        headOf(queue).index.store(static_cast<std::uint64_t>(boundary - 150));
        tailOf(queue).index.store(static_cast<std::uint64_t>(boundary - 150));
        for (int next = 0, expected = 0; expected < 400;) {
            for (int item = next; queue.tryPush(item);) item = ++next;
            BOOST_REQUIRE(queue.size() == capacity && next == expected + capacity);
            BOOST_REQUIRE(queue.extractIf([&](int item) { return item == expected + 1; }, 1).size() == 1);
            BOOST_REQUIRE(queue.tryPop() == expected);
            expected += 2;
        }
        BOOST_CHECK(std::cmp_greater(headOf(queue).index.load(), boundary) && queue.size() == capacity - 2);
    }
}

#ifndef JUC_TESTS_SEE_ONLY_EXPORTS

EXPOSE(topOf, detail::WorkDeque, top_);
EXPOSE(baseOf, detail::WorkDeque, base_);

struct Leaf : RecursiveTask<Thread> {
    Thread compute() override { return ++runs, Thread::currentThread(); }

    std::atomic<int> runs = 0;
};

using Leaves = std::vector<std::shared_ptr<Leaf>>;

/// On the only worker of a pool, forks enough tasks to grow its deque, half of them on each side of `boundary`.
Leaves forkAcross(std::int64_t boundary) {
    constexpr int count = 600;
    detail::WorkDeque& deque = detail::WorkQueue::current->deque;
    baseOf(deque).store(boundary - count / 2);
    topOf(deque).store(boundary - count / 2);
    Leaves leaves(count);
    for (auto& leaf : leaves) (leaf = make<Leaf>())->fork();
    return leaves;
}

BOOST_AUTO_TEST_CASE(a_joiner_finds_its_forks_though_a_task_keeps_only_32_bits_of_its_place) {
    for (const std::int64_t boundary : boundaries) {
        for (const bool newestFirst : {false, true}) {
            ForkJoinPool pool(1);
            const auto joinAll = [&] {
                Leaves leaves = forkAcross(boundary);
                if (newestFirst) std::ranges::reverse(leaves);
                const bool ranHere = std::ranges::all_of(
                    leaves, [](const auto& leaf) { return leaf->join() == Thread::currentThread(); });
                return ranHere && ForkJoinTask::getQueuedTaskCount() == 0;
            };
            BOOST_CHECK(pool.submit(joinAll).get() && pool.getPoolSize() == 1);
        }
    }
}

BOOST_AUTO_TEST_CASE(thieves_take_each_fork_once_as_the_indexes_outgrow_32_bits) {
    for (const std::int64_t boundary : boundaries) {
        ForkJoinPool pool(1);
        const auto leaveToThieves = [&] {
            Leaves leaves = forkAcross(boundary);
            pool.setParallelism(3);
            (leaves.emplace_back(make<Leaf>()))->fork();
            waitUntil([&] { return std::ranges::all_of(leaves, &ForkJoinTask::isDone); });
            return std::pair(leaves, baseOf(detail::WorkQueue::current->deque).load());
        };
        const auto [leaves, base] = pool.submit(leaveToThieves).get();
        pool.close();
        BOOST_CHECK(base > boundary && pool.getQueuedTaskCount() == 0);
        BOOST_CHECK(std::ranges::all_of(leaves, [](const auto& leaf) { return leaf->runs == 1; }));
    }
}

#endif

BOOST_AUTO_TEST_SUITE_END()
