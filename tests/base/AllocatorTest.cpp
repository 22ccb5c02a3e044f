#include "support/Checks.hpp"

#include <algorithm>
#include <random>

BOOST_FIXTURE_TEST_SUITE(AllocatorTest, support::ExpectsNoReports)

using namespace juc;
using namespace support;

BOOST_AUTO_TEST_CASE(a_few_surviving_futures_keep_little_memory) {
    const auto pool = Executors::newFixedThreadPool(1);
    std::vector<Future<int>> futures(rounds(600'000));
    std::vector<Future<int>> survivors;
    checkMemoryStaysFlat([&] {
        for (Future<int>& future : futures) future = pool->submit([] { return 1; });
        pool->close();
        for (std::size_t index = 0; index < futures.size(); index += 6000) survivors.push_back(futures[index]);
        std::fill(futures.begin(), futures.end(), Future<int>());
    });
    for (const Future<int>& survivor : survivors) BOOST_TEST(survivor.get() == 1);
}

// Tasks that are freed in random order leave blocks of many slabs in each worker's cache.
BOOST_AUTO_TEST_CASE(idle_workers_keep_no_blocks_of_a_burst) {
    constexpr int workerCount = 16;
    for (const auto& queue :
         std::array<ThreadPoolExecutor::Queue, 2>{std::make_shared<LinkedBlockingQueue<Runnable>>(),
                                                  std::make_shared<LinkedBlockingDeque<Runnable>>()}) {
        CountDownLatch allRunning(workerCount);
        LinkedBlockingQueue<Thread> workers;
        std::vector<Runnable> tasks(rounds(320'000));
        ThreadPoolExecutor pool(workerCount, workerCount, 0s, queue);
        pool.prestartAllCoreThreads();
        checkMemoryStaysFlat([&] {
            for (Runnable& task : tasks) task = [payload = std::array<char, 100>()] { static_cast<void>(payload); };
            std::shuffle(tasks.begin(), tasks.end(), std::mt19937(1));
            for (std::size_t first = 0; first < workerCount; ++first) {
                pool.execute([&, first] {
                    allRunning.countDown();
                    allRunning.await();
                    for (std::size_t index = first; index < tasks.size(); index += workerCount)
                        tasks[index] = nullptr;
                    workers.add(Thread::currentThread());
                });
            }
            for (int index = 0; index < workerCount; ++index) waitUntilParked(workers.take());
        });
    }
}

BOOST_AUTO_TEST_SUITE_END()
