/* A solve of a few thousand rows is a chain of short kernels, which leaves most of a card idle. So
 * for a stack, each card serves as several devices, its lanes. They form a context of their own,
 * which is kept for the next stack. */
#ifndef BIGEIG_API_LANES_H
#define BIGEIG_API_LANES_H

#include "api/context.h"

/* How many lanes each device should have for so many problems of order n. 1 means none. */
int lanes_wanted(const bigeig_context *ctx, int64_t n, int64_t problems);

/* The settings by which a lane solves one. */
preferences lane_preferences(const bigeig_context *ctx, int64_t n);

/* How many of the `wanted` lanes fit a device, if the solve of each takes so many bytes. */
int lanes_that_fit(const bigeig_context *ctx, int wanted, int64_t available, int64_t bytes);

/* Lane i is on device i mod P. NULL if they cannot be opened. If not, end_lanes must follow. */
bigeig_context *begin_lanes(bigeig_context *ctx, int each);

/* Passes their failure and their use of memory on to the context. */
void end_lanes(bigeig_context *ctx);

#endif
