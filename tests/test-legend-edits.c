/* The edits that a legend makes to a `reclassify` step. */
#include "modules/reclassify/legend-edits.h"

static const NadirClass classes[] = {{.code = 1, .name = "pine", .rgb = 0x111111},
                                     {.code = 2, .name = "oak", .rgb = 0x222222},
                                     {.code = 3, .name = "water", .rgb = 0x333333},
                                     {.code = 4, .name = "sand", .rgb = 0x444444}};
static const NadirLegend input = {.classes = classes, .count = G_N_ELEMENTS(classes)};

static NadirStep *new_step(void)
{
    return nadir_step_new(nadir_module_find("reclassify", NULL));
}

static const NadirReclassification *apply(NadirArena *arena, const NadirStep *step)
{
    GPtrArray *notes = nadir_arena_string_list(arena);
    g_autoptr(GError) error = NULL;
    const NadirReclassification *result =
        nadir_reclassification_new(arena, step, &input, notes, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(notes->len, ==, 0);
    return result;
}

static void test_any_name_reads_back(void)
{
    static const char *const names[] = {"a,b=c",      "  padded ", "C:\\new\\", "12",
                                        "nodata",     "water",     "лес",       "<b>&\"'",
                                        "two\nlines", "\\,",       " ",         "-3"};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(NadirStep) step = new_step();
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        g_assert_true(nadir_reclassify_rename(step, 1, names[i], NULL));
        g_assert_true(nadir_reclassify_rename(step, 2, "other", NULL));
        const NadirLegend *legend = &apply(arena, step)->legend;
        g_assert_cmpstr(legend->classes[0].name, ==, names[i]);
        g_assert_cmpstr(legend->classes[1].name, ==, "other");
    }
    g_assert_true(nadir_reclassify_rename(step, 1, "", NULL));
    g_assert_null(apply(arena, step)->legend.classes[0].name);
    g_assert_cmpstr(nadir_step_get(step, "names")->text, ==, "2=other,1=");
}

static void test_merges_add_up(void)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(NadirStep) step = new_step();
    g_assert_true(nadir_step_set(step, "codes", "pine=oak", NULL));
    g_assert_true(nadir_step_set(step, "names", "oak=Trees,sand=Land\\, dry", NULL));
    g_assert_true(nadir_reclassify_recolour(step, 4, 0x00abcd, NULL));
    g_assert_true(nadir_reclassify_merge(step, &input, 2, 4, NULL));
    g_assert_true(nadir_reclassify_merge(step, &input, 3, NADIR_CODE_NODATA, NULL));

    const NadirReclassification *result = apply(arena, step);
    const int expected[] = {4, 4, NADIR_CODE_NODATA, 4};
    g_assert_cmpmem(result->new_codes, sizeof expected, expected, sizeof expected);
    g_assert_cmpint(result->legend.count, ==, 1);
    g_assert_cmpstr(result->legend.classes->name, ==, "Land, dry");
    g_assert_cmphex(result->legend.classes->rgb, ==, 0x00abcd);
}

static void test_edits_by_name_outlast_new_codes(void)
{
    static const NadirClass shifted[] = {{.code = 1, .name = "ash"},
                                         {.code = 2, .name = "pine"},
                                         {.code = 3, .name = "oak"},
                                         {.code = 4, .name = "water"},
                                         {.code = 5, .name = "sand"}};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(NadirStep) step = new_step();
    g_assert_true(nadir_reclassify_merge(step, &input, 1, 2, NULL));
    g_assert_true(nadir_reclassify_rename(step, 3, "sand", NULL));
    g_assert_true(nadir_reclassify_rename(step, 4, "water", NULL));
    g_assert_true(nadir_reclassify_recolour(step, 3, 0xabcdef, NULL));
    g_assert_true(nadir_reclassify_use_names(step, &input, NULL));

    const NadirLegend retrained = {.classes = shifted, .count = G_N_ELEMENTS(shifted)};
    const NadirReclassification *result =
        nadir_reclassification_new(arena, step, &retrained, nadir_arena_string_list(arena), NULL);
    const int expected[] = {1, 3, 3, 4, 5};
    g_assert_cmpmem(result->new_codes, sizeof expected, expected, sizeof expected);
    g_assert_cmpstr(nadir_legend_find(&result->legend, 4)->name, ==, "sand");
    g_assert_cmphex(nadir_legend_find(&result->legend, 4)->rgb, ==, 0xabcdef);
    g_assert_cmpstr(nadir_legend_find(&result->legend, 5)->name, ==, "water");
}

static void test_edits_follow_the_input_classes(void)
{
    static const NadirClass later[] = {
        {.code = 1, .name = "a,b"}, {.code = 2, .name = "lake"}, {.code = 3, .name = "pine"}};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(NadirStep) step = new_step();
    g_assert_true(nadir_reclassify_merge(step, &input, 1, 2, NULL));
    g_assert_true(nadir_reclassify_rename(step, 2, "wood", NULL));
    g_assert_true(nadir_reclassify_rename(step, 4, "beach", NULL));
    for (int code = 2; code <= 4; code++)
        g_assert_true(nadir_reclassify_recolour(step, code, code, NULL));
    g_assert_true(nadir_reclassify_use_names(step, &input, NULL));
    nadir_reclassify_follow_input_class(step, "oak", "a,b");
    nadir_reclassify_follow_input_class(step, "water", "lake");
    nadir_reclassify_follow_input_class(step, "sand", NULL);

    const NadirLegend retrained = {.classes = later, .count = G_N_ELEMENTS(later)};
    g_autoptr(GError) error = NULL;
    const NadirReclassification *result =
        nadir_reclassification_new(arena, step, &retrained, nadir_arena_string_list(arena), &error);
    g_assert_no_error(error);
    const int expected[] = {1, 2, 1};
    g_assert_cmpmem(result->new_codes, sizeof expected, expected, sizeof expected);
    g_assert_cmpstr(nadir_legend_find(&result->legend, 1)->name, ==, "wood");
    g_assert_cmphex(nadir_legend_find(&result->legend, 1)->rgb, ==, 2);
    g_assert_cmphex(nadir_legend_find(&result->legend, 2)->rgb, ==, 3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/legend-edits/any-name-reads-back", test_any_name_reads_back);
    g_test_add_func("/legend-edits/merges-add-up", test_merges_add_up);
    g_test_add_func("/legend-edits/edits-by-name-outlast-new-codes",
                    test_edits_by_name_outlast_new_codes);
    g_test_add_func("/legend-edits/edits-follow-the-input-classes",
                    test_edits_follow_the_input_classes);
    return g_test_run();
}
