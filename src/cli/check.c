#include "cli/check.h"

#include "cli/devices.h"
#include "cli/trial_product.h"
#include "cli/trial_solve.h"

#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static const trial trials[] = {
    {"two-stage", BIGEIG_METHOD_TWO_STAGE, SIZE_SHARED, .shape = 'L'},
    {"values only, upper", BIGEIG_METHOD_TWO_STAGE, SIZE_SHARED, 'U', .values_only = true},
    {"a subset", BIGEIG_METHOD_TWO_STAGE, SIZE_TREE, 'L', .subset = true},
    {"rising entries, upper", BIGEIG_METHOD_TWO_STAGE, SIZE_SHARED, 'U', .rising = true},
    {"generalized 1", BIGEIG_METHOD_TWO_STAGE, SIZE_SHARED, 'L', .itype = 1},
    {"generalized 2, upper", BIGEIG_METHOD_TWO_STAGE, SIZE_SHARED, 'U', .itype = 2},
    {"generalized 3", BIGEIG_METHOD_TWO_STAGE, SIZE_SHARED, 'L', .itype = 3},
    {"a wide band, emulated", BIGEIG_METHOD_TWO_STAGE, SIZE_SHARED, 'L', .emulated = true},
    {"sampled vectors", BIGEIG_METHOD_TWO_STAGE, SIZE_SAMPLED, 'L', .sampled = true},
    {"one-stage", BIGEIG_METHOD_ONE_STAGE, SIZE_MEDIUM, .shape = 'L'},
    {"one-stage, rising entries", BIGEIG_METHOD_ONE_STAGE, SIZE_SMALL, 'L', .rising = true},
    {"direct", BIGEIG_METHOD_DIRECT, SIZE_SMALL, .shape = 'L'},
    {"a generalized stack, upper", BIGEIG_METHOD_DIRECT, SIZE_TINY, 'U', 1, .stacked = true},
    {"general times 1 vector", .size = SIZE_SHARED, 'G', .trans = 'N', .vectors = 1},
    {"its adjoint times 11", .size = SIZE_SHARED, 'G', .trans = 'C', .vectors = 11},
    {"Hermitian times 1 vector", .size = SIZE_SHARED, 'L', .trans = 'N', .vectors = 1},
    {"Hermitian, upper, times 11", .size = SIZE_SHARED, 'U', .trans = 'N', .vectors = 11}};

typedef struct {
    int devices, gpus[BIGEIG_MAX_DEVICES];
    int64_t block, orders[SIZE_COUNT];
    void *arrays[2];
    int checks, failures;
} check_run;

/* A library's real file has its whole version in its name, and so has the driver's libcuda. */
static int print_library(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    static const char *const stems[] = {"libcuda", "libcublas.", "libcusolver", "libopenblas",
                                        "libblis", "libmkl_rt",  "libmkl_core", "libflexiblas"};
    char *path = realpath(object->dlpi_name, NULL);
    const char *name = path ? strrchr(path, '/') + 1 : "";
    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++)
        if (strncmp(name, stems[i], strlen(stems[i])) == 0)
            printf(" %s", name);
    free(path);
    return 0;
}

static void print_versions(void) {
    struct utsname system;
    uname(&system);
    printf("bigeig %s on %s %s %s\nlibraries:", bigeig_version(), system.sysname, system.release,
           system.machine);
    dl_iterate_phdr(print_library, NULL);
    printf("\nsettings:");
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "BIGEIG_", 7) == 0 || strncmp(*variable, "CUDA_VISIBLE_", 13) == 0)
            printf(" %s", *variable);
    printf("\n\n");
}

/* Counts a check, and prints its cell. A row explains only its first fault. */
static void print_cell(check_run *r, const verdict *v, int decimals, double value, verdict *row) {
    r->checks++;
    r->failures += *v->fault != '\0';
    if (*v->fault)
        printf("%7s", "FAIL");
    else
        printf("%7.*f", decimals, value);
    note_fault(row, "%s", v->fault);
    fflush(stdout);
}

static void end_row(const verdict *row) {
    printf(*row->fault ? "\n    %s\n" : "\n", row->fault);
}

