/* The ranks of a job as a grid, filled row by row, and the groups that exchange data in it. */
#ifndef BIGEIG_DEVICE_GROUPS_H
#define BIGEIG_DEVICE_GROUPS_H

/* Every rank is in one group of `count` ranks, whose numbers are `stride` apart. */
typedef struct {
    int count, stride;
} rank_group;

static inline int place_in(rank_group g, int index) {
    return index / g.stride % g.count;
}

/* The rank that has this place in the group of rank `index`. */
static inline int member_at(rank_group g, int index, int place) {
    return index + (place - place_in(g, index)) * g.stride;
}

/* Of the squarest grid whose rows divide its columns. */
static inline int grid_rows(int ranks) {
    int rows = 1;
    for (int more = 2; more * more <= ranks; more++)
        rows = ranks % (more * more) ? rows : more;
    return rows;
}

static inline rank_group grid_row(int ranks, int rows) {
    return (rank_group){ranks / rows, 1};
}
static inline rank_group grid_column(int ranks, int rows) {
    return (rank_group){rows, ranks / rows};
}

#endif
