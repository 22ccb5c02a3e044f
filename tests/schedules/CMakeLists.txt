# The library's own sources, built again on the controlled seam.
get_target_property(library_sources juc SOURCES)
list(FILTER library_sources EXCLUDE REGEX "/base/Platform.cpp$")
add_library(juc_controlled OBJECT ${library_sources})
target_include_directories(juc_controlled PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(juc_controlled PUBLIC Threads::Threads Boost::thread Boost::chrono ${CMAKE_DL_LIBS})
set(seam ${CMAKE_CURRENT_SOURCE_DIR}/Seam.hpp)
target_compile_definitions(juc_controlled PUBLIC JUC_CONTROLLED_SEAM="${seam}")
if(JUC_SANITIZE STREQUAL thread)
  target_compile_definitions(juc_controlled PUBLIC JUC_UNDER_TSAN)
endif()
target_compile_options(juc_controlled PUBLIC -include ${seam})
# The time goes to the scheduler, so only that is optimised.
target_compile_options(juc_controlled PRIVATE -O0)

file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*.cpp)
add_library(juc_scenarios OBJECT ${scenarios})
target_include_directories(juc_scenarios PRIVATE .)
target_link_libraries(juc_scenarios PRIVATE juc_controlled)
target_compile_options(juc_scenarios PRIVATE -O0)

set_target_properties(juc_controlled juc_scenarios PROPERTIES UNITY_BUILD ${JUC_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 24)
set_target_properties(juc_controlled PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(juc_schedules Main.cpp Memory.cpp Scheduler.cpp Seam.cpp)
target_link_libraries(juc_schedules PRIVATE juc_controlled juc_scenarios)

add_test(NAME schedules COMMAND juc_schedules all 25)

function(finds_fault scenario message)
  add_test(NAME schedules.${scenario} COMMAND juc_schedules ${scenario} 5000)
  set_tests_properties(schedules.${scenario} PROPERTIES PASS_REGULAR_EXPRESSION "${message}.*To replay it")
endfunction()

finds_fault(faulty_lock_order "deadlock")
finds_fault(faulty_publication "data race")
finds_fault(faulty_lifetime "destroyed")
if(NOT JUC_SANITIZE STREQUAL thread)
  finds_fault(faulty_write_then_read "one of the two sees the other")
endif()