static void check_copies(check_run *r, bigeig_context *ctx) {
    printf("\n%-10s", "GB/s, to");
    for (int to = 0; to < r->devices; to++)
        printf("%7d", to);
    printf("\n");
    for (int from = 0; from < r->devices; from++) {
        verdict row = {0};
        printf("from %-5d", from);
        for (int to = 0; to < r->devices; to++) {
            verdict v = {0};
            double rate = 0;
            if (to == from) {
                printf("%7s", "-");
                continue;
            }
            if (bigeig_check_copy(ctx, from, to, &rate))
                note_fault(&v, "%s", bigeig_last_error(ctx));
            print_cell(r, &v, 1, rate / 1e9, &row);
        }
        end_row(&row);
    }
}

/* Each device gets at least two block columns, and the last one is ragged. The tree interpolates
 * from order 1024 on, and a GPU's has proxies from 4096 on. The one-stage method has one kernel for
 * small orders and one for larger. */
static void choose_sizes(check_run *r) {
    const bool gpu = r->gpus[0] >= 0;
    r->block = !gpu ? 32 : r->devices <= 8 ? 256 : 128;
    const int64_t blocks = 2 * r->devices > 8 ? 2 * r->devices : 8;
    const int64_t shared = blocks * r->block + r->block / 3;
    r->orders[SIZE_TINY] = 31;
    r->orders[SIZE_SMALL] = gpu ? 201 : 51;
    r->orders[SIZE_MEDIUM] = gpu ? 1201 : 151;
    r->orders[SIZE_SHARED] = shared;
    r->orders[SIZE_TREE] = shared > 1031 ? shared : 1031;
    r->orders[SIZE_SAMPLED] = gpu ? 4099 : 251;
}

static void set_number(bigeig_config *config, const char *name, int64_t value) {
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, value);
    bigeig_config_set(config, name, text);
}

/* On one of the run's devices, or on all if `device` is -1. NULL after a fault. */
static bigeig_context *open_for(const check_run *r, const trial *t, int device, verdict *v) {
    bigeig_config *config = NULL;
    bigeig_context *ctx = NULL;
    if (!bigeig_config_create(&config)) {
        bigeig_config_set(config, "method", bigeig_method_name(t->method));
        set_number(config, "max_devices", device < 0 ? r->devices : 1);
        if (device >= 0 && r->gpus[device] >= 0)
            set_number(config, "devices", r->gpus[device]);
        bigeig_config_set(config, "emulation", t->emulated ? "on" : "off");
        set_number(config, "band", 16); /* GPUs keep their own */
        set_number(config, "block", r->block);
        set_number(config, "leaf", r->block);
        set_number(config, "slab", device < 0 ? r->orders[SIZE_SHARED] / r->devices / 2 : 0);
        set_number(config, "turns", t->sampled ? 2 : 0);
        set_number(config, "sample", t->sampled);
        set_number(config, "interior", 2 * r->block);
        bigeig_create(&ctx, config);
    }
    if (!ctx)
        note_fault(v, "%s", bigeig_last_error(NULL));
    bigeig_config_destroy(config);
    return ctx;
}

enum { PRECISIONS = 4 };

static void try_precisions(const check_run *r, const trial *t, bigeig_context *ctx,
                           verdict verdicts[PRECISIONS]) {
    for (int i = 0; i < PRECISIONS; i++) {
        const number_type type = type_of_letter("sdcz"[i]);
        const int64_t n = r->orders[t->size];
        const bench on = {ctx, {r->arrays[0], n, type}, {r->arrays[1], n, type}, &verdicts[i]};
        (t->vectors ? try_product : try_solve)(t, &on);
    }
}

/* A method for one device runs on one card after another. */
static void try_on_each_card(const check_run *r, const trial *t, verdict verdicts[PRECISIONS]) {
    for (int device = 0; device < r->devices; device++) {
        int twin = 0;
        while (r->gpus[twin] != r->gpus[device])
            twin++;
        if (twin < device)
            continue;
        verdict opening = {0}, here[PRECISIONS] = {0};
        bigeig_context *ctx = open_for(r, t, device, &opening);
        if (ctx)
            try_precisions(r, t, ctx, here);
        for (int i = 0; i < PRECISIONS; i++) {
            verdicts[i].worst = larger(verdicts[i].worst, here[i].worst);
            if (!ctx || *here[i].fault)
                note_fault(&verdicts[i], "on device %d alone: %s%s", device, opening.fault,
                           here[i].fault);
        }
        bigeig_destroy(ctx);
    }
}

