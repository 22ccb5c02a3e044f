#pragma once

#include <string>

namespace failures {

/// The one exception that may reach the uncaught-exception handler.
struct Planned {};

bool addCase(const char* name, void (*body)());

/// Names what is being tried, for the message of a failure or a hang.
void announce(const std::string& step);

/// Ends the process unless `holds`. It works on any thread, and without memory.
void require(bool holds, const char* expectation) noexcept;

}  // namespace failures

/// Defines a case, which runs in a process of its own.
#define FAILURE_CASE(name)                                                           \
    static void name();                                                              \
    [[maybe_unused]] static const bool name##Added = failures::addCase(#name, name); \
    static void name()
