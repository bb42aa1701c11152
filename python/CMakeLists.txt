enable_language(CXX)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(bigeig_python NB_SUPPRESS_WARNINGS native.cpp asymmetry.c census.c parallel.c)
foreach(precision S D C Z)
  add_library(bigeig_python_${precision} OBJECT typed_asymmetry.c)
  target_compile_definitions(bigeig_python_${precision} PRIVATE PRECISION_${precision})
  target_compile_options(bigeig_python_${precision} PRIVATE -fopenmp-simd) # needs no library
  target_link_libraries(bigeig_python_${precision} PRIVATE bigeig_internal)
  target_link_libraries(bigeig_python PRIVATE bigeig_python_${precision})
endforeach()
target_compile_options(bigeig_python PRIVATE ${BIGEIG_WARNINGS})
# The module needs no libstdc++ and has no RUNPATH. Either would let the system's libraries into a
# conda environment ahead of its own, which are newer.
target_link_libraries(bigeig_python PRIVATE bigeig_embedded)
target_link_options(bigeig_python PRIVATE
  LINKER:--as-needed,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(bigeig_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY bigeig
                      CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_compile_definitions(bigeig_python PRIVATE
  CUDA_MAJOR=$<IF:$<BOOL:${BIGEIG_CUDA}>,${CUDAToolkit_VERSION_MAJOR},0>)

# The package can be imported from this build folder.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} bigeig/*.py)
foreach(source ${sources})
  configure_file(${source} ${source} COPYONLY)
endforeach()

if(SKBUILD)
  install(TARGETS bigeig_python LIBRARY DESTINATION bigeig COMPONENT python)
else() # without scipy-openblas32, cpu devices look for the build's BLAS beside the module
  set(blas libbigeig_blas.so.${PROJECT_VERSION_MAJOR})
  file(CREATE_LINK ../../lib/${blas} ${CMAKE_CURRENT_BINARY_DIR}/bigeig/${blas} SYMBOLIC)
  add_dependencies(bigeig_python bigeig_blas)
endif()
