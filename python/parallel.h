/* Passes over arrays in host memory, which one core cannot read as fast as the memory allows. */
#ifndef BIGEIG_PYTHON_PARALLEL_H
#define BIGEIG_PYTHON_PARALLEL_H

#include "device/view.h"

/* So many, or as many as there are cores. */
int64_t threads_up_to(int64_t useful);

/* Between two views of one shape that do not overlap. */
void copy_in_parallel(view to, view from);

#endif
