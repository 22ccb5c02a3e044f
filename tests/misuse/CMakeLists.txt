# Nothing here is run, so a sanitizer would add nothing.
if(JUC_SANITIZE)
  return()
endif()

add_library(juc_right_use OBJECT Misuse.cpp)
target_link_libraries(juc_right_use PRIVATE juc::juc)

function(expect_error mistake advice)
  add_test(NAME misuse.${mistake}
           COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DINCLUDE=${PROJECT_SOURCE_DIR}/include
                   -DMISTAKE=${mistake} -DADVICE=${advice} -P ${CMAKE_CURRENT_SOURCE_DIR}/ExpectError.cmake)
endfunction()

expect_error(TASK_WITH_PARAMETER "a task takes no arguments")
expect_error(ARGUMENTS_TO_SUBMIT "submit does not pass arguments on")
expect_error(MOVE_ONLY_TASK_NOT_MOVED "pass it with std::move")
expect_error(STAGE_TAKES_MUTABLE_VALUE "takes the value as const T&")
expect_error(SLICED_EXCEPTION "pass std::current_exception")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)  # Clang prints the advice in the note after the error
  expect_error(NULL_TEST_OF_COMPLETABLE_FUTURE "std::optional")
endif()

# GCC's flow warnings differ between optimization levels.
foreach(level 1 2 3 s)
  add_library(juc_warnings_O${level} OBJECT Warnings.cpp)
  target_link_libraries(juc_warnings_O${level} PRIVATE juc::juc)
  target_compile_options(juc_warnings_O${level} PRIVATE -O${level} -Wall -Wextra -Werror)
endforeach()
