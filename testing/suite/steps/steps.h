/* Each step of the solver, run alone on input that the host makes, so that a failure points at one.
 */
#ifndef BIGEIG_TESTS_STEPS_H
#define BIGEIG_TESTS_STEPS_H

#include "eig/band.h"
#include "eig/chase.h"
#include "eig/generalized.h"
#include "eig/load.h"
#include "eig/scaling.h"
#include "eig/tree.h"
#include "plan/layout.h"
#include "support/reference.h"
#include "support/rig.h"

typedef struct {
    rig rig;
    element type;
    int64_t n;
    accuracy accuracy;
} step_case;

/* Calls `check` in its own scope for sizes around the block edges, and each count of devices. The
 * GPU's cases take the precisions in turn; the others take all. */
void for_step_cases(void (*check)(step_case c));
void check_step_case(void (*check)(step_case c), rig r, element type, int64_t n);

/* It runs on every rank's thread, so it moves data and leaves the checks to its caller. */
typedef void step(rank *r, const workspace *w, void *data);

/* Lays out a solve with all vectors in memory full of NaN, and runs the step. False if it failed.
 */
bool run_step(step_case c, int itype, step *run, void *data);

/* Loads a host matrix of the job's precision, as the solver has it before its first step. */
void place_triangle(rank *r, const workspace *w, const triangle *t, view a);

/* Each rank writes its block columns into the one host matrix. */
void collect_triangle(rank *r, const triangle *t, view a);

/* Takes the columns of a host matrix through the ranks' slabs, and back. `first` is the slab's
 * first column, and `padded` has the rows under n too. */
typedef void slab_step(rank *r, const workspace *w, int64_t first, view padded, void *data);
void through_slabs(rank *r, const workspace *w, view columns, slab_step *run, void *data);

void load_and_store(void);
void survey_finds_bad_entries(void);
void dense_to_band(void);
void band_reflectors(void);
void band_on_grids(void);
void band_to_tridiagonal(void);
void legs_change_no_bit(void);
void sweep_reflectors(void);
void tree_upward(void);
void tree_downward(void);
void tree_interpolation(void);
void cholesky_factor(void);
void to_standard_form(void);
void from_standard_form(void);

#endif
