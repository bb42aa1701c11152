#include "common/options.h"

#include "common/ranks.h"
#include "common/support.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Times the routine and checks every result. The exit status is 0 if all are ok.\n"
    "\n"
    "  -N, -n, --range S  sizes: n, m,n or start:end:step; repeatable (1088:10304:1024)\n"
    "  -L, -U             the triangle that holds the matrix (-L)\n"
    "  --matrix NAME      rand (default), rands, randn, each also with _dominant; zero, ones,\n"
    "                     identity, minij; diag, poev (spd), heev (syev) with _arith, _geo,\n"
    "                     _cluster0, _cluster1, _logrand; any with _ufl, _ofl, _small, _large\n"
    "  --cond C           condition number of diag, poev and heev (1/sqrt(eps))\n"
    "  --seed S           another random matrix and other probes (1)\n"
    "  --niter K          runs per size (1)\n"
    "  --[no]warmup       an untimed run before those of each size (no)\n"
    "  --tolerance T      the multiple of eps in every limit (30)\n"
    "  --ngpu K           run on K devices, by the two-stage method; -1: on one\n"
    "  --dev D            use GPU D only, whatever BIGEIG_DEVICES says\n"
    "  --align K          round leading dimensions up to a multiple of K (1)\n"
    "  -v, --verbose      the plan, stage times and peak host memory\n"
    "  -h, --help         this text\n"
    "\n"
    "Eigensolvers:\n"
    "  -JN, -JV           values only (default), or vectors too\n"
    "  -c, --[no]check    exact norms besides the probes: O(n^3) on the host; with -JN, as -l\n"
    "  -c2, --check2      the same as -c\n"
    "  -l, --[no]lapack   also solve with LAPACK, and compare the values\n"
    "  --fraction [L,]U   that part of the spectrum: 0.1 is the lowest tenth\n"
    "  --irange [IL,]IU   the IL-th to the IU-th value, counted from 1\n"
    "  --vrange VL,VU     the values in (VL, VU]\n"
    "  --itype 1|2|3      A x = w B x (default), A B x = w x, B A x = w x\n"
    "  --version V        MAGMA's choice of routine: above 1, the evd testers call evdx (1)\n"
    "  --nb B             width of the two-stage method's block columns\n"
    "  --no-arrays        generate the matrix in a source, and probe the vectors in a sink\n"
    "  --model            time collectives and solves on all devices, beside the planner's model\n"
    "\n"
    "Under MPI (testing_p*):\n"
    "  --grid PxQ         P rows and Q columns of ranks (all ranks, as square as can be)\n"
    "  --block B[xC]      the block-cyclic layout's blocks: B by B, or B by C (64)\n"
    "\n"
    "Products:\n"
    "  -T, -C             multiply by the transpose, or the conjugate transpose\n"
    "  --vectors K        vectors per product (1)\n";

enum {
    FLAG_MATRIX = 256,
    FLAG_COND,
    FLAG_SEED,
    FLAG_NITER,
    FLAG_WARMUP,
    FLAG_NOWARMUP,
    FLAG_TOLERANCE,
    FLAG_NGPU,
    FLAG_DEV,
    FLAG_FRACTION,
    FLAG_IRANGE,
    FLAG_VRANGE,
    FLAG_ITYPE,
    FLAG_NB,
    FLAG_NO_ARRAYS,
    FLAG_MODEL,
    FLAG_VECTORS,
    FLAG_NOCHECK,
    FLAG_NOLAPACK,
    FLAG_VERSION,
    FLAG_ALIGN,
    FLAG_GRID,
    FLAG_BLOCK
};

