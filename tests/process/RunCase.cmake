# CTest alone cannot check both a status and the output.
execute_process(COMMAND ${PROGRAM} ${CASE} TIMEOUT 120
                RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
if(NOT status STREQUAL STATUS OR NOT output MATCHES "^${OUTPUT}$")
  message(FATAL_ERROR "Expected status ${STATUS} and output\n${OUTPUT}\nbut got status ${status} and\n${output}")
endif()
