// An upload service that survives a crashed worker and is then stopped in two phases, politely and by force.
// Uploads that never started are handed back, so that the service can save them for its next start.
#include <juc/juc.hpp>

#include "Java.hpp"

#include <atomic>
#include <memory>

using namespace juc;

LinkedBlockingQueue<std::string> started;
LinkedBlockingQueue<std::string> crashes;
Semaphore interrupted(0);
Semaphore rollbacks(0);

struct NamedThreadFactory {
    const std::string prefix;
    std::atomic<int> created = 0;

    explicit NamedThreadFactory(std::string prefix) : prefix(std::move(prefix)) {}

    Thread newThread(Runnable body) {
        Thread thread(std::move(body), concat({prefix, "-", ++created}));
        thread.setUncaughtExceptionHandler([](const Thread& dying, const std::exception_ptr& error) {
            crashes.add(dying.getName() + " died: " + getMessage(error));
        });
        return thread;
    }
};

// Waits on a peer that never answers. Once interrupted, it still has to roll back before it ends.
struct Upload {
    std::string file;

    explicit Upload(std::string file) : file(std::move(file)) {}

    void run() const {
        started.add(file + " started on " + Thread::currentThread().getName());
        try {
            CountDownLatch(1).await();
        } catch (const InterruptedException&) {
            interrupted.release();
            rollbacks.acquireUninterruptibly();
            Thread::currentThread().interrupt();
        }
    }
};

void report(const std::string& step, const ThreadPoolExecutor& pool) {
    println({step, ": shutdown=", pool.isShutdown(), " terminating=", pool.isTerminating(),
             " terminated=", pool.isTerminated(), " pool=", pool.getPoolSize(), " queue=", pool.getQueue().size()});
}

int main() {
    auto factory = make<NamedThreadFactory>("upload");
    ThreadPoolExecutor pool(2, 2, 0, TimeUnit::SECONDS, make<LinkedBlockingQueue<Runnable>>(), factory);

    pool.execute(Upload("a.csv"));
    println({started.take()});
    pool.execute([] { throw IllegalStateException("corrupt manifest"); });
    println({crashes.take()});
    while (factory->created < 3 || pool.getPoolSize() != 2) {
        Thread::sleep(1);
    }
    pool.execute(Upload("b.csv"));
    println({started.take()});

    // A task passed by shared_ptr keeps its identity; one passed by value is copied.
    std::vector backlog{make<Upload>("c.csv"), make<Upload>("d.csv"), make<Upload>("e.csv")};
    for (const auto& upload : backlog) {
        pool.execute(upload);
    }
    report("serving", pool);

    pool.shutdown();
    report("after shutdown", pool);
    try {
        pool.execute(Upload("late.csv"));
    } catch (const RejectedExecutionException&) {
        println({"late.csv rejected"});
    }
    std::int64_t start = nanoTime();
    bool drained = pool.awaitTermination(100, TimeUnit::MILLISECONDS);
    std::int64_t millis = TimeUnit::NANOSECONDS.toMillis(nanoTime() - start);
    println({"drained in the grace period: ", drained, ", waited all of it: ", millis >= 100,
             ", uploads interrupted: ", interrupted.availablePermits()});

    std::vector<Runnable> unstarted = pool.shutdownNow();
    std::vector<std::string> saved;
    bool sameObjects = unstarted.size() == backlog.size();
    for (std::size_t i = 0; i < unstarted.size(); i++) {
        sameObjects = sameObjects && unstarted[i] == backlog[i];
        saved.push_back(unstarted[i].as<Upload>()->file);
    }
    println({"handed back: ", saved, ", the same objects: ", sameObjects});
    println({"both running uploads interrupted: ", interrupted.tryAcquire(2, 10, TimeUnit::SECONDS)});
    report("after shutdownNow", pool);

    rollbacks.release(2);
    println({"stopped after the rollbacks: ", pool.awaitTermination(10, TimeUnit::SECONDS)});
    report("stopped", pool);
    println({"threads created: ", factory->created.load(), ", further starts: ", started.size(),
             ", further crashes: ", crashes.size()});
}
