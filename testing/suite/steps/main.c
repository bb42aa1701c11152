#include "steps/steps.h"

int main(int argc, char **argv) {
    static const test tests[] = {TEST(load_and_store),     TEST(survey_finds_bad_entries),
                                 TEST(dense_to_band),      TEST(band_reflectors),
                                 TEST(band_on_grids),      TEST(band_to_tridiagonal),
                                 TEST(sweep_reflectors),   TEST(legs_change_no_bit),
                                 TEST(tree_upward),        TEST(tree_downward),
                                 TEST(tree_interpolation), TEST(cholesky_factor),
                                 TEST(to_standard_form),   TEST(from_standard_form)};
    return run_tests(argc, argv, tests, COUNT(tests));
}
