#pragma once

#include <juc/juc.hpp>

#include <cstdio>
#include <map>
#include <string>

/// Defines a case: the body of `main` when the program's argument is `name`. CMakeLists.txt says how it must end.
#define PROCESS_CASE(name)                                            \
    static int name();                                                \
    static const bool name##_known = (cases()[#name] = (name), true); \
    static int name()

inline std::map<std::string, int (*)()>& cases() {
    static std::map<std::string, int (*)()> all;
    return all;
}

/// Prints a line on stderr, which has no buffer to reorder it or for a child to inherit.
inline void say(const std::string& line) {
    std::fprintf(stderr, "%s\n", line.c_str());
}
