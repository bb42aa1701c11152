/* `bigeig plan` for MPI jobs. */
#include "cli/shell.h"

#include <math.h>
#include <string.h>

/* No context can be made with this setting, so none is. */
#define PLAN "BIGEIG_DEVICES=999 bigeig plan "
#define LARGE PLAN "-n 500000 --vectors --nodes 16 --devices 4 --device-memory 80G"

static void command_lines(void) {
    static const char *const bad[][2] = {
        {"--devices 64", "for an MPI job on more, add --nodes"},
        {"--nodes 2", "--nodes needs the number of GPUs on each: --devices"},
        {"--nodes 0 --devices 4", "--nodes is \"0\"; expected a whole number from 1 to 1024"},
        {"--nodes 257 --devices 4", "is 1028 GPUs; a job can use up to 1024"},
        {"--devices 4 --ranks-per-node 8", "--ranks-per-node needs --nodes"},
        {"--nodes 2 --devices 4 --ranks-per-node all", "--ranks-per-node is \"all\""}};
    for (int64_t i = 0; i < COUNT(bad); i++)
        expect_refusal(scoped_text(PLAN "-n 9 %s", bad[i][0]), 2, bad[i][1]);
    expect_report("bigeig --help", 0, "--ranks-per-node COUNT");
}

/* The matrix takes 1862.6 GiB. */
static void memory_of_ranks(void) {
    const char *out = expect_report(LARGE, 0, "yes, on 16 nodes with 4 GPUs of 80.0 GiB each\n");
    expect_text(out, " H100s (a model)");
    expect_text(out, "host:     29.2 GiB for the caller's arrays, ");
    EXPECT(!strstr(out, "any other rank"));
    const double worker = number_after(out, "arrays, "), node = number_after(out, "4 ranks and ");
    EXPECT(worker > 50 && worker < 1024 && node > 1862.6 / 16 + 8 && node < 1862.6 / 16 + 12);

    out = expect_report(LARGE " --ranks-per-node 64", 0, "\n          1.9 GiB for the caller's");
    expect_text(out, "arrays, 5.0 MiB for the library, on any other rank\n");
    EXPECT(number_after(out, "arrays, ") == worker);
    EXPECT(number_after(out, "64 ranks and ") >= node + 7);

    out = expect_report(LARGE " --ranks-per-node 1", 0, ", on a rank with 4 GPUs\n");
    expect_text(out, "host:     116.5 GiB for the caller's arrays, ");
    expect_within("its buffers", fabs(number_after(out, "arrays, ") - (4 * (worker - 5) + 5)), 0.5);
    expect_report(LARGE " --index 1:9 --precision single --generalized", 0, "host:     29.2 GiB");
}

static void idle_nodes_are_left_out(void) {
    expect_text(expect_report(PLAN "-n 999 --nodes 256 --devices 4 --device-memory 80G", 0,
                              "ask for:  1 node with 4 GPUs"),
                " on 1 H100 (a model)\n");
}

static void requests_run_as_shown(void) {
    static const char *const jobs[] = {"-n 2000 --vectors", "-n 92673 --vectors --generalized",
                                       "-n 300000 --complex", "-n 500000 --vectors"};
    static const char *const sites[] = {"--nodes 9 --devices 8",
                                        "--nodes 2 --devices 3 --device-memory 40G",
                                        "--nodes 256 --devices 4 --device-memory 80G"};
    for (int64_t i = 0; i < COUNT(jobs) * COUNT(sites); i++)
        follow_requests(jobs[i / COUNT(sites)], sites[i % COUNT(sites)]);
}

static void says_how_many_nodes_would_do(void) {
    const char *job = PLAN "-n 800000 --vectors --device-memory 80G";
    for (const int64_t *gpus = LIST(4, 8); *gpus >= 0; gpus++) {
        const char *out = expect_report(scoped_text("%s%s", job, *gpus == 4 ? "" : " --devices 8"),
                                        3, "note:     one process has at most 32 GPUs");
        const int nodes = (int)number_after(out, "over MPI, ");
        expect_report(scoped_text("%s %s", job, line_after(out, "nodes would do: ")), 0,
                      scoped_text("yes, on %d nodes with %d GPUs", nodes, (int)*gpus));
        expect_report(scoped_text("%s --nodes %d --devices %d", job, nodes - 1, (int)*gpus), 3,
                      scoped_text("ask for:  %d nodes", nodes));
    }
    /* 32 cards hold the first, and 1024 do not hold the second. */
    EXPECT(
        !strstr(expect_report(PLAN "-n 200000 --device-memory 80G --devices 1", 3, "no"), "MPI"));
    EXPECT(!strstr(expect_report(PLAN "-n 9000000 --device-memory 80G", 3, "no"), "MPI"));
}

int main(int argc, char **argv) {
    static const test tests[] = {TEST(command_lines), TEST(memory_of_ranks),
                                 TEST(idle_nodes_are_left_out), TEST(requests_run_as_shown),
                                 TEST(says_how_many_nodes_would_do)};
    return run_in_scratch(argc, argv, tests, COUNT(tests));
}
