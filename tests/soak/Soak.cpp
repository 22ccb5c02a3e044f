// Mixes every operation on every kind of pool from 32 threads, and accounts for each task. The argument is the time
// in seconds. A run of 20 seconds or more also fails if its memory is not flat.

#include <juc/juc.hpp>

#include "MemoryLog.hpp"

#include <charconv>
#include <cstdio>
#include <random>

namespace {

using namespace juc;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::atomic<std::int64_t> made;
std::atomic<std::int64_t> ran;
std::atomic<std::int64_t> dropped;
std::atomic<std::int64_t> faults;

void expect(bool holds, const char* what) {
    if (!holds && ++faults < 10) std::fprintf(stderr, "fault: %s\n", what);
}

struct Deliberate {};

/// A task that runs at most once. If it is destroyed without having run, there must have been a reason.
class Counted {
public:
    explicit Counted(bool mayBeDropped, bool throws = false)
        : rank_(++made ^ 0x155), mayBeDropped_(mayBeDropped), throws_(throws) {}
    Counted(Counted&& other) noexcept
        : rank_(other.rank_),
          mayBeDropped_(other.mayBeDropped_),
          throws_(other.throws_),
          pending_(other.pending_.exchange(false)) {}

    ~Counted() {
        if (!pending_) return;
        ++dropped;
        expect(mayBeDropped_, "a task was accepted, was not cancelled, and never ran");
    }

    int operator()() {
        expect(pending_.exchange(false), "a task ran twice");
        ++ran;
        if (throws_) throw Deliberate();
        return 1;
    }

    /// For a priority queue. Tasks of other types go first.
    static std::int64_t rankOf(const Runnable& task) {
        const auto* counted = task.as<Counted>();
        return counted != nullptr ? counted->rank_ : 0;
    }

private:
    std::int64_t rank_;  // shuffled only among its contemporaries, so that no task waits for ever
    bool mayBeDropped_;
    bool throws_;
    std::atomic<bool> pending_ = true;
};

struct Split : RecursiveTask<int> {
    explicit Split(int count) : leaves(count) {}

    int compute() override {
        if (leaves == 1) return Counted(false)();
        const auto forked = make<Split>(leaves / 2);
        Split rest(leaves - leaves / 2);
        if (leaves % 2 == 0) {
            invokeAll(rest, forked);
        } else {
            forked->fork();
            rest.invoke();
        }
        return forked->join() + rest.join();
    }

    int leaves;
};

using Service = std::shared_ptr<ExecutorService>;

Service cachedPool() {
    const auto pool = Executors::newCachedThreadPool();
    pool->setKeepAliveTime(20ms);  // so that it shrinks too
    return pool;
}

Service priorityPool() {
    const auto less = [](const Runnable& left, const Runnable& right) {
        return Counted::rankOf(left) < Counted::rankOf(right);
    };
    return std::make_shared<ThreadPoolExecutor>(2, 3, 1ms, std::make_shared<PriorityBlockingQueue<Runnable>>(less));
}

/// How many of reliablePools(), from the first, refuse every task by throwing once they are shut down.
constexpr std::size_t abortingPools = 7;

/// Pools that accept and run everything.
std::vector<Service> reliablePools() {
    return {Executors::newFixedThreadPool(3),
            Executors::newSingleThreadExecutor(),
            Executors::newScheduledThreadPool(2),
            Executors::newScheduledThreadPool(0),
            std::make_shared<ForkJoinPool>(3),
            cachedPool(),
            priorityPool(),
            ThreadPoolBuilder()
                .coreThreads(0)
                .maxThreads(3)
                .keepAlive(50us)
                .queueCapacity(8)
                .policy(WaitForRoomPolicy(1h))
                .build(),
            ThreadPoolBuilder()
                .coreThreads(1)
                .maxThreads(4)
                .keepAlive(1ms)
                .queueCapacity(64)
                .growBeforeQueueing()
                .policy(ThreadPoolExecutor::CallerRunsPolicy())
                .histograms()
                .build()};
}

class Client {
public:
    Client(unsigned seed, const std::vector<Service>& pools) : random_(seed), pools_(pools) {}

    void step() {
        ExecutorService& pool = *pools_[below(pools_.size())];
        switch (below(9)) {
            case 0:
            case 1:
                return burst(pool);
            case 2:
                return cancelSome(pool);
            case 3:
                return batch(pool);
            case 4:
                return stages(pool);
            case 5:
                return scope(pool);
            case 6:
                return useOwnMethods(pool);
            case 7:
                return fail(pool);
            default:
                return shutDownUnderLoad();
        }
    }

private:
    std::size_t below(std::size_t bound) { return random_() % bound; }

    void burst(ExecutorService& pool) {
        for (std::size_t count = below(2000); count > 0; --count) pool.execute(Counted(false));
        expect(pool.submit(Counted(false)).get() == 1, "a future has the wrong result");
    }

    void cancelSome(ExecutorService& pool) {
        std::vector<Future<int>> futures(below(50));
        for (auto& future : futures) future = pool.submit(Counted(true));
        for (const auto& future : futures) {
            if (below(2) == 0 || !future.cancel(below(2) == 0))
                expect(future.get() == 1, "a task that was not cancelled has no result");
        }
    }

