add_executable(service Service.cpp Metrics.cpp)
target_link_libraries(service PRIVATE example_http juc::juc juc::asio)

add_executable(service_test ServiceTest.cpp)
target_link_libraries(service_test PRIVATE example_http juc::juc Boost::headers)

add_test(NAME example.service COMMAND service_test $<TARGET_FILE:service>)
add_test(NAME example.service.badArgument COMMAND service 70000)
set_tests_properties(example.service example.service.badArgument PROPERTIES TIMEOUT 120)
set_tests_properties(example.service.badArgument PROPERTIES PASS_REGULAR_EXPRESSION "PORT must be .*, not '70000'")