static void check_trials(check_run *r) {
    printf("\n%-28s%5s%7s%7s%7s%7s\n", "error over its bound", "n", "s", "d", "c", "z");
    verdict opening = {0};
    bigeig_context *ctx = open_for(r, trials, -1, &opening);
    for (const trial *t = trials; t < trials + sizeof trials / sizeof *trials; t++) {
        verdict row = {0}, verdicts[PRECISIONS] = {0};
        printf("%-28s%5" PRId64, t->name, r->orders[t->size]);
        fflush(stdout);                  /* so that a hang shows where it is */
        if (t->sampled || t->emulated) { /* only products use this context after those two */
            bigeig_destroy(ctx);
            ctx = open_for(r, t, -1, &opening);
        }
        if (t->method == BIGEIG_METHOD_ONE_STAGE || t->method == BIGEIG_METHOD_DIRECT)
            try_on_each_card(r, t, verdicts);
        else if (ctx)
            try_precisions(r, t, ctx, verdicts);
        else
            for (int i = 0; i < PRECISIONS; i++)
                verdicts[i] = opening;
        for (int i = 0; i < PRECISIONS; i++)
            print_cell(r, &verdicts[i], 3, verdicts[i].worst, &row);
        end_row(&row);
    }
    bigeig_destroy(ctx);
}

/* If the devices cannot be opened together, the rest is checked on the first. */
static exit_status check_devices(check_run *r) {
    bigeig_context *ctx = NULL;
    const bigeig_status status = bigeig_create(&ctx, NULL);
    if (status == BIGEIG_ERROR_ARGUMENT)
        return report_call(NULL, status);
    print_versions();
    r->checks++;
    if (status) {
        r->failures++;
        printf("FAIL: %s\n", bigeig_last_error(NULL));
        const check_run first = {.devices = 1};
        if (!(ctx = open_for(&first, &(trial){.method = BIGEIG_METHOD_AUTO}, -1, &(verdict){0})))
            return EXIT_FAILED;
    }
    r->failures += list_devices(ctx) != EXIT_DONE && !status;
    r->devices = bigeig_device_count(ctx);
    for (int i = 0; i < r->devices; i++)
        r->gpus[i] = bigeig_device_gpu(ctx, i);
    if (r->devices > 1)
        check_copies(r, ctx);
    bigeig_destroy(ctx);
    return EXIT_DONE;
}

/* At these sizes OpenBLAS's threads only contend with the cpu devices', and take most of the time.
 */
static void quiet_blas(void) {
    setenv("OPENBLAS_NUM_THREADS", "1", 1); /* read when the first cpu device loads it */
}

exit_status run_check(const options *o) {
    (void)o;
    quiet_blas();
    check_run r = {0};
    const exit_status status = check_devices(&r);
    if (status != EXIT_DONE)
        return status;
    choose_sizes(&r);
    int64_t n = 0;
    for (int size = 0; size < SIZE_COUNT; size++)
        n = r.orders[size] > n ? r.orders[size] : n;
    const size_t bytes = (size_t)(n * n) * sizeof(scalar);
    char *memory = 2 * bytes <= bigeig_host_available_bytes() ? malloc(2 * bytes) : NULL;
    if (!memory) {
        complain("the check needs %s of host memory", needed_size(2 * bytes).text);
        return r.failures ? EXIT_FAILED : EXIT_TOO_LARGE;
    }
    r.arrays[0] = memory;
    r.arrays[1] = memory + bytes;
    check_trials(&r);
    free(memory);
    if (r.failures)
        printf("\nFAILED: %d of %d checks\n", r.failures, r.checks);
    else
        printf("\npassed: %d checks on %d %s device(s)\n", r.checks, r.devices,
               r.gpus[0] >= 0 ? "GPU" : "cpu");
    return r.failures ? EXIT_FAILED : EXIT_DONE;
}
