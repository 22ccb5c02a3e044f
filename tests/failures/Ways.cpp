#include "Ways.hpp"

#include <juc/asio/AsioExecutor.hpp>
#include <juc/juc.hpp>

#include "Cases.hpp"

#include <boost/asio/post.hpp>

#include <array>

namespace failures {
namespace {

using namespace juc;
using namespace std::chrono_literals;
using Family = PoolKind::Family;

auto returning(const Probe& task) {
    return [task] { return task(), 42; };
}

template <class Body>
struct Action final : RecursiveAction {
    explicit Action(Body work) : body(std::move(work)) {}
    void compute() override { body(); }

    Body body;
};

ScheduledExecutorService& timers(ExecutorService& pool) {
    return dynamic_cast<ScheduledExecutorService&>(pool);
}

ForkJoinPool& forkJoin(ExecutorService& pool) {
    return dynamic_cast<ForkJoinPool&>(pool);
}

/// For a way that is one call. It gives a future, or nothing.
template <auto Submit>
void once(ExecutorService& pool, Trial& trial) {
    trial.offer([&](const Probe& task) -> AnyFuture {
        if constexpr (std::is_void_v<decltype(Submit(pool, task))>) {
            return Submit(pool, task), AnyFuture();
        } else {
            return Submit(pool, task);
        }
    });
}

template <int Needed, auto Run>
void pair(ExecutorService& pool, Trial& trial) {
    trial.offerPair(Needed, [&](const Probe& first, const Probe& second) { Run(pool, first, second); });
}

template <auto Submit>
void repeatedly(ExecutorService& pool, Trial& trial) {
    for (int count = 0; count < burstSize; ++count) Submit(pool, trial);
}

template <auto Submit>
void onWorker(ExecutorService& pool, Trial& trial) {
    const auto body = [&] { Submit(pool, trial); };
    trial.attempt([&] { forkJoin(pool).invoke(Action(body)); });
}

void execute(ExecutorService& pool, const Probe& task) {
    pool.execute(task);
}

AnyFuture submitRunnable(ExecutorService& pool, const Probe& task) {
    return pool.submit(Runnable(task));
}

AnyFuture submitCallable(ExecutorService& pool, const Probe& task) {
    return pool.submit(returning(task));
}

AnyFuture submitWithResult(ExecutorService& pool, const Probe& task) {
    return pool.submit(task, 42);
}

void invokeAll(ExecutorService& pool, const Probe& first, const Probe& second) {
    pool.invokeAll(std::array{first, second});
}

void invokeAny(ExecutorService& pool, const Probe& first, const Probe& second) {
    require(pool.invokeAny(std::array{returning(first), returning(second)}) == 42, "invokeAny gives the result");
}

AnyFuture throughCompletionService(ExecutorService& pool, const Probe& task) {
    ExecutorCompletionService<int> service(pool);
    Future<int> future = service.submit(returning(task));
    require(service.take() == future, "the future comes back");
    return future;
}

AnyFuture supplyAsync(ExecutorService& pool, const Probe& task) {
    return CompletableFuture<>::supplyAsync(returning(task), pool);
}

AnyFuture thenApplyAsync(ExecutorService& pool, const Probe& task) {
    const CompletableFuture<int> source;
    auto stage = source.thenApplyAsync([task](int value) { return task(), value; }, pool);
    source.complete(42);
    return stage;
}

AnyFuture completeAsync(ExecutorService& pool, const Probe& task) {
    return CompletableFuture<int>().completeAsync(returning(task), pool);
}

template <class Scope>
void inScope(ExecutorService& pool, const Probe& first, const Probe& second) {
    Scope scope(pool);
    scope.fork(first);
    scope.fork(second);
    scope.join();
}

AnyFuture schedule(ExecutorService& pool, const Probe& task) {
    return timers(pool).schedule(task, 50us);
}

// A delay that is shorter than the one before puts a timer in the heap, which has to grow.
AnyFuture scheduleOutOfOrder(ExecutorService& pool, const Probe& task) {
    static int turn = 0;
    return timers(pool).schedule(task, ++turn % 16 == 0 ? 2ms : 1us);
}

void atFixedRate(ExecutorService& pool, const Probe& task) {
    timers(pool).scheduleAtFixedRate(task, 0s, 1h);
}

void withFixedDelay(ExecutorService& pool, const Probe& task) {
    timers(pool).scheduleWithFixedDelay(task, 0s, 1h);
}

void executeTask(ExecutorService& pool, const Probe& task) {
    forkJoin(pool).execute(make<Action<Probe>>(task));
}

AnyFuture submitTask(ExecutorService& pool, const Probe& task) {
    return forkJoin(pool).submit(make<Action<Probe>>(task));
}

void invokeTask(ExecutorService& pool, const Probe& task) {
    forkJoin(pool).invoke(Action(task));
}

void forkMade(ExecutorService& /*pool*/, const Probe& task) {
    make<Action<Probe>>(task)->fork();
}

void forkShared(ExecutorService& /*pool*/, const Probe& task) {
    std::make_shared<Action<Probe>>(task)->fork();
}

void invokeBoth(ExecutorService& /*pool*/, const Probe& first, const Probe& second) {
    Action left(first);
    Action right(second);
    ForkJoinTask::invokeAll(left, right);
}

}  // namespace

void postHandler(ExecutorService& pool, Trial& trial) {
    trial.offerPatiently([&](const Probe& task) { boost::asio::post(AsioExecutor(pool), task); });
}

std::vector<Way> ways() {
    return {
        {"execute", once<execute>},
        {"submit of a Runnable", once<submitRunnable>},
        {"submit of a callable", once<submitCallable>},
        {"submit with a result", once<submitWithResult>},
        {"invokeAll", pair<2, invokeAll>, true},
        {"invokeAny", pair<1, invokeAny>, true},
        {"a completion service", once<throughCompletionService>, true},
        {"supplyAsync", once<supplyAsync>},
        {"thenApplyAsync", once<thenApplyAsync>},
        {"completeAsync", once<completeAsync>},
        {"a StructuredTaskScope", pair<2, inScope<StructuredTaskScope>>, true},
        {"a FirstSuccessScope", pair<1, inScope<FirstSuccessScope<void>>>, true},
        {"asio::post", postHandler},
        {"schedule", once<schedule>, false, Family::SCHEDULED},
        {"scheduleAtFixedRate", once<atFixedRate>, false, Family::SCHEDULED},
        {"scheduleWithFixedDelay", once<withFixedDelay>, false, Family::SCHEDULED},
        {"execute of a ForkJoinTask", once<executeTask>, false, Family::FORK_JOIN},
        {"submit of a ForkJoinTask", once<submitTask>, false, Family::FORK_JOIN},
        {"invoke", once<invokeTask>, true, Family::FORK_JOIN},
        {"fork", onWorker<once<forkMade>>, true, Family::FORK_JOIN},
        {"fork of a task from make_shared", onWorker<once<forkShared>>, true, Family::FORK_JOIN},
        {"invokeAll of ForkJoinTasks", onWorker<pair<2, invokeBoth>>, true, Family::FORK_JOIN},
        {"submit on a worker", onWorker<once<submitCallable>>, true, Family::FORK_JOIN},
    };
}

std::vector<Way> bursts() {
    return {
        {"a burst of execute", repeatedly<once<execute>>},
        {"a burst of schedule", repeatedly<once<scheduleOutOfOrder>>, false, Family::SCHEDULED},
        {"a burst of fork", onWorker<repeatedly<once<forkMade>>>, true, Family::FORK_JOIN},
    };
}

}  // namespace failures
