file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

option(JUC_UNITY_BUILD "Compile the library as one translation unit: faster code, slower rebuilds" ON)

option(JUC_USE_OPERATOR_NEW "Allocate tasks with operator new, for heap profilers: slower" OFF)

add_library(juc ${sources})
add_library(juc::juc ALIAS juc)

target_compile_features(juc PUBLIC cxx_std_20)
target_compile_definitions(juc PRIVATE $<$<BOOL:${JUC_USE_OPERATOR_NEW}>:JUC_USE_OPERATOR_NEW>)
target_include_directories(juc
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE .)
target_link_libraries(juc PUBLIC Threads::Threads PRIVATE Boost::thread Boost::chrono ${CMAKE_DL_LIBS})
set_target_properties(juc PROPERTIES
  VERSION ${PROJECT_VERSION}
  DEFINE_SYMBOL JUC_BUILDING_SHARED_LIBRARY
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  POSITION_INDEPENDENT_CODE ON
  # One translation unit takes the least work to build, and lets the compiler inline across the layers.
  # In the sources, `flatten` marks a hot path, and `noinline` the cold calls that it must not swallow.
  UNITY_BUILD ${JUC_UNITY_BUILD}
  UNITY_BUILD_BATCH_SIZE 0
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
if(BUILD_SHARED_LIBS)
  target_link_options(juc PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endif()

add_library(juc_asio INTERFACE)
add_library(juc::asio ALIAS juc_asio)
target_link_libraries(juc_asio INTERFACE juc Boost::headers)
set_target_properties(juc_asio PROPERTIES EXPORT_NAME asio)

# Without this, position-independent code cannot inline one exported function into another.
target_compile_options(juc PRIVATE -fno-semantic-interposition)
