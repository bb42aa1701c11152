# Tests of the CUDA back end itself.
function(add_gpu_suite name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE test_support)
  target_include_directories(test_${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  add_dependencies(test_programs test_${name})
  add_test(NAME ${name}.gpu COMMAND test_${name} gpu)
  set_tests_properties(${name}.gpu PROPERTIES LABELS gpu RESOURCE_LOCK gpu SKIP_RETURN_CODE 77
    TIMEOUT 600 ENVIRONMENT OPENBLAS_NUM_THREADS=1)
endfunction()

add_gpu_suite(kernels kernels.c twin.c)
add_gpu_suite(panels panels.c)
add_gpu_suite(split split.c twin.c)
add_gpu_suite(offsets offsets.c)
add_gpu_suite(card card.c)

add_executable(test_mocked mocked.c)
target_link_libraries(test_mocked PRIVATE test_support)
target_include_directories(test_mocked SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
foreach(function count_gpus card_is_started current_context_id cudaSetDevice cudaDeviceSynchronize
        cudaPointerGetAttributes cudaStreamSynchronize is_pooled card_of_address cudaMemcpyAsync
        cudaMemcpy2DAsync cudaMemcpyPeerAsync current_context restore_context)
  target_link_options(test_mocked PRIVATE LINKER:--wrap=${function})
endforeach()
add_dependencies(test_programs test_mocked)
add_test(NAME mocked COMMAND test_mocked)
set_tests_properties(mocked PROPERTIES LABELS host)

add_executable(test_launches launches.c)
target_link_libraries(test_launches PRIVATE test_support)
target_include_directories(test_launches SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_options(test_launches PRIVATE LINKER:--wrap=cudaFuncSetAttribute)
add_test(NAME launches COMMAND test_launches)

# The second place is where scripts/test puts PyPI's.
file(GLOB wheel_programs ${PROJECT_BINARY_DIR}/venv/lib/*/site-packages/nvidia/*/bin)
find_program(BIGEIG_CUOBJDUMP cuobjdump HINTS ${CUDAToolkit_BIN_DIR} ${wheel_programs})
add_test(NAME wgmma_registers COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/wgmma_registers.py
  ${BIGEIG_CUOBJDUMP} $<TARGET_OBJECTS:bigeig_cuda> COMMAND_EXPAND_LISTS)
set_tests_properties(launches wgmma_registers PROPERTIES LABELS host SKIP_RETURN_CODE 77)

# With each variable that asks cuBLAS for less precision.
add_test(NAME precision.gpu COMMAND test_family gpu generalized)
set(lowering NVIDIA_TF32_OVERRIDE=1 CUBLAS_EMULATE_DOUBLE_PRECISION=1
  CUBLAS_EMULATION_STRATEGY=eager CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT=20)
set_tests_properties(precision.gpu PROPERTIES LABELS gpu RESOURCE_LOCK gpu SKIP_RETURN_CODE 77
  ENVIRONMENT "${lowering}")

find_program(BIGEIG_COMPUTE_SANITIZER compute-sanitizer HINTS ${CUDAToolkit_BIN_DIR})
function(add_sanitized name suite cases)
  add_test(NAME ${name}.gpu COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/sanitize.sh
    ${BIGEIG_COMPUTE_SANITIZER} $<TARGET_FILE:test_${suite}> ${cases} ${ARGN})
  set_tests_properties(${name}.gpu PROPERTIES LABELS gpu RESOURCE_LOCK gpu SKIP_RETURN_CODE 77
    TIMEOUT 1200 ENVIRONMENT OPENBLAS_NUM_THREADS=1)
endfunction()

set(small "small_s small_d small_c small_z")
add_sanitized(memcheck kernels "${small} small_tree small_wide" --tool memcheck)
# Buffers with unused parts are copied whole between devices, so only reads by kernels count.
add_sanitized(initcheck kernels "${small} small_tree small_wide" --tool initcheck --check-api-memory-access no)
# This one is slow: it takes only this library's kernels, and of the larger job only the tree's.
add_sanitized(racecheck kernels "${small}" --tool racecheck --kernel-name kns=_GLOBAL__N_)
add_sanitized(racecheck.tree kernels small_tree --tool racecheck --kernel-name kns=descend)
add_sanitized(racecheck.far_field kernels small_tree --tool racecheck --kernel-name kns=far_field)
add_sanitized(racecheck.wide kernels small_wide --tool racecheck --kernel-name kns=_wide_cu
  --launch-count 2)
foreach(tool memcheck racecheck)
  add_sanitized(${tool}.proxies steps tree_interpolation --tool ${tool} --kernel-name kns=form_proxies)
  add_sanitized(${tool}.split split small_split --tool ${tool} --kernel-name kns=_GLOBAL__N_)
  add_sanitized(${tool}.panels panels small_panels --tool ${tool} --kernel-name kns=panel_gram)
endforeach()

# Orders at which a 32-bit offset wraps. `ctest -LE huge` leaves them out.
function(add_huge routine n flags job)
  add_test(NAME huge.${routine}.${n}.gpu COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/huge.sh
    $<TARGET_FILE:bigeig_cli> "-n ${n} ${job}" $<TARGET_FILE:testing_${routine}> -N ${n} ${flags})
  set_tests_properties(huge.${routine}.${n}.gpu PROPERTIES LABELS "gpu;huge" RUN_SERIAL ON
    SKIP_RETURN_CODE 77 TIMEOUT 3600)
endfunction()

add_huge(dsyevd 92673 -JV "--vectors")
add_huge(ssyevd 92673 -JV "--vectors --precision single")
add_huge(ssyevd 131073 -JN "--precision single")
add_huge(zheevd 50000 -JV "--vectors --complex")
add_huge(cheevd 46341 -JN "--complex --precision single")
add_huge(dsygvd 65536 -JV "--vectors --generalized")
# The solve that stands in for it in the plan needs as much memory.
add_huge(sgemv 92673 "--vectors;8" "--vectors --precision single")

add_test(NAME skips COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/skips.sh
  $<TARGET_FILE:bigeig_cli> $<TARGET_FILE:test_kernels>)
set_tests_properties(skips PROPERTIES LABELS host TIMEOUT 60)
