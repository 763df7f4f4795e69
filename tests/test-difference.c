/* What the GPU check takes for rounding, and what for a mismatch. */
#include "gpu-check/difference.h"

enum {
    WIDTH = 141,
    COUNT = WIDTH * 263
};

static float expected[COUNT], found[COUNT];

static void fill(int period)
{
    for (int i = 0; i < COUNT; i++) {
        expected[i] = (float)(i % period);
        found[i] = expected[i];
    }
}

static gboolean is_rounding(gboolean are_classes)
{
    return nadir_is_rounding(nadir_compare_band(expected, found, COUNT, are_classes));
}

static void test_values(void)
{
    fill(1000);
    for (int i = 0; i < COUNT; i++)
        found[i] *= 1 + 16 * FLT_EPSILON;
    g_assert_true(is_rounding(FALSE));

    const float faults[] = {7.5F, INFINITY, -INFINITY};
    for (guint i = 0; i < G_N_ELEMENTS(faults); i++) {
        found[7] = faults[i];
        g_assert_false(is_rounding(FALSE));
        g_assert_cmpint(nadir_worst_pixel(nadir_compare_band(expected, found, COUNT, FALSE)), ==,
                        7);
    }
}

static void test_band_of_zeros(void)
{
    fill(1);
    g_assert_true(is_rounding(FALSE));
    found[9] = 1e-9F;
    g_assert_false(is_rounding(FALSE));
}

static void test_classes(void)
{
    fill(5);
    found[100] = 3;
    found[2000] = NAN;
    g_assert_true(is_rounding(TRUE));

    for (int x = 0; x < WIDTH; x++)
        found[COUNT - 1 - x] = 7;
    g_assert_false(is_rounding(TRUE));
}

static void test_gaps(void)
{
    fill(1000);
    found[100] = NAN;
    g_assert_true(is_rounding(FALSE));

    for (int x = 0; x < WIDTH; x++)
        expected[x] = NAN;
    g_assert_false(is_rounding(FALSE));
}

static gboolean results_agree(const char *text)
{
    g_autoptr(JsonNode) first =
        json_from_string("[{\"shift\": [2.0, 0.0], \"pixels\": 90000, \"name\": \"a\"}]", NULL);
    g_autoptr(JsonNode) second = json_from_string(text, NULL);
    g_autofree char *mismatch = nadir_compare_results(first, second);
    return mismatch == NULL;
}

static void test_results(void)
{
    g_assert_true(
        results_agree("[{\"shift\": [2.0001, 1e-5], \"pixels\": 90001, \"name\": \"a\"}]"));
    g_assert_false(results_agree("[{\"shift\": [2.0, 0.1], \"pixels\": 90000, \"name\": \"a\"}]"));
    g_assert_false(results_agree("[{\"shift\": [2.0, null], \"pixels\": 90000, \"name\": \"a\"}]"));
    g_assert_false(results_agree("[{\"shift\": [2.0, 0.0], \"pixels\": 90000, \"name\": \"b\"}]"));
    g_assert_false(results_agree("[{\"shift\": [2.0], \"pixels\": 90000, \"name\": \"a\"}]"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/difference/values", test_values);
    g_test_add_func("/difference/band-of-zeros", test_band_of_zeros);
    g_test_add_func("/difference/classes", test_classes);
    g_test_add_func("/difference/gaps", test_gaps);
    g_test_add_func("/difference/results", test_results);
    return g_test_run();
}
