/* Everything that a device can be asked to do. An operation is plain data, and touches nothing but
 * its views: so it can be queued, checked or counted without knowing what it computes. */
#ifndef BIGEIG_DEVICE_OPERATION_H
#define BIGEIG_DEVICE_OPERATION_H

#include "device/merges.h"
#include "device/samples.h"
#include "device/sweeps.h"
#include "device/triangle.h"

typedef enum {
    OP_COPY,
    OP_ZERO,
    OP_AXPBY,
    OP_TRANSPOSE,
    OP_REVERSE,
    OP_FILL_UPPER,
    OP_SURVEY,
    OP_SCALE,
    OP_GEMM,
    OP_TRSM,
    OP_CHOLESKY,
    OP_DIAGONALIZE,
    OP_HERMITIAN_PRODUCT,
    OP_INNER_PRODUCTS,
    OP_TRIDIAGONALIZE,
    OP_FACTOR_PANEL,
    OP_CHASE,
    OP_APPLY_WAVE,
    OP_FORM_BUNDLES,
    OP_SOLVE_MERGES,
    OP_MERGE_COLUMNS,
    OP_DESCEND,
    OP_APPLY_LEAVES,
    OP_CONVERT,
    OP_WRITE_SAMPLES,
    OP_FIND_COEFFICIENTS,
    OP_SWAP_COLUMNS,
    OP_PREPARE_BATCH, /* those for batches come last */
    OP_CHECK_BATCH,
    OP_FACTOR_BATCH,
    OP_TRANSFORM_BATCH,
    OP_COUNT
} opcode;

typedef struct {
    double re, im;
} number;

typedef enum { UPPER_MIRROR, UPPER_ZERO, UPPER_COPY, UPPER_TRANSPOSE } upper_fill;

/* All doubles, so that the ranks can add up surveys that are zero but for their own columns. */
typedef struct {
    double coupling; /* the largest |real part| or |imaginary part| under the diagonal */
    double bad_row;  /* the first with NaN or Inf, counted from 1; or 0 */
    double squares;  /* those of the entries under the diagonal count twice */
    number diagonal; /* its imaginary part counts in none of the others */
} column_survey;

enum { SURVEY_ROWS = sizeof(column_survey) / sizeof(double) };

typedef struct {
    view poles, roots, slots;
    view rotations, rotation_count; /* the count is one int64_t */
} merge_level;

enum { OPERATION_VIEWS = 8 };

/* A gemm, a Hermitian product or a wave in single precision may be marked `bounded`. Then no entry
 * of its factors is larger than this, and it may err in each by 2^-39 more than by rounding. A wave
 * also multiplies by V^H z, so its columns must have half this length at most. The steps keep to 2
 * and 1; the rest is for their rounding errors. */
enum { FACTOR_BOUND = 3 };

