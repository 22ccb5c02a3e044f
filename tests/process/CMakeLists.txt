add_executable(juc_process_tests Main.cpp Exit.cpp Environment.cpp Fork.cpp)
target_link_libraries(juc_process_tests PRIVATE juc::asio)
target_compile_options(juc_process_tests PRIVATE -O0)

# Runs one case, and checks how the process ends and all that it prints on stdout and stderr.
function(process_test name status output)
  add_test(NAME process.${name}
           COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:juc_process_tests> -DCASE=${name}
                   -DSTATUS=${status} "-DOUTPUT=${output}" -P ${CMAKE_CURRENT_SOURCE_DIR}/RunCase.cmake)
endfunction()

set(advice "juc: a subclass [^\n]*juc::make[^\n]*close[^\n]*\n")

process_test(exit_stops_static_daemon_pools 7 "")
process_test(exit_does_not_wait_for_a_stuck_daemon_task 7 "")
process_test(exit_waits_for_a_static_pool 7 "ran\nran\n")
process_test(exit_may_be_called_by_a_task 7 "")
process_test(exit_does_not_wait_for_the_common_pool_or_a_timeout 7 "")
process_test(exit_waits_for_a_task_on_an_overflow_thread 7 "ran\n")
process_test(exit_does_not_wait_for_a_bare_thread 7 "")
process_test(non_daemon_threads_can_be_awaited 0 "inner\nawaited\n")
process_test(static_constructors_and_destructors_can_use_pools 0 "before main: 42\nafter main: 42\n")
process_test(an_unterminated_subclass_ends_the_process 9 "${advice}terminate\n")
process_test(an_unterminated_subclass_drains_while_unwinding 0 "${advice}ran\ncaught\n")
process_test(a_forked_child_cannot_submit_and_can_exit 0 "([^\n]*before fork[^\n]*\n)+child: 7\nparent: 42\n")
process_test(an_uncaught_exception_is_printed 0 "Exception in thread \"worker-1\" std::out_of_range: boom\n")
process_test(an_unread_failure_is_printed_once 0 "Unread failure[^\n]* std::out_of_range: boom\n")
process_test(a_handler_that_throws_is_printed 0 "[^\n]*boom\n[^\n]*UncaughtExceptionHandler[^\n]*int: 3\n")
process_test(pools_work_on_one_cpu 0 "cpus: 1\nsum: 20000\n")
process_test(a_distant_timer_uses_no_cpu 0 "idle\n")
process_test(setting_the_wall_clock_has_no_effect 0 "on time\non time\n")
process_test(a_scoped_pool_finishes_in_a_static_destructor 7 "finished: 2\n")
process_test(a_scoped_pool_finishes_in_a_task_that_outlives_main 7 "finished: 2\n")
process_test(exit_on_a_foreign_thread_abandons_only_static_pools 7 "finished: 2\n")
process_test(exit_on_a_worker_abandons_only_static_pools 7 "finished: 2\n")
process_test(exit_abandons_a_static_pool_that_starts_during_exit 7 "")
process_test(internal_threads_do_not_inherit_from_their_first_user 0 "same\nsame\n")
string(REPEAT "blocked: yes no yes no\n" 2 internal_masks)
string(REPEAT "blocked: no no no no\n" 2 user_masks)
process_test(internal_threads_block_signals_except_faults 0 "${internal_masks}${user_masks}")
process_test(pools_work_when_no_pthread_key_is_left 0 "")
process_test(the_parents_pools_are_terminated_in_a_child 0 "")
string(REPEAT "child: 0\nqueued\n" 3 once_for_each_pool)
process_test(a_child_that_returns_from_its_task_exits 0 "${once_for_each_pool}")
process_test(a_child_of_the_common_pool_receives_signals 0 "")

# These start threads in the child of a multithreaded process, which the sanitizers' runtimes do not support.
if(NOT JUC_SANITIZE)
  process_test(fork_handlers_can_use_pools 0 "")
  process_test(a_child_can_use_pools_whatever_other_threads_were_doing 0 "")
  process_test(a_child_can_use_asio_timers_after_its_parent_has 0 "")
  process_test(a_child_of_a_fork_join_task_does_not_use_the_parents_pool 0 "child: 0\nsubtask\n")
  process_test(the_parents_threads_are_terminated_in_a_child 0 "started in the child\n")
endif()

# It takes the pool's keep-alive time of a minute, and only ThreadSanitizer would report the thread.
if(JUC_SANITIZE STREQUAL thread)
  process_test(a_retired_worker_of_the_common_pool_is_not_left_unjoined 7 "")
endif()

# A child has none of the other threads' stacks, so all that they point to would count as leaked.
set_tests_properties(process.a_forked_child_cannot_submit_and_can_exit PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
