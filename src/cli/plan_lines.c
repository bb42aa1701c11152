#include "cli/plan_lines.h"

#include "cli/report.h"

#include <inttypes.h>

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

void print_job(const inquiry *q) {
    const options *o = q->options;
    if (o->resident)
        printf("job:      resident %" PRId64 " by %" PRId64 ", %s", o->m, o->n,
               o->resident == 'G'   ? "general"
               : o->resident == 'L' ? "lower triangle"
                                    : "upper triangle");
    else
        printf("job:      n = %" PRId64, o->n);
    printf(", %s, %s precision", o->is_complex ? "complex" : "real",
           o->precision == PRECISION_SINGLE ? "single" : "double");
    if (o->itype)
        printf(", generalized (type %d)", o->itype);
    if (o->vectors)
        printf(", %s%" PRId64 " eigenvector%s", o->subset.range == 'V' ? "up to " : "",
               q->job.columns, plural(q->job.columns));
    printf("%s\n", o->vectors || o->resident ? "" : ", eigenvalues only");
}

/* "4 GPUs of 40.0 GiB", or "2 nodes with 4 GPUs of 40.0 GiB". */
static void print_cards(site s, bool at_least) {
    if (s.nodes)
        printf("%d node%s with ", s.nodes, plural(s.nodes));
    printf("%d GPU%s ", s.gpus, plural(s.gpus));
    if (!at_least)
        printf("of %s", offered_size(s.gpu_bytes).text);
    else
        printf("%s at least %s%s", s.nodes ? "of" : "with", needed_size(s.gpu_bytes).text,
               !s.nodes && s.gpus > 1 ? " each" : "");
}

/* Ends a line about a site. */
static void print_host_need(const inquiry *q, site s, const bigeig_plan *plan) {
    printf("%" PRIu64 " GiB of host memory%s\n", ((node_bytes(q, s, plan) - 1) >> 30) + 1,
           s.nodes > 1 ? " each" : "");
}

static void print_site(const inquiry *q, const char *heading, site s, const bigeig_plan *plan) {
    printf("%-9s ", heading);
    print_cards(s, !s.spills);
    if (s.nodes)
        printf(", %d rank%s and ", s.ranks, plural(s.ranks));
    else
        printf(", and ");
    print_host_need(q, s, plan);
}

static void print_reason(const reason *why) {
    if (*why->text)
        printf("because:  %s\n", why->text);
}

void print_fit(site s, const reason *why) {
    printf("fits:     %s, on ", *why->text ? "no" : "yes");
    print_cards(s, false);
    printf("%s\n", s.nodes > 1 ? " each" : "");
    print_reason(why);
}

void print_fit_here(const bigeig_context *ctx, const reason *why) {
    const int count = bigeig_device_count(ctx);
    printf("fits:     %s, on this machine's %d %s device%s\n", *why->text ? "no" : "yes", count,
           bigeig_device_gpu(ctx, 0) >= 0 ? "GPU" : "cpu", plural(count));
    print_reason(why);
}

static void print_method(const char *heading, const bigeig_plan *plan) {
    if (plan->method == BIGEIG_METHOD_AUTO) /* a resident matrix has none */
        return;
    printf("%-9s %s on %d device%s", heading, bigeig_method_name(plan->method), plan->devices,
           plural(plan->devices));
    bool the_first = true;
    for (int i = 0; i < plan->devices && i < BIGEIG_MAX_DEVICES; i++)
        the_first &= plan->context_device[i] == i;
    for (int i = 0; i < plan->devices && !the_first; i++)
        printf("%s%d%s", i ? ", " : " (", plan->context_device[i],
               i + 1 < plan->devices ? "" : ")");
    if (plan->method != BIGEIG_METHOD_DIRECT && plan->rounds)
        printf(", %seigenvectors in %" PRId64 " round%s of %" PRId64,
               plan->interior ? "sampled " : "", plan->rounds, plural(plan->rounds), plan->slab);
    printf("\n");
}

