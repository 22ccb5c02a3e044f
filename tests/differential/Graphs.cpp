// Runs the scripts of graph_scripts.py. Its twin is java/Graphs.java.

#include <juc/CompletableFuture.hpp>
#include <juc/ForkJoinPool.hpp>

#include "Interpreter.hpp"
#include "Trace.hpp"

#include <algorithm>
#include <cctype>
#include <mutex>
#include <set>
#include <variant>

namespace differential {
namespace {

using juc::CompletableFuture;
using juc::Runnable;
using Valued = CompletableFuture<int>;
using Void = CompletableFuture<void>;
using Node = std::variant<Valued, Void>;
using Executor = std::shared_ptr<juc::Executor>;  // null for a method that is not Async

template <class T>
concept StageArgument = std::same_as<T, int> || std::same_as<T, const int*> || std::same_as<T, std::exception_ptr>;

class FunctionExecutor final : public juc::Executor {
public:
    explicit FunctionExecutor(std::function<void(Runnable)> function) : function_(std::move(function)) {}
    void execute(Runnable task) override { function_(std::move(task)); }

private:
    std::function<void(Runnable)> function_;
};

/// The function of one stage. It tells `onCall` its arguments but for the null ones, and returns `result`.
template <class Result>
struct Body {
    using Arguments = std::vector<std::string>;

    std::function<void(const Arguments&)> onCall;
    std::conditional_t<std::is_void_v<Result>, int, Result> result;

    Result operator()(const StageArgument auto&... arguments) const {
        Arguments shown;
        (show(shown, arguments), ...);
        onCall(shown);
        return static_cast<Result>(result);
    }

    template <class Other>
    Body<Other> returning(Other other) const {
        return {onCall, std::move(other)};
    }

    static void show(Arguments& shown, int value) { shown.push_back(text(value)); }

    static void show(Arguments& shown, const int* value) {
        if (value != nullptr) show(shown, *value);
    }

