/* Making and ending a context. */
#ifndef BIGEIG_API_CREATION_H
#define BIGEIG_API_CREATION_H

#include "api/context.h"

/* bigeig_create, after the settings have named a back end and its devices. */
bigeig_status open_context(bigeig_context **ctx, const settings *chosen, const backend *kind);

/* The same over MPI. It takes over the network, even if it fails. */
bigeig_status create_on_network(bigeig_context **ctx, const bigeig_config *config, network *net);

/* Gives back the memory and the threads of the context's lanes, if it has any. */
void close_lanes(bigeig_context *ctx);

#endif
