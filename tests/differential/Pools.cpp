// Runs the scripts of pool_scripts.py. Its twin is java/Pools.java.

#include <juc/ArrayBlockingQueue.hpp>
#include <juc/FutureTask.hpp>
#include <juc/LinkedBlockingDeque.hpp>
#include <juc/LinkedBlockingQueue.hpp>
#include <juc/PriorityBlockingQueue.hpp>
#include <juc/ScheduledThreadPoolExecutor.hpp>
#include <juc/SynchronousQueue.hpp>

#include "Interpreter.hpp"
#include "Job.hpp"
#include "Workers.hpp"

#include <algorithm>

namespace differential {
namespace {

using namespace std::chrono_literals;
using juc::Runnable;
using juc::ThreadPoolExecutor;

constexpr auto longKeepAlive = 1000h;

struct Action {
    Job* job;
    void run() const { job->run(); }
};

struct Computation {
    Job* job;
    int call() const { return job->compute(); }
};

const Job& jobOf(const Runnable& task) {
    if (const auto* action = task.as<Action>()) return *action->job;
    if (const auto* computation = task.as<Computation>()) return *computation->job;
    throw std::logic_error("the pool holds a task that the script did not give it");
}

ThreadPoolExecutor::Queue newQueue(const std::string& kind, int capacity) {
    if (kind == "linked") return std::make_shared<juc::LinkedBlockingQueue<Runnable>>(capacity);
    if (kind == "unbounded") return std::make_shared<juc::LinkedBlockingQueue<Runnable>>();
    if (kind == "deque") return std::make_shared<juc::LinkedBlockingDeque<Runnable>>(capacity);
    if (kind == "array" || kind == "fairArray")
        return std::make_shared<juc::ArrayBlockingQueue<Runnable>>(capacity, kind == "fairArray");
    if (kind == "synchronous" || kind == "fairSynchronous")
        return std::make_shared<juc::SynchronousQueue<Runnable>>(kind == "fairSynchronous");
    return std::make_shared<juc::PriorityBlockingQueue<Runnable>>(
        [](const Runnable& left, const Runnable& right) { return jobOf(left).priority < jobOf(right).priority; });
}

juc::RejectedExecutionHandler newPolicy(const std::string& name) {
    if (name == "callerRuns") return ThreadPoolExecutor::CallerRunsPolicy();
    if (name == "discard") return ThreadPoolExecutor::DiscardPolicy();
    if (name == "discardOldest") return ThreadPoolExecutor::DiscardOldestPolicy();
    return ThreadPoolExecutor::AbortPolicy();
}

/// A job, and what the script holds of it.
struct Entry {
    Job job;
    Runnable task = nullptr;
    juc::AnyFuture future = {};
    juc::Future<int> valued = {};  // the same future, if it has a value

    void keep(const juc::Future<int>& made) { future = valued = made; }

    std::string describeException() const {
        if (!future) return job.describeException();
        if (!future.isDone()) return job.describeException() + ",pending";
        const auto result = [&] { return valued ? text(valued.get()) : (future.get(), "null"); };
        return job.describeException() + (future.isCancelled() ? ",cancelled:" : ",done:") + outcome(result);
    }
};

class Pools final : public Interpreter {
public:
    explicit Pools(const Step& header) : isHeap_(header.word(1) == "priority" || header.word(1) == "delayed") {
        const juc::ThreadFactory factory = [this](Runnable body) { return workers_.newThread(std::move(body)); };
        const auto policy = newPolicy(header.word(5));
        if (header.word(1) == "delayed") {
            pool_ = timers_ = std::make_shared<juc::ScheduledThreadPoolExecutor>(header.number(3), factory, policy);
            pool_->setKeepAliveTime(longKeepAlive);
        } else {
            pool_ =
                std::make_shared<ThreadPoolExecutor>(header.number(3), header.number(4), longKeepAlive,
                                                     newQueue(header.word(1), header.number(2)), factory, policy);
        }
    }

    std::string perform(const Step& step) override {
        const std::string& verb = step.verb();
        if (verb == "release" || verb == "fail" || verb == "cancel" || verb == "remove") return actOnJob(step);
        if (verb == "prestart") return text(pool_->prestartCoreThread());
        if (verb == "prestartAll") return text(pool_->prestartAllCoreThreads());
        if (verb == "shutdownNow") return text(idsOf(pool_->shutdownNow(), timers_ != nullptr));
        if (verb == "add") add(step);
        if (verb == "set") set(step);
        if (verb == "purge") pool_->purge();
        if (verb == "shutdown") pool_->shutdown();
        if (verb == "expire") expireIdleWorkers();
        if (verb == "end") end();
        return "ok";
    }

