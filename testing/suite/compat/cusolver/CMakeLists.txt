# The cuSOLVER drop-in, in front of cuSOLVER on a GPU, and of a stand-in without one.
set(compat ${PROJECT_SOURCE_DIR}/src/compat)
include_directories(SYSTEM ${CUDAToolkit_INCLUDE_DIRS})

add_library(cusolver_stand_in SHARED stand_in_cuda.c stand_in_cusolver.c
  ${compat}/cusolver/generic_entry_points.c ${compat}/cusolver/arguments.c ${compat}/request.c
  ${compat}/../api/rules.c ${compat}/../device/failure.c)
foreach(precision S D C Z)
  target_sources(cusolver_stand_in PRIVATE $<TARGET_OBJECTS:bigeig_cusolver_${precision}>)
endforeach()
target_compile_definitions(cusolver_stand_in PRIVATE BIGEIG_LIBRARY="$<TARGET_FILE:bigeig>")
target_link_libraries(cusolver_stand_in PRIVATE bigeig_internal ${CMAKE_DL_LIBS})
set_target_properties(cusolver_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY stand_in)
# So that a real driver in LD_LIBRARY_PATH does not come first.
target_link_options(cusolver_stand_in INTERFACE LINKER:--disable-new-dtags)

add_library(cusolver_trials OBJECT calls.c errors.c trial.c)
target_compile_options(cusolver_trials PUBLIC ${BIGEIG_WARNINGS})
target_link_libraries(cusolver_trials PUBLIC ${CMAKE_DL_LIBS} m)

add_compat_program(cusolver_compare compare.c cusolver_trials bigeig::bigeig_cusolver
  CUDA::cusolver CUDA::cudart)
add_compat_test(cusolver.gpu COMMAND cusolver_compare)
set_tests_properties(compat.cusolver.gpu PROPERTIES LABELS gpu RESOURCE_LOCK gpu)

add_compat_program(cusolver_compare_on_host compare.c cusolver_trials bigeig::bigeig_cusolver
  cusolver_stand_in)
target_compile_definitions(cusolver_compare_on_host PRIVATE WITH_STAND_IN)
add_compat_test(cusolver.linked COMMAND cusolver_compare_on_host ENVIRONMENT BIGEIG_METHOD=two-stage)

add_library(cusolver_routing MODULE routing.c)
target_compile_definitions(cusolver_routing PRIVATE BIGEIG_SONAME="$<TARGET_SONAME_FILE_NAME:bigeig>")
target_link_libraries(cusolver_routing PRIVATE cusolver_trials cusolver_stand_in)
add_compat_program(cusolver_host host.c ${CMAKE_DL_LIBS})
add_dependencies(cusolver_host cusolver_routing bigeig_cusolver)
add_compat_test(cusolver.preloaded COMMAND cusolver_host $<TARGET_FILE:cusolver_routing>
  ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:bigeig_cusolver> BIGEIG_LOG=1)