static const struct option long_flags[] = {{"range", required_argument, NULL, 'N'},
                                           {"check", no_argument, NULL, 'c'},
                                           {"check2", no_argument, NULL, 'c'},
                                           {"nocheck", no_argument, NULL, FLAG_NOCHECK},
                                           {"lapack", no_argument, NULL, 'l'},
                                           {"nolapack", no_argument, NULL, FLAG_NOLAPACK},
                                           {"verbose", no_argument, NULL, 'v'},
                                           {"help", no_argument, NULL, 'h'},
                                           {"matrix", required_argument, NULL, FLAG_MATRIX},
                                           {"cond", required_argument, NULL, FLAG_COND},
                                           {"seed", required_argument, NULL, FLAG_SEED},
                                           {"niter", required_argument, NULL, FLAG_NITER},
                                           {"warmup", no_argument, NULL, FLAG_WARMUP},
                                           {"nowarmup", no_argument, NULL, FLAG_NOWARMUP},
                                           {"tolerance", required_argument, NULL, FLAG_TOLERANCE},
                                           {"ngpu", required_argument, NULL, FLAG_NGPU},
                                           {"dev", required_argument, NULL, FLAG_DEV},
                                           {"fraction", required_argument, NULL, FLAG_FRACTION},
                                           {"irange", required_argument, NULL, FLAG_IRANGE},
                                           {"vrange", required_argument, NULL, FLAG_VRANGE},
                                           {"itype", required_argument, NULL, FLAG_ITYPE},
                                           {"nb", required_argument, NULL, FLAG_NB},
                                           {"no-arrays", no_argument, NULL, FLAG_NO_ARRAYS},
                                           {"model", no_argument, NULL, FLAG_MODEL},
                                           {"vectors", required_argument, NULL, FLAG_VECTORS},
                                           {"version", required_argument, NULL, FLAG_VERSION},
                                           {"align", required_argument, NULL, FLAG_ALIGN},
                                           {"grid", required_argument, NULL, FLAG_GRID},
                                           {"block", required_argument, NULL, FLAG_BLOCK},
                                           {0}};

static int64_t parse_integer(const char *flag, const char *text, int64_t least, int64_t most) {
    char *end;
    int64_t value = strtoll(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        die("%s needs a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"", flag, least,
            most, text);
    return value;
}

static double parse_real(const char *flag, const char *text, double least) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value) || value < least)
        die("%s needs a number of at least %g, not \"%s\"", flag, least, text);
    return value;
}

/* Reads "2x3"; or "2" for "2x2", if it may be `square`. */
static void parse_sides(const char *flag, const char *text, bool square, int64_t sides[2]) {
    if (!*routine_prefix)
        die("%s is for the testers that run under MPI, such as testing_pdsyevd", flag);
    char *end;
    sides[0] = strtoll(text, &end, 10);
    sides[1] = *end == 'x' ? strtoll(end + 1, &end, 10) : square ? sides[0] : 0;
    if (*end || smaller(sides[0], sides[1]) < 1 || larger(sides[0], sides[1]) > INT32_MAX)
        die("%s needs whole numbers from 1 to %d, as in %s, not \"%s\"", flag, INT32_MAX,
            square ? "64 or 64x32" : "2x3", text);
}

/* ---- Subsets ---- */

/* Reads "upper" or "lower,upper". Gives how many numbers there were, or 0 for anything else. */
static int parse_bounds(options *o, const char *text) {
    char *end;
    o->lower = 0;
    o->upper = strtod(text, &end);
    if (end == text || *end != ',')
        return end != text && !*end;
    o->lower = o->upper;
    text = end + 1;
    o->upper = strtod(text, &end);
    return end != text && !*end ? 2 : 0;
}

static void set_subset(options *o, subset_kind subset, const char *text) {
    if (o->subset != SUBSET_ALL && o->subset != subset)
        die("give only one of --fraction, --irange and --vrange");
    o->subset = subset;
    int count = parse_bounds(o, text);
    if (subset == SUBSET_INDEX && count == 1)
        o->lower = 1;
    double lower = o->lower, upper = o->upper;
    if (subset == SUBSET_FRACTION && !(count > 0 && 0 <= lower && lower < upper && upper <= 1))
        die("--fraction needs U or L,U with 0 <= L < U <= 1, not \"%s\"", text);
    if (subset == SUBSET_INDEX && !(count > 0 && 1 <= lower && lower <= upper &&
                                    lower == floor(lower) && upper == floor(upper)))
        die("--irange needs whole numbers IU or IL,IU with 1 <= IL <= IU, not \"%s\"", text);
    if (subset == SUBSET_VALUE && !(count == 2 && lower < upper))
        die("--vrange needs VL,VU with VL < VU, not \"%s\"", text);
}

/* ---- Flags ---- */

