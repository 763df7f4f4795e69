#include "methods/registration/target-grid.h"

#include "base/number.h"
#include "pipeline/crs-value.h"
#include "raster/transformer.h"

const NadirParameter nadir_target_parameters[] = {
    {"crs", N_("Coordinate system"), N_("A code such as EPSG:32612, a PROJ string or WKT"),
     NADIR_CRS_VALUE, .unless = "like"},
    {"resolution", N_("Pixel size"), N_("In the unit of the coordinate system"),
     .type = NADIR_PARAMETER_NUMBER, .range = {1e-9, 1e7}, .digits = 6, .unless = "like"},
    {"like", N_("Reference grid"),
     N_("A raster whose coordinate system, extent and pixel size are copied"),
     .type = NADIR_PARAMETER_RASTER},
    {"resample", N_("Resampling"),
     N_("How values between pixels are found. Classes are never interpolated"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "cubic",
     .choices = (const NadirChoice[]){{"nearest", N_("Nearest neighbour")},
                                      {"bilinear", N_("Bilinear")},
                                      {"cubic", N_("Cubic")},
                                      {"lanczos", N_("Lanczos")},
                                      {"average", N_("Average")},
                                      {"mode", N_("Mode")},
                                      {0}}},
    {0},
};

/* A grid that goes round the earth covers the same ground wherever it starts. This one is centred
 * on Greenwich, as world maps are. */
static NadirGrid centre_global_grid(const NadirGrid *ground)
{
    NadirGrid centred = *ground;
    const double turn = ground->projection != NULL ? ground->projection->full_turn : 0;
    const double *t = ground->transform;
    if (turn > 0 && t[2] == 0 && t[4] == 0 && (ground->width + 0.5) * fabs(t[1]) > turn)
        centred.transform[0] = -t[1] * ground->width / 2;
    return centred;
}

/* As gdalwarp has it: the diagonal keeps its number of pixels. */
static double suggest_pixel_size(const NadirGrid *ground, const NadirGrid *unit, NadirPosition span)
{
    NadirGridMap map;
    NadirPosition corners[] = {{0, 0}, {ground->width, ground->height}};
    if (nadir_grid_map_init(&map, ground, unit, NULL))
        nadir_grid_map_apply(&map, corners, 2);
    double diagonal = hypot(corners[1].x - corners[0].x, corners[1].y - corners[0].y);
    double across = hypot(span.x, span.y);
    gboolean is_plausible = diagonal > across / 4 && diagonal < across * 1.001;
    return (is_plausible ? diagonal : across) / hypot(ground->width, ground->height);
}

/* A north-up grid in `crs` that covers the ground. A `size` of NaN keeps the resolution. */
static gboolean cover_ground(const NadirGrid *ground, const NadirProjection *crs, double size,
                             NadirGrid *target, GError **error)
{
    NadirGrid unit = {.width = 1,
                      .height = 1,
                      .has_transform = TRUE,
                      .transform = {0, 1, 0, 0, 0, -1},
                      .projection = crs};
    NadirPosition low, high;
    const NadirGrid centred = centre_global_grid(ground);
    gboolean keeps_crs =
        nadir_crs_equal(nadir_grid_definition(ground), nadir_grid_definition(&unit));
    if (!nadir_grid_enclose(&unit, keeps_crs ? ground : &centred, &low, &high, error))
        return FALSE;
    NadirPosition span = {high.x - low.x, high.y - low.y};
    if (!(span.x > 0 && span.y > 0 && isfinite(span.x + span.y)))
        return nadir_fail(error, NADIR_ERROR_SCENE, _("%s cannot show the ground of this scene."),
                          nadir_grid_crs(&unit));
    double suggested = suggest_pixel_size(&centred, &unit, span);
    if (isnan(size))
        size = suggested;
    double width = floor(span.x / size + 0.5);
    double height = floor(span.y / size + 0.5);
    if (MIN(width, height) < 1 || MAX(width, height) > NADIR_MAX_SIDE)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("A pixel size of %s gives %.0f × %.0f pixels. It is in the unit of the "
                            "coordinate system, in which the scene's own is about %.3g."),
                          nadir_number_text(size).text, width, height, suggested);
    *target = (NadirGrid){.width = (int)width,
                          .height = (int)height,
                          .has_transform = TRUE,
                          .transform = {low.x, size, 0, -low.y, 0, -size},
                          .projection = crs};
    return TRUE;
}

gboolean nadir_build_target(const NadirBuild *build, const NadirGrid *ground, NadirGrid *target,
                            GError **error)
{
    if (build->exact != NULL) {
        *target = nadir_grid_at_level(&build->exact->output->grid, build->level);
        return TRUE;
    }
    if (!ground->has_transform)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The scene has no position in a coordinate system."));
    const NadirProjection *crs = nadir_build_crs(build, "crs");
    const NadirValue *size = nadir_step_get(build->step, "resolution");
    const NadirValue *like = nadir_step_get(build->step, "like");
    if (like == NULL)
        return cover_ground(ground, crs != NULL ? crs : ground->projection,
                            size != NULL ? size->numbers[0] : NAN, target, error);
    if (crs != NULL || size != NULL)
        nadir_build_note(
            build, _("--like gives the whole grid, so --crs and --resolution have no effect."));
    const NadirImage *other = nadir_build_raster(build, "like", error);
    if (other == NULL)
        return FALSE;
    *target = other->grid;
    return nadir_grids_check_overlap(ground, target, like->raster->name, error);
}