    static std::vector<Counted> tasks(bool mayBeDropped) {
        std::vector<Counted> all;
        while (all.size() < 8) all.emplace_back(mayBeDropped);
        return all;
    }

    static void batch(ExecutorService& pool) {
        for (const auto& future : pool.invokeAll(tasks(false)))
            expect(future.isDone(), "invokeAll has returned early");
        expect(pool.invokeAny(tasks(true)) == 1, "invokeAny has the wrong result");
    }

    static void stages(ExecutorService& pool) {
        const auto first = CompletableFuture<>::supplyAsync(Counted(false), pool);
        const auto second = first.thenRunAsync(Counted(false)).thenApplyAsync(Counted(false));
        const auto either = first.runAfterEither(second, Counted(false)).orTimeout(1h);
        CompletableFuture<>::allOf(either, first.thenCombine(second, std::plus())).join();
    }

    static void scope(ExecutorService& pool) {
        FirstSuccessScope<int> race(pool);
        for (const bool throws : {true, false, false}) race.fork(Counted(true, throws));
        expect(race.join() == 1, "a scope has the wrong result");
    }

    static void fail(ExecutorService& pool) {
        try {
            pool.submit(Counted(false, true)).get();
            expect(false, "an exception was lost");
        } catch (const ExecutionException& failure) {
            expect(failure.causeIs<Deliberate>(), "an exception has changed");
        }
    }

    void useOwnMethods(ExecutorService& pool) {
        if (auto* forkJoin = dynamic_cast<ForkJoinPool*>(&pool)) {
            const int leaves = 1 + static_cast<int>(below(500));
            expect(forkJoin->invoke(Split(leaves)) == leaves, "a split has lost a leaf");
        } else if (auto* timers = dynamic_cast<ScheduledExecutorService*>(&pool)) {
            const auto periodic = timers->scheduleAtFixedRate([] { Counted(false)(); }, 0s, 200us);
            const auto far = timers->schedule(Counted(true), 1h);
            timers->schedule(Counted(false), std::chrono::microseconds(below(1000))).get();
            expect(periodic.cancel(true) && far.cancel(false), "a pending timer could not be cancelled");
        } else if (auto* threads = dynamic_cast<ThreadPoolExecutor*>(&pool)) {
            threads->setCorePoolSize(static_cast<int>(below(4)));
            threads->remove(threads->submit(Counted(true)));
            threads->purge();
        }
    }

    /// Every future ends, one way or another, when a pool is stopped while a task submits to it.
    void shutDownUnderLoad() {
        const Service pool = reliablePools()[below(abortingPools)];
        std::vector<Future<int>> futures;
        const auto submitter = ForkJoinPool::commonPool().submit([&] {
            try {
                while (futures.size() < 200) futures.push_back(pool->submit(Counted(true)));
            } catch (const RejectedExecutionException&) {
                expect(pool->isShutdown(), "a running pool has refused a task");
            }
        });
        Thread::yield();
        below(2) == 0 ? pool->shutdown() : static_cast<void>(pool->shutdownNow());
        submitter.get();
        pool->close();
        for (const auto& future : futures) expect(future.isDone(), "a future is pending after termination");
    }

    std::minstd_rand random_;
    const std::vector<Service>& pools_;
};

}  // namespace

int main(int argc, char** argv) {
    const std::string_view argument = argc == 2 ? argv[1] : "";
    int seconds = 0;
    if (std::from_chars(argument.begin(), argument.end(), seconds).ptr != argument.end() || seconds < 1) {
        std::fputs("usage: juc_soak SECONDS\n", stderr);
        return 2;
    }
    Thread::setDefaultUncaughtExceptionHandler(
        [](const Thread&, const std::exception_ptr& error) { expect(false, describeException(error).c_str()); });
    const auto end = Clock::now() + std::chrono::seconds(seconds);
    MemoryLog memory;
    {
        const std::vector<Service> pools = reliablePools();
        const auto clients = Executors::newCachedThreadPool();
        for (unsigned seed = 1; seed <= 32; ++seed) {
            clients->execute([&, seed] {
                for (Client client(seed, pools); Clock::now() < end;) client.step();
            });
        }
        clients->shutdown();
        while (!clients->awaitTermination(std::chrono::milliseconds(seconds) * 25)) {
            if (Clock::now() >= end || memory.sample() % 8 != 0) continue;
            std::printf("%ld tasks, %ld MiB resident\n", made.load(), memory.latest() >> 20);
            std::fflush(stdout);
        }
    }
    ForkJoinPool::commonPool().awaitQuiescence(1h);
    if (seconds >= MemoryLog::secondsToJudge && MemoryLog::isMeaningful) {
        std::printf("memory went from %ld to %ld MiB\n", memory.early() >> 20, memory.late() >> 20);
        expect(memory.isFlat(), "memory is not flat");
    }
    std::printf("%ld made, %ld ran, %ld dropped, %ld faults\n", made.load(), ran.load(), dropped.load(),
                faults.load());
    return faults == 0 && made == ran + dropped && ran > 0 ? 0 : 1;
}
