#pragma once

#include <charconv>
#include <stdexcept>
#include <string>
#include <string_view>

// The command-line argument `name`, which must be a whole number from `least` to `most`.
inline int parseArgument(std::string_view text, const std::string& name, int least, int most) {
    int value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc() && end == text.data() + text.size() && least <= value && value <= most) return value;
    throw std::invalid_argument(name + " must be a whole number from " + std::to_string(least) + " to " +
                                std::to_string(most) + ", not '" + std::string(text) + "'");
}
