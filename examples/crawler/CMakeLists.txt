add_executable(crawler Crawler.cpp Indexer.cpp Web.cpp)
target_link_libraries(crawler PRIVATE example_http juc::juc)

add_test(NAME example.crawler COMMAND crawler 40)
add_test(NAME example.crawler.badArgument COMMAND crawler many)
set_tests_properties(example.crawler PROPERTIES TIMEOUT 120)
set_tests_properties(example.crawler.badArgument PROPERTIES PASS_REGULAR_EXPRESSION "SITES must be .*, not 'many'")
