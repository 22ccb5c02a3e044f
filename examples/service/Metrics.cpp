#include "Metrics.hpp"

#include <chrono>
#include <limits>

namespace {

double inSeconds(std::chrono::nanoseconds duration) {
    return std::chrono::duration<double>(duration).count();
}

}  // namespace

Metrics::Metrics() {
    out_.precision(std::numeric_limits<double>::digits10);
}

void Metrics::counter(const std::string& name, std::string_view help, std::int64_t value) {
    describeException(name, help, "counter");
    out_ << name << ' ' << value << '\n';
}

void Metrics::gauge(const std::string& name, std::string_view help, double value) {
    describeException(name, help, "gauge");
    out_ << name << ' ' << value << '\n';
}

void Metrics::histogram(const std::string& name, std::string_view help, const juc::DurationHistogram& durations) {
    describeException(name, help, "histogram");
    std::int64_t upToHere = 0;  // Prometheus's buckets are cumulative.
    for (std::size_t bucket = 0; bucket + 1 < juc::DurationHistogram::bucketCount; ++bucket) {
        upToHere += durations.buckets[bucket];
        out_ << name << "_bucket{le=\"" << inSeconds(juc::DurationHistogram::upperBound(bucket)) << "\"} "
             << upToHere << '\n';
    }
    out_ << name << "_bucket{le=\"+Inf\"} " << durations.count() << '\n';
    out_ << name << "_sum " << inSeconds(durations.sum) << '\n';
    out_ << name << "_count " << durations.count() << '\n';
}

void Metrics::pool(const std::string& prefix, const juc::PoolStats& stats) {
    gauge(prefix + "_threads", "Threads that are alive.", stats.threads);
    gauge(prefix + "_active", "Threads that are running a task.", stats.active);
    gauge(prefix + "_queued", "Tasks that wait for a thread.", static_cast<double>(stats.queued));
    counter(prefix + "_completed_total", "Tasks that have ended.", stats.completed);
    counter(prefix + "_failed_total", "Tasks that threw.", stats.failed);
    counter(prefix + "_rejected_total", "Tasks that the pool refused.", stats.rejected);
    histogram(prefix + "_queue_wait_seconds", "How long tasks waited for a thread.", stats.queueWait);
    histogram(prefix + "_run_seconds", "How long tasks ran.", stats.runTime);
}

void Metrics::describeException(const std::string& name, std::string_view help, std::string_view type) {
    out_ << "# HELP " << name << ' ' << help << "\n# TYPE " << name << ' ' << type << '\n';
}
