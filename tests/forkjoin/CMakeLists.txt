if(BUILD_SHARED_LIBS)
  # A worker's deque is not exported, so the test that moves its indexes needs the static library.
  target_compile_definitions(juc_tests PRIVATE JUC_TESTS_SEE_ONLY_EXPORTS)
endif()
