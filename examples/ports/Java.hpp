// The little of java.lang that the ports need: string concatenation, println, nanoTime and getMessage.
#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

template <class T>
concept Printable = requires(std::ostream& out, const T& value) { out << value; };

// A value, written as Java writes it.
struct Text {
    std::string text;

    template <Printable T>
    Text(const T& value) : text((std::ostringstream() << std::boolalpha << value).str()) {}

    template <Printable T>
    Text(const std::vector<T>& items) {
        for (const T& item : items) append(Text(item).text);
        text = "[" + text + "]";
    }

    template <Printable Key, Printable Value>
    Text(const std::map<Key, Value>& entries) {
        for (const auto& [key, value] : entries) append(Text(key).text + "=" + Text(value).text);
        text = "{" + text + "}";
    }

private:
    void append(const std::string& item) { text += text.empty() ? item : ", " + item; }
};

// A braced list is evaluated from left to right, as Java's + is. The arguments of a C++ call are not.
inline std::string concat(std::initializer_list<Text> parts) {
    std::string whole;
    for (const Text& part : parts) whole += part.text;
    return whole;
}

inline void println(std::initializer_list<Text> parts) {
    std::cout << concat(parts) + '\n' << std::flush;
}

inline std::int64_t nanoTime() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline std::string getMessage(const std::exception_ptr& error) {
    try {
        std::rethrow_exception(error);
    } catch (const std::exception& e) {
        return e.what();
    }
}
