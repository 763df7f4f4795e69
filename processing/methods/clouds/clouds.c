#include "methods/classes/legends.h"
#include "methods/clouds/methods.h"
#include "methods/radiometry/calibration.h"
#include "raster/class-map.h"
#include "raster/operations/pointwise.h"
#include "source/products/sensors.h"

static const NadirClass classes[] = {
    {NADIR_CLEAR, N_("clear"), 0x3d5a45, TRUE},
    {NADIR_AMBIGUOUS, N_("ambiguous"), 0x9c8f6e, FALSE},
    {NADIR_WARM_CLOUD, N_("warm cloud"), 0xffb43c, FALSE},
    {NADIR_COLD_CLOUD, N_("cold cloud"), 0xf25ad9, FALSE},
    {NADIR_SNOW, N_("snow"), 0x7fe6f2, FALSE},
    {NADIR_SHADOW, N_("shadow"), 0x27204d, FALSE},
};

const NadirParameter nadir_cloud_method_parameter[] = {
    {"method", N_("Method"), N_("The cloud detection algorithm"), .type = NADIR_PARAMETER_CHOICE,
     .default_value = "auto", .choices = nadir_cloud_choices},
    {0},
};

const NadirParameter nadir_shadow_mode_parameter[] = {
    {"shadows", N_("Shadows"),
     N_("Whether shadows are searched for where no quality band gives them. Usually they are with "
        "Fmask and auto, and for a mask that removes them"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "usual",
     .choices = (const NadirChoice[]){{"usual", N_("Method’s default")},
                                      {"search", N_("Search")},
                                      {"skip", N_("Do not search")},
                                      {0}},
     .section = N_("Cloud margins")},
    {0},
};

/* In the order of NadirCloudMethod. */
const NadirChoice nadir_cloud_choices[] = {{"acca-2000", N_("ACCA 2000")},
                                           {"acca", N_("ACCA, two passes")},
                                           {"fmask", N_("Fmask")},
                                           {"threshold", N_("Thresholds")},
                                           {"qa", N_("Quality band")},
                                           {"auto", N_("Automatic")},
                                           {0}};
static NadirCloudBuilder *const builders[] = {nadir_build_acca_2000, nadir_build_acca,
                                              nadir_build_fmask, nadir_build_threshold,
                                              nadir_build_quality};

const NadirParameter nadir_cloud_parameters[] = {
    {"shadow", N_("Shadow darkness"),
     N_("A shadow is darker than this fraction of typical clear ground; higher finds more"),
     .type = NADIR_PARAMETER_NUMBER, .default_value = "0.7", .range = {0, 1.25},
     .slider = {0.3, 1.25}, .digits = 2, .only_with = "auto|search|shadows|class|fmask"},
    {"buffer", N_("Buffer"), N_("Dilates clouds by this distance"), .type = NADIR_PARAMETER_INTEGER,
     .default_value = "0", .unit = "px", .range = {0, 200}, .slider = {0, 20},
     .section = N_("Cloud margins")},
    {"mask", N_("Add to mask"), N_("An existing mask, to which clouds are added"),
     .type = NADIR_PARAMETER_RASTER, .section = N_("Cloud margins")},
    {0},
};

gboolean nadir_build_land_bands(const NadirBuild *build, const NadirImage *image,
                                gboolean needs_thermal, NadirSignal signals[NADIR_LAND_BANDS],
                                GError **error)
{
    static const NadirRole roles[NADIR_LAND_BANDS] = {
        NADIR_ROLE_GREEN, NADIR_ROLE_RED, NADIR_ROLE_NIR, NADIR_ROLE_SWIR1, NADIR_ROLE_THERMAL};
    gboolean has_thermal =
        needs_thermal || nadir_image_find_role(image, NADIR_ROLE_THERMAL, NULL) >= 0;
    int count = has_thermal ? NADIR_LAND_BANDS : NADIR_LAND_BANDS - 1;
    if (!nadir_calibrate_roles(build, image, roles, count, signals, error))
        return FALSE;
    /* With a gain of 0, any band gives a constant temperature. */
    const NadirTransfer cold = {.kind = NADIR_TRANSFER_LINEAR, .offset = NADIR_LOWEST_KELVIN + 1};
    if (!has_thermal)
        signals[NADIR_LAND_BANDS - 1] =
            nadir_signal_transfer(build->arena, signals[0], cold, build->position);
    return TRUE;
}

NadirCloudMethod nadir_build_cloud_method(const NadirBuild *build, const NadirImage *image,
                                          const char *parameter)
{
    NadirCloudMethod method = nadir_build_choice(build, parameter);
    if (method > NADIR_CLOUDS_ACCA || !nadir_sensor_lacks_thermal(image->acquisition.sensor) ||
        nadir_image_find_role(image, NADIR_ROLE_THERMAL, NULL) >= 0)
        return method;
    nadir_build_note(
        build, _("ACCA needs a thermal band, which this sensor lacks, so the method is “auto”."));
    return NADIR_CLOUDS_AUTO;
}

/* The code that one of `classes` has here, or -1. */
static int find_code(const NadirClass *class)
{
    g_autofree char *key = class->name != NULL ? nadir_class_name_key(class->name) : NULL;
    for (guint i = 0; i < G_N_ELEMENTS(classes); i++)
        if (g_strcmp0(key, classes[i].name) == 0)
            return classes[i].code;
    return -1;
}

static gboolean is_cloud_legend(const NadirLegend *legend)
{
    for (int i = 0; legend != NULL && i < legend->count; i++)
        if (find_code(&legend->classes[i]) == NADIR_WARM_CLOUD)
            return TRUE;
    return FALSE;
}

/* A class that is none of `classes` counts as cloud. */
static NadirSignal map_codes_by_name(const NadirBuild *build, const NadirImage *mask)
{
    const NadirLegend *legend = nadir_image_legend(mask);
    NadirCodePair *pairs = nadir_arena_alloc(build->arena, NadirCodePair, legend->count);
    for (int i = 0; i < legend->count; i++) {
        int code = find_code(&legend->classes[i]);
        pairs[i] = (NadirCodePair){.from = (float)legend->classes[i].code,
                                   .to = (float)(code >= 0 ? code : NADIR_WARM_CLOUD)};
    }
    NadirCodeMapping mapping = {.pairs = pairs,
                                .count = legend->count,
                                .unlisted = NADIR_UNLISTED_KEPT,
                                .encoding = NADIR_CLASSES,
                                .step = build->position};
    return nadir_signal_map_codes(build->arena, *mask->signals, mapping);
}

static gboolean add_to_mask(const NadirBuild *build, const NadirImage *image, NadirSignal *codes,
                            GError **error)
{
    static const NadirOperation operation = {.name = "clouds-merge"};
    const NadirImage *mask =
        nadir_build_aligned(build, "mask", &image->grid, NADIR_RESAMPLE_NEAREST, error);
    if (mask == NULL)
        return FALSE;
    if (mask->band_count != 1)
        return nadir_fail(error, NADIR_ERROR_SCENE, _("A mask has one band, but this one has %d."),
                          mask->band_count);

    int uses_codes = is_cloud_legend(nadir_image_legend(mask));
    NadirSignal existing = uses_codes ? map_codes_by_name(build, mask) : *mask->signals;
    *codes = nadir_build_node(build, (NadirNode){.operation = &operation,
                                                 .inputs = (NadirSignal[]){*codes, existing},
                                                 .input_count = 2,
                                                 NADIR_SETTINGS(uses_codes),
                                                 .encoding = NADIR_CLASSES});
    return TRUE;
}

static NadirSignal add_buffer(const NadirBuild *build, NadirSignal codes)
{
    static const NadirOperation operation = {.name = "clouds-buffer"};
    int radius = (int)lround(ldexp(nadir_build_number(build, "buffer"), -build->level));
    NadirNode node = {.operation = &operation,
                      .inputs = &codes,
                      .input_count = 1,
                      NADIR_SETTINGS(radius),
                      .encoding = NADIR_CLASSES,
                      .halo = radius};
    return radius > 0 ? nadir_build_node(build, node) : codes;
}

gboolean nadir_build_alters_clouds(const NadirBuild *build)
{
    return nadir_build_number(build, "buffer") > 0 || nadir_step_get(build->step, "mask") != NULL;
}

static const NadirLegend *make_legend(NadirArena *arena, guint tested)
{
    NadirClass *copy = nadir_arena_copy(arena, classes, sizeof classes);
    for (guint code = NADIR_AMBIGUOUS; code < G_N_ELEMENTS(classes); code++)
        copy[code].is_untested = (tested >> code & 1) == 0;
    return nadir_legend_keep(arena, copy, G_N_ELEMENTS(classes));
}

static gboolean has_role(const NadirImage *image, NadirRole role)
{
    return nadir_image_find_role(image, role, NULL) >= 0;
}

/* ACCA does without the blue and SWIR 2 bands that Fmask needs. */
static NadirCloudMethod choose_method(const NadirBuild *build, const NadirImage *image)
{
    if (nadir_has_cloud_quality(build, image))
        return NADIR_CLOUDS_QUALITY;
    gboolean suits_fmask = has_role(image, NADIR_ROLE_BLUE) && has_role(image, NADIR_ROLE_SWIR2);
    if (suits_fmask || !has_role(image, NADIR_ROLE_THERMAL))
        return NADIR_CLOUDS_FMASK;
    return NADIR_CLOUDS_ACCA_2000;
}

const NadirImage *nadir_build_clouds(NadirBuild *build, const NadirImage *image,
                                     NadirCloudMethod method, NadirShadowMode shadows,
                                     GError **error)
{
    NadirClouds *clouds = nadir_arena_alloc(build->arena, NadirClouds, 1);
    clouds->method = method;
    clouds->is_automatic = method == NADIR_CLOUDS_AUTO;
    if (clouds->is_automatic)
        clouds->method = choose_method(build, image);
    if (!builders[clouds->method](build, image, clouds, error))
        return NULL;

    gboolean lacks_shadows = (clouds->tested >> NADIR_SHADOW & 1) == 0;
    if (lacks_shadows && shadows == NADIR_SHADOWS_SEARCH &&
        !nadir_build_shadows(build, image, clouds, error))
        return NULL;
    if (lacks_shadows && shadows == NADIR_SHADOWS_USUAL &&
        (method == NADIR_CLOUDS_AUTO || method == NADIR_CLOUDS_FMASK))
        nadir_build_shadows(build, image, clouds, NULL);

    clouds->codes = add_buffer(build, clouds->codes);
    if (nadir_step_get(build->step, "mask") != NULL &&
        !add_to_mask(build, image, &clouds->codes, error))
        return NULL;
    clouds->map = nadir_class_map_new(build, image, "clouds",
                                      make_legend(build->arena, clouds->tested), clouds->codes);
    build->detail = clouds;
    const char *word = nadir_cloud_choices[clouds->method].word;
    build->in_effect = word;
    if (clouds->footprints != NULL)
        build->in_effect = nadir_arena_printf(build->arena, "%s|search", word);
    return clouds->map;
}
