#include <juc/AbortWithReportPolicy.hpp>

#include "base/Text.hpp"
#include "thread/Uncaught.hpp"
#include "threadpool/PoolCore.hpp"

#include <boost/stacktrace.hpp>

#include <array>
#include <cstdio>

namespace juc {
namespace {

std::string reportOn(const Runnable& task, const ThreadPoolExecutor& pool) {
    constexpr std::array states{"NEW", "RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING", "TERMINATED"};
    std::string report = detail::PoolCore::of(pool).describeRejection(task) + '\n';
    report += "core size " + std::to_string(pool.getCorePoolSize()) + ", maximum " +
              std::to_string(pool.getMaximumPoolSize()) + ", largest " + std::to_string(pool.getLargestPoolSize()) +
              ", rejected so far " + std::to_string(pool.stats().rejected) + "\nWorkers:\n";
    for (const detail::WorkerSet::WorkerInfo& worker : detail::PoolCore::of(pool).workerSet().getWorkerInfos()) {
        report += "  \"" + worker.thread.getName() + "\" " +
                  states.at(static_cast<std::size_t>(worker.thread.getState()));
        if (!worker.active) {
            report += ", idle\n";
        } else {
            report += detail::join(
                {", running ", worker.task != nullptr ? detail::nameOf(*worker.task) : "a task", "\n"});
        }
    }
    return report + "Rejected thread \"" + Thread::currentThread().getName() + "\":\n" +
           to_string(boost::stacktrace::stacktrace());
}

}  // namespace

struct AbortWithReportPolicy::Reporter {
    Reporter(Sink to, Duration every) : sink(std::move(detail::requireNonNull(to, "sink"))), interval(every) {}

    bool takeTurn() noexcept {
        const std::int64_t now = detail::platform::now();
        for (std::int64_t next = nextReport.load(); next <= now;) {
            if (nextReport.compare_exchange_weak(next, detail::saturatingAdd(now, interval.toNanos()))) return true;
        }
        return false;
    }

    const Sink sink;
    const Duration interval;
    detail::Atomic<std::int64_t> nextReport{0};
};

AbortWithReportPolicy::AbortWithReportPolicy()
    : AbortWithReportPolicy(
          [](const std::string& report) { std::fwrite(report.data(), 1, report.size(), stderr); }) {}

AbortWithReportPolicy::AbortWithReportPolicy(Sink sink, Duration interval)
    : reporter_(std::make_shared<Reporter>(std::move(sink), interval)) {
    if (interval < Duration()) detail::throwBadDuration("interval", "zero or more", interval);
}

void AbortWithReportPolicy::rejectedExecution(const Runnable& task, ThreadPoolExecutor& pool) const {
    detail::PoolCore::of(pool).recordTaskTypes();
    if (!pool.isShutdown() && reporter_->takeTurn()) {
        if (const auto thrown = detail::tryInvoke([&] { reporter_->sink(reportOn(task, pool)); }))
            detail::reportUncaught(thrown);
    }
    ThreadPoolExecutor::AbortPolicy().rejectedExecution(task, pool);
}

}  // namespace juc
