add_library(bigeig_cuda OBJECT allocation.c backend.c cards.c copies.c driver.c errors.c spill.c
  libraries.c pieces.c vendor.c
  batch.cu batch_pencils.cu bundles_wide.cu chase.cu chase_wide.cu cholesky.cu descend.cu entries.cu far_field.cu hermitian_thin.cu
  hermitian_wide.cu inner.cu jacobi.cu merges.cu panel.cu panel_gram.cu samples.cu split_gemm.cu tridiagonal.cu wave.cu wave_hopper.cu)
set_target_properties(bigeig_cuda PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden)
target_include_directories(bigeig_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
set_source_files_properties(vendor.c PROPERTIES
  COMPILE_DEFINITIONS TOOLKIT_LIBRARY_DIR="${vendor_library_dir}")
target_compile_options(bigeig_cuda PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wconversion,-fno-exceptions>"
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${BIGEIG_WERROR}>>:--Werror=all-warnings>")

# Only the header is needed here. The library is looked for when a job first has use for it.
if(BIGEIG_NCCL)
  target_sources(bigeig_cuda PRIVATE nccl.c)
  target_include_directories(bigeig_cuda SYSTEM PRIVATE ${BIGEIG_NCCL_INCLUDE_DIR})
endif()
