set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

if(BIGEIG_CUDA)
  # Turing, Ampere and Hopper, and PTX that the driver compiles for later cards.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 90)
    set(default_architectures ON)
  endif()
  enable_language(CUDA)
  set(CMAKE_CUDA_RUNTIME_LIBRARY None) # each target names its own
  # From Hopper's PTX, these cards would do single precision on their slow double units.
  if(default_architectures AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND CMAKE_CUDA_ARCHITECTURES 120-virtual)
  endif()
  # Split products are faster with instructions that only Hopper has.
  list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^90$" "90-real;90-virtual")
  list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^90-real$" 90a-real)
  find_package(CUDAToolkit 12 REQUIRED) # for the _64 calls of cuBLAS
  cmake_path(GET CUDA_cusolver_LIBRARY PARENT_PATH vendor_library_dir)
endif()

include(CMakeDependentOption)
if(BIGEIG_CUDA)
  find_path(BIGEIG_NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV NCCL_HOME
            PATH_SUFFIXES include)
endif()
cmake_dependent_option(BIGEIG_NCCL "Let NCCL carry data between the GPUs of MPI ranks" ON
                       "BIGEIG_CUDA;BIGEIG_NCCL_INCLUDE_DIR" OFF)

if(BIGEIG_MPI)
  find_package(MPI 3.0 REQUIRED COMPONENTS C)
elseif(PROJECT_IS_TOP_LEVEL AND NOT DEFINED BIGEIG_MPI)
  find_package(MPI 3.0 QUIET COMPONENTS C)
endif()
option(BIGEIG_MPI "Build libbigeig_mpi and the ScaLAPACK drop-in" ${MPI_C_FOUND})

if(BIGEIG_ARCHIVES)
  find_package(LibArchive 3.3.3 REQUIRED)
  find_package(ZLIB REQUIRED)
elseif(NOT DEFINED BIGEIG_ARCHIVES)
  find_package(LibArchive 3.3.3 QUIET)
  find_package(ZLIB QUIET)
endif()
set(can_unpack OFF)
if(LibArchive_FOUND AND ZLIB_FOUND)
  set(can_unpack ON)
endif()
option(BIGEIG_ARCHIVES "Let the command read compressed files and archives" ${can_unpack})

if(BIGEIG_FORTRAN)
  enable_language(Fortran)
endif()

# After Fortran, whose compiler decides which of MKL's interfaces and thread libraries is taken.
if(BIGEIG_OPENBLAS_LIBRARY)
  set(lapack_libraries ${BIGEIG_OPENBLAS_LIBRARY})
elseif(NOT SKBUILD) # a wheel takes its BLAS from PyPI, when it runs
  set(BLA_SIZEOF_INTEGER 4)
  find_package(LAPACK REQUIRED)
  set(lapack_libraries ${LAPACK_LINKER_FLAGS} ${LAPACK_LIBRARIES})
endif()
add_library(bigeig_lapack_deps INTERFACE IMPORTED)
target_link_libraries(bigeig_lapack_deps INTERFACE ${lapack_libraries} Threads::Threads m)
