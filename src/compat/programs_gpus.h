/* The program's own use of GPUs, as CUDA's driver sees it. No call loads or starts CUDA. */
#ifndef BIGEIG_COMPAT_PROGRAMS_GPUS_H
#define BIGEIG_COMPAT_PROGRAMS_GPUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* CUDA's number for the card on which an array was allocated, or -1. */
int gpu_of_array(const void *array);

/* Waits for all work on the calling thread's current card, if it has one. */
void wait_for_current_gpu(void);

/* Finds the calling thread's card. False unless the thread is in that card's primary context, which
 * CUDA's runtime and bigeig use. */
bool find_current_gpu(int *gpu);

/* Whether work in the stream would go into a graph, or spoil one. */
bool is_captured(void *stream);

/* These return whether they succeeded. The second only queues its work. */
bool wait_for_stream(void *stream);
bool fill_in_stream(void *stream, void *words, uint32_t value, size_t count);

#endif
