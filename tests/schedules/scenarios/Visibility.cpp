// The happens-before edges that docs/guarantees.md promises and that no other scenario checks.

#include "Scenario.hpp"

namespace schedules {

SCENARIO(happens_before) {
    const Plain data;
    const auto use = [&] { data.touch(); };
    const auto pool = oneIn(2)   ? std::shared_ptr<ExecutorService>(Executors::newFixedThreadPool(2))
                      : oneIn(2) ? std::shared_ptr<ExecutorService>(Executors::newScheduledThreadPool(2))
                                 : Executors::newWorkStealingPool(2);
    pool->execute(dawdle);
    use();
    switch (below(7)) {
        case 0:
            pool->execute(use);
            pool->close();
            break;
        case 1:
            pool->invokeAll(std::vector{use});
            break;
        case 2:
            CompletableFuture<>::runAsync(use, *pool).thenRun(use).thenRunAsync(use, *pool).join();
            break;
        case 3: {
            const auto future = pool->submit(use);
            while (!future.isDone()) detail::platform::yield();
            break;
        }
        case 4: {
            Semaphore done(0);
            pool->execute([&] { use(), done.release(); });
            done.acquire();
            break;
        }
        case 5: {
            CyclicBarrier barrier(2, use);
            const auto other = pool->submit([&] { use(), barrier.await(); });
            barrier.await();
            use();
            other.get();
            break;
        }
        default:
            Actors().add(use);
    }
    use();
}

}  // namespace schedules
