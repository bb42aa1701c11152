/* bigeig over MPI: the solvers of <bigeig/bigeig.h> on block-cyclic matrices.
 *
 * Every rank of the communicator makes each call, with the same arguments but for its own arrays,
 * and gets the same status and message. That holds for the planner's calls and the resident
 * matrices' too. Calls that only ask about a context, and those that destroy something, involve no
 * other rank.
 *
 * A local array may be in host memory or in that of a GPU, and may be NULL if it is empty.
 * Eigenvalues, and the vectors of a product, are whole on every rank. MPI is called on the calling
 * thread only.
 *
 * bigeig_solve and bigeig_solve_stack work too, but for z.allocate. An array or a sparse matrix is
 * then whole on every rank. A callback is called on the ranks that have devices, for their blocks.
 */
#ifndef BIGEIG_BIGEIG_MPI_H
#define BIGEIG_BIGEIG_MPI_H

#include <bigeig/bigeig.h>
#include <bigeig/bigeig_layout.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A context on a duplicate of `comm`. Each card that any rank sees is driven by one rank; the
 * others only send and receive their blocks. If no rank sees one, each rank is a cpu device. After
 * a failure the message is in bigeig_last_error(NULL).
 *
 * bigeig_device_count and its relatives speak of this rank's devices, which may be none. A plan
 * speaks of all. */
BIGEIG_API bigeig_status bigeig_mpi_create(bigeig_context **ctx, MPI_Comm comm,
                                           const bigeig_config *config);

/* The same for a communicator as Fortran holds it. */
BIGEIG_API bigeig_status bigeig_mpi_create_f(bigeig_context **ctx, MPI_Fint comm,
                                             const bigeig_config *config);

/* How many of an array's first `count` rows, or columns, this rank holds. -1 for a bad layout. */
BIGEIG_API int64_t bigeig_local_rows(const bigeig_layout *layout, int64_t count);
BIGEIG_API int64_t bigeig_local_cols(const bigeig_layout *layout, int64_t count);

/* As bigeig_?syevd, with a layout in place of the leading dimension. */
BIGEIG_API bigeig_status bigeig_pssyevd(bigeig_context *ctx, char jobz, char uplo, int64_t n,
                                        float *a, const bigeig_layout *la, float *w);
BIGEIG_API bigeig_status bigeig_pdsyevd(bigeig_context *ctx, char jobz, char uplo, int64_t n,
                                        double *a, const bigeig_layout *la, double *w);
BIGEIG_API bigeig_status bigeig_pcheevd(bigeig_context *ctx, char jobz, char uplo, int64_t n,
                                        bigeig_complex_float *a, const bigeig_layout *la, float *w);
BIGEIG_API bigeig_status bigeig_pzheevd(bigeig_context *ctx, char jobz, char uplo, int64_t n,
                                        bigeig_complex_double *a, const bigeig_layout *la,
                                        double *w);

/* As bigeig_?syevdx. The vectors go to z if its layout is given, and with lz NULL to A's first
 * columns. The matrices of one call may have different layouts, even on different grids. */
BIGEIG_API bigeig_status bigeig_pssyevdx(bigeig_context *ctx, char jobz, char range, char uplo,
                                         int64_t n, float *a, const bigeig_layout *la, float vl,
                                         float vu, int64_t il, int64_t iu, int64_t *found, float *w,
                                         float *z, const bigeig_layout *lz, int64_t max_columns);
BIGEIG_API bigeig_status bigeig_pdsyevdx(bigeig_context *ctx, char jobz, char range, char uplo,
                                         int64_t n, double *a, const bigeig_layout *la, double vl,
                                         double vu, int64_t il, int64_t iu, int64_t *found,
                                         double *w, double *z, const bigeig_layout *lz,
                                         int64_t max_columns);
BIGEIG_API bigeig_status bigeig_pcheevdx(bigeig_context *ctx, char jobz, char range, char uplo,
                                         int64_t n, bigeig_complex_float *a,
                                         const bigeig_layout *la, float vl, float vu, int64_t il,
                                         int64_t iu, int64_t *found, float *w,
                                         bigeig_complex_float *z, const bigeig_layout *lz,
                                         int64_t max_columns);
BIGEIG_API bigeig_status bigeig_pzheevdx(bigeig_context *ctx, char jobz, char range, char uplo,
                                         int64_t n, bigeig_complex_double *a,
                                         const bigeig_layout *la, double vl, double vu, int64_t il,
                                         int64_t iu, int64_t *found, double *w,
                                         bigeig_complex_double *z, const bigeig_layout *lz,
                                         int64_t max_columns);

