# Each Name.cpp is a port of Name.java, and must print Name.expected, which is what the JDK prints.
file(GLOB ports CONFIGURE_DEPENDS *.cpp)
foreach(file IN LISTS ports)
  cmake_path(GET file STEM name)
  add_executable(${name} ${file})
  target_link_libraries(${name} PRIVATE juc::juc)
  target_compile_options(${name} PRIVATE -O0)  # optimising them would only slow the build
  add_test(NAME port.${name}
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${name}> -DEXPECTED=${CMAKE_CURRENT_SOURCE_DIR}/${name}.expected
            -P ${PROJECT_SOURCE_DIR}/cmake/ExpectOutput.cmake)
endforeach()

# These two have deadlines of a few hundred milliseconds, as their originals do.
set_tests_properties(port.Heartbeats port.ReplicaFanOut PROPERTIES RUN_SERIAL ON)
