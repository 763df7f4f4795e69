#include "methods/topography/incidence.h"

#include "methods/topography/incidence-maths.h"
#include "raster/ground.h"
#include "raster/operations/pointwise.h"

const NadirImage *nadir_build_dem_in_metres(const NadirBuild *build, const NadirImage *dem,
                                            GError **error)
{
    if (dem->band_count != 1) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("A DEM has one band, but this raster has %d."), dem->band_count);
        return NULL;
    }
    const double metres_per_foot = 0.3048;
    gboolean is_in_feet = g_regex_match_simple("f(oo|ee)?t", dem->bands->unit, G_REGEX_CASELESS, 0);
    double metres_per_unit = is_in_feet ? metres_per_foot : 1;
    NadirTransfer transfer = {.kind = NADIR_TRANSFER_LINEAR, .gain = (float)metres_per_unit};
    NadirImage *dem_metres = nadir_image_new_single(
        build->arena, dem, nadir_band_derived("height", NADIR_QUANTITY_UNKNOWN),
        nadir_signal_transfer(build->arena, *dem->signals, transfer, build->position));
    dem_metres->side_band_count = 0;
    return dem_metres;
}

const NadirImage *nadir_build_dem(const NadirBuild *build, const NadirGrid *grid, GError **error)
{
    const NadirValue *port = nadir_step_get(build->step, "dem");
    if (port == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("Give --dem: a digital elevation model that covers the scene, such as SRTM "
                      "or Copernicus."));
        return NULL;
    }
    const NadirImage *dem = nadir_build_raster(build, "dem", error);
    if (dem == NULL)
        return NULL;
    dem = nadir_build_dem_in_metres(build, dem, error);
    if (dem == NULL)
        return NULL;
    return nadir_build_align(build, dem, port->raster->name, grid, NADIR_RESAMPLE_BILINEAR, error);
}

gboolean nadir_build_incidence(const NadirBuild *build, const NadirImage *dem_metres, NadirSun sun,
                               double exaggeration, float min_cosine, NadirSignal *cosines,
                               GError **error)
{
    static const NadirOperation operation = {.name = "hillshade"};
    const NadirGrid *grid = &dem_metres->grid;
    double top[2], bottom[2];
    if (!nadir_ground_pixel_sides(grid, (NadirPosition){grid->width / 2.0, 0}, top) ||
        !nadir_ground_pixel_sides(grid, (NadirPosition){grid->width / 2.0, grid->height - 1},
                                  bottom))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Slopes need the size of a pixel on the ground. “describe --crs” gives "
                            "the scene a coordinate system."));
    int handedness;
    double north = nadir_ground_north(grid, &handedness);
    double azimuth_radians = (north + handedness * sun.azimuth) * G_PI / 180;
    double elevation_radians = sun.elevation * G_PI / 180;
    NadirShading shading = {
        .sun = {(float)(cos(elevation_radians) * sin(azimuth_radians)),
                (float)(-cos(elevation_radians) * cos(azimuth_radians)),
                (float)sin(elevation_radians)},
        .across = (float)(exaggeration / top[0]),
        .down = (float)(2 * exaggeration / (top[1] + bottom[1])),
        .widening = (float)((exaggeration / bottom[0] - exaggeration / top[0]) / grid->height),
        .min_cosine = min_cosine,
        .width = grid->width,
        .height = grid->height};
    *cosines = nadir_build_node(build, (NadirNode){.operation = &operation,
                                                   .inputs = dem_metres->signals,
                                                   .input_count = 1,
                                                   NADIR_SETTINGS(shading),
                                                   .encoding = NADIR_VALUES,
                                                   .halo = 1});
    return TRUE;
}
