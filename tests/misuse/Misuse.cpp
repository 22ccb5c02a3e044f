// The likeliest mistakes. Each is chosen by a macro; with none, the right form of every one has to compile.

#include <juc/CompletableFuture.hpp>
#include <juc/ExecutorService.hpp>

int square(int value);

void use(juc::ExecutorService& pool, const juc::CompletableFuture<std::string>& name,
         const std::exception& caught) {
    auto moveOnly = [box = std::make_unique<int>(1)] { return *box; };
#if defined(TASK_WITH_PARAMETER)
    pool.submit([](int value) { return value; });
#elif defined(ARGUMENTS_TO_SUBMIT)
    pool.submit(square, 2);
#elif defined(MOVE_ONLY_TASK_NOT_MOVED)
    pool.submit(moveOnly);
#elif defined(STAGE_TAKES_MUTABLE_VALUE)
    name.thenApply([](std::string& value) { return value.size(); });
#elif defined(SLICED_EXCEPTION)
    name.completeExceptionally(caught);
#elif defined(NULL_TEST_OF_COMPLETABLE_FUTURE)
    if (!name) return;
#else
    pool.submit([value = 2] { return square(value); });
    pool.submit(std::move(moveOnly));
    name.thenApply([](const std::string& value) { return value.size(); });
    name.completeExceptionally(std::runtime_error(caught.what()));
#endif
}
