#include "project/views.h"

#include "base/error.h"

const NadirViewKind nadir_views[NADIR_VIEW_COUNT] = {
    {"natural", N_("Natural"), N_("Natural colour"), "select", "", 1},
    {"bands", N_("False colour"), N_("False colour, or a single band"), "select", "", 0.6},
    {"terrain", N_("Terrain"), N_("Terrain classes"), "terrain", "", 1},
    {"temperature", N_("Temperature"), N_("Temperature classes"), "thermal",
     "--start auto --step auto", 1},
    {"clouds", N_("Clouds"), N_("Cloud mask"), "clouds", "", 0.7},
    {"targets", N_("Targets"), N_("The materials in the scene"), "targets", "--threshold 10", 1},
};

const NadirComposite nadir_composites[] = {
    {N_("Natural colour"), {NADIR_ROLE_RED, NADIR_ROLE_GREEN, NADIR_ROLE_BLUE}},
    {N_("Colour infrared"), {NADIR_ROLE_NIR, NADIR_ROLE_RED, NADIR_ROLE_GREEN}},
    {N_("Vegetation"), {NADIR_ROLE_SWIR1, NADIR_ROLE_NIR, NADIR_ROLE_RED}},
    {N_("Agriculture"), {NADIR_ROLE_SWIR1, NADIR_ROLE_NIR, NADIR_ROLE_BLUE}},
    {N_("Land and water"), {NADIR_ROLE_NIR, NADIR_ROLE_SWIR1, NADIR_ROLE_RED}},
    {N_("Burns"), {NADIR_ROLE_SWIR2, NADIR_ROLE_NIR, NADIR_ROLE_GREEN}},
    {N_("Geology"), {NADIR_ROLE_SWIR2, NADIR_ROLE_SWIR1, NADIR_ROLE_BLUE}},
    {0},
};

NadirStep *nadir_view_step_new(NadirView view)
{
    g_autofree char *text = g_strjoin(" ", nadir_views[view].module, nadir_views[view].flags, NULL);
    g_autoptr(GPtrArray) steps = nadir_pipeline_new_from_text(text, NULL);
    return g_ptr_array_steal_index(steps, 0);
}

NadirView nadir_view_of_module(const NadirModule *module)
{
    for (NadirView view = NADIR_VIEW_TERRAIN; view < NADIR_VIEW_COUNT; view++)
        if (g_str_equal(nadir_views[view].module, module->name))
            return view;
    return NADIR_VIEW_BANDS;
}

NadirBandChoice nadir_bands_of_composite(const NadirImage *image, const NadirComposite *composite,
                                         GError **error)
{
    NadirBandChoice choice = {.count = 3};
    for (int i = 0; i < 3; i++) {
        choice.bands[i] = nadir_image_find_role(image, composite->roles[i], error);
        if (choice.bands[i] < 0)
            return (NadirBandChoice){0};
    }
    return choice;
}

NadirBandChoice nadir_bands_of_step(const NadirImage *image, const NadirStep *select)
{
    const NadirValue *list = nadir_step_get(select, "bands");
    if (list == NULL || (list->count != 1 && list->count != 3))
        return (NadirBandChoice){0};
    NadirBandChoice choice = {.count = list->count};
    for (int i = 0; i < choice.count; i++) {
        choice.bands[i] = nadir_image_find_band(image, list->words[i], NULL);
        if (choice.bands[i] < 0)
            return (NadirBandChoice){0};
    }
    return choice;
}

NadirBandChoice nadir_bands_by_default(const NadirImage *image, const NadirComposite *first)
{
    for (const NadirComposite *composite = first; composite->title != NULL; composite++) {
        NadirBandChoice choice = nadir_bands_of_composite(image, composite, NULL);
        if (choice.count > 0)
            return choice;
    }
    int count = image->band_count;
    if (count < 3 || image->bands->is_standalone)
        return (NadirBandChoice){.count = 1};
    /* Neighbouring bands of a cube are so alike that they would give grey. */
    gboolean is_cube = count > 32;
    if (is_cube)
        return (NadirBandChoice){.count = 3, .bands = {count / 2, count / 4, count / 8}};
    return (NadirBandChoice){.count = 3, .bands = {0, 1, 2}};
}

char *nadir_bands_to_text(const NadirImage *image, NadirBandChoice choice)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < choice.count; i++) {
        const char *name = image->bands[choice.bands[i]].name;
        g_string_append(text, i > 0 ? "," : "");
        if (g_regex_match_simple("^\\w+\\z", name, 0, 0) &&
            nadir_image_find_band(image, name, NULL) == choice.bands[i])
            g_string_append(text, name);
        else
            g_string_append_printf(text, "%d", choice.bands[i] + 1);
    }
    return g_string_free(text, FALSE);
}
