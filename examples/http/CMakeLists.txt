add_library(example_http STATIC Client.cpp Server.cpp SlowServer.cpp)
target_include_directories(example_http PUBLIC ..)
target_link_libraries(example_http PUBLIC juc::juc PRIVATE Boost::headers)
# Asio 1.74 uses std::exchange without including its header.
target_compile_options(example_http PRIVATE "SHELL:-include utility")
# Beast is slow to compile, so it is compiled once, and no header here includes it.
set_target_properties(example_http PROPERTIES UNITY_BUILD ON)
