#pragma once

#include <juc/PoolStats.hpp>

#include <sstream>
#include <string>
#include <string_view>

// Writes figures in Prometheus's text format.
class Metrics {
public:
    Metrics();

    void counter(const std::string& name, std::string_view help, std::int64_t value);
    void gauge(const std::string& name, std::string_view help, double value);
    void histogram(const std::string& name, std::string_view help, const juc::DurationHistogram& durations);

    // A pool's figures, under names that start with `prefix`.
    void pool(const std::string& prefix, const juc::PoolStats& stats);

    std::string text() const { return out_.str(); }

private:
    void describeException(const std::string& name, std::string_view help, std::string_view type);

    std::ostringstream out_;
};