/* As bigeig_?sygvd and bigeig_?sygvdx. */
BIGEIG_API bigeig_status bigeig_pssygvd(bigeig_context *ctx, int itype, char jobz, char uplo,
                                        int64_t n, float *a, const bigeig_layout *la, float *b,
                                        const bigeig_layout *lb, float *w);
BIGEIG_API bigeig_status bigeig_pdsygvd(bigeig_context *ctx, int itype, char jobz, char uplo,
                                        int64_t n, double *a, const bigeig_layout *la, double *b,
                                        const bigeig_layout *lb, double *w);
BIGEIG_API bigeig_status bigeig_pchegvd(bigeig_context *ctx, int itype, char jobz, char uplo,
                                        int64_t n, bigeig_complex_float *a, const bigeig_layout *la,
                                        bigeig_complex_float *b, const bigeig_layout *lb, float *w);
BIGEIG_API bigeig_status bigeig_pzhegvd(bigeig_context *ctx, int itype, char jobz, char uplo,
                                        int64_t n, bigeig_complex_double *a,
                                        const bigeig_layout *la, bigeig_complex_double *b,
                                        const bigeig_layout *lb, double *w);
BIGEIG_API bigeig_status bigeig_pssygvdx(bigeig_context *ctx, int itype, char fact, char jobz,
                                         char range, char uplo, int64_t n, float *a,
                                         const bigeig_layout *la, float *b, const bigeig_layout *lb,
                                         float vl, float vu, int64_t il, int64_t iu, int64_t *found,
                                         float *w, float *z, const bigeig_layout *lz,
                                         int64_t max_columns);
BIGEIG_API bigeig_status bigeig_pdsygvdx(bigeig_context *ctx, int itype, char fact, char jobz,
                                         char range, char uplo, int64_t n, double *a,
                                         const bigeig_layout *la, double *b,
                                         const bigeig_layout *lb, double vl, double vu, int64_t il,
                                         int64_t iu, int64_t *found, double *w, double *z,
                                         const bigeig_layout *lz, int64_t max_columns);
BIGEIG_API bigeig_status bigeig_pchegvdx(bigeig_context *ctx, int itype, char fact, char jobz,
                                         char range, char uplo, int64_t n, bigeig_complex_float *a,
                                         const bigeig_layout *la, bigeig_complex_float *b,
                                         const bigeig_layout *lb, float vl, float vu, int64_t il,
                                         int64_t iu, int64_t *found, float *w,
                                         bigeig_complex_float *z, const bigeig_layout *lz,
                                         int64_t max_columns);
BIGEIG_API bigeig_status bigeig_pzhegvdx(bigeig_context *ctx, int itype, char fact, char jobz,
                                         char range, char uplo, int64_t n, bigeig_complex_double *a,
                                         const bigeig_layout *la, bigeig_complex_double *b,
                                         const bigeig_layout *lb, double vl, double vu, int64_t il,
                                         int64_t iu, int64_t *found, double *w,
                                         bigeig_complex_double *z, const bigeig_layout *lz,
                                         int64_t max_columns);

/* As bigeig_?matrix_create, from a block-cyclic matrix. On such a context bigeig_?matrix_create and
 * bigeig_?matrix_set work too, with the same entries on every rank. */
BIGEIG_API bigeig_status bigeig_psmatrix_create(bigeig_context *ctx, bigeig_matrix **matrix,
                                                char shape, int64_t m, int64_t n, const float *a,
                                                const bigeig_layout *la);
BIGEIG_API bigeig_status bigeig_pdmatrix_create(bigeig_context *ctx, bigeig_matrix **matrix,
                                                char shape, int64_t m, int64_t n, const double *a,
                                                const bigeig_layout *la);
BIGEIG_API bigeig_status bigeig_pcmatrix_create(bigeig_context *ctx, bigeig_matrix **matrix,
                                                char shape, int64_t m, int64_t n,
                                                const bigeig_complex_float *a,
                                                const bigeig_layout *la);
BIGEIG_API bigeig_status bigeig_pzmatrix_create(bigeig_context *ctx, bigeig_matrix **matrix,
                                                char shape, int64_t m, int64_t n,
                                                const bigeig_complex_double *a,
                                                const bigeig_layout *la);

#ifdef __cplusplus
}
#endif

#endif
