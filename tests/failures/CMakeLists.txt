add_executable(juc_failure_tests Main.cpp Faults.cpp Trial.cpp Pools.cpp Ways.cpp Submitting.cpp Stopping.cpp
                                 Stranding.cpp AddressSpace.cpp)
target_include_directories(juc_failure_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(juc_failure_tests PRIVATE juc::asio ${CMAKE_DL_LIBS})
target_compile_options(juc_failure_tests PRIVATE -O0)
set_target_properties(juc_failure_tests PROPERTIES UNITY_BUILD ${JUC_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)

set(cases
    submitting_survives_each_failed_allocation
    submitting_survives_each_failed_thread
    submitting_survives_each_failure_of_the_factory
    a_burst_survives_each_failed_allocation
    stopping_survives_each_failure
    a_thread_new_to_juc_can_destroy_a_pool_without_memory
    a_slow_start_that_fails_is_tried_again_for_those_who_relied_on_it
    a_worker_that_cannot_be_replaced_stays
    racing_submitters_each_get_a_true_answer
    a_task_that_loses_to_shutdown_is_refused_without_memory
    waiting_for_termination_starts_the_thread_that_shutdown_could_not
    the_destructor_runs_what_no_thread_could_be_started_for
    a_handler_that_is_displaced_without_memory_still_runs)

# A sanitizer maps terabytes, and has to see every mapping.
if(JUC_SANITIZE)
  target_compile_definitions(juc_failure_tests PRIVATE SANITIZED)
else()
  list(APPEND cases
       submitting_survives_each_failed_slab
       an_unbounded_queue_ends_in_an_exception
       a_cached_pool_ends_in_an_exception)
endif()

foreach(case IN LISTS cases)
  add_test(NAME failures.${case} COMMAND juc_failure_tests ${case})
  # This is how juc reports an exception when it lacks the memory to call the handler.
  set_tests_properties(failures.${case} PROPERTIES FAIL_REGULAR_EXPRESSION "no memory left to describe")
endforeach()
