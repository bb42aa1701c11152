# Installing and packing. No installed file names the prefix, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# All but the testers, which are a component of their own.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME bigeig)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bigeig)
set(magma_dir ${CMAKE_INSTALL_INCLUDEDIR}/bigeig/compat)
set(fortran_dir ${CMAKE_INSTALL_INCLUDEDIR}/bigeig/fortran)
file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH bindir_to_libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

# Sets `result` to the flags that link some library files, and find them at run time. Flags among
# the files are kept.
function(link_flags result)
  set(flags "")
  foreach(file IN LISTS ARGN)
    if(NOT IS_ABSOLUTE ${file})
      list(APPEND flags ${file})
      continue()
    endif()
    cmake_path(GET file PARENT_PATH folder)
    cmake_path(GET file STEM name)
    if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
      list(APPEND flags -L${folder} -Wl,-rpath,${folder})
    endif()
    string(REGEX REPLACE "^lib" "-l" flag ${name})
    list(APPEND flags ${flag})
  endforeach()
  list(REMOVE_DUPLICATES flags)
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

link_flags(lapack_flags ${lapack_libraries})
set(static_flags ${lapack_flags})
if(BIGEIG_CUDA)
  link_flags(cuda_flags ${CUDA_cudart_LIBRARY})
  list(APPEND static_flags ${cuda_flags} -lstdc++)
endif()
list(APPEND static_flags -lpthread -ldl -lm)
target_link_libraries(bigeig_static INTERFACE "$<INSTALL_INTERFACE:${static_flags}>")
target_link_libraries(bigeig_magma INTERFACE "$<INSTALL_INTERFACE:${lapack_flags}>")

set(shared bigeig bigeig_blas bigeig_cusolver bigeig_lapack bigeig_magma bigeig_magma64)
if(BIGEIG_MPI)
  list(APPEND shared bigeig_mpi bigeig_scalapack)
  install(TARGETS bigeig_mpi bigeig_scalapack EXPORT bigeig)
  install(FILES ${PROJECT_BINARY_DIR}/fortran/bigeig_mpi.f90 DESTINATION ${fortran_dir})
  if(BIGEIG_FORTRAN)
    install(TARGETS bigeig_mpi_fortran EXPORT bigeig)
    install(FILES ${PROJECT_BINARY_DIR}/fortran/bigeig_mpi.mod DESTINATION ${fortran_dir})
  endif()
endif()
set_property(TARGET ${shared} APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
set_property(TARGET ${shared} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS bigeig bigeig_static EXPORT bigeig INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS bigeig_blas LIBRARY NAMELINK_SKIP)
install(TARGETS bigeig_cusolver bigeig_lapack EXPORT bigeig)
install(TARGETS bigeig_magma bigeig_magma64 EXPORT bigeig INCLUDES DESTINATION ${magma_dir})
install(DIRECTORY include/bigeig TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/fortran/bigeig.f90 ${PROJECT_BINARY_DIR}/fortran/bigeig_int32.f90
        DESTINATION ${fortran_dir})
if(BIGEIG_FORTRAN)
  install(TARGETS bigeig_fortran EXPORT bigeig INCLUDES DESTINATION ${fortran_dir})
  install(FILES ${PROJECT_BINARY_DIR}/fortran/bigeig.mod ${PROJECT_BINARY_DIR}/fortran/bigeig_int32.mod
          DESTINATION ${fortran_dir})
endif()
set_property(TARGET bigeig_cli APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bindir_to_libdir}")
install(TARGETS bigeig_cli)
install(DIRECTORY docs/ examples TYPE DOC)

install(EXPORT bigeig NAMESPACE bigeig:: FILE bigeig-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(bigeig-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/bigeig-config.cmake ${PROJECT_BINARY_DIR}/bigeig-config-version.cmake
        DESTINATION ${package_dir})

function(install_pkg_config name description cflags libs private_libs)
  string(REPLACE ";" " " libs "${libs}")
  string(REPLACE ";" " " private_libs "${private_libs}")
  configure_file(cmake/bigeig.pc.in pkgconfig/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(include [[-I${includedir}]])
install_pkg_config(bigeig "${PROJECT_DESCRIPTION}" "${include}" -lbigeig "${static_flags}")
# pkg-config's --static only adds libraries: -lbigeig would still be the shared one.
install_pkg_config(bigeig-static "bigeig as a static library" "${include}"
  "-l:libbigeig.a;${static_flags}" "")
install_pkg_config(bigeig-lapack "bigeig in place of LAPACK's Hermitian eigensolvers" ""
  -Wl,--push-state,--no-as-needed,-lbigeig_lapack,--pop-state "")
install_pkg_config(bigeig-cusolver "bigeig in place of cuSOLVER's Hermitian eigensolvers" ""
  -Wl,--push-state,--no-as-needed,-lbigeig_cusolver,--pop-state "")
install_pkg_config(bigeig-magma "bigeig in place of MAGMA, with 32-bit integers"
  "${include}/bigeig/compat ${include}" "-lbigeig_magma;-lbigeig;${lapack_flags}" "")
install_pkg_config(bigeig-magma64 "bigeig in place of MAGMA, with 64-bit integers"
  "${include}/bigeig/compat ${include} -DMAGMA_ILP64" "-lbigeig_magma64;-lbigeig" "")
if(BIGEIG_FORTRAN)
  install_pkg_config(bigeig-fortran "The Fortran module of bigeig" "${include}/bigeig/fortran"
    "-lbigeig_fortran;-lbigeig" "")
endif()
# MPI's own flags come from its compilers, mpicc and mpifort.
if(BIGEIG_MPI)
  install_pkg_config(bigeig-mpi "bigeig over MPI" "${include}" "-lbigeig_mpi;-lbigeig" "")
  install_pkg_config(bigeig-scalapack "bigeig in place of ScaLAPACK's Hermitian eigensolvers" ""
    -Wl,--push-state,--no-as-needed,-lbigeig_scalapack,--pop-state "")
endif()
if(BIGEIG_MPI AND BIGEIG_FORTRAN)
  install_pkg_config(bigeig-mpi-fortran "The Fortran module of bigeig over MPI"
    "${include}/bigeig/fortran" "-lbigeig_mpi_fortran;-lbigeig_fortran;-lbigeig_mpi;-lbigeig" "")
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(backend cpu)
  if(BIGEIG_CUDA)
    set(backend cuda${CUDAToolkit_VERSION_MAJOR})
  endif()
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME bigeig-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}-${backend})
  include(CPack)
endif()
