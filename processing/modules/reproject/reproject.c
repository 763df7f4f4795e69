/* Brings a scene onto another grid. The kernel is the warp that all alignment uses. */
#include "methods/registration/target-grid.h"

static const NadirImage *build_reproject(NadirBuild *build, const NadirImage *input, GError **error)
{
    if (nadir_build_text(build, "crs") == NULL && nadir_build_text(build, "resolution") == NULL &&
        nadir_build_text(build, "like") == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                    _("Give a coordinate system, a pixel size, or a raster whose grid to take."));
        return NULL;
    }
    NadirGrid grid;
    if (!nadir_build_target(build, &input->grid, &grid, error))
        return NULL;
    return nadir_image_align(build->arena, input, &grid, nadir_build_choice(build, "resample"),
                             build->position, error);
}

const NadirModule nadir_module_reproject = {
    .name = "reproject",
    .title = N_("Reproject"),
    .help = N_("Brings the scene into another coordinate system, or to another pixel size."),
    .parameters = (const NadirParameter *const[]){nadir_target_parameters, NULL},
    .examples = (const char *const[]){"--crs EPSG:4326",
                                      "--crs EPSG:3857 --resolution 100 --resample lanczos",
                                      "--resolution 70 --resample average",
                                      "--crs EPSG:3857 --resolution 90 --resample mode",
                                      "--crs EPSG:4326 --resample nearest", NULL},
    .follows_join = TRUE,
    .build = build_reproject,
};
