/* Adds shadows to a map of clouds: the ground that is dark within their footprints. How dark is
 * asked only by the last node, so that its slider searches nothing again. */
#include "methods/clouds/footprints.h"
#include "methods/clouds/keys.h"
#include "methods/clouds/methods.h"
#include "methods/clouds/shadow-maths.h"
#include "methods/radiometry/calibration.h"
#include "raster/ground.h"

static const double highest_cloud_metres = 12000;
static const double farthest_metres = 20000;
static const double margin_metres = 150;
static const double usual_light_percentile = 65;

static GBytes *find_usual_light(const NadirNode *node, NadirRun *run, GError **error)
{
    g_autofree guint64 *counts =
        nadir_count_keys_with(run, node, "clouds-ground-survey", NADIR_GROUND_KEYS, error);
    if (counts == NULL)
        return NULL;
    float levels[2];
    for (ptrdiff_t i = 0; i < 2; i++) {
        const guint64 *histogram = counts + i * NADIR_BINS;
        /* Without such ground everything is too bright to be shadow. */
        int bin = 0;
        if (nadir_histogram_count(histogram, NADIR_BINS) > 0)
            bin = nadir_histogram_percentile(histogram, usual_light_percentile);
        levels[i] = (float)NADIR_USUAL_LIGHT * NADIR_BINS_PER_REFLECTANCE / (float)MAX(bin, 1);
    }
    return g_bytes_new(&(NadirGroundLight){levels[0], levels[1]}, sizeof(NadirGroundLight));
}

static NadirShadowSearch plan_search(const NadirBuild *build, const NadirImage *image)
{
    const NadirAcquisition *sun = &image->acquisition;
    double pixel_metres =
        nadir_ground_pixel_metres(&image->grid, ldexp(NADIR_DEFAULT_PIXEL_METRES, build->level));
    double reach_metres =
        highest_cloud_metres / (sun->sun_elevation > 0 ? tan(sun->sun_elevation * G_PI / 180) : 1);
    int handedness;
    double north = nadir_ground_north(&image->grid, &handedness);
    pixel_metres = CLAMP(pixel_metres, 0.1, farthest_metres);
    return (NadirShadowSearch){.direction = north + handedness * (sun->sun_azimuth + 180),
                               .stride = MAX(round(NADIR_DEFAULT_PIXEL_METRES / pixel_metres), 1),
                               .farthest = MIN(reach_metres, farthest_metres) / pixel_metres,
                               .margin = margin_metres / pixel_metres};
}

gboolean nadir_build_shadows(const NadirBuild *build, const NadirImage *image, NadirClouds *clouds,
                             GError **error)
{
    static const NadirRole roles[] = {NADIR_ROLE_NIR, NADIR_ROLE_SWIR1};
    static const NadirOperation lighting = {.name = "clouds-light"};
    static const NadirOperation shading = {.name = "clouds-shadows"};
    static const NadirOperation measuring = {.name = "clouds-usual-light",
                                             .analyse = find_usual_light};
    static const NadirOperation search = {.name = "clouds-footprints",
                                          .analyse = nadir_find_footprints};
    NadirSignal inputs[3] = {clouds->codes};
    if (!nadir_calibrate_roles_for_ratio(build, image, roles, 2, inputs + 1, error)) {
        g_prefix_error(error, "%s ", _("Shadows are found in the near infrared and SWIR 1."));
        return FALSE;
    }
    if (nadir_build_is_non_blocking(build, image))
        return TRUE;
    const NadirNode *usual =
        nadir_build_node(build,
                         (NadirNode){.operation = &measuring, .inputs = inputs, .input_count = 3})
            .node;
    inputs[1] = nadir_build_node(build, (NadirNode){.operation = &lighting,
                                                    .inputs = inputs,
                                                    .input_count = 3,
                                                    .analysis = usual,
                                                    .encoding = {NADIR_UINT8}});

    NadirShadowSearch settings = plan_search(build, image);
    clouds->footprints = nadir_build_node(build, (NadirNode){.operation = &search,
                                                             .inputs = &inputs[1],
                                                             .input_count = 1,
                                                             NADIR_SETTINGS(settings)})
                             .node;
    int dark_threshold = (int)lround(nadir_build_number(build, "shadow") * NADIR_USUAL_LIGHT);
    clouds->codes = nadir_build_node(build, (NadirNode){.operation = &shading,
                                                        .inputs = inputs,
                                                        .input_count = 2,
                                                        .analysis = clouds->footprints,
                                                        NADIR_SETTINGS(dark_threshold),
                                                        .encoding = NADIR_CLASSES});
    clouds->tested |= 1 << NADIR_SHADOW;
    return TRUE;
}
