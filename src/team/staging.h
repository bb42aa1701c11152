/* Transfers between a device's own memory and memory outside it. Host memory goes in bounded pieces
 * through pinned buffers, on several threads (copiers), since one cannot copy as fast as the link.
 */
#ifndef BIGEIG_TEAM_STAGING_H
#define BIGEIG_TEAM_STAGING_H

#include "team/array.h"

/* The most that each device has, in a context with so many. */
int copier_count(int devices);

/* Pinned bytes per device, in a context with `devices` of this kind. */
int64_t staging_bytes(const backend *kind, int devices);

/* The most that one piece of a transfer holds. */
int64_t piece_bytes(const backend *kind);

void staging_open(rank *r);
void staging_close(rank *r);

/* A view cut into pieces of at most so many bytes. */
int64_t piece_count(view v, int64_t bytes);
placement piece_of(view v, int64_t bytes, int64_t index);

/* The copies go on the compute stream. When a transfer returns, the outer side has been read or
 * written if it is on the host, but copies into device memory may still be queued. */

typedef placement placement_source(const void *context, int64_t index);
void transfer_blocks(rank *r, direction way, const array *a, int64_t count,
                     placement_source *source, const void *context);
void transfer_block(rank *r, direction way, const array *a, placement block);

/* Columns that go out a few at a time on the transfer stream, beside other work. The work that
 * made them must have ended. */
typedef struct {
    const array *sink;
    placement block;
    int64_t sent; /* columns */
} delivery;

/* Only host memory is slow enough for that. Any other sink gets all the columns here. */
delivery start_delivery(rank *r, const array *sink, placement block);

/* False if a callback would get only a few columns, for which its own fixed cost is too high. */
bool is_worth_sending(const rank *r, const delivery *d, double fraction);

/* Returns when this fraction of them has arrived. */
void send_part(rank *r, delivery *d, double fraction);

/* Two views of one shape. `outer` is in host memory, or is a caller's array on any device. */
typedef struct {
    view inner, outer;
} view_pair;

/* All outer views are in one kind of memory. */
void transfer_list(rank *r, direction way, int64_t count, const view_pair *pairs);
void upload(rank *r, view inner, view outer);
void download(rank *r, view outer, view inner);

#endif
