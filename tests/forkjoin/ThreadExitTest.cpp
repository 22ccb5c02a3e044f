#include "support/Tasks.hpp"

#include <boost/thread/exceptions.hpp>

#include <pthread.h>

// Fork/join tasks and stages that end by Boost's interruption, or by ending their thread.
BOOST_FIXTURE_TEST_SUITE(ThreadExitTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

struct Kind {
    const char* name;  // a part of the failure's message
    void (*body)();
};

const std::vector<Kind> kinds{{"thread_interrupted", [] { throw boost::thread_interrupted(); }},
                              {"pthread_exit", [] { pthread_exit(nullptr); }}};

struct Action : RecursiveAction {
    explicit Action(void (*function)()) : body(function) {}
    void compute() override { body(); }

    void (*body)();
};

CONTRACT_TEST(the_future_ends_and_a_fork_join_pool_keeps_its_parallelism, kinds) {
    ForkJoinPool pool(2);
    CHECK_THROWS_SAYING(pool.submit(kind.body).get(), ExecutionException, kind.name);
    CHECK_THROWS_SAYING(pool.submit(make<Action>(kind.body)).get(), ExecutionException, kind.name);
    CountDownLatch both(2);
    const auto meet = [&] { return both.countDown(), both.await(60s); };
    for (const auto& met : pool.invokeAll(std::vector(2, meet))) BOOST_CHECK(met.get());
}

CONTRACT_TEST(a_stage_fails_and_its_dependents_fire, kinds) {
    const auto pool = Executors::newFixedThreadPool(1);
    CHECK_THROWS_SAYING(CompletableFuture<>::runAsync(kind.body, *pool).thenRun(doNothing).join(),
                        CompletionException, kind.name);
    CHECK_THROWS_SAYING(CompletableFuture<>().completeAsync(kind.body, *pool).thenRun(doNothing).join(),
                        CompletionException, kind.name);
    BOOST_CHECK_NO_THROW(pool->submit(doNothing).get());
}

BOOST_AUTO_TEST_SUITE_END()
