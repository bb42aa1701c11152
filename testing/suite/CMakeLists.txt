add_library(test_support STATIC
  support/check.c support/eigen.c support/spill.c support/known.c support/matrices.c support/products.c
  support/operands.c support/reference.c support/rig.c support/runner.c support/spy.c support/stacks.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC bigeig_exposed)

# Builds every test program, and none of the testers.
add_custom_target(test_programs)

# Runs a program on cpu devices and on the GPU, with the variables that follow. On cpu devices it
# runs only the cases in host_cases_NAME, if that is set.
function(add_runs name program)
  add_test(NAME ${name} COMMAND ${program} ${host_cases_${name}})
  add_test(NAME ${name}.gpu COMMAND ${program} gpu)
  set_tests_properties(${name} PROPERTIES LABELS host)
  set_tests_properties(${name}.gpu PROPERTIES LABELS gpu RESOURCE_LOCK gpu)
  set_tests_properties(${name} ${name}.gpu PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "OPENBLAS_NUM_THREADS=1;${ARGN}")
endfunction()

function(add_suite name library)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE ${library})
  add_dependencies(test_programs test_${name})
  add_runs(${name} test_${name})
endfunction()

function(add_variant suite name)
  add_runs(${suite}.${name} test_${suite} ${ARGN})
endfunction()

function(add_mpi_test name ranks)
  add_test(NAME mpi.${name} COMMAND sh ${PROJECT_SOURCE_DIR}/testing/suite/on_ranks.sh
    ${MPIEXEC_EXECUTABLE} ${ranks} ${ARGN})
  set_tests_properties(mpi.${name} PROPERTIES LABELS "host;mpi" SKIP_RETURN_CODE 77 TIMEOUT 300
    PROCESSORS 2)
endfunction()

add_suite(data test_support data.c)
target_compile_definitions(test_data PRIVATE DEFAULT_TEST_DATA="${BIGEIG_TEST_DATA}")
add_suite(hard test_support hard.c)
add_suite(accuracy test_support accuracy.c)
add_suite(solve test_support solve.c)
add_suite(family test_support family.c)
add_suite(plan test_support plan.c)
add_suite(estimate test_support estimate.c)
add_executable(test_plan_across plan_across.c)
target_link_libraries(test_plan_across PRIVATE test_support)
add_dependencies(test_programs test_plan_across)
add_test(NAME plan_across COMMAND test_plan_across)
set_tests_properties(plan_across PROPERTIES LABELS host ENVIRONMENT OPENBLAS_NUM_THREADS=1)
add_suite(spill test_support spill.c)
add_suite(operands test_support operands.c)
add_suite(sampled test_support sampled.c)
target_link_options(test_sampled PRIVATE LINKER:--wrap=make_plan)
target_link_options(test_spill PRIVATE LINKER:--wrap=make_plan)
target_link_options(test_operands PRIVATE LINKER:--wrap=make_plan)
add_suite(stacks test_support stacks.c)
add_suite(resident test_support resident.c)
add_suite(steps test_support
  steps/generalized.c steps/load.c steps/main.c steps/reduce.c steps/steps.c steps/tree.c)
add_suite(runtime test_support
  runtime/collectives.c runtime/main.c runtime/staging.c runtime/strict.c)
add_suite(interface test_support
  interface/arguments.c interface/faults.c interface/insight.c interface/main.c
  interface/settings.c)
add_suite(static bigeig::bigeig_static static.c)
target_compile_options(test_static PRIVATE ${BIGEIG_WARNINGS})

# The same collectives, with every copy between devices going through the host.
add_variant(runtime host_route BIGEIG_PEER_ACCESS=0)

# The steps of a wide band. On a GPU, cuBLAS then emulates every product that it can.
set(host_cases_hard.emulated sliced_panels constant_blocks unused_entries devices_that_own_nothing)
set(host_cases_accuracy.emulated graded huge_padding nearly_singular_overlap)
set(host_cases_sampled.emulated every_small_order crowded_vectors_take_the_exact_route)
foreach(suite hard accuracy sampled)
  add_variant(${suite} emulated BIGEIG_EMULATION=on CUBLAS_EMULATION_STRATEGY=eager BIGEIG_TEST_FEW_DEVICES=1)
endforeach()

set(labels_CUDA gpu)
set(labels_MPI host mpi)
set(labels_NCCL gpu mpi)
foreach(part IN LISTS parts_left_out)
  string(TOLOWER ${part} name)
  if(NOT DEFINED labels_${part})
    set(labels_${part} host)
  endif()
  add_skipped_test(not_built.${name} "${why_no_${part}}" ${labels_${part}})
endforeach()
if(NOT BIGEIG_MPI)
  add_skipped_test(not_built.scalapack "${why_no_MPI}" host mpi)
endif()
if(NOT BIGEIG_INSTALL)
  add_skipped_test(not_built.install "BIGEIG_INSTALL is OFF" host)
endif()

if(BIGEIG_CUDA)
  add_subdirectory(gpu)
endif()
add_subdirectory(safety)
add_subdirectory(compat)
add_subdirectory(install)
add_subdirectory(cli)
add_subdirectory(drivers)
add_subdirectory(release)
if(BIGEIG_PYTHON)
  add_subdirectory(python)
endif()
if(BIGEIG_MPI)
  add_subdirectory(mpi)
  add_subdirectory(scalapack)
endif()
