// A storage client that reads one key from several replicas, some healthy, some down and some hung.
// It gathers what arrives by a deadline, or takes the first answer, and abandons the calls still running.
#include <juc/juc.hpp>

#include "Java.hpp"

#include <memory>

using namespace juc;

struct ReplicaDownException : std::exception {
    int status;

    explicit ReplicaDownException(int status) : status(status) {}
};

Callable<std::string> healthy(const std::string& value) {
    return [value] { return value; };
}

Callable<std::string> down(int status) {
    return [status]() -> std::string { throw ReplicaDownException(status); };
}

// An abandoned call can outlive the function that made it, so it shares the ownership of its latches.
Callable<std::string> hung(std::shared_ptr<CountDownLatch> connected, std::shared_ptr<CountDownLatch> interrupted) {
    return [connected = std::move(connected), interrupted = std::move(interrupted)] {
        connected->countDown();
        try {
            CountDownLatch(1).await();
        } catch (const InterruptedException&) {
            Thread::currentThread().interrupt();
            interrupted->countDown();
        }
        return "stale";
    };
}

std::string describe(const ExecutionException& failure) {
    try {
        failure.rethrowCause();
    } catch (const ReplicaDownException& down) {
        return concat({"down with status ", down.status});
    } catch (...) {
        return "unknown";
    }
}

void readAllByDeadline(ExecutorService& pool) {
    auto connected = make<CountDownLatch>(2);
    auto interrupted = make<CountDownLatch>(2);
    std::int64_t start = nanoTime();
    std::vector<Future<std::string>> replies =
        pool.invokeAll<std::string>({healthy("version 7"), hung(connected, interrupted), down(503),
                                     healthy("version 6"), hung(connected, interrupted)},
                                    400, TimeUnit::MILLISECONDS);
    std::int64_t millis = TimeUnit::NANOSECONDS.toMillis(nanoTime() - start);

    for (std::size_t i = 0; i < replies.size(); i++) {
        const Future<std::string>& reply = replies[i];
        std::string prefix =
            concat({"replica ", i, " (done=", reply.isDone(), " cancelled=", reply.isCancelled(), "): "});
        try {
            println({prefix, reply.get()});
        } catch (const ExecutionException& e) {
            println({prefix, describe(e)});
        } catch (const CancellationException&) {
            println({prefix, "missed the deadline"});
        }
    }
    println({"returned at the deadline: ", millis >= 400 && millis < 5'000});
    println({"both hung calls interrupted: ", interrupted->await(10, TimeUnit::SECONDS)});
}

void readFirstAnswer(ExecutorService& pool) {
    auto connected = make<CountDownLatch>(2);
    auto interrupted = make<CountDownLatch>(2);
    Callable<std::string> slowButHealthy = [connected] {
        connected->await();
        return "version 7";
    };
    std::string answer = pool.invokeAny<std::string>(
        {down(500), hung(connected, interrupted), slowButHealthy, hung(connected, interrupted)});
    println({"first answer: ", answer});
    println({"both losers interrupted: ", interrupted->await(10, TimeUnit::SECONDS)});

    try {
        println({"outage: ", pool.invokeAny<std::string>({down(502), down(502), down(502)})});
    } catch (const ExecutionException& e) {
        println({"outage: every replica ", describe(e)});
    }
}

// With one worker, each probe runs on the thread that the cancellation before it was aimed at.
void reuseWorkerAfterCancel() {
    auto lane = Executors::newSingleThreadExecutor();
    Callable<bool> probe = [] { return Thread::currentThread().isInterrupted(); };

    auto connected = make<CountDownLatch>(1);
    Future<std::string> stuck = lane->submit(hung(connected, make<CountDownLatch>(1)));
    Future<bool> next = lane->submit(probe);
    connected->await();
    println({"hung call cancelled: ", stuck.cancel(true), ", next task interrupted: ", next.get()});

    int leaks = 0;
    for (int round = 0; round < 500; round++) {
        Future<std::string> quick = lane->submit(healthy("version 7"));
        Future<bool> follower = lane->submit(probe);
        quick.cancel(true);
        if (follower.get()) {
            leaks++;
        }
    }
    println({"interrupts leaked by 500 cancels that race with completion: ", leaks});
    lane->shutdown();
}

int main() {
    auto pool = Executors::newFixedThreadPool(5);
    readAllByDeadline(*pool);
    readFirstAnswer(*pool);
    reuseWorkerAfterCancel();
    pool->shutdown();
    println({"no call left running: ", pool->awaitTermination(10, TimeUnit::SECONDS)});
}
