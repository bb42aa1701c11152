# The model of several GPUs needs none.
add_executable(scaling_model scaling_model.c)
target_link_libraries(scaling_model PRIVATE bigeig_exposed)
add_executable(bench_prices prices.c)
target_link_libraries(bench_prices PRIVATE bigeig_exposed)

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME plot COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_plot.py)
  set_tests_properties(plot PROPERTIES LABELS host)
else()
  add_skipped_test(plot "no Python 3.9" host)
endif()

add_library(idle_lapack MODULE idle_lapack.c)
target_compile_options(idle_lapack PRIVATE ${BIGEIG_WARNINGS})
set(wheels_python ${PROJECT_BINARY_DIR}/venv/bin/python)
add_test(NAME wheels_benchmark COMMAND sh -c "test -x \"$0\" || exit 77; exec \"$0\" \"$@\""
  ${wheels_python} ${CMAKE_CURRENT_SOURCE_DIR}/wheels.py ${PROJECT_BINARY_DIR} -n 300 --large 301)
set_tests_properties(wheels_benchmark PROPERTIES LABELS host SKIP_RETURN_CODE 77
  ENVIRONMENT "BIGEIG_DEVICES=cpu;OPENBLAS_NUM_THREADS=1")

if(BIGEIG_FORTRAN)
  add_library(from_fortran MODULE from_fortran.f90)
  target_link_libraries(from_fortran PRIVATE bigeig::bigeig_fortran)
endif()

if(BIGEIG_PYTHON)
  foreach(run "features;${PROJECT_BINARY_DIR};--shrink;50" "accuracy;6")
    list(POP_FRONT run name)
    add_test(NAME ${name}_benchmark COMMAND sh -c
      "\"$0\" -m pip show --quiet torch || exit 77; exec \"$0\" -B \"$@\""
      ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py ${run})
    set_tests_properties(${name}_benchmark PROPERTIES LABELS host SKIP_RETURN_CODE 77
      ENVIRONMENT "OMP_NUM_THREADS=1;OPENBLAS_NUM_THREADS=1;PYTHONPATH=${PROJECT_BINARY_DIR}/python")
  endforeach()
endif()

if(NOT BIGEIG_CUDA)
  return()
endif()

# The benchmarks time bigeig beside NVIDIA's libraries, on the testers' matrices and checks.
add_library(bench_gpu STATIC gpu.c)
target_link_libraries(bench_gpu PUBLIC testers bigeig_lapack_deps CUDA::cusolver CUDA::cublas CUDA::cudart)
# With RUNPATH, and not RPATH, a cuSOLVER in LD_LIBRARY_PATH comes before the toolkit's.
target_link_options(bench_gpu INTERFACE LINKER:--enable-new-dtags)

add_library(bench_eigen_parts OBJECT eigen.c models.c peers.c cusolver_mg.c)
target_link_libraries(bench_eigen_parts PUBLIC bench_gpu ${CMAKE_DL_LIBS})
add_executable(bench_eigen)
target_link_libraries(bench_eigen PRIVATE bench_eigen_parts)

add_library(bench_product_parts OBJECT product.c)
target_link_libraries(bench_product_parts PUBLIC bench_gpu)
add_executable(bench_product)
target_link_libraries(bench_product PRIVATE bench_product_parts)

find_library(BIGEIG_CUSOLVER_MG_LIBRARY cusolverMg HINTS ${CUDAToolkit_LIBRARY_DIR})
if(BIGEIG_CUSOLVER_MG_LIBRARY)
  target_compile_definitions(bench_eigen_parts PRIVATE HAVE_CUSOLVER_MG)
  target_link_libraries(bench_eigen_parts PUBLIC ${BIGEIG_CUSOLVER_MG_LIBRARY})
endif()

find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.5) # for the streams of green contexts
  add_subdirectory(scaling)
else()
  add_skipped_test(bench_scaling "it needs OpenMP and CUDA 12.5" host)
endif()
