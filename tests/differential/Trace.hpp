#pragma once

// How values and exceptions are spelled in a trace: see java/Trace.java.

#include <exception>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace differential {

/// What scripts throw. The number says who did.
struct Boom : std::runtime_error {
    explicit Boom(int origin) : std::runtime_error("Boom" + std::to_string(origin)) {}
};

inline std::string text(bool value) {
    return value ? "true" : "false";
}

inline std::string text(std::string value) {
    return value;
}

inline std::string text(std::integral auto value) {
    return std::to_string(value);
}

template <class T>
std::string text(const std::vector<T>& values) {
    std::string joined;
    for (const T& value : values) joined += (joined.empty() ? "" : ",") + text(value);
    return '[' + joined + ']';
}

std::string field(const std::string& name, const auto& value) {
    return ' ' + name + '=' + text(value);
}

/// The exception and its causes, as in "ExecutionException(Boom3)".
std::string chain(const std::exception_ptr& error);

/// What `call` returns, or the chain of what it throws.
std::string outcome(const std::function<std::string()>& call);

}  // namespace differential
