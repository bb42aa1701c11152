# The drop-ins. They call the library only through its public API and api/private.h, and each has its own copy of the common code.

# A shared library of the common code, the given sources, and one more that is compiled for each
# precision. It stands in front of the library `displaced`, and loads the target `native` when a call
# first needs it.
function(add_drop_in name displaced native typed_source)
  add_library(${name} SHARED ${ARGN} kept_context.c log.c native.c policy.c request.c symbols.c
    ../api/rules.c ../device/failure.c ../device/loader.c)
  target_compile_definitions(${name} PRIVATE DISPLACED_LIBRARY="${displaced}"
    NATIVE_LIBRARY_SONAME="$<TARGET_SONAME_FILE_NAME:${native}>")
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  add_dependencies(${name} ${native})
  set(parts ${name})
  foreach(precision S D C Z)
    add_library(${name}_${precision} OBJECT ${typed_source})
    target_compile_definitions(${name}_${precision} PRIVATE PRECISION_${precision}
      $<TARGET_PROPERTY:${name},INTERFACE_COMPILE_DEFINITIONS>)
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:${name}_${precision}>)
    list(APPEND parts ${name}_${precision})
  endforeach()
  foreach(part ${parts})
    target_include_directories(${part} PRIVATE .. ${PROJECT_SOURCE_DIR}/include ${magma_headers})
    target_compile_options(${part} PRIVATE ${BIGEIG_WARNINGS})
  endforeach()
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  add_library(bigeig::${name} ALIAS ${name})
endfunction()

set(magma_headers ${PROJECT_SOURCE_DIR}/include/bigeig/compat)
foreach(name bigeig_magma bigeig_magma64)
  add_drop_in(${name} MAGMA bigeig typed_magma.c magma_calls.c magma_memory.c magma_setup.c
    programs_gpus.c real_magma.c)
  target_link_libraries(${name} PUBLIC bigeig)
  target_include_directories(${name} INTERFACE $<BUILD_INTERFACE:${magma_headers}>)
endforeach()
target_compile_definitions(bigeig_magma64 PUBLIC MAGMA_ILP64)
# For the routines of magma_lapack.h. With 64-bit integers, the program must bring its own.
target_link_libraries(bigeig_magma INTERFACE "$<BUILD_INTERFACE:${lapack_libraries}>")

# Options come before libraries, so this also puts a drop-in ahead of what it displaces.
function(keep_linked name)
  target_link_options(${name} INTERFACE
    "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:bigeig::${name}>,--pop-state")
endfunction()

add_drop_in(bigeig_lapack LAPACK bigeig lapack/typed_entry_points.c lapack/arguments.c
  lapack/displaced.c lapack/routing.c lapack/workspace.c)
target_compile_definitions(bigeig_lapack PRIVATE
  BLAS_LIBRARY_SONAME="$<TARGET_SONAME_FILE_NAME:bigeig_blas>")
keep_linked(bigeig_lapack)

add_drop_in(bigeig_cusolver cuSOLVER bigeig cusolver/typed_entry_points.c
  cusolver/generic_entry_points.c cusolver/arguments.c cusolver/displaced.c cusolver/routing.c
  cusolver/workspace.c programs_gpus.c)
keep_linked(bigeig_cusolver)

if(BIGEIG_MPI)
  add_drop_in(bigeig_scalapack ScaLAPACK bigeig_mpi scalapack/typed_entry_points.c
    scalapack/arguments.c scalapack/blacs.c scalapack/ranks.c scalapack/routing.c scalapack/workspace.c)
  foreach(part "" _S _D _C _Z)
    target_include_directories(bigeig_scalapack${part} SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
  endforeach()
  keep_linked(bigeig_scalapack)
endif()
