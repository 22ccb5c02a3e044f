add_executable(juc_soak Soak.cpp)
target_include_directories(juc_soak PRIVATE ..)
target_link_libraries(juc_soak PRIVATE juc::juc)

add_test(NAME soak COMMAND juc_soak 1)
set_tests_properties(soak PROPERTIES TIMEOUT 180)
