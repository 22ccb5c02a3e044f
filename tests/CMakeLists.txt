find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS unit_test_framework thread chrono)

# Each <layer>/NameTest.cpp holds the suite NameTest, which CTest runs as a process of its own.
file(GLOB suites CONFIGURE_DEPENDS */*Test.cpp)
add_executable(juc_tests support/Main.cpp ${suites})
target_include_directories(juc_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(juc_tests PRIVATE juc::asio Boost::unit_test_framework Boost::thread Boost::chrono)
if(BUILD_SHARED_LIBS)
  target_sources(juc_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/base/CpuQuota.cpp)  # it is tested, and not exported
endif()
# The suites spend their time in the library, so optimising them would only slow the build.
target_compile_options(juc_tests PRIVATE -O0)
set_target_properties(juc_tests PROPERTIES UNITY_BUILD ${JUC_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 6)
set_source_files_properties(support/Main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

foreach(file IN LISTS suites)
  cmake_path(GET file STEM suite)
  add_test(NAME ${suite} COMMAND juc_tests --run_test=${suite})
endforeach()

# Tests that need a program of their own.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(file IN LISTS folders)
  cmake_path(GET file PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
