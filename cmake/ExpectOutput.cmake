# cmake -DPROGRAM=<executable> -DEXPECTED=<file> -P ExpectOutput.cmake
# Fails unless the program exits with status 0, and its standard output is exactly the file.
cmake_minimum_required(VERSION 3.22)

file(READ "${EXPECTED}" expected)
execute_process(COMMAND "${PROGRAM}" OUTPUT_VARIABLE actual RESULT_VARIABLE status TIMEOUT 120)

if(NOT status EQUAL 0 OR NOT actual STREQUAL expected)
  message(NOTICE "--- expected, with status 0\n${expected}--- printed, with status ${status}\n${actual}---")
  message(FATAL_ERROR "${PROGRAM} did not do what ${EXPECTED} says")
endif()
