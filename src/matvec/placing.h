/* The choice of devices for a resident matrix. */
#ifndef BIGEIG_MATVEC_PLACING_H
#define BIGEIG_MATVEC_PLACING_H

#include "matvec/resident.h"
#include "plan/planner.h"

/* Takes as many devices as can hold an equal part, whatever the shape's `ranks`. Fails with
 * BIGEIG_ERROR_DEVICE_MEMORY, and gives the nearest plan, if no number of them can. */
void place_resident(const resident_shape *shape, const machine *m, decision *made, failure *f);

demand demand_of_resident(const resident_shape *shape);

/* make_plan, in the room that a resident matrix of the eigenvectors leaves. The report counts both.
 * Returns the number of devices that hold the matrix. */
int plan_beside_vectors(const solve_request *asked, const machine *m, decision *made, failure *f);

/* What that matrix takes on one of them. */
int64_t bytes_of_vectors(job j, int holders, int index);

#endif
