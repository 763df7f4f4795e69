/* Adds shadows to a map of clouds: the ground that is dark within their footprints. How dark is
 * asked only by the last node, so that its slider searches nothing again. */
#include "methods/clouds/footprints.h"
#include "methods/clouds/keys.h"
#include "methods/clouds/methods.h"
#include "methods/clouds/shadow-maths.h"
#include "methods/radiometry/calibration.h"
#include "raster/ground.h"

static const double highest_cloud_metres = 12000, farthest_metres = 20000, margin_metres = 150;

static GBytes *find_usual_light(const NadirNode *node, NadirRun *run, GError **error)
{
    g_autofree guint64 *counts = nadir_count_keys(run, node, NADIR_GROUND_KEYS, error);
    if (counts == NULL)
        return NULL;
    float levels[2];
    for (ptrdiff_t i = 0; i < 2; i++) {
        const guint64 *histogram = counts + i * NADIR_BINS;
        /* Without such ground everything is too bright to be shadow. */
        int bin = nadir_histogram_count(histogram, NADIR_BINS) > 0
                      ? nadir_histogram_percentile(histogram, 65)
                      : 0;
        levels[i] = (float)NADIR_USUAL_LIGHT * NADIR_BINS_PER_REFLECTANCE / (float)MAX(bin, 1);
    }
    return g_bytes_new(&(NadirGroundLight){levels[0], levels[1]}, sizeof(NadirGroundLight));
}

static NadirShadowSearch plan_search(const NadirBuild *build, const NadirImage *image)
{
    const NadirAcquisition *sun = &image->acquisition;
    double side =
        nadir_ground_pixel_metres(&image->grid, ldexp(NADIR_USUAL_PIXEL_METRES, build->level));
    double reach =
        highest_cloud_metres / (sun->sun_elevation > 0 ? tan(sun->sun_elevation * G_PI / 180) : 1);
    int handedness;
    double north = nadir_ground_north(&image->grid, &handedness);
    side = CLAMP(side, 0.1, farthest_metres);
    return (NadirShadowSearch){north + handedness * (sun->sun_azimuth + 180),
                               MAX(round(NADIR_USUAL_PIXEL_METRES / side), 1),
                               MIN(reach, farthest_metres) / side, margin_metres / side};
}

gboolean nadir_build_shadows(const NadirBuild *build, const NadirImage *image, NadirClouds *clouds,
                             GError **error)
{
    static const NadirRole roles[] = {NADIR_ROLE_NIR, NADIR_ROLE_SWIR1};
    static const NadirOperation keying = {"clouds-ground-keys"}, lighting = {"clouds-light"},
                                shading = {"clouds-shadows"},
                                survey = {"clouds-usual-light", .analyse = find_usual_light},
                                search = {"clouds-footprints", .analyse = nadir_find_footprints};
    NadirSignal inputs[3] = {clouds->codes};
    if (!nadir_calibrate_roles_for_ratio(build, image, roles, 2, inputs + 1, error)) {
        g_prefix_error(error, "%s ", _("Shadows are found in the near infrared and SWIR 1."));
        return FALSE;
    }
    if (nadir_build_is_non_blocking(build, image))
        return TRUE;
    NadirSignal keys =
        nadir_build_node(build, (NadirNode){&keying, inputs, 3, .encoding = NADIR_KEYS});
    const NadirNode *usual = nadir_build_node(build, (NadirNode){&survey, &keys, 1}).node;
    inputs[1] = nadir_build_node(
        build, (NadirNode){&lighting, inputs, 3, usual, .encoding = {NADIR_UINT8}});

    NadirShadowSearch settings = plan_search(build, image);
    clouds->footprints =
        nadir_build_node(build, (NadirNode){&search, &inputs[1], 1, NADIR_SETTINGS(settings)}).node;
    int limit = (int)lround(nadir_build_number(build, "shadow") * NADIR_USUAL_LIGHT);
    clouds->codes =
        nadir_build_node(build, (NadirNode){&shading, inputs, 2, clouds->footprints,
                                            NADIR_SETTINGS(limit), .encoding = NADIR_CLASSES});
    clouds->tested |= 1 << NADIR_SHADOW;
    return TRUE;
}
