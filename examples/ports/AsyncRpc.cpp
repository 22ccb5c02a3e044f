// An asynchronous RPC client for a shop: each call is a future that a responder thread completes, fails or ignores.
// Callers add deadlines, retries and fallbacks, and join several calls into one answer.
#include <juc/juc.hpp>

#include "Java.hpp"

#include <atomic>
#include <functional>
#include <map>

using namespace juc;

constexpr std::int64_t PATIENT = 60'000;
constexpr std::int64_t HASTY = 50;

struct RemoteException : RuntimeException {
    int status;

    explicit RemoteException(int status) : status(status) {}
};

struct Call {
    std::string method;
    int argument;
    CompletableFuture<int> reply;
};

LinkedBlockingQueue<Call> wire;
LinkedBlockingQueue<Call> ignored;
std::atomic<int> sent = 0;
std::atomic<int> settled = 0;

void respond() {
    try {
        while (true) {
            Call call = wire.take();
            if (call.method == "price") {
                call.reply.complete(100 * call.argument);
            } else if (call.method == "stock") {
                call.reply.completeExceptionally(RemoteException(404));
            } else if (call.method == "reserve") {  // overloaded until the third attempt
                if (call.argument < 3) {
                    call.reply.completeExceptionally(RemoteException(503));
                } else {
                    call.reply.complete(call.argument);
                }
            } else {
                ignored.add(call);
            }
        }
    } catch (const InterruptedException&) {
        Thread::currentThread().interrupt();
    }
}

CompletableFuture<int> call(const std::string& method, int argument, std::int64_t timeoutMillis) {
    CompletableFuture<int> reply;
    ++sent;
    wire.add(Call{method, argument, reply});
    return reply.orTimeout(timeoutMillis, TimeUnit::MILLISECONDS)
        .whenComplete([](const int* /*value*/, const std::exception_ptr& /*error*/) { ++settled; });
}

CompletableFuture<int> reserve(int attempt, int maxAttempts) {
    CompletableFuture<int> result = call("reserve", attempt, PATIENT);
    return result
        .handle(
            [=](const int* /*value*/, const std::exception_ptr& error) { return error && attempt < maxAttempts; })
        .thenCompose([=](bool retry) { return retry ? reserve(attempt + 1, maxAttempts) : result; });
}

// A failure reaches every dependent stage wrapped in exactly one CompletionException.
std::string describe(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const CompletionException& wrapper) {
        try {
            wrapper.rethrowCause();
        } catch (const RemoteException& remote) {
            return concat({"status ", remote.status});
        } catch (...) {
            return wrapper.causeIs<TimeoutException>() ? "timed out" : "unknown";
        }
    } catch (...) {
        return "not wrapped";
    }
}

std::string outcome(const CompletableFuture<int>& result) {
    return result.thenApply([](int value) { return concat({"ok ", value}); }).exceptionally(describe).join();
}

void batch() {
    std::vector<CompletableFuture<int>> calls;
    for (int item = 1; item <= 30; item++) {
        if (item % 10 == 0) {
            calls.push_back(call("reviews", item, HASTY));
        } else {
            calls.push_back(call(item % 5 == 0 || item % 7 == 0 ? "stock" : "price", item, PATIENT));
        }
    }
    CompletableFuture<void> all = CompletableFuture<>::allOf(calls);
    println({"batch failed as a whole: ",
             all.handle([](const std::exception_ptr& error) { return error != nullptr; }).join()});

    int done = 0;
    int total = 0;
    std::map<std::string, int> failures;
    for (const CompletableFuture<int>& call : calls) {
        if (call.isDone()) done++;
        try {
            total += call.join();
        } catch (const CompletionException&) {
            failures[describe(std::current_exception())]++;
        }
    }
    println({"batch: done=", done, " total price=", total, " failures=", failures});
}

int main() {
    Thread responder(respond, "responder");
    responder.start();

    println({"price: ", outcome(call("price", 3, PATIENT))});
    println({"stock: ", outcome(call("stock", 3, PATIENT))});
    std::int64_t start = nanoTime();
    println({"reviews: ", outcome(call("reviews", 3, HASTY)),
             ", not before the deadline: ", TimeUnit::NANOSECONDS.toMillis(nanoTime() - start) >= HASTY});
    println({"late reply accepted: ", ignored.take().reply.complete(5)});

    println({"reserve, two attempts allowed: ", outcome(reserve(1, 2))});
    println({"reserve, five attempts allowed: ", outcome(reserve(1, 5))});

    CompletableFuture<int> price = call("price", 4, PATIENT);
    CompletableFuture<int> stock = call("stock", 4, PATIENT);
    println({"basket: ", outcome(price.thenCombine(call("price", 5, PATIENT), std::plus()))});
    println({"stock value: ", outcome(price.thenCombine(stock, std::multiplies()))});
    println({"stock value with a fallback: ",
             outcome(price.thenCombine(stock.exceptionally([](const std::exception_ptr& /*error*/) { return 2; }),
                                       std::multiplies()))});

    batch();
    responder.interrupt();
    responder.join();
    println({"calls sent: ", sent.load(), ", settled: ", settled.load()});
}
