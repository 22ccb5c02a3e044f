# The peers from conda-forge. It is a project of its own, since folly needs conda's compiler.
cmake_minimum_required(VERSION 3.22)
project(juc_peers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)

find_package(Threads REQUIRED)
find_package(benchmark REQUIRED)
find_package(gflags REQUIRED)
find_package(folly REQUIRED)
find_package(Taskflow REQUIRED)
# folly is built for jemalloc. The other peers in this program gain from it too.
find_library(jemalloc jemalloc REQUIRED)

add_executable(peer_bench Folly.cpp Taskflow.cpp ../Asio.cpp ../Main.cpp)
target_include_directories(peer_bench PRIVATE ..)
# conda's jemalloc replaces free but not aligned_alloc, so Asio must not pair them.
target_compile_definitions(peer_bench PRIVATE GLOG_USE_GLOG_EXPORT BOOST_ASIO_DISABLE_STD_ALIGNED_ALLOC)
target_link_libraries(peer_bench PRIVATE ${jemalloc} benchmark::benchmark Folly::folly Taskflow::Taskflow)
