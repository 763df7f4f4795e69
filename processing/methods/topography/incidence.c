#include "methods/topography/incidence.h"

#include "methods/topography/incidence-maths.h"
#include "raster/ground.h"
#include "raster/operations/pointwise.h"

const NadirImage *nadir_build_metres(const NadirBuild *build, const NadirImage *dem, GError **error)
{
    if (dem->band_count != 1) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("A model of heights has one band, but this raster has %d."), dem->band_count);
        return NULL;
    }
    NadirScale scale = dem->bands->calibration.product.gain != 0 ? dem->bands->calibration.product
                                                                 : (NadirScale){1, 0};
    double metres =
        g_regex_match_simple("f(oo|ee)?t", dem->bands->unit, G_REGEX_CASELESS, 0) ? 0.3048 : 1;
    NadirTransfer transfer = {NADIR_TRANSFER_LINEAR, (float)(scale.gain * metres),
                              (float)(scale.offset * metres)};
    NadirImage *heights = nadir_image_new_single(
        build->arena, dem, nadir_band_derived("height", NADIR_QUANTITY_UNKNOWN),
        nadir_signal_transfer(build->arena, *dem->signals, transfer, build->position));
    heights->side_band_count = 0;
    return heights;
}

const NadirImage *nadir_build_heights(const NadirBuild *build, const NadirGrid *grid,
                                      GError **error)
{
    const NadirValue *port = nadir_step_get(build->step, "dem");
    if (port == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("Give --dem: a digital elevation model that covers the scene, such as SRTM "
                      "or Copernicus."));
        return NULL;
    }
    const NadirImage *dem = nadir_build_raster(build, "dem", error);
    dem = dem != NULL ? nadir_build_metres(build, dem, error) : NULL;
    return dem != NULL ? nadir_build_align(build, dem, port->raster->name, grid,
                                           NADIR_RESAMPLE_BILINEAR, error)
                       : NULL;
}

gboolean nadir_build_incidence(const NadirBuild *build, const NadirImage *heights, NadirSun sun,
                               double exaggeration, float least, NadirSignal *cosines,
                               GError **error)
{
    static const NadirOperation operation = {"hillshade"};
    const NadirGrid *grid = &heights->grid;
    double top[2], bottom[2];
    if (!nadir_ground_steps(grid, (NadirPosition){grid->width / 2.0, 0}, top) ||
        !nadir_ground_steps(grid, (NadirPosition){grid->width / 2.0, grid->height - 1}, bottom))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("Slopes need the size of a pixel on the ground. “describe --crs” gives "
                            "the scene a coordinate system."));
    int handedness;
    double north = nadir_ground_north(grid, &handedness);
    double turn = (north + handedness * sun.azimuth) * G_PI / 180,
           rise = sun.elevation * G_PI / 180;
    NadirShading shading = {
        {(float)(cos(rise) * sin(turn)), (float)(-cos(rise) * cos(turn)), (float)sin(rise)},
        (float)(exaggeration / top[0]),
        (float)(2 * exaggeration / (top[1] + bottom[1])),
        (float)((exaggeration / bottom[0] - exaggeration / top[0]) / grid->height),
        least,
        grid->width,
        grid->height};
    *cosines = nadir_build_node(build, (NadirNode){&operation, heights->signals, 1,
                                                   NADIR_SETTINGS(shading),
                                                   .encoding = NADIR_VALUES, .halo = 1});
    return TRUE;
}
