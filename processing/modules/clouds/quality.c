/* Clouds as the USGS quality band gives them. */
#include "modules/clouds/methods.h"

const NadirParameter nadir_quality_parameters[] = {
    {"confidence", N_("Confidence"),
     N_("Medium also takes likely cloud, cirrus and the margin that USGS gives clouds"),
     .type = NADIR_PARAMETER_CHOICE, .fallback = "high", .only_with = "qa",
     .choices = (const NadirChoice[]){{"high", N_("High")}, {"medium", N_("Medium")}, {0}}},
    {0},
};

enum {
    NEVER = 1 << 16
};

/* A confidence takes two bits: 2 is medium and 3 is high. The first entry of `cloud` is certain
 * cloud; then come medium confidence, cirrus and dilated cloud. */
static const NadirQualityBits before_collections = {
    {3 << 14, 2 << 14, 3 << 12, NEVER}, .shadow = NEVER, .snow = 3 << 10};
static const NadirQualityBits collection_1 = {
    {1 << 4, 2 << 5, 3 << 11, NEVER}, .shadow = 3 << 7, .snow = 3 << 9};
static const NadirQualityBits collection_2 = {
    {1 << 3, 2 << 8, 1 << 2, 1 << 1}, .shadow = 1 << 4, .snow = 1 << 5};

static gboolean find_words(const NadirImage *image, const char *name, NadirSignal *words)
{
    const NadirImage *side = nadir_image_find_side_band(image, name);
    if (side != NULL && nadir_grid_matches(&side->grid, &image->grid))
        image = side;
    int band = nadir_image_find_band(image, name, NULL);
    if (band >= 0)
        *words = image->signals[band];
    return band >= 0;
}

gboolean nadir_build_quality(const NadirBuild *build, const NadirImage *image, NadirClouds *clouds,
                             GError **error)
{
    static const NadirOperation operation = {.name = "clouds-quality"};
    NadirSignal words;
    NadirQualityLayout layout;
    if (find_words(image, "QA_PIXEL", &words))
        layout = (NadirQualityLayout){collection_2, collection_2};
    else if (find_words(image, "BQA", &words))
        layout = (NadirQualityLayout){collection_1, before_collections};
    else
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("There is no quality band (QA_PIXEL or BQA) on this image's grid. Put "
                            "its file beside the other bands, or choose another method."));

    for (guint i = 1; nadir_build_choice(build, "confidence") == 0 && i < 4; i++)
        layout.usual.cloud[i] = layout.from_16384.cloud[i] = NEVER;
    NadirNode node = {.operation = &operation,
                      .inputs = &words,
                      .input_count = 1,
                      NADIR_SETTINGS(layout),
                      .encoding = NADIR_CLASSES};
    clouds->codes = nadir_build_node(build, node);
    return TRUE;
}
