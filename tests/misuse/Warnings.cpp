// Valid code, which has to compile without warnings at each optimization level.

#include <juc/Coroutines.hpp>
#include <juc/FutureTask.hpp>

using Number = juc::CompletableFuture<int>;

int completeOnTimeout() {
    return Number().completeOnTimeout(0, std::chrono::milliseconds(1)).join();
}

bool completeExceptionally(const Number& reply, const std::exception_ptr& error) {
    return reply.toCompletableFuture().completeExceptionally(error) || reply.getNow(0) > 0;
}

void addCallback(const juc::FutureTask<int>& task, const Number& reply) {
    task.whenDone([reply](const juc::Future<int>& done) { reply.complete(done.resultNow()); });
}

Number awaitStage(Number reply) {
    const Number next = reply.thenCompose([](int value) { return Number::completedFuture(value); });
    co_return co_await next;
}
