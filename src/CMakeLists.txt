set(CMAKE_C_VISIBILITY_PRESET hidden)

# What every part of the library is compiled with.
add_library(bigeig_internal INTERFACE)
target_include_directories(bigeig_internal INTERFACE . ${PROJECT_SOURCE_DIR}/include)
target_compile_options(bigeig_internal INTERFACE "$<$<COMPILE_LANGUAGE:C>:${BIGEIG_WARNINGS}>")
target_link_libraries(bigeig_internal INTERFACE Threads::Threads m)

add_library(bigeig_core OBJECT
  api/arguments.c api/context.c api/eigen.c api/matrix.c api/planning.c api/settings.c
  api/creation.c api/layouts.c api/operands.c api/private.c api/products.c api/rules.c
  api/solving.c api/sparse.c api/stacks.c api/stack_run.c api/dealing.c api/lanes.c
  api/collective_check.c api/copies.c api/stack_shares.c team/tiles.c
  plan/costs.c plan/estimate.c plan/geometry.c plan/layout.c plan/machine.c plan/planner.c
  plan/band_layout.c plan/search.c plan/sizing.c plan/traffic.c
  eig/band.c eig/bundles.c eig/chase.c eig/deflate.c eig/direct.c eig/generalized.c eig/load.c eig/one_stage.c
  eig/pencil.c eig/probe.c eig/probe_pencil.c eig/results.c eig/reverse.c eig/scaling.c eig/solve.c
  eig/crowding.c eig/interiors.c eig/methods.c eig/rebuild.c eig/routes.c eig/samples.c eig/shift.c
  eig/band_back.c eig/chase_back.c eig/grid.c eig/multiply.c eig/panel.c eig/survey.c eig/tree.c eig/batches.c
  processes/agreement.c processes/cyclic.c processes/election.c processes/jobs.c processes/membership.c
  processes/nccl.c processes/dispatcher.c processes/requests.c processes/server.c processes/sharing.c processes/transports.c
  processes/waiting.c processes/watch.c
  matvec/batches.c matvec/placing.c matvec/product.c matvec/resident.c
  team/arena.c team/collectives.c team/cores.c team/exchange.c team/links.c team/progress.c
  team/devices.c team/staging.c team/team.c team/thread.c team/threads.c
  device/device.c device/failure.c device/names.c device/operation.c device/tuning.c
  device/loader.c device/host/backend.c device/host/binding.c device/host/buffers.c
  device/host/memory.c device/host/strict.c device/host/tree.c)
set(parts bigeig_core)

foreach(precision S D C Z)
  add_library(bigeig_typed_${precision} OBJECT api/typed_entry_points.c
    device/host/typed_dense.c device/host/typed_entries.c device/host/typed_reflectors.c
    device/host/typed_samples.c device/host/typed_batch.c)
  target_compile_definitions(bigeig_typed_${precision} PRIVATE PRECISION_${precision})
  list(APPEND parts bigeig_typed_${precision})
endforeach()

set(dependencies Threads::Threads m ${CMAKE_DL_LIBS})
if(BIGEIG_CUDA)
  add_subdirectory(../cuda cuda)
  list(APPEND parts bigeig_cuda)
else()
  target_sources(bigeig_core PRIVATE device/no_cuda.c)
endif()

if(NOT BIGEIG_NCCL)
  target_sources(bigeig_core PRIVATE device/no_nccl.c)
endif()

foreach(part ${parts})
  target_link_libraries(${part} PRIVATE bigeig_internal)
  list(APPEND objects $<TARGET_OBJECTS:${part}>)
endforeach()

# The static library's programs link a BLAS. The shared one loads it privately, through this.
add_library(bigeig_linked_blas OBJECT device/host/linked.c)
target_link_libraries(bigeig_linked_blas PRIVATE bigeig_internal)
set_target_properties(bigeig_linked_blas PROPERTIES C_VISIBILITY_PRESET default)
add_library(bigeig_blas SHARED $<TARGET_OBJECTS:bigeig_linked_blas>)
target_link_libraries(bigeig_blas PRIVATE bigeig_lapack_deps)
set_target_properties(bigeig_blas PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set_property(SOURCE device/host/binding.c PROPERTY COMPILE_DEFINITIONS
  BLAS_LIBRARY_SONAME="libbigeig_blas.so.${PROJECT_VERSION_MAJOR}")

add_library(bigeig SHARED ${objects} device/host/unlinked.c)
target_link_libraries(bigeig PRIVATE $<BUILD_INTERFACE:bigeig_internal>)
add_dependencies(bigeig bigeig_blas)
set_target_properties(bigeig PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(bigeig PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)

# The Python module holds the library itself, so that it has no name in common with an installed one.
add_library(bigeig_embedded STATIC EXCLUDE_FROM_ALL ${objects} device/host/unlinked.c)
target_link_libraries(bigeig_embedded PUBLIC bigeig_internal ${dependencies})

list(APPEND parts bigeig_linked_blas)
list(APPEND objects $<TARGET_OBJECTS:bigeig_linked_blas>)

# The archive holds one object in which only the public names are global, so that the short internal
# ones cannot clash with a program's.
add_custom_command(OUTPUT bigeig.o
  COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o bigeig.o ${objects}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=bigeig_* bigeig.o
  DEPENDS ${parts} ${objects} COMMAND_EXPAND_LISTS VERBATIM)
add_library(bigeig_static STATIC bigeig.o)
target_link_libraries(bigeig_static PRIVATE $<BUILD_INTERFACE:bigeig_lapack_deps>)

foreach(library bigeig bigeig_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME bigeig LINKER_LANGUAGE C
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE "$<BUILD_INTERFACE:${dependencies}>")
  add_library(bigeig::${library} ALIAS ${library})
endforeach()

# For tests that reach inside.
add_library(bigeig_exposed STATIC EXCLUDE_FROM_ALL ${objects})
set_target_properties(bigeig_exposed PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(bigeig_exposed PUBLIC bigeig_internal bigeig_lapack_deps ${dependencies})

# The shared library holds CUDA's runtime, so that it loads on any machine. It holds the little that
# it uses of C++'s too, since a program may yet load a later release of that.
if(BIGEIG_CUDA OR BIGEIG_PYTHON)
  find_library(BIGEIG_CXX_RUNTIME NAMES libstdc++.a stdc++ HINTS ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
  target_link_libraries(bigeig_embedded PUBLIC $<$<BOOL:${BIGEIG_CUDA}>:CUDA::cudart_static> ${BIGEIG_CXX_RUNTIME})
endif()
if(BIGEIG_CUDA)
  target_link_libraries(bigeig PRIVATE CUDA::cudart_static ${BIGEIG_CXX_RUNTIME})
  target_link_libraries(bigeig_static PRIVATE "$<BUILD_INTERFACE:CUDA::cudart;stdc++>")
  target_link_libraries(bigeig_exposed PUBLIC CUDA::cudart stdc++)
endif()

if(BIGEIG_MPI)
  add_subdirectory(mpi)
endif()
add_subdirectory(compat)
add_subdirectory(fortran)
