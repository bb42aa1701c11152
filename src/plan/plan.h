/* What is asked for, and the method and sizes chosen for it. */
#ifndef BIGEIG_PLAN_PLAN_H
#define BIGEIG_PLAN_PLAN_H

#include "device/groups.h"
#include "device/rates.h"
#include "device/view.h"

#include <bigeig/bigeig.h>

typedef struct {
    element type;
    int64_t n;
    int64_t columns;  /* eigenvectors at most; 0 for values only */
    int itype;        /* 0 for a standard problem */
    bool buffered;    /* a callback takes its blocks in host memory */
    bool to_callback; /* and the eigenvectors go to such a one */
} job;

typedef enum { EMULATION_AUTO, EMULATION_ON, EMULATION_OFF } emulation_choice;

/* What the user has fixed; zero leaves the choice to the planner. */
typedef struct {
    bigeig_method method;
    int64_t band, block, leaf, slab;
    int64_t part_entries, tail, tails, leg; /* only tests set these */
    int split;    /* and this: 1 asks for split products, and -1 rules them out */
    bool gridded; /* and this */
    int lanes;    /* and this: so many for each device, for any stack */
    int64_t turns;
    int64_t interior; /* asks for samples, even where they would not pay */
    bool unsampled;
    emulation_choice emulation;
    int64_t verify;
    bool unprobed;
    bool host_bounded; /* and then spill memory is at most `host_memory` */
    int64_t host_memory;
} preferences;

enum { MAX_BAND = 128, MAX_BLOCK = 4096, MAX_LEAF = 512, MAX_TURNS = 1024, MAX_INTERIOR = 4096 };
enum { MAX_DIRECT_ORDER = 46000 };

typedef struct {
    job job;
    bigeig_method method;
    int ranks;
    int64_t band, block, leaf, slab;
    int64_t part_entries; /* the fewest in a part of a broadcast or of A V; 0 for no parts */
    bool gridded;         /* the ranks reduce to a band on a grid of several rows, if they can */
    /* A slab ends in `tails` runs of `tail` columns. Each is finished while the columns before it
     * are stored. */
    int64_t tail, tails;
    int turns;           /* of the chase; with more than one, its reflectors are not kept */
    int64_t leg;         /* fronts in each beat of its pipeline; 0 if one part follows another */
    int64_t interior;    /* about the order of the band's interiors; 0 for no samples */
    bool always_sampled; /* whatever the spectrum */
    int64_t diagonalize_bytes;
    bool probed;          /* the solution is checked before the caller gets it */
    bool pencil_probed;   /* and so are the steps around a generalized problem's standard form */
    bool lenient;         /* a refusal would end a call that did not ask for the self-check */
    bool declines_graded; /* the direct method leaves such a matrix to the two-stage one */
    bool narrowed;        /* block columns are narrowed to save memory, and so is work space */
    bool widened;         /* they are twice as wide as usual, to gain speed */
    bool split;         /* products in single precision may be split, unless the matrix is graded */
    bool emulated;      /* the band is wide, so that cuBLAS gets the work and can emulate double
                           precision */
    bool has_gemm_work; /* the card can make use of it */
    card_rates card;    /* the slowest */
    bool early_gram; /* the one-stage method forms V^H V before the tree, and so keeps it longer */
    /* What is kept in spill memory: the products with the samples, and leading block columns of A
     * and B. Once any of those have gone, so have the chase's saved bands. */
    bool spilled_samples;
    int64_t spilled_matrix, spilled_factor;
} plan;

static inline bool has_spilled_blocks(const plan *p) {
    return p->spilled_matrix || p->spilled_factor;
}

static inline int plan_grid_rows(const plan *p) {
    return p->gridded && !p->spilled_matrix ? grid_rows(p->ranks) : 1;
}

/* A rank can make its next part only after the last has ended, so two gain nothing. */
static inline bool may_have_legs(const plan *p) {
    return p->ranks > 2 && !p->emulated;
}

/* What the plan comes to if the spectrum is too crowded for samples. */
static inline plan by_exact_route(plan p) {
    p.interior = 0;
    return p;
}

static inline int64_t plan_rounds(const plan *p) {
    return p->slab ? ceil_div(p->job.columns, p->slab * p->ranks) : 0;
}

#endif
