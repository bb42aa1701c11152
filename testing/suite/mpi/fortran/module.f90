! Every procedure of the module bigeig_mpi, on six of seven ranks. No two fields of a layout are
! alike on all ranks, so a wrong interface or a wrong type shows as a wrong result.
program module_test
    use bigeig_mpi
    use mpi_f08
    implicit none
    integer, parameter :: ik = c_int64_t
    integer(ik), parameter :: n = 40
    type(c_ptr) :: ctx
    type(MPI_Comm) :: six
    type(bigeig_layout) :: la, lz
    ! Which rows and columns of the matrix this rank holds, from 1. Those before it begins are < 1.
    integer(ik), allocatable :: rows(:), cols(:), z_rows(:)
    real(c_double), allocatable :: k(:, :), identity(:, :)
    real(c_double) :: exact(n), angles(n), seconds, model_seconds
    integer(ik) :: i, j
    integer :: rank, provided

    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_split(MPI_COMM_WORLD, merge(0, MPI_UNDEFINED, rank < 6), rank, six)
    if (rank < 6) then
        call succeeds(bigeig_mpi_create(ctx, six%MPI_VAL, c_null_ptr))
        call make_matrices()
        call test_s()
        call test_d()
        call test_c()
        call test_z()
        call test_plans()
        call succeeds(bigeig_check_collective(ctx, "sum", 800_ik, seconds, model_seconds))
        call expect(seconds > 0 .and. model_seconds > 0, "the times of a sum")
        call bigeig_destroy(ctx)
        deallocate (rows, cols, z_rows, k, identity)
    else
        call expect(bigeig_mpi_create(ctx, six%MPI_VAL, c_null_ptr) == BIGEIG_ERROR_ARGUMENT, "no comm")
        call expect(index(bigeig_last_error(c_null_ptr), "MPI_COMM_NULL") > 0, "its message")
    end if
    call MPI_Finalize()

contains

    include "../../compat/checks.inc"

    function held(offset, block, first, ranks, mine) result(indices)
        integer(ik), intent(in) :: offset, block
        integer, intent(in) :: first, ranks, mine
        integer(ik), allocatable :: indices(:)
        indices = [(i, i=0, offset + n - 1)]
        indices = pack(indices - offset + 1, mod(first + int(indices/block), ranks) == mine)
    end function

    subroutine make_matrices()
        la = bigeig_layout(c_sizeof(la), grid_rows=2, grid_cols=3, my_row=rank/3, my_col=mod(rank, 3), &
                           block_rows=4, block_cols=5, first_row=1, first_col=2, row=6, col=7)
        lz = bigeig_layout(c_sizeof(lz), grid_rows=6, grid_cols=1, my_row=rank, block_rows=3, block_cols=1)
        rows = held(6_ik, 4_ik, 1, 2, rank/3)
        cols = held(7_ik, 5_ik, 2, 3, mod(rank, 3))
        z_rows = held(0_ik, 3_ik, 0, 6, rank)
        la%ld = bigeig_local_rows(la, 6 + n)
        lz%ld = bigeig_local_rows(lz, n)
        call expect(la%ld == size(rows) .and. lz%ld == size(z_rows), "local rows")
        call expect(bigeig_local_cols(la, 7 + n) == size(cols), "local columns")

        allocate (k(size(rows), size(cols)), identity(size(rows), size(cols)))
        do j = 1, size(cols)
            k(:, j) = real(min(rows, cols(j)), c_double)
            identity(:, j) = merge(1, 0, rows == cols(j))
        end do
        angles = [(real(2*(n - j) + 1, c_double)*acos(-1.0_c_double)/(2*n + 1), j=1, n)]
        exact = 0.25_c_double/sin(angles/2)**2
    end subroutine

    ! Up to its sign.
    elemental real(c_double) function last_vector(row)
        integer(ik), intent(in) :: row
        last_vector = 2*sin(real(row, c_double)*angles(n))/sqrt(real(2*n + 1, c_double))
    end function

    include "typed.inc"

    subroutine test_plans()
        type(bigeig_job) :: job
        type(bigeig_plan) :: plan
        type(bigeig_memory) :: on_device, on_host
        type(c_ptr) :: on_all
        call succeeds(bigeig_config_create(on_all))
        call succeeds(bigeig_config_set(on_all, "method", "two-stage"))
        plan%size = c_sizeof(plan)
        job = bigeig_job(c_sizeof(job), 500000, 0, 'd', 'V', 0)
        call succeeds(bigeig_plan_solve_across(on_all, 12, 4, 80*2_ik**30, job, plan))
        call bigeig_config_destroy(on_all)
        call expect(plan%devices == 48 .and. plan%rank_overhead > 0, "plan across nodes")
        call succeeds(bigeig_plan_memory(plan, 31, on_device, on_host))
        call expect(on_device%bytes == plan%device(31)%bytes, "a device's memory")
        call expect(on_host%bytes > 0 .and. on_host%bytes < plan%host%bytes, "its host memory")
    end subroutine
end program
