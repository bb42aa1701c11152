# The testers that run under MPI. They share their checks with the others, so these tests are about
# what the ranks change.

add_executable(corrupted_mpi_tester corrupted.c)
target_link_libraries(corrupted_mpi_tester PRIVATE testers_mpi)
target_include_directories(corrupted_mpi_tester PRIVATE ${PROJECT_SOURCE_DIR}/src)

set(spread ${two_stage} BIGEIG_DEVICES=cpu)

if(NOT mpi_routines)
    message(FATAL_ERROR "testing/drivers passed on no routines, so none would be tested")
endif()
foreach(routine IN LISTS mpi_routines)
    set(runs "-JN -c -U --grid 1x3 --block 1 --itype 3" "-JV -c -L --block 5x3 --align 8")
    if(routine MATCHES "x$")
        set(runs "-JN --vrange -1,1.5 --grid 4x1 --block 7" "-JV -c -U --fraction 0.3 --block 4 --itype 2")
    endif()
    list(TRANSFORM runs APPEND " ${sizes}")
    tester_test(p${routine} testing_p${routine} RANKS 4 ENV ${spread} RUNS ${runs})
endforeach()

# A local array that is longer than one segment of the checks, and large enough for their threads.
tester_test(mpi.large testing_pdsygvd RANKS 2 ENV ${direct}
    RUNS "-N 1500 -JV --block 100" "-N 2100 --grid 2x1 --block 1040x7 -U")
tester_test(mpi.matrices testing_pzheevd RANKS 6 ENV ${spread} RUNS
    "-N 50 --block 4 --matrix minij" "-N 50 --block 4 -JV --matrix heev_geo_small"
    "-N 50 --block 4 -l --matrix randn_dominant")

function(mpi_fault_test fault)
    list(TRANSFORM ARGN APPEND " -N 60 --block 4" OUTPUT_VARIABLE runs)
    list(TRANSFORM runs PREPEND "${fault} ")
    tester_test(mpi.fault.${fault} corrupted_mpi_tester RANKS 4 ENV ${direct} RUNS ${runs}
        STATUS 1 OUTPUT "   failed\n% [^\n]*(probes|the ranks do not)")
endfunction()

# The spoiled entries are on another rank than the first.
mpi_fault_test(entry "dsyevd -JV" "chegvd -JV --itype 2")
mpi_fault_test(nan_entry "ssyevd -JV")
mpi_fault_test(repeated_vector "dsyevd -JV --matrix identity")
mpi_fault_test(swapped_vectors "zheevd -JV")
mpi_fault_test(two_values "dsyevd -JN")
mpi_fault_test(one_rank "dsyevd -JN")
mpi_fault_test(factor "dsygvd -JN")
tester_test(mpi.fault.control corrupted_mpi_tester RANKS 4 ENV ${direct}
    RUNS "none dsyevd -JV -N 60 --block 4" "none chegvd -JV --itype 2 -N 60 --block 4")
tester_test(mpi.fault.exact_columns corrupted_mpi_tester RANKS 4 ENV ${direct} STATUS 1
    RUNS "repeated_vector dsyevd -JV -c -N 60 --block 4"
    OUTPUT "${large_error} +[0-9][.][0-9]${large_error}   failed\n")

# Each rank's arrays fit the stand-in's 1 MiB, and the node's do not.
tester_test(mpi.scarce_memory corrupted_mpi_tester RANKS 4 ENV ${direct} STATUS 2
    RUNS "scarce_memory dsyevd -N 400" OUTPUT "the arrays need .* free")

set(added "most host memory added by a rank")
tester_test(mpi.report testing_pdsyevd RANKS 6 ENV ${spread} RUNS "-N 99 -JV --ngpu 5 -v"
    OUTPUT "^% bigeig [^\n]*testing_pdsyevd[^\n]*\n% 6 ranks, grid 2x3, blocks 64x64\n[^\n]*CPU.\n% bigeig_pdsyevd: [^\n]*\n% using 5 of 5 .*   ok\n% probes[^\n]*\n% workers 5. ${added} [0-9]?[0-9] MiB\n")
set(timed " +[0-9. ]+   ok\n")
tester_test(mpi.model testing_pdsyevd RANKS 3 ENV BIGEIG_DEVICES=cpu RUNS "-N 99 -JV --model"
    OUTPUT "among 3 devices\n[^\n]*\n% broadcast${timed}% sum${timed}% broadcast${timed}% sum${timed}.*   ok\n.*% solve on 3 devices: [0-9.]+ s")
# The last rank takes 256 MiB during the solve, and gives them back.
tester_test(mpi.added_memory corrupted_mpi_tester RANKS 2 ENV ${direct} RUNS "greed dsyevd -N 60"
    OUTPUT "${added} 2[5-9][0-9] MiB")
tester_test(mpi.refused testing_pdsyevd RANKS 2 RUNS "-N 1000000 -N 20"
    ENV BIGEIG_DEVICES=cpu BIGEIG_DEVICE_MEMORY=512MiB
    STATUS 1 OUTPUT "   failed\n% [^\n]*memory.*   ok\n")
tester_test(mpi.help testing_pdsyevd RANKS 2 RUNS "-h" OUTPUT "^Usage: testing_pdsyevd [^%]*$")
tester_test(mpi.bad_flags testing_pdsyevd RANKS 2 STATUS 2
    RUNS "--grid 2x2" "--grid 2" "--block 0" "--block 4x4x4" "--no-arrays"
    OUTPUT "testing_pdsyevd: --(grid|block|no-arrays)")
