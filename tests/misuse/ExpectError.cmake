# Passes if MISTAKE gives exactly one error, which has ADVICE in it, in at most 40 lines of output.

execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${COMPILER} -std=c++20 -fsyntax-only -I${INCLUDE} -D${MISTAKE}
                        ${CMAKE_CURRENT_LIST_DIR}/Misuse.cpp
                ERROR_VARIABLE output)
string(REGEX MATCHALL "error: " errors "${output}")
string(REGEX MATCHALL "\n" lines "${output}")
list(LENGTH errors error_count)
list(LENGTH lines line_count)
if(NOT error_count EQUAL 1 OR line_count GREATER 40 OR NOT output MATCHES "error: [^\n]*${ADVICE}")
  message(FATAL_ERROR "Wanted one short error with \"${ADVICE}\", but got:\n${output}")
endif()
