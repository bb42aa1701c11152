# The testers. They solve through the public API alone, and choose the precision at run time.

find_package(OpenMP COMPONENTS C)

add_library(tester_settings INTERFACE)
target_include_directories(tester_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(tester_settings INTERFACE ${BIGEIG_WARNINGS})
target_link_libraries(tester_settings INTERFACE bigeig::bigeig)

add_library(tester_dependencies INTERFACE)
target_link_libraries(tester_dependencies INTERFACE bigeig_lapack_deps)
if(OpenMP_C_FOUND)
    target_link_libraries(tester_dependencies INTERFACE OpenMP::OpenMP_C)
else()
    message(STATUS "No OpenMP: the testers will fill and check matrices on one thread")
    target_compile_options(tester_dependencies INTERFACE -fopenmp-simd -Wno-unknown-pragmas)
endif()

add_library(tester_parts OBJECT
    common/array.c common/bench.c common/generator.c common/multiply.c common/options.c
    common/recipe.c common/rotated.c common/sizes.c common/support.c common/vectors.c
    eig/call_lapack.c eig/check_exact.c eig/check_probes.c eig/check_values.c
    eig/input.c eig/model.c eig/streamed.c eig/tester.c eig/verdict.c
    matvec/call.c matvec/reference.c matvec/tester.c)
target_link_libraries(tester_parts PRIVATE tester_settings tester_dependencies)

function(add_tester_library name ranks)
    add_library(${name} STATIC ${ranks} eig/call_bigeig.c)
    target_link_libraries(${name} PUBLIC tester_settings PRIVATE tester_parts tester_dependencies)
endfunction()

function(add_tester name family routine library)
    add_executable(${name} ${family}/main.c)
    target_compile_definitions(${name} PRIVATE ROUTINE="${routine}")
    target_link_libraries(${name} PRIVATE ${library})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testing)
    if(BIGEIG_INSTALL)
        set_property(TARGET ${name} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bindir_to_libdir}")
        set_property(TARGET ${name} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
        install(TARGETS ${name} COMPONENT testers)
    endif()
endfunction()

set(eig_routines)
set(mpi_routines)
foreach(routine ssyevd dsyevd cheevd zheevd ssygvd dsygvd chegvd zhegvd)
    list(APPEND eig_routines ${routine} ${routine}x ${routine}x_2stage)
    list(APPEND mpi_routines ${routine} ${routine}x)
endforeach()
set(matvec_routines sgemv dgemv cgemv zgemv ssymv dsymv chemv zhemv
    ssymv_mgpu dsymv_mgpu chemv_mgpu zhemv_mgpu)

add_tester_library(testers common/ranks_one.c)
foreach(family eig matvec)
    set(${family}_routines ${${family}_routines} PARENT_SCOPE) # for the suite
    foreach(routine IN LISTS ${family}_routines)
        add_tester(testing_${routine} ${family} ${routine} testers)
    endforeach()
endforeach()

if(BIGEIG_MPI)
    add_tester_library(testers_mpi common/ranks_mpi.c)
    target_compile_definitions(testers_mpi PRIVATE OVER_MPI)
    target_link_libraries(testers_mpi PRIVATE bigeig::bigeig_mpi)
    set(mpi_routines ${mpi_routines} PARENT_SCOPE)
    foreach(routine IN LISTS mpi_routines)
        add_tester(testing_p${routine} eig ${routine} testers_mpi)
    endforeach()
endif()
