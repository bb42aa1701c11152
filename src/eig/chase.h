/* Band to tridiagonal, and back. */
#ifndef BIGEIG_EIG_CHASE_H
#define BIGEIG_EIG_CHASE_H

#include "plan/workspace.h"
#include "team/team.h"

/* Some steps of a wave. */
typedef struct {
    int64_t first, count;
} step_range;

/* Those that belong to the parts from `part` to before `end`. */
static inline step_range steps_in(const sweep_space *s, int64_t wave, int part, int end) {
    const int64_t first = wave_step_of(&s->shape, wave, first_group(&s->shape, s->parts, part));
    return (step_range){
        first, wave_step_of(&s->shape, wave, first_group(&s->shape, s->parts, end)) - first};
}

/* Leaves the band as it is, and the two diagonals in the rows of rank 0's `host_entries`. A lone
 * rank may chase several bands side by side. */
void chase_bulges(rank *r, const sweep_space *s, view host_entries);

/* Brings the reflectors of one of the rank's parts into its tiles, unless they were kept. */
void recover_tiles(rank *r, const sweep_space *s, int part);

/* Multiplies by Q2, or by its adjoint. All ranks call it, each with its own columns. */
void apply_sweeps(rank *r, const sweep_space *s, bool adjoint, view padded_vectors);

#endif
