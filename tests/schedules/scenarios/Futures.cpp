// Cancel against run against get, and stages that several threads complete, extend and drop.

#include "Ledger.hpp"

namespace schedules {
namespace {

using Stage = CompletableFuture<int>;

/// Waits in one of the ways that there are, and checks what comes back.
void awaitOutcome(const Future<int>& future, const Plain& written) {
    try {
        require(future.get(oneIn(3) ? shortTime() : Duration::forever()) == 7, "get gives the task's result");
        written.touch();
        require(!future.isCancelled(), "a future has one outcome");
    } catch (const CancellationException&) {
        require(future.isCancelled(), "a future has one outcome");
    } catch (const TimeoutException&) {  // NOLINT(bugprone-empty-catch): it was only in the way.
    }
}

/// One of the ways to make a stage depend on two others. Its function runs a task.
Stage dependOn(const Stage& first, const Stage& second, Executor& pool, Ledger::Task task) {
    auto function = [task = std::move(task), second](const auto&...) { return task.run(), 7; };
    switch (below(5)) {
        case 0:
            return first.thenApply(std::move(function));
        case 1:
            return first.thenApplyAsync(std::move(function), pool);
        case 2:
            return first.thenCombine(second, std::move(function));
        case 3:
            return first.applyToEitherAsync(second, std::move(function), pool);
        default:
            return first.thenCompose([second](int) { return second; }).thenApply(std::move(function));
    }
}

}  // namespace

SCENARIO(cancel_against_run_against_get) {
    const std::array<Plain, 2> written;
    Count runs;
    Count callbacks;
    Count cancels;
    const auto pool = Executors::newFixedThreadPool(1);
    const FutureTask<int> task([&] {
        ++runs;
        for (const Plain& part : written) part.touch();
        if (oneIn(3)) throws<InterruptedException>([] { Thread::sleep(shortTime()); });
        return 7;
    });
    Actors actors;
    actors.add([&] { awaitOutcome(task, written[0]); });
    const Thread interrupted = actors.add([&] {
        if (!throws<InterruptedException>([&] { awaitOutcome(task, written[1]); }))
            require(throws<InterruptedException>([] { Thread::sleep(1h); }), "get does not swallow an interrupt");
    });
    for (int count = below(3); count > 0; --count) {
        actors.add([&] {
            dawdle();
            if (task.cancel(!oneIn(4))) ++cancels;
            require(task.isDone(), "a future is done after cancel");
        });
    }
    pool->execute(task);
    const auto next = pool->submit([] {
        for (int look = 0; look < 8; ++look) require(!Thread::interrupted(), "an interrupt stays with its task");
    });
    task.whenDone([&](const auto&) { ++callbacks; });
    if (oneIn(4)) task.run(), Thread::interrupted();
    dawdle();
    interrupted.interrupt();
    actors.join();
    next.get();
    require(callbacks == 1, "a callback runs once");
    require(cancels == (task.isCancelled() ? 1 : 0), "one cancel wins, and only if the task is cancelled");
    require(runs == 1 || (runs == 0 && cancels == 1), "the task runs once, unless it is cancelled");
}

SCENARIO(cancel_against_the_end_of_a_task) {
    Count started;
    const auto pool = Executors::newFixedThreadPool(1);
    const auto first = pool->submit([&] { ++started, dawdle(); });
    const auto next = pool->submit([] { Thread::sleep(2ms); });
    while (started == 0) step(), detail::platform::yield();
    first.cancel(true);
    require(!throws<ExecutionException>([&] { next.get(); }), "an interrupt stays with its task");
}

SCENARIO(invoke_any_and_all) {
    const auto pool = oneIn(2) ? std::shared_ptr<ExecutorService>(Executors::newFixedThreadPool(2))
                               : Executors::newWorkStealingPool(2);
    const int succeeding = below(8);
    std::vector<Callable<int>> tasks;
    for (const int bit : {1, 2, 4}) {
        tasks.emplace_back([=] {
            step();
            return (succeeding & bit) != 0 ? bit : throw Deliberate();
        });
    }
    if (oneIn(3)) {
        for (const auto& future : pool->invokeAll(tasks, oneIn(2) ? shortTime() : Duration::forever()))
            require(future.isDone(), "invokeAll leaves no future pending");
    } else {
        const bool failed = throws<ExecutionException>(
            [&] { require((pool->invokeAny(tasks) & succeeding) != 0, "invokeAny gives a task's result"); });
        require(failed == (succeeding == 0), "invokeAny fails only if every task does");
    }
}

SCENARIO(stages) {
    Ledger ledger;
    const bool isDisturbed = oneIn(2);
    {
        const auto pool = Executors::newFixedThreadPool(1);
        std::array<Count, 2> winners;
        Actors actors;
        std::array<Stage, 2> sources;
        for (int count = 0; count < 2; ++count) {
            actors.add([&, sources]() mutable {
                Stage dependent;
                ledger.submit([&](Ledger::Task task) {
                    dependent = dependOn(sources[0], sources[1], *pool, std::move(task)).thenApply(std::negate());
                });
                sources = {};
                if (isDisturbed && oneIn(2)) return static_cast<void>(oneIn(2) ? dependent.cancel(false) : false);
                if (oneIn(3)) return;
                throws<CompletionException>(
                    [&] { require(dependent.join() == -7, "a stage has its function's result"); });
            });
        }
        const auto completeBoth = [&, sources] {
            for (const std::size_t index : {0U, 1U}) {
                dawdle();
                const bool fails = isDisturbed && oneIn(3);
                if (fails ? sources[index].completeExceptionally(std::make_exception_ptr(Deliberate()))
                          : sources[index].complete(1))
                    ++winners[index];
                require(sources[index].isDone(), "a stage is done after complete");
            }
        };
        actors.add(completeBoth);
        if (oneIn(2)) completeBoth();
        actors.join();
        require(winners[0] == 1 && winners[1] == 1, "one completer wins");
    }
    ledger.check(isDisturbed ? Ledger::Drops::ALLOWED : Ledger::Drops::FORBIDDEN);
}

// Only the last stage has a handle, so those in between take the short cuts for a sole owner.
SCENARIO(stages_without_handles) {
    const auto pool = Executors::newFixedThreadPool(1);
    const Stage outer;
    const Stage inner;
    Stage last = oneIn(2) ? outer.thenApplyAsync(std::negate(), *pool) : outer.thenApply(std::negate());
    const auto follow = [inner, capture = Plain()](int) { return capture.touch(), inner; };
    last = oneIn(2) ? last.thenComposeAsync(follow, *pool) : last.thenCompose(follow);
    last = last.thenApply(std::negate());
    Actors actors;
    actors.add([&] { dawdle(), outer.complete(1); });
    actors.add([&] { dawdle(), inner.complete(7); });
    require(last.join() == -7, "the chain gives the inner result");
}

// The executor keeps the stage's Runnable, and another thread cancels the stage through that very handle.
SCENARIO(stage_cancelled_through_its_task) {
    struct Keeper : Executor {
        void execute(Runnable task) override { kept = std::move(task); }
        Runnable kept;
    } keeper;
    const Stage last = Stage::supplyAsync([] { return 7; }, keeper).thenApply(std::negate());
    Actors actors;
    actors.add([&] { keeper.kept.run(); });
    dawdle();
    const bool cancelled = AnyFuture::from(keeper.kept).cancel(false);
    require(throws<CompletionException>([&] { last.join(); }) == cancelled, "the stage has one outcome");
}

// Inputs are completed or just dropped, while their dependent is cancelled or dropped too.
SCENARIO(stages_dropped) {
    Ledger ledger;
    {
        const auto pool = Executors::newFixedThreadPool(1);
        Actors actors;
        std::array<Stage, 3> stages;
        ledger.submit([&](Ledger::Task task) {
            auto function = [task = std::move(task)](const auto&...) { return task.run(), 7; };
            stages[2] = oneIn(3)   ? stages[0].thenApplyAsync(std::move(function), *pool)
                        : oneIn(2) ? stages[0].thenCombine(stages[1], std::move(function))
                                   : stages[0].applyToEither(stages[1], std::move(function));
        });
        for (Stage& stage : stages) {
            actors.add([stage = std::exchange(stage, {})] {
                if (oneIn(3)) static_cast<void>(stage.thenApply(std::negate()));
                if (oneIn(3)) return;
                static_cast<void>(oneIn(3) ? stage.cancel(false) : stage.complete(1));
            });
        }
    }
    ledger.check(Ledger::Drops::ALLOWED);
}

// A stage holds the last pointer to a pool whose task waits for a later stage.
SCENARIO(stage_destroys_pool) {
    const auto otherPool = Executors::newFixedThreadPool(1);
    auto pool = Executors::newFixedThreadPool(1);
    Executor& executor = *pool;
    const Stage source;
    const Stage sibling = source.thenApply(std::negate());
    auto holdPool = [pool = std::move(pool), capture = Plain()](int value) { return capture.touch(), value; };
    const Stage last =
        (oneIn(2) ? source.thenApply(std::move(holdPool)) : source.thenApplyAsync(std::move(holdPool), *otherPool))
            .thenApply(std::negate());
    const Stage sum;
    executor.execute([=] { sum.complete(sibling.join() + last.join()); });
    Actors actors;
    actors.add([&] { dawdle(), source.complete(1); });
    if (oneIn(2)) source.complete(1);
    require(sum.join() == -2, "dependents fire while the pool's destructor waits for them");
}

SCENARIO(borrowed_pool_destroyed) {
    Ledger ledger;
    {
        std::shared_ptr<Executor> pool = Executors::newFixedThreadPool(1);
        if (oneIn(2)) pool = oneIn(2) ? Executors::newSingleThreadExecutor() : Executors::newWorkStealingPool(1);
        const ExecutorRef<> borrowed = *pool;
        Actors actors;
        for (int count = 0; count < 2; ++count) {
            actors.add([&] {
                dawdle();
                ledger.submit([&](Ledger::Task task) { borrowed.execute(std::move(task)); });
            });
        }
        dawdle();
        pool.reset();
        const auto nextPool = Executors::newFixedThreadPool(1);
        ExecutorRef<>(*nextPool).execute([] {});
    }
    ledger.check();
}

static Stage awaitThenResumeOn(Stage input, Ledger::Task task, Executor& executor) {
    const int value = co_await std::move(input);
    co_await resumeOn(executor);
    task.run();
    co_return value;
}

// The awaited future is completed or dropped while the coroutine suspends.
SCENARIO(coroutine_against_dropped_future) {
    Ledger ledger;
    const bool completes = oneIn(2);
    {
        const auto pool = Executors::newFixedThreadPool(1);
        Stage input;
        Actors actors;
        actors.add([input, completes] {
            dawdle();
            if (completes) input.complete(7);
        });
        Stage result;
        ledger.submit(
            [&](Ledger::Task task) { result = awaitThenResumeOn(std::move(input), std::move(task), *pool); });
        if (completes) require(result.join() == 7, "the coroutine has the awaited value");
    }
    ledger.check(completes ? Ledger::Drops::FORBIDDEN : Ledger::Drops::ALLOWED);
}

SCENARIO(complete_async_against_complete) {
    const auto pool = Executors::newFixedThreadPool(1);
    const Stage future;
    const bool waitsForStop = oneIn(2);
    future.completeAsync(
        [=](const std::stop_token& token) {
            while (waitsForStop && !token.stop_requested()) Thread::sleep(1ms);
            return 1;
        },
        *pool);
    dawdle();
    const bool won = future.complete(2);
    require(future.join() == (won ? 2 : 1), "the first completion wins");
}

SCENARIO(scope_releases_subtasks) {
    Ledger ledger;
    const auto pool = Executors::newFixedThreadPool(2);
    {
        StructuredTaskScope scope(*pool);
        for (int count = 0; count < 3; ++count) {
            ledger.submit([&](Ledger::Task task) {
                const auto future = scope.fork([task = std::move(task)] { task.run(); });
                if (oneIn(6)) future.cancel(false);
            });
        }
        if (oneIn(2)) throws<ExecutionException>([&] { scope.join(); });
    }
    ledger.check(Ledger::Drops::ALLOWED);
}

}  // namespace schedules
