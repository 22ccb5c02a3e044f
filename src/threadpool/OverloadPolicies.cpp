// The policies that give a rejected task another chance.

#include <juc/ChainPolicy.hpp>
#include <juc/RunOnNewThreadPolicy.hpp>
#include <juc/WaitForRoomPolicy.hpp>
#include <juc/detail/base/ScopeGuard.hpp>

#include "base/Text.hpp"
#include "threadpool/PoolCore.hpp"

namespace juc {
namespace {

using detail::PoolCore;

[[noreturn, gnu::noinline]] void refuse(const Runnable& task, const ThreadPoolExecutor& pool,
                                        const std::string& why) {
    throw RejectedExecutionException(PoolCore::of(pool).describeRejection(task) + ": " + why);
}

struct Observing {
    RejectedExecutionHandler handler;

    void rejectedExecution(Runnable task, ThreadPoolExecutor& pool) const {
        handler.rejectedExecution(std::move(task), pool);
    }
};

}  // namespace

void RunOnNewThreadPolicy::rejectedExecution(Runnable task, ThreadPoolExecutor& pool) const {
    bool started = false;
    const auto failure =
        detail::tryInvoke([&] { started = PoolCore::of(pool).runOnOverflowThread(task, factory_); });
    if (!started)
        refuse(task, pool,
               failure ? "no thread could be started: " + describeException(failure) : "it is shut down");
}

WaitForRoomPolicy::WaitForRoomPolicy(Duration timeout) : timeout_(timeout) {
    if (timeout < Duration()) detail::throwBadDuration("timeout", "zero or more", timeout);
}

void WaitForRoomPolicy::rejectedExecution(Runnable task, ThreadPoolExecutor& pool) const {
    // Neither shutdown nor a worker's exit wakes a thread that is blocked in offer(), so it polls for them. That
    // puts it at the back of the queue's waiters, so only the earliest submitter waits there.
    constexpr Duration pollInterval(20, TimeUnit::MILLISECONDS);
    const auto core = PoolCore::of(pool).shared_from_this();
    const auto deadline = detail::Deadline::after(timeout_);
    const auto offer = [&] {
        return core->queue().offer(std::move(task), std::min(deadline.remaining(), pollInterval));
    };
    const auto rejectForTimeout = [&] {
        refuse(task, pool, "there was no room within " + detail::toText(timeout_));
    };
    try {
        if (!core->blockedSubmitterPermit.tryAcquire(timeout_)) rejectForTimeout();
        const detail::ScopeGuard releasePermit([&] { core->blockedSubmitterPermit.release(); });
        while (!core->runOnNewWorker(task).started && !core->enqueue(task, offer)) {
            if (pool.isShutdown()) refuse(task, pool, "it is shut down");
            if (deadline.hasPassed()) rejectForTimeout();
        }
    } catch (const InterruptedException&) {
        detail::Parker::current().interrupt();
        refuse(task, pool, "the wait for room was interrupted");
    }
}

RejectedExecutionHandler ChainPolicy::observer(RejectedExecutionHandler handler) {
    return Observing{std::move(detail::requireNonNull(handler, "handler"))};
}

ChainPolicy::ChainPolicy(const std::vector<RejectedExecutionHandler>& handlers) {
    if (handlers.empty()) throw IllegalArgumentException("handlers must have at least one handler, but is empty");
    for (const RejectedExecutionHandler& handler : handlers) {
        // A chain within a chain is unfolded, so that a CallerRunsPolicy in it is recognised.
        if (const auto* chain = detail::requireNonNull(handler, "a handler").as<ChainPolicy>()) {
            for (const Link& link : chain->links_) links_.push_back(link);
        } else {
            const auto* observing = handler.as<Observing>();
            links_.push_back({observing != nullptr ? observing->handler : handler, observing != nullptr});
        }
    }
}

void ChainPolicy::rejectedExecution(Runnable task, ThreadPoolExecutor& pool) const {
    std::exception_ptr declined;
    for (const auto& [handler, onlyLooks] : links_) {
        try {
            handler.rejectedExecution(task, pool);
            if (!onlyLooks) return;
        } catch (const RejectedExecutionException&) {
            // There it came out of the task itself, which has run and must not run again.
            if (handler.as<ThreadPoolExecutor::CallerRunsPolicy>() != nullptr) throw;
            declined = std::current_exception();
        }
    }
    if (declined) std::rethrow_exception(declined);
    refuse(task, pool, "no handler in the chain took it");
}

}  // namespace juc
