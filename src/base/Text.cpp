#include "base/Text.hpp"

#include <juc/Exceptions.hpp>

#include "base/Process.hpp"

#include <boost/core/demangle.hpp>

#include <array>
#include <charconv>
#include <map>
#include <mutex>

namespace juc::detail {
namespace {

/// Demangling takes about a microsecond. The key is the text, since a library that is unloaded takes its types
/// along.
struct TypeNames {
    std::map<std::string, std::string, std::less<>> demangled;
    std::mutex lock;  // outside the seam, so that a schedule does not depend on what is known already
};

}  // namespace

std::string join(std::initializer_list<std::string_view> parts) {
    std::size_t size = 0;
    for (const std::string_view part : parts) size += part.size();
    std::string text(size, '\0');
    char* end = text.data();
    for (const std::string_view part : parts) end += part.copy(end, part.size());
    return text;
}

std::string_view nameOf(const std::type_info& type) {
    const std::string_view mangled = type.name();
    auto& names = process::global<TypeNames>();
    {
        const std::lock_guard guard(names.lock);
        if (const auto known = names.demangled.find(mangled); known != names.demangled.end()) return known->second;
    }
    const boost::core::scoped_demangled_name name(type.name());
    if (name.get() == nullptr) return mangled;
    // Allocating may call the user's new_handler, so it is not done under the lock.
    decltype(names.demangled) made;
    made.emplace(mangled, name.get());
    const std::lock_guard guard(names.lock);
    names.demangled.merge(made);
    return names.demangled.find(mangled)->second;
}

void appendIdentity(std::string& text, std::string_view name, std::size_t hash) {
    std::array<char, 1 + 2 * sizeof hash> digits{'@'};
    text.append(name).append(
        std::string_view(digits.data(), std::to_chars(digits.begin() + 1, digits.end(), hash, 16).ptr));
}

std::string identityText(std::string_view name, std::size_t hash) {
    std::string text;
    appendIdentity(text, name, hash);
    return text;
}

void appendNumber(std::string& text, std::int64_t number) {
    std::array<char, 20> digits{};
    text.append(std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr));
}

std::string toText(Duration duration) {
    std::int64_t count = duration.toNanos();
    for (const char* unit : {" ns", " us", " ms"}) {
        if (count % 1000 != 0) return std::to_string(count) + unit;
        count /= 1000;
    }
    return std::to_string(count) + " s";
}

void throwBadDuration(const char* name, const char* requirement, Duration value) {
    throw IllegalArgumentException(std::string(name) + " must be " + requirement + ", but is " + toText(value));
}

}  // namespace juc::detail