static void apply_flag(options *o, int flag, const char *value) {
    switch (flag) {
    case 'N':
    case 'n':
        add_sizes(&o->sizes, value);
        break;
    case 'J':
        if (strcmp(value, "N") != 0 && strcmp(value, "V") != 0)
            die("-J%s is neither -JN nor -JV", value);
        o->jobz = value[0];
        break;
    case 'L':
    case 'U':
        o->uplo = (char)flag;
        break;
    case 'T':
    case 'C':
        o->trans = (char)flag;
        break;
    case 'c':
    case FLAG_NOCHECK:
        o->check = flag == 'c';
        break;
    case 'l':
    case FLAG_NOLAPACK:
        o->lapack = flag == 'l';
        break;
    case 'v':
        o->verbose = true;
        break;
    case 'h':
        printf("Usage: testing_%s%s [flags]\n%s", routine_prefix, o->routine, usage);
        exit(EXIT_SUCCESS);
    case FLAG_MATRIX:
        if (!recipe_parse(&o->matrix, value))
            die("--matrix \"%s\" is unknown; -h lists the names", value);
        break;
    case FLAG_COND:
        o->matrix.cond = parse_real("--cond", value, 1);
        break;
    case FLAG_SEED:
        o->matrix.seed = (uint32_t)parse_integer("--seed", value, 0, UINT32_MAX);
        break;
    case FLAG_NITER:
        o->iterations = parse_integer("--niter", value, 1, INT32_MAX);
        break;
    case FLAG_WARMUP:
    case FLAG_NOWARMUP:
        o->warmup = flag == FLAG_WARMUP;
        break;
    case FLAG_TOLERANCE:
        o->tolerance = parse_real("--tolerance", value, 0);
        break;
    case FLAG_NGPU:
        o->ngpu = parse_integer("--ngpu", value, -1, INT32_MAX);
        if (o->ngpu == 0)
            die("--ngpu needs 1 or more, or -1; BIGEIG_DEVICES=cpu runs without a GPU");
        break;
    case FLAG_DEV:
        o->dev = parse_integer("--dev", value, 0, INT32_MAX);
        break;
    case FLAG_FRACTION:
        set_subset(o, SUBSET_FRACTION, value);
        break;
    case FLAG_IRANGE:
        set_subset(o, SUBSET_INDEX, value);
        break;
    case FLAG_VRANGE:
        set_subset(o, SUBSET_VALUE, value);
        break;
    case FLAG_ITYPE:
        o->itype = (int)parse_integer("--itype", value, 1, 3);
        break;
    case FLAG_NB:
        o->nb = parse_integer("--nb", value, 0, INT32_MAX);
        break;
    case FLAG_NO_ARRAYS:
        o->no_arrays = true;
        break;
    case FLAG_MODEL:
        o->model = true;
        break;
    case FLAG_VECTORS:
        o->vectors = parse_integer("--vectors", value, 1, INT32_MAX);
        break;
    case FLAG_VERSION:
        o->version = (int)parse_integer("--version", value, 1, INT32_MAX);
        break;
    case FLAG_ALIGN:
        o->align = parse_integer("--align", value, 1, 4096);
        break;
    case FLAG_GRID:
        parse_sides("--grid", value, false, o->grid);
        break;
    case FLAG_BLOCK:
        parse_sides("--block", value, true, o->block);
        break;
    default: /* getopt_long has named the flag */
        die("-h lists the flags");
    }
}

options options_parse(const char *routine, int argc, char **argv) {
    options o = {.routine = routine,
                 .precision = routine[0],
                 .jobz = 'N',
                 .uplo = 'L',
                 .trans = 'N',
                 .itype = 1,
                 .version = 1,
                 .align = 1,
                 .matrix = {.cond = 1 / sqrt(roundoff(routine[0])), .seed = 1},
                 .vectors = 1,
                 .iterations = 1,
                 .tolerance = 30,
                 .dev = -1,
                 .block = {64, 64}};
    recipe_parse(&o.matrix, "rand");
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "-c2") == 0) /* which getopt would read as -c -2 */
            argv[i][2] = '\0';
    int flag;
    while ((flag = getopt_long(argc, argv, "N:n:J:LUTCclvh", long_flags, NULL)) != -1)
        apply_flag(&o, flag, optarg);
    if (optind < argc)
        die("\"%s\" is not a flag; -h lists them", argv[optind]);
    if (o.sizes.count == 0)
        add_sizes(&o.sizes, "1088:10304:1024");
    return o;
}

void options_free(options *o) {
    free(o->sizes.at);
    o->sizes = (size_list){0};
}
