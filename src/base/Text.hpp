#pragma once

#include <juc/Duration.hpp>

#include <initializer_list>
#include <string>
#include <string_view>
#include <typeinfo>

namespace juc::detail {

/// The parts in a row, in one allocation.
std::string join(std::initializer_list<std::string_view> parts);

/// The type as it is written in the source.
std::string_view nameOf(const std::type_info& type);

/// "<name>@<hash in hexadecimal>", as Java's Object.toString() gives.
void appendIdentity(std::string& text, std::string_view name, std::size_t hash);
std::string identityText(std::string_view name, std::size_t hash);

void appendNumber(std::string& text, std::int64_t number);

/// A duration in the largest unit that shows it exactly, such as "1500 ms".
std::string toText(Duration duration);

/// Throws IllegalArgumentException: "<name> must be <requirement>, but is <value>".
[[noreturn]] void throwBadDuration(const char* name, const char* requirement, Duration value);

}  // namespace juc::detail