    std::string observe() override {
        settle();
        std::string seen = figures() + field("queue", queuedIds());
        seen += field("room", pool_->getQueue().remainingCapacity());
        if (const auto head = pool_->getQueue().peek()) seen += field("head", jobOf(*head).id);
        for (const auto& entry : entries_) seen += field("job" + text(entry->job.id), entry->describeException());
        return seen;
    }

private:
    void add(const Step& step) {
        const int id = static_cast<int>(entries_.size());
        Entry& entry = *entries_.emplace_back(new Entry{{id, step.number(2), step.word(3) == "stubborn"}});
        const Action action{&entry.job};
        const Computation computation{&entry.job};
        const auto nanoseconds = [&](std::size_t index) { return std::stoll(step.word(index)) * 1ns; };
        const std::string& how = step.word(1);
        if (how == "execute") {
            pool_->execute(entry.task = action);
        } else if (how == "futureTask") {
            const juc::FutureTask<int> task(computation);
            entry.keep(task);
            pool_->execute(entry.task = task);
        } else if (how == "submit") {
            entry.keep(pool_->submit(computation));
        } else if (how == "schedule") {
            entry.keep(timers_->schedule(computation, nanoseconds(4)));
        } else if (how == "fixedRate") {
            entry.future = timers_->scheduleAtFixedRate(action, nanoseconds(4), nanoseconds(5));
        } else {
            entry.future = timers_->scheduleWithFixedDelay(action, nanoseconds(4), nanoseconds(5));
        }
    }

    std::string actOnJob(const Step& step) {
        const std::vector<int> ids = candidates(step.word(1));
        if (ids.empty()) return "nobody";
        Entry& entry = *entries_[static_cast<std::size_t>(step.choose(ids))];
        std::string name = "job" + text(entry.job.id);
        if (step.verb() == "release" || step.verb() == "fail") {
            entry.job.release(step.verb() == "fail");
        } else if (step.verb() == "remove" && entry.task) {
            return name + ':' + text(pool_->remove(entry.task));
        } else if (entry.future) {
            return name + ':' +
                   text(step.verb() == "remove" ? pool_->remove(entry.future) : entry.future.cancel(step.flag(2)));
        }
        return name;
    }

    std::vector<int> candidates(const std::string& group) const {
        if (group == "queued") return queuedIds();
        std::vector<int> ids;
        for (const auto& entry : entries_) {
            if (group == "any" || entry->job.isAtGate()) ids.push_back(entry->job.id);
        }
        return ids;
    }

    void set(const Step& step) {
        const std::string& name = step.word(1);
        if (name == "core") pool_->setCorePoolSize(step.number(2));
        if (name == "maximum") pool_->setMaximumPoolSize(step.number(2));
        if (name == "policy") pool_->setRejectedExecutionHandler(newPolicy(step.word(2)));
        if (name == "coreTimeOut") pool_->allowCoreThreadTimeOut(step.flag(2));
        if (name == "removeOnCancel") timers_->setRemoveOnCancelPolicy(step.flag(2));
        if (name == "keepDelayed") timers_->setExecuteExistingDelayedTasksAfterShutdownPolicy(step.flag(2));
        if (name == "keepPeriodic") timers_->setContinueExistingPeriodicTasksAfterShutdownPolicy(step.flag(2));
    }

    void expireIdleWorkers() {
        pool_->setKeepAliveTime(1ns);
        settle();
        pool_->setKeepAliveTime(longKeepAlive);
    }

    void end() {
        pool_->shutdownNow();
        settle();
        for (const auto& entry : entries_) entry->job.release(false);
    }

    // An idle worker may nap for some microseconds before it looks at a queue that is not empty.
    void settle() {
        workers_.settle([this] { return timers_ || pool_->getQueue().isEmpty(); });
    }

    std::string figures() const {
        return field("core", pool_->getCorePoolSize()) + field("maximum", pool_->getMaximumPoolSize()) +
               field("size", pool_->getPoolSize()) + field("largest", pool_->getLargestPoolSize()) +
               field("active", pool_->getActiveCount()) + field("tasks", pool_->getTaskCount()) +
               field("completed", pool_->getCompletedTaskCount()) + field("shutdown", pool_->isShutdown()) +
               field("terminating", pool_->isTerminating()) + field("terminated", pool_->isTerminated());
    }

    std::vector<int> queuedIds() const { return idsOf(pool_->getQueue().toArray(), isHeap_); }

    static std::vector<int> idsOf(const std::vector<Runnable>& tasks, bool inNoOrder) {
        std::vector<int> ids(tasks.size());
        std::ranges::transform(tasks, ids.begin(), [](const Runnable& task) { return jobOf(task).id; });
        if (inNoOrder) std::ranges::sort(ids);
        return ids;
    }

    const bool isHeap_;
    std::vector<std::unique_ptr<Entry>> entries_;
    Workers workers_;
    std::shared_ptr<ThreadPoolExecutor> pool_;
    std::shared_ptr<juc::ScheduledThreadPoolExecutor> timers_;  // the same pool, if it is a scheduled one
};

}  // namespace

std::unique_ptr<Interpreter> interpretPool(const Step& header) {
    return std::make_unique<Pools>(header);
}

}  // namespace differential
