/* The types and library names of one precision. A file that includes this is compiled four times,
 * with PRECISION_S, _D, _C or _Z defined. BLAS names LAPACK's routines too. */
#ifndef BIGEIG_DEVICE_HOST_SCALAR_H
#define BIGEIG_DEVICE_HOST_SCALAR_H

#include "device/host/binding.h"
#include "device/host/kernels.h"

#include <complex.h>

#if defined(PRECISION_S)
typedef float real, scalar;
#define TYPED(name) name##_s
#define BLAS(name) FORTRAN(s##name)
#elif defined(PRECISION_D)
typedef double real, scalar;
#define TYPED(name) name##_d
#define BLAS(name) FORTRAN(d##name)
#elif defined(PRECISION_C)
typedef float real;
typedef float complex scalar;
#define TYPED(name) name##_c
#define BLAS(name) FORTRAN(c##name)
#define REAL_BLAS(name) FORTRAN(s##name)
#else
typedef double real;
typedef double complex scalar;
#define TYPED(name) name##_z
#define BLAS(name) FORTRAN(z##name)
#define REAL_BLAS(name) FORTRAN(d##name)
#endif

#ifdef REAL_BLAS
#define COMPLEX_OR_REAL(complex_form, real_form) complex_form
#else
#define COMPLEX_OR_REAL(complex_form, real_form) real_form
#define REAL_BLAS BLAS
#endif

#define SCALAR(x) (&(const scalar){x})

static inline scalar conjugate(scalar x) {
    return COMPLEX_OR_REAL((scalar)conj(x), x);
}
static inline scalar make_scalar(number x) {
    return COMPLEX_OR_REAL((real)x.re + (real)x.im * I, (real)x.re);
}
static inline scalar *entry(view v, int64_t row, int64_t col) {
    return (scalar *)view_part(v, row, col, 1, 1).data;
}
static inline scalar *entries(view v) {
    return (scalar *)v.data;
}

/* c = alpha op(a) op(b) + beta c */
void TYPED(multiply)(char trans_a, char trans_b, scalar alpha, view a, view b, scalar beta, view c);

host_kernel TYPED(host_gemm), TYPED(host_trsm), TYPED(host_cholesky), TYPED(host_diagonalize),
    TYPED(host_hermitian_product), TYPED(host_inner_products);
host_kernel TYPED(host_tridiagonalize), TYPED(host_factor_panel), TYPED(host_chase),
    TYPED(host_apply_wave), TYPED(host_form_bundles);
host_kernel TYPED(host_write_samples), TYPED(host_find_coefficients), TYPED(host_swap_columns);
host_kernel TYPED(host_prepare_batch), TYPED(host_check_batch), TYPED(host_factor_batch),
    TYPED(host_transform_batch);

#endif
