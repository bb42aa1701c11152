/* A wave of the chase's reflectors, applied by gemm. */
#ifndef BIGEIG_EIG_BUNDLES_H
#define BIGEIG_EIG_BUNDLES_H

#include "plan/workspace.h"

/* Does the work of an OP_APPLY_WAVE. */
void apply_wave_by_gemm(device *d, const operation *wave, const bundle_space *s);

#endif
