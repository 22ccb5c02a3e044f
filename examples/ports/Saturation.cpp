// A thumbnail service under a burst: its pool fills the core, then the queue, then grows, then refuses.
// It shrinks once idle, and the same burst is replayed under each standard rejection policy.
#include <juc/juc.hpp>

#include "Java.hpp"

#include <algorithm>
#include <atomic>
#include <functional>

using namespace juc;

constexpr int CAPACITY = 6;  // four threads and two queue slots
constexpr std::int64_t KEEP_ALIVE_MILLIS = 60;

std::string sizes(const ThreadPoolExecutor& pool) {
    return concat({"pool=", pool.getPoolSize(), " queue=", pool.getQueue().size()});
}

void pass(const CountDownLatch& gate) {
    try {
        gate.await();
    } catch (const InterruptedException&) {
        Thread::currentThread().interrupt();
    }
}

void waitUntil(const std::function<bool()>& condition) {
    while (!condition()) {
        Thread::sleep(1);
    }
}

ThreadPoolExecutor newPool(RejectedExecutionHandler policy) {
    return ThreadPoolExecutor(2, 4, KEEP_ALIVE_MILLIS, TimeUnit::MILLISECONDS,
                              make<ArrayBlockingQueue<Runnable>>(2), std::move(policy));
}

void growAndShrink() {
    CountDownLatch gate(1);
    LinkedBlockingQueue<std::string> started;
    // A pool's destructor waits for its tasks, so it is declared after the locals that they use.
    ThreadPoolExecutor pool = newPool(ThreadPoolExecutor::AbortPolicy());
    for (int id = 1; id <= CAPACITY + 1; id++) {
        int queuedBefore = pool.getQueue().size();
        try {
            pool.execute([&] {
                started.add(Thread::currentThread().getName());
                pass(gate);
            });
            std::string fate = pool.getQueue().size() > queuedBefore ? "queued" : "on " + started.take();
            println({"task ", id, " ", fate, ": ", sizes(pool)});
        } catch (const RejectedExecutionException&) {
            println({"task ", id, " rejected: ", sizes(pool), " active=", pool.getActiveCount()});
        }
    }

    std::int64_t openedAt = nanoTime();
    gate.countDown();
    waitUntil([&] { return pool.getCompletedTaskCount() == CAPACITY && pool.getPoolSize() <= 2; });
    bool lingered = nanoTime() - openedAt >= TimeUnit::MILLISECONDS.toNanos(KEEP_ALIVE_MILLIS);
    println(
        {"idle: ", sizes(pool), " largest=", pool.getLargestPoolSize(), " waited out the keep-alive=", lingered});

    pool.allowCoreThreadTimeOut(true);
    waitUntil([&] { return pool.getPoolSize() == 0; });
    println({"core threads may time out: ", sizes(pool), " completed=", pool.getCompletedTaskCount()});
    pool.shutdown();
}

void overflow(const std::string& label, RejectedExecutionHandler policy) {
    CountDownLatch gate(1);
    LinkedBlockingQueue<int> finished;
    std::atomic<bool> ranOnCaller = false;
    ThreadPoolExecutor pool = newPool(std::move(policy));
    for (int id = 1; id <= CAPACITY; id++) {
        pool.execute([&, id] {
            pass(gate);
            finished.add(id);
        });
    }

    Thread caller = Thread::currentThread();
    bool threw = false;
    try {
        pool.execute([&, caller] {
            ranOnCaller = Thread::currentThread() == caller;
            finished.add(CAPACITY + 1);
        });
    } catch (const RejectedExecutionException&) {
        threw = true;
    }
    gate.countDown();
    pool.shutdown();
    pool.awaitTermination(10, TimeUnit::SECONDS);

    std::vector<int> ran;
    finished.drainTo(ran);
    std::sort(ran.begin(), ran.end());
    println({label, ": ran=", ran, " threw=", threw, " on caller=", ranOnCaller.load()});
}

int main() {
    growAndShrink();
    overflow("abort", ThreadPoolExecutor::AbortPolicy());
    overflow("caller runs", ThreadPoolExecutor::CallerRunsPolicy());
    overflow("discard", ThreadPoolExecutor::DiscardPolicy());
    overflow("discard oldest", ThreadPoolExecutor::DiscardOldestPolicy());
}
