find_package(benchmark REQUIRED)
find_package(TBB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(juc_bench ${sources})
target_link_libraries(juc_bench PRIVATE juc::asio benchmark::benchmark TBB::tbb)
