/* Clouds as a product's quality band gives them. */
#include "methods/clouds/methods.h"

const NadirParameter nadir_quality_parameters[] = {
    {"confidence", N_("Confidence"),
     N_("Medium also takes likely cloud, all cirrus and the margin that the producer gives clouds"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "high", .only_with = "qa|auto",
     .choices = (const NadirChoice[]){{"high", N_("High")}, {"medium", N_("Medium")}, {0}}},
    {"cirrus", N_("Cirrus"), N_("What the cirrus of a quality band counts as"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "cloud", .only_with = "qa|auto",
     .choices = (const NadirChoice[]){{"cloud", N_("Cloud")}, {"clear", N_("Clear")}, {0}}},
    {0},
};

#define BITS(mask)                                                                                 \
    {                                                                                              \
        mask, mask                                                                                 \
    }
#define CODE(value)                                                                                \
    {                                                                                              \
        0xffff, value                                                                              \
    }
#define NEVER                                                                                      \
    {                                                                                              \
        0, 1                                                                                       \
    }
/* No product of Landsat holds the word 0, but the margin of a clipped one does. */
#define LANDSAT_FILL                                                                               \
    {                                                                                              \
        BITS(1), CODE(0)                                                                           \
    }

/* A confidence takes two bits: 2 is medium and 3 is high. */
static const NadirQualityBits before_collections = {
    {BITS(3 << 14), BITS(2 << 14), BITS(3 << 12), NEVER}, NEVER, BITS(3 << 10), LANDSAT_FILL};

/* Each has the tests for cloud, shadow, snow and fill. The first of cloud find certain cloud; then
 * come medium confidence, cirrus and margins. */
static const struct {
    const char *band;
    int certain_count, cirrus_test;
    NadirQualityBits bits;
    const NadirQualityBits *from_16384;
} layouts[] = {
    {"QA_PIXEL",
     1,
     2,
     {{BITS(1 << 3), BITS(2 << 8), BITS(1 << 2), BITS(1 << 1)},
      BITS(1 << 4),
      BITS(1 << 5),
      LANDSAT_FILL}},
    {"BQA",
     1,
     2,
     {{BITS(1 << 4), BITS(2 << 5), BITS(3 << 11), NEVER}, BITS(3 << 7), BITS(3 << 9), LANDSAT_FILL},
     &before_collections},
    {"pixel_qa",
     1,
     2,
     {{BITS(1 << 5), BITS(2 << 6), BITS(3 << 8), NEVER}, BITS(1 << 3), BITS(1 << 4), LANDSAT_FILL}},
    {"Fmask",
     1,
     1,
     {{BITS(1 << 1), BITS(1 << 0), BITS(1 << 2), NEVER},
      BITS(1 << 3),
      BITS(1 << 4),
      {CODE(255), NEVER}}},
    {"SCL", 2, 2, {{CODE(9), CODE(8), CODE(10), NEVER}, CODE(3), CODE(11), {CODE(0), CODE(1)}}},
    {"QA60", 1, 1, {{BITS(1 << 10), BITS(1 << 11), NEVER, NEVER}, NEVER, NEVER, {NEVER, NEVER}}},
    {"state",
     1,
     2,
     {{{3, 1}, {3, 2}, BITS(3 << 8), BITS(1 << 13)},
      BITS(1 << 2),
      BITS(1 << 12),
      {CODE(0xffff), NEVER}}},
    {"UDM2",
     2,
     2,
     {{BITS(1 << 5), BITS(1 << 4), BITS(1 << 3), NEVER},
      BITS(1 << 2),
      BITS(1 << 1),
      {CODE(0), NEVER}}},
    {"CLOUD", 1, 1, {{CODE(1), NEVER, NEVER, NEVER}, NEVER, NEVER, {CODE(255), NEVER}}},
};

/* Other names than Landsat's are ordinary words, so the band must be known to be of quality. */
static const NadirImage *find_band_of_layout(NadirArena *arena, const NadirImage *image,
                                             guint layout)
{
    const NadirImage *quality = nadir_image_take_band(arena, image, layouts[layout].band, NULL);
    if (quality == NULL)
        return NULL;
    const char *name = layouts[layout].band;
    gboolean is_quality = strstr(name, "QA") != NULL ||
                          quality->bands->role == NADIR_ROLE_QUALITY ||
                          g_strcmp0(quality->bands->alias, name) == 0;
    return is_quality ? quality : NULL;
}

static const NadirImage *find_quality_band(NadirArena *arena, const NadirImage *image,
                                           guint *layout)
{
    for (guint i = 0; i < G_N_ELEMENTS(layouts); i++) {
        const NadirImage *quality = find_band_of_layout(arena, image, i);
        if (quality != NULL) {
            *layout = i;
            return quality;
        }
    }
    return NULL;
}

gboolean nadir_has_cloud_quality(const NadirBuild *build, const NadirImage *image)
{
    const NadirImage *quality = find_quality_band(build->arena, image, &(guint){0});
    if (quality != NULL && quality->bands->is_bad)
        nadir_build_note(build,
                         _("Band %s seems to hold no cloud flags, so clouds are found from the "
                           "other bands. “--method qa” takes it as it is."),
                         quality->bands->name);
    return quality != NULL && !quality->bands->is_bad;
}

gboolean nadir_build_quality(const NadirBuild *build, const NadirImage *image, NadirClouds *clouds,
                             GError **error)
{
    static const NadirOperation operation = {.name = "clouds-quality"};
    guint kind = 0;
    const NadirImage *quality = find_quality_band(build->arena, image, &kind);
    if (quality == NULL)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("There is no quality band, such as QA_PIXEL, BQA, SCL or Fmask. Put "
                            "its file beside the other bands, or choose another method."));
    if (quality->bands->is_bad)
        nadir_build_note(build, _("Band %s seems to hold no cloud flags, so clouds may be missed."),
                         quality->bands->name);
    quality = nadir_build_align(build, quality, quality->bands->name, &image->grid,
                                NADIR_RESAMPLE_NEAREST, error);
    if (quality == NULL)
        return FALSE;

    NadirQualityLayout layout = {.usual = layouts[kind].bits, .from_16384 = layouts[kind].bits};
    if (layouts[kind].from_16384 != NULL)
        layout.from_16384 = *layouts[kind].from_16384;
    const gboolean takes_medium = nadir_build_choice(build, "confidence") == 1;
    const gboolean takes_cirrus = nadir_build_choice(build, "cirrus") == 0;
    for (int i = layouts[kind].certain_count; i < (int)G_N_ELEMENTS(layout.usual.cloud); i++) {
        if (takes_medium || (takes_cirrus && i == layouts[kind].cirrus_test))
            continue;
        layout.usual.cloud[i] = (NadirQualityTest)NEVER;
        layout.from_16384.cloud[i] = (NadirQualityTest)NEVER;
    }
    NadirNode node = {.operation = &operation,
                      .inputs = quality->signals,
                      .input_count = 1,
                      NADIR_SETTINGS(layout),
                      .encoding = NADIR_CLASSES};
    clouds->codes = nadir_build_node(build, node);
    /* Only the levels' names tell Collection 1 from what came before, which marks no shadows. */
    const char *level = image->acquisition.level;
    gboolean has_shadows = layout.usual.shadow.mask != 0 &&
                           (layouts[kind].from_16384 == NULL || g_strcmp0(level, "L1TP") == 0 ||
                            g_strcmp0(level, "L1GS") == 0);
    clouds->tested = 1 << NADIR_WARM_CLOUD;
    if (layout.usual.snow.mask != 0)
        clouds->tested |= 1 << NADIR_SNOW;
    if (has_shadows)
        clouds->tested |= 1 << NADIR_SHADOW;
    return TRUE;
}
