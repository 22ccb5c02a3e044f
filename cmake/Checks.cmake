# Warnings and sanitizers for juc's own tree. A project that adds juc as a subdirectory gets neither.

option(JUC_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(JUC_SANITIZE "" CACHE STRING "The value for -fsanitize, such as thread or address,undefined")

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wold-style-cast)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Asio 1.74 does not know that Clang has standard coroutines.
  add_compile_definitions(BOOST_ASIO_HAS_CO_AWAIT BOOST_ASIO_HAS_STD_COROUTINE)
endif()
if(JUC_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()
if(JUC_SANITIZE)
  add_compile_options(-fsanitize=${JUC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${JUC_SANITIZE})
  if(JUC_SANITIZE STREQUAL thread)
    # ThreadSanitizer cannot follow Asio's standalone fences, and GCC warns of each.
    add_compile_definitions(BOOST_ASIO_DISABLE_FENCED_BLOCK)
  endif()
endif()