static void print_purposes(const bigeig_memory *memory, bool only_spilled) {
    const char *separator = " (";
    for (bigeig_purpose purpose = 0; bigeig_purpose_name(purpose); purpose++)
        if (memory->by_purpose[purpose] && (!only_spilled || may_spill(purpose))) {
            printf("%s%s %s", separator, bigeig_purpose_name(purpose),
                   needed_size(memory->by_purpose[purpose]).text);
            separator = ", ";
        }
    printf(")\n");
}

static void print_rank(const char *heading, uint64_t arrays, uint64_t library) {
    printf("%-9s %s for the caller's arrays, %s for the library", heading, needed_size(arrays).text,
           needed_size(library).text);
}

static void print_host(const inquiry *q, site s, const bigeig_plan *plan) {
    const uint64_t arrays = rank_array_bytes(q, s);
    if (!s.nodes) {
        print_rank("host:", arrays, plan->host.bytes);
        printf("\n");
        return;
    }
    const int cards = (s.gpus + s.ranks - 1) / s.ranks;
    print_rank("host:", arrays,
               plan->rank_overhead + (uint64_t)cards * fullest_of(plan).host.bytes);
    if (cards > 1)
        printf(", on a rank with %d GPUs\n", cards);
    else
        printf(", on a rank with a GPU\n");
    if (s.ranks > s.gpus) {
        print_rank("", arrays, plan->rank_overhead);
        printf(", on any other rank\n");
    }
}

static phrase rough_time(double seconds) {
    phrase result = {"under 0.1 s"};
    if (seconds >= 600)
        snprintf(result.text, sizeof result.text, "about %.0f min", seconds / 60);
    else if (seconds >= 0.1)
        snprintf(result.text, sizeof result.text, "about %.*f s", seconds < 10 ? 1 : 0, seconds);
    return result;
}

/* What is spilled, if anything is, and the time, if it is known. An `aside` is about the offer on
 * the line above it. */
static void print_costs(inquiry *q, bool aside, site s, const bigeig_plan *plan) {
    const bigeig_memory host = s.nodes ? fullest_of(plan).host : plan->host;
    const uint64_t spilled = spilled_bytes(&host);
    if (aside)
        print_method("  to run:", plan);
    if (spilled) {
        printf("%-9s %s of host memory for what %s not hold",
               aside ? "  with:" : "overflow:", needed_size(spilled).text,
               s.nodes ? "each device does" : "the devices do");
        print_purposes(&host, true);
    }
    if (plan->seconds == 0)
        return;
    printf("%-9s %s on %d %s%s%s", aside ? "  in:" : "estimate:", rough_time(plan->seconds).text,
           plan->devices, s.gpu_bytes ? "H100" : "GPU", plural(plan->devices),
           s.nodes || plan->devices > 1 ? " (a model)" : "");
    if (plan->interior)
        printf(", or %s if the eigenvalues are too crowded for samples",
               rough_time(plan->exact_seconds).text);
    if (spilled)
        printf(
            "; %s if device memory had no limit",
            rough_time(ask(q, with_spilling(with_cards(s, UINT64_MAX), false)).plan.seconds).text);
    printf("\n");
}

void print_plan(inquiry *q, site s, const bigeig_plan *plan) {
    const bigeig_memory device = fullest_of(plan).device;
    print_method("method:", plan);
    printf("device:   %s", needed_size(device.bytes).text);
    print_purposes(&device, false);
    print_host(q, s, plan);
    print_costs(q, false, s, plan);
}

void print_request(inquiry *q, const char *heading, site s, const bigeig_plan *shown) {
    s = without_idle(q, s);
    const bigeig_plan plan = ask(q, s).plan;
    print_site(q, heading, s, &plan);
    if (!shown || plan.method != shown->method || plan.devices != shown->devices ||
        plan.slab != shown->slab || plan.interior != shown->interior)
        print_method("  to run:", &plan);
}

void print_faster(inquiry *q, site s) {
    const bigeig_plan plan = ask(q, s).plan;
    printf("faster:   with ");
    print_host_need(q, s, &plan);
    print_costs(q, true, s, &plan);
}

void print_cheaper(inquiry *q, site s, bool costs) {
    const bigeig_plan plan = ask(q, s).plan;
    print_site(q, "cheaper:", s, &plan);
    if (costs)
        print_costs(q, true, s, &plan);
}
