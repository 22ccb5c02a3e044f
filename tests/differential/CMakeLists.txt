# juc's half of the differential test. It is of no use without Java, so only scripts/differential builds it.
add_executable(juc_differential EXCLUDE_FROM_ALL Graphs.cpp Main.cpp Pools.cpp Trace.cpp Workers.cpp)
target_link_libraries(juc_differential PRIVATE juc::juc)
target_compile_options(juc_differential PRIVATE -O0)
