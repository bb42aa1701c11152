! A solve through the Fortran module, for features.py to time.
function solve_from_fortran(n, a, w) result(status) bind(c)
    use, intrinsic :: iso_c_binding
    use bigeig_int32
    implicit none
    integer(c_int), value :: n
    real(c_double), intent(inout) :: a(n, n), w(n)
    integer(c_int) :: status
    type(c_ptr), save :: ctx = c_null_ptr

    status = BIGEIG_SUCCESS
    if (.not. c_associated(ctx)) status = bigeig_create(ctx, c_null_ptr)
    if (status == BIGEIG_SUCCESS) status = bigeig_dsyevd(ctx, 'V', 'L', n, a, n, w)
end function