/* `views` overlays the operands of every kind. Those that a kind does not use are empty. */
typedef struct {
    opcode code;
    union {
        view views[OPERATION_VIEWS];

        /* OP_COPY: to = from. Either may be in pinned host memory or on another device.
         * OP_ZERO: to = 0.
         * OP_AXPBY: to = alpha from + beta to. `to` is not read if beta is 0, nor `from` if alpha
         *   is. With `conjugate` and `reverse`, `from` is conjugated, or read last row first.
         * OP_TRANSPOSE: to = from^H.
         * OP_REVERSE: the order of the rows of `to` is reversed, and of its columns if
         * `columns_too`. OP_FILL_UPPER: the square `to` gets, above its diagonal, the mirror of its
         * lower triangle (and a real diagonal), zeros, the entries of `from`, or those of from^H.
         * OP_SURVEY: to = a column_survey of each column of `from`, from the diagonal down.
         * OP_SCALE: to = 2^exponent to.
         * OP_SWAP_COLUMNS: column j of `to` changes places with column from[j] (an int32_t), which
         *   is j itself or past the length of the list. */
        struct {
            view to, from;
        } move;

        /* OP_GEMM: c = alpha op(a) op(b) + beta c. With `work` it may be split, if it is `bounded`,
         *   or emulated. It is cut into pieces if that is less than gemm_work_bytes.
         * OP_TRSM: c = inv(op(a)) c, or c inv(op(a)) if `right`; a is lower triangular. */
        struct {
            view c, a, b, work;
        } product;

        /* OP_CHOLESKY: the lower triangle of a becomes its factor, and the upper one is destroyed.
         * OP_DIAGONALIZE: a becomes its eigenvectors if `vectors`; values get its real eigenvalues.
         *   If `graded`, the small ones should keep their relative accuracy; only the host's do.
         *   With several columns of values, a is a batch: so many packed matrices side by side.
         * info has an int32_t for each matrix, as LAPACK's. */
        struct {
            view a, info, values, work;
        } dense;

        /* Around OP_DIAGONALIZE of a batch. Each matrix has a batch_summary, and two columns of
         * `probes`, for its product with random signs and for its eigenvectors'.
         * OP_PREPARE_BATCH: mirrors each matrix's lower or `upper` triangle, and scales it.
         * OP_CHECK_BATCH: undoes the scaling of the values, and sets info where they or the
         *   `vectors` are wrong, or the matrix was declined. */
        struct {
            view a, info, values, summaries, probes;
        } batch;

        /* For a batch of generalized problems of type `itype`, in their lower or `upper` triangles.
         * A matrix that is unfit, or would need scaling, gets NaN as its first entry.
         * OP_FACTOR_BATCH: each matrix in `a` becomes its Cholesky factor, unless it is `factored`.
         *   Its other triangle stays.
         * OP_TRANSFORM_BATCH: each becomes its standard form, by its own factor or a lone one. With
         *   `vectors`, the standard form's eigenvectors become the problem's, and info is set where
         *   they overflow. */
        struct {
            view a, factors, info;
        } pencils;

        /* OP_HERMITIAN_PRODUCT: y = A(first:, first:) x + beta y, where beta is 0 or 1, summed over
         * this device's block columns of `shape.triangle` only. Diagonal blocks hold both
         * triangles. If `first` is not 0, y may be only some rows of that, from row `skipped` on.
         * With a `trans_a` of 'N' or 'C', nothing is mirrored: the factor is just the columns from
         * `first` on, each with all the rows of its block column, or their adjoint. */
        struct {
            view y, storage, x, work;
        } hermitian;

        /* OP_INNER_PRODUCTS: c = a^H b, through short partial sums. b is a panel, and a is
         * one or more. `work` is that of a Hermitian product with a panel. */
        struct {
            view c, a, b, work;
        } inner;

        /* OP_TRIDIAGONALIZE: a, which holds both triangles, is Q T Q^H for a real T, whose two
         * diagonals go to the rows of `diagonals`. Q is the product of the reflectors
         * I - tau v v^H. Column j of a gets a v from row j down, and `inverse_taus`, which is one
         * row, its 1 / conj(tau). A column that needs no reflector gets v = 0, and 1 there. */
        struct {
            view a, diagonals, inverse_taus, work;
        } tridiagonal;

        /* OP_FACTOR_PANEL: a = (I - v t v^H) r. The upper triangle of a gets r, and the rest of it
         * is destroyed. v and t are written whole, with their zeros and ones. */
        struct {
            view a, v, t, work;
        } panel;

        /* OP_CHASE: makes sweeps `first` to `end` on a band stored by diagonals, with 2 * band rows
         * and as many columns of zeros after it. Keeps the reflectors unless `tiles` is empty.
         * Several bands may lie side by side, and each then has an equal part of `tiles` and
         * `work`. Only the steps on so many `fronts` from number `skipped` on are made. If that
         * leaves any, there is one band, and `work` and `parking` carry on to the next fronts. */
        struct {
            view band, tiles, origins, work, parking;
        } chase;

        /* OP_APPLY_WAVE: applies the tiles of wave `first` from step `skipped` on, which are the
         * columns of `tiles`, to z; or their `adjoint`. Under row n, z has rows of zeros up to a
         * multiple of 8. */
        struct {
            view z, tiles, work;
        } wave;

        /* OP_FORM_BUNDLES: writes the bundles of such tiles side by side, each as I - vt v^H. The
         * columns past a bundle's size stay as they are. */
        struct {
            view v, vt, tiles;
        } bundles;

        /* OP_SOLVE_MERGES: finds the level's roots and scales, and corrects its weights. `from`
         * holds a merge_edge per pole, and `to` gets one per root. Deflated positions get zeros.
         * OP_MERGE_COLUMNS: column c of `to` becomes position from[c] (an int32_t; c itself if
         * `from` is empty) of every merge, in terms of the merge's children. OP_DESCEND: to = the
         * level's eigenvectors * from; or their `adjoint` * from, which destroys `from`. `work` has
         * level_work_rows rows. */
        struct {
            view to, from, work;
            merge_level level;
        } tree;

        /* OP_APPLY_LEAVES: to = diag(leaves) from, in the element type of `to`. Each merge of
         * `shape.level` has its square leaf in its own rows of `leaves`, or the leaf's `adjoint`.
         */
        struct {
            view to, from, leaves;
        } leaves;

        /* OP_CONVERT: between a matrix and its parts in double precision, where a complex column
         * is two. The parts are `to` if `order` is empty. Otherwise they are `from`, and row i of
         * `to` is their row order[i] (an int32_t). */
        struct {
            view to, from, order;
        } convert;

        /* OP_WRITE_SAMPLES: to = the samples from number `first` on. `from` is the basis.
         * OP_FIND_COEFFICIENTS: each row of `to` belongs to an eigenvector x with one of the
         *   `values`, and holds x^H's products with all rows of the G's. It becomes x^H's products
         *   with the interiors' eigenvectors. `from` has those with the colours' sums. */
        struct {
            view to, from, poles, values;
        } samples;
    };
    union {
        triangle_shape triangle;
        sweep_shape sweeps;
        level_shape level;
        sample_shape samples;
    } shape;
    number alpha, beta;
    int64_t first, end, skipped, fronts;
    int exponent, itype;
    upper_fill fill;
    char trans_a, trans_b; /* 'N', 'T' or 'C' */
    bool conjugate, reverse, columns_too, right, vectors, graded, adjoint, bounded, upper, factored;
} operation;

const char *operation_name(opcode code);

#endif
