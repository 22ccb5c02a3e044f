cmake_minimum_required(VERSION 3.22)

file(STRINGS include/juc/Version.hpp version_lines REGEX "^#define")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts . juc_version)
project(juc VERSION ${juc_version} LANGUAGES CXX
        DESCRIPTION "Java's java.util.concurrent executors for C++20")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  option(BUILD_TESTING "Build the tests and the examples" ON)
endif()
option(JUC_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(JUC_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})

find_package(Threads REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS thread chrono)

include(GNUInstallDirs)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Checks.cmake)
endif()

add_subdirectory(src)

if(JUC_INSTALL)
  include(cmake/Install.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(JUC_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
