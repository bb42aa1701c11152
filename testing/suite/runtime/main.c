#include "runtime/runtime.h"

int main(int argc, char **argv) {
    static const test tests[] = {TEST(staged_round_trips),
                                 TEST(broadcasts),
                                 TEST(passing_on),
                                 TEST(rows_and_columns),
                                 TEST(sums),
                                 TEST(agreements),
                                 TEST(pieces_fetched_ahead),
                                 TEST(misshapen_operands),
                                 TEST(strict_rejects_stray_memory),
                                 TEST(strict_rejects_large_factors),
                                 TEST(strict_delays_work)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
