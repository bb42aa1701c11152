add_library(mpi_support STATIC grids.c)
target_link_libraries(mpi_support PUBLIC bigeig_mpi_exposed test_support)

function(add_mpi_program name)
  add_executable(test_mpi_${name} ${ARGN})
  target_link_libraries(test_mpi_${name} PRIVATE mpi_support)
  add_dependencies(test_programs test_mpi_${name})
endfunction()

function(replace_in program)
  list(TRANSFORM ARGN PREPEND LINKER:--wrap=)
  target_link_options(test_mpi_${program} PRIVATE ${ARGN})
endfunction()

add_mpi_program(solves solves.c)
replace_in(solves make_plan)
foreach(ranks RANGE 1 6)
  add_mpi_test(solves.${ranks} ${ranks} $<TARGET_FILE:test_mpi_solves>)
endforeach()
# The blocks then go in messages, as between nodes.
set_tests_properties(mpi.solves.3 mpi.solves.6 PROPERTIES ENVIRONMENT BIGEIG_PEER_ACCESS=0)

add_mpi_program(operands operands.c)
add_mpi_test(operands 3 $<TARGET_FILE:test_mpi_operands>)

add_mpi_program(stacks stacks.c)
add_mpi_test(stacks 3 $<TARGET_FILE:test_mpi_stacks>)

add_mpi_program(verdicts verdicts.c)
add_mpi_test(verdicts 3 $<TARGET_FILE:test_mpi_verdicts>)

add_mpi_program(contexts contexts.c)
add_mpi_test(contexts 4 $<TARGET_FILE:test_mpi_contexts>)

add_mpi_program(election election.c)
replace_in(election gethostname count_gpus card_identity cuda_backend find_nccl)
add_mpi_test(election 6 $<TARGET_FILE:test_mpi_election>)

add_mpi_program(faults faults.c stand_in.c ../safety/saboteur.c)
replace_in(faults malloc calloc aligned_alloc free pthread_create pthread_join strict_backend
  find_nccl card_holding wait_for_card copy_with_card)
add_mpi_test(faults 3 $<TARGET_FILE:test_mpi_faults>)

add_mpi_program(nccl nccl.c stand_in.c)
replace_in(nccl find_nccl)
add_mpi_test(nccl 4 $<TARGET_FILE:test_mpi_nccl>)

function(add_card_test name program)
  add_mpi_test(${name}.gpu 4 $<TARGET_FILE:test_mpi_${program}> gpu ${ARGN})
  set_tests_properties(mpi.${name}.gpu PROPERTIES LABELS "gpu;mpi" RESOURCE_LOCK gpu TIMEOUT 90)
endfunction()

if(BIGEIG_CUDA)
  add_mpi_program(card card.c)
  add_card_test(card card)
  add_card_test(operands operands)
  add_card_test(stacks stacks)
endif()
if(BIGEIG_NCCL)
  add_executable(test_mpi_nccl_rules nccl_rules.c)
  target_link_libraries(test_mpi_nccl_rules PRIVATE test_support)
  target_include_directories(test_mpi_nccl_rules SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}
    ${BIGEIG_NCCL_INCLUDE_DIR})
  replace_in(nccl_rules dlopen dlsym allocate_spill release_spill write_in_stream cudaSetDevice
    cudaMalloc cudaFree cudaEventCreateWithFlags cudaEventRecord cudaStreamWaitEvent
    cudaStreamSynchronize cudaStreamQuery)
  add_dependencies(test_programs test_mpi_nccl_rules)
  add_test(NAME mpi.nccl_rules COMMAND test_mpi_nccl_rules)
  set_tests_properties(mpi.nccl_rules PROPERTIES LABELS "host;mpi" TIMEOUT 60)

  target_compile_definitions(test_mpi_nccl PRIVATE WITH_NCCL)
  target_include_directories(test_mpi_nccl SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  add_card_test(nccl.start nccl one_rank_does_not_start)
  add_card_test(nccl.stall nccl slow_peer_is_no_fault transfer_never_completes)
  add_card_test(nccl nccl solves_and_failures)
  add_card_test(nccl.some nccl some_of_the_workers)
  add_mpi_test(nccl.six.gpu 6 $<TARGET_FILE:test_mpi_nccl> gpu solves_and_failures)
  set_tests_properties(mpi.nccl.six.gpu PROPERTIES LABELS "gpu;mpi" RESOURCE_LOCK gpu)
  add_card_test(nccl.fallback nccl falls_back_to_mpi)
  add_card_test(nccl.lost nccl lost_card)
endif()
add_mpi_test(example 6 env BIGEIG_DEVICES=cpu $<TARGET_FILE:example_block_cyclic>)
add_subdirectory(fortran)
