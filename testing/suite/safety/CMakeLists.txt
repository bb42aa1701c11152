add_suite(safety test_support
  callers.c faults.c flipper.c main.c nodes.c offsets.c saboteur.c verify.c)
foreach(function malloc calloc aligned_alloc free pthread_create pthread_join make_plan)
  target_link_options(test_safety PRIVATE LINKER:--wrap=${function})
endforeach()

# The self-check must pass every right answer, however hard the matrix.
add_variant(hard verified BIGEIG_VERIFY=1)
# This one is also the test of whole solves whose copies between devices go through the host.
add_variant(accuracy verified BIGEIG_VERIFY=1 BIGEIG_PEER_ACCESS=0 BIGEIG_TEST_FEW_DEVICES=1)

add_library(tracer STATIC trace/kernels.c trace/tracer.c)
target_include_directories(tracer PUBLIC ..)
target_link_libraries(tracer PUBLIC bigeig_exposed)
target_link_options(tracer INTERFACE LINKER:--wrap=error_growth)

add_executable(test_trace trace/schedules.c)
target_link_libraries(test_trace PRIVATE tracer test_support)
target_link_options(test_trace PRIVATE LINKER:--wrap=host_room_available)
add_dependencies(test_programs test_trace)
add_test(NAME trace COMMAND test_trace)
set_tests_properties(trace PROPERTIES LABELS host TIMEOUT 600 ENVIRONMENT OPENBLAS_NUM_THREADS=1)

add_executable(test_trace_workers trace/workers.c)
target_link_libraries(test_trace_workers PRIVATE tracer test_support)
add_dependencies(test_programs test_trace_workers)
add_test(NAME trace.workers COMMAND test_trace_workers half_a_million_on_64 a_generalized_problem)
set_tests_properties(trace.workers PROPERTIES LABELS host TIMEOUT 600)

add_executable(test_trace_model trace/model.c trace/timeline.c)
target_link_libraries(test_trace_model PRIVATE tracer test_support)
add_dependencies(test_programs test_trace_model)
add_test(NAME trace.model COMMAND test_trace_model threads_of_one_process nodes_of_eight)
set_tests_properties(trace.model PROPERTIES LABELS host TIMEOUT 600)