    static void show(Arguments& shown, const std::exception_ptr& error) {
        if (error) shown.push_back(chain(error));
    }
};

std::exception_ptr newException(const std::string& kind, int origin) {
    std::exception_ptr boom = std::make_exception_ptr(Boom(origin));
    if (kind == "completion") return std::make_exception_ptr(juc::CompletionException(boom));
    if (kind == "emptyCompletion") return std::make_exception_ptr(juc::CompletionException("no cause"));
    if (kind == "execution") return std::make_exception_ptr(juc::ExecutionException(boom));
    if (kind == "cancellation") return std::make_exception_ptr(juc::CancellationException());
    return boom;
}

template <class T>
std::string stateOf(const CompletableFuture<T>& future) {
    if (future.isCancelled()) return "cancelled";
    return future.isCompletedExceptionally() ? "failed" : future.isDone() ? "succeeded" : "pending";
}

std::string describeException(const Valued& future, const std::string& id) {
    const auto seenByHandle = [](const int*, const std::exception_ptr& error) { return chain(error); };
    return field("get" + id, outcome([&] { return text(future.get()); })) +
           field("join" + id, outcome([&] { return text(future.join()); })) +
           field("getNow" + id, outcome([&] { return text(future.getNow(-1)); })) +
           field("handle" + id, future.handle(seenByHandle).join());
}

std::string describeException(const Void& future, const std::string& id) {
    return field("get" + id, outcome([&] { return future.get(), "null"; })) +
           field("join" + id, outcome([&] { return future.join(), "null"; })) +
           field("handle" + id, future.handle(&chain).join());
}

// Returns from the enclosing function if `method` is this one: its plain form, or with an executor its Async one.
#define RETURN_IF_METHOD(name, ...) \
    if (method == #name) return executor ? first.name##Async(__VA_ARGS__, executor) : first.name(__VA_ARGS__)

template <class T>
Node then(const std::string& method, const CompletableFuture<T>& first, const Node& second, const Body<int>& body,
          const Executor& executor) {
    const Body<void> action{body.onCall, 0};
    const Body<T> sameType{body.onCall, body.result};
    const auto twin = [&] { return std::get<CompletableFuture<T>>(second); };
    RETURN_IF_METHOD(thenApply, body);
    RETURN_IF_METHOD(thenAccept, action);
    RETURN_IF_METHOD(thenRun, action);
    RETURN_IF_METHOD(thenCompose, body.returning(std::get<Valued>(second)));
    RETURN_IF_METHOD(handle, body);
    RETURN_IF_METHOD(whenComplete, action);
    RETURN_IF_METHOD(exceptionally, sameType);
    RETURN_IF_METHOD(exceptionallyCompose, body.returning(twin()));
    RETURN_IF_METHOD(applyToEither, twin(), body);
    RETURN_IF_METHOD(acceptEither, twin(), action);
    if constexpr (!std::is_void_v<T>) {
        RETURN_IF_METHOD(thenCombine, twin(), body);
        RETURN_IF_METHOD(thenAcceptBoth, twin(), action);
    }
    const auto withAnySecond = [&](const auto& other) -> Node {
        RETURN_IF_METHOD(runAfterBoth, other, action);
        RETURN_IF_METHOD(runAfterEither, other, action);
        return first.copy();
    };
    return std::visit(withAnySecond, second);
}

class Graphs final : public Interpreter {
public:
    std::string perform(const Step& step) override {
        if (step.verb() == "join") return runBatchAndJoin(step.number(1));
        if (step.verb() == "batch") {
            pool_ = std::make_shared<juc::ForkJoinPool>(step.number(1));
        } else if (pool_) {
            batch_.push_back(step);
        } else {
            return performNow(step);
        }
        return "ok";
    }

    std::string performNow(const Step& step) {
        const std::string& verb = step.verb();
        if (verb == "complete") return text(complete(step.number(1)));
        if (verb == "run" || verb == "drop")
            return held_.empty() ? "nobody" : text(serve(step.choose(held_), verb));
        if (verb == "fail" || verb == "cancel" || verb == "completeAsync")
            return std::visit([&](const auto& future) { return finish(future, step); }, at(step.number(1)));
        if (verb == "make") futures_.push_back(step.word(2) == "void" ? make<void>(step) : make<int>(step));
        if (verb == "then") futures_.push_back(addStage(step));
        if (verb == "allOf" || verb == "anyOf") {
            const bool valued = step.words.size() > 1 && std::holds_alternative<Valued>(at(step.number(1)));
            futures_.push_back(valued ? gather<int>(step) : gather<void>(step));
        }
        if (verb == "end") end();
        return "ok";
    }

    std::string observe() override {
        std::ranges::sort(calls_);
        std::vector<int> heldIds(held_.size());
        std::ranges::transform(held_, heldIds.begin(), &Held::id);
        std::string seen = field("calls", std::exchange(calls_, {})) + field("held", heldIds);
        for (int id = 0; id < nextId(); ++id) {
            const auto look = [&](const auto& future) {
                seen += field("state" + text(id), stateOf(future));
                if (future.isDone() && described_.insert(id).second) seen += describeException(future, text(id));
            };
            std::visit(look, at(id));
        }
        return seen;
    }

private:
    /// A task that the manual executor holds, and the future that it is to complete.
    struct Held {
        int id;
        Runnable task;

        bool operator==(const Held&) const = default;
    };

    std::string runBatchAndJoin(int id) {
        const auto joinOnWorker = [&] {
            for (const Step& step : std::exchange(batch_, {})) performNow(step);
            if (const auto* valued = std::get_if<Valued>(&at(id)))
                return outcome([&] { return text(valued->join()); });
            return outcome([&] { return std::get<Void>(at(id)).join(), "null"; });
        };
        std::string result = pool_->submit(joinOnWorker).get();
        std::exchange(pool_, nullptr)->close();
        return result;
    }

    template <class T>
    Node make(const Step& step) {
        const std::string& how = step.word(1);
        const int id = nextId();
        if (how == "new") return CompletableFuture<T>();
        if (how == "completed") return CompletableFuture<>::completedFuture(id);
        if (how == "failed") return CompletableFuture<T>::failedFuture(newException(step.word(4), id));
        if constexpr (std::is_void_v<T>) {
            return CompletableFuture<>::runAsync(newBody<T>(id, step.word(4)), newExecutor(step.word(3), id));
        } else {
            return CompletableFuture<>::supplyAsync(newBody<T>(id, step.word(4)), newExecutor(step.word(3), id));
        }
    }

    Node addStage(const Step& step) {
        const auto addTo = [&](const auto& first) {
            return then(step.word(1), first, at(step.number(5)), newBody<int>(nextId(), step.word(4)),
                        newExecutor(step.word(3), nextId()));
        };
        return std::visit(addTo, at(step.number(2)));
    }

    template <class T>
    Node gather(const Step& step) const {
        std::vector<CompletableFuture<T>> sources;
        for (std::size_t index = 1; index < step.words.size(); ++index)
            sources.push_back(std::get<CompletableFuture<T>>(at(step.number(index))));
        if (step.verb() == "allOf") return CompletableFuture<>::allOf(sources);
        return CompletableFuture<>::anyOf(sources);
    }

    template <class T>
    std::string finish(const CompletableFuture<T>& future, const Step& step) {
        const int id = step.number(1);
        if (step.verb() == "cancel") return text(future.cancel(step.flag(2)));
        if (step.verb() == "fail") return text(future.completeExceptionally(newException(step.word(2), id)));
        future.completeAsync(newBody<T>(id, step.word(3)), newExecutor(step.word(2), id));
        return "ok";
    }

    bool complete(int id) const {
        if (const auto* valued = std::get_if<Valued>(&at(id))) return valued->complete(100 + id);
        return std::get<Void>(at(id)).complete();
    }

    template <class Result>
    Body<Result> newBody(int id, const std::string& ending) {
        const auto onCall = [this, id, ending](const std::vector<std::string>& arguments) {
            std::unique_lock guard(callsMutex_);
            calls_.push_back(text(id) + text(arguments) + (insideExecutor_.contains(id) ? "onExecutor" : ""));
            guard.unlock();
            if (std::isdigit(ending.front()) != 0) {
                complete(std::stoi(ending));
            } else if (ending != "returns") {
                std::rethrow_exception(newException(ending, id));
            }
        };
        return {onCall, id};
    }

    Executor newExecutor(const std::string& kind, int id) {
        if (kind == "sync") return nullptr;
        if (kind == "forkJoin") return pool_;
        return std::make_shared<FunctionExecutor>([this, kind, id](const Runnable& task) {
            if (kind == "rejecting") throw juc::RejectedExecutionException();
            if (kind == "manual") held_.insert(std::ranges::upper_bound(held_, id, {}, &Held::id), {id, task});
            if (kind == "direct") run(id, task);
        });
    }

    int serve(Held chosen, const std::string& verb) {
        std::erase(held_, chosen);
        const Runnable lastHandle = std::move(chosen.task);
        if (verb == "run") run(chosen.id, lastHandle);
        return chosen.id;
    }

    void run(int id, const Runnable& task) {
        insideExecutor_.insert(id);
        task.run();
        insideExecutor_.erase(id);
    }

    void end() {
        for (int id = 0; id < nextId(); ++id) {
            complete(id);
            while (!held_.empty()) serve(held_.front(), "run");
        }
    }

    int nextId() const { return static_cast<int>(futures_.size()); }
    const Node& at(int id) const { return futures_.at(static_cast<std::size_t>(id)); }

    std::vector<Node> futures_;
    std::set<int> described_;
    std::vector<Held> held_;
    std::vector<std::string> calls_;
    std::mutex callsMutex_;
    std::set<int> insideExecutor_;
    std::shared_ptr<juc::ForkJoinPool> pool_;  // null outside a batch
    std::vector<Step> batch_;
};

}  // namespace

std::unique_ptr<Interpreter> interpretGraph() {
    return std::make_unique<Graphs>();
}

}  // namespace differential
