/* Chooses what is sharpened by what, and on which grid. */
#include "modules/pansharpen/sharpener.h"
#include "raster/operations/tally.h"

static const NadirParameter parameters[] = {
    {"pan", N_("Panchromatic band"),
     N_("A finer raster of the same scene, in place of its own band"),
     .type = NADIR_PARAMETER_RASTER, .section = N_("Another source")},
    {0},
};

/* Whether a whole number of fine pixels spans a coarse one. They need not share corners. */
static gboolean find_nesting(const NadirGrid *coarse, const NadirGrid *fine, NadirNesting *nesting)
{
    NadirAffine map;
    if (!nadir_grids_find_affine(coarse, fine, &map))
        return FALSE;
    double ratio = round(map.x[1]);
    double half = (ratio - 1) / 2;
    *nesting = (NadirNesting){.ratio = (int)CLAMP(ratio, 2, NADIR_MAX_PAN_RATIO),
                              .corners = {(float)(map.x[0] - half), (float)(map.y[0] - half)}};
    return map.x[1] == nesting->ratio && map.y[2] == nesting->ratio && map.x[2] == 0 &&
           map.y[1] == 0;
}

/* The pan's own pixels within the scene, or else the scene's pixels divided. */
static gboolean choose_grid(const NadirBuild *build, const NadirGrid *scene, const NadirGrid *pan,
                            NadirGrid *grid, GError **error)
{
    NadirNesting nesting;
    NadirRect extent;
    if (!nadir_grid_find_extent(pan, scene, &extent, error))
        return FALSE;
    double ratio = round(sqrt((double)extent.width * extent.height / scene->width / scene->height));
    if (find_nesting(scene, pan, &nesting))
        *grid = nadir_grid_crop(build->arena, pan,
                                nadir_rect_intersect(extent, nadir_grid_bounds(pan)));
    else if (ratio >= 2)
        *grid = nadir_grid_scale(scene, 1 / MIN(ratio, NADIR_MAX_PAN_RATIO));
    else
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The panchromatic band is hardly finer than the scene, so it has no "
                            "detail to give."));
    return TRUE;
}

static const NadirImage *sharpen_by_pan(NadirBuild *build, const NadirImage *input,
                                        const NadirImage *pan, GError **error)
{
    NadirGrid grid;
    NadirNesting nesting;
    if (pan->skip_reason != NULL || pan->band_count != 1) {
        g_set_error_literal(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                            pan->skip_reason != NULL
                                ? pan->skip_reason
                                : _("The panchromatic raster must have one band."));
        return NULL;
    }
    if (!nadir_grids_check_overlap(&input->grid, &pan->grid, pan->bands->name, error) ||
        !choose_grid(build, &input->grid, &pan->grid, &grid, error))
        return NULL;
    if (!find_nesting(&input->grid, &grid, &nesting)) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("The scene has no position in a coordinate system."));
        return NULL;
    }
    pan = nadir_image_align(build->arena, pan, &grid, NADIR_RESAMPLE_CUBIC, build->position, error);
    if (pan == NULL)
        return NULL;
    NadirImage bare = *input;
    bare.side_band_count = 0;
    const NadirImage *upsampled =
        nadir_image_align(build->arena, &bare, &grid, NADIR_RESAMPLE_CUBIC, build->position, error);
    if (upsampled == NULL)
        return NULL;

    build->detail = pan;
    NadirImage *output = nadir_image_copy(build->arena, upsampled);
    output->side_band_count = input->side_band_count;
    output->side_bands = input->side_bands;
    NadirSharpener sharpener =
        nadir_sharpener_new(build, nesting, *pan->signals, input->signals, input->band_count);
    for (int i = 0; i < input->band_count; i++) {
        if (!nadir_band_is_reflective(&input->bands[i]))
            continue;
        output->signals[i] = nadir_sharpener_apply(&sharpener, build, input->signals[i]);
        output->bands[i].has_nodata = input->bands[i].has_nodata || pan->bands->has_nodata;
    }
    return output;
}

enum {
    RED_NM = 665,
    RED_EDGE_FROM_NM = 720,
    NIR_NM = 800,
    SWIR_FROM_NM = 1200,
};

/* The fine band that is most like a coarse one. On land the short-wave infrared goes with red. */
static int find_guide(const NadirImage *image, const NadirBand *band)
{
    double wanted_nm = band->wavelength_nm;
    if (wanted_nm > SWIR_FROM_NM)
        wanted_nm = RED_NM;
    else if (wanted_nm > RED_EDGE_FROM_NM)
        wanted_nm = MAX(wanted_nm, NIR_NM);
    int best = -1;
    for (int i = 0; i < image->band_count; i++)
        if (image->bands[i].grid == NULL && nadir_band_is_reflective(&image->bands[i]) &&
            (best < 0 || fabs(image->bands[i].wavelength_nm - wanted_nm) <
                             fabs(image->bands[best].wavelength_nm - wanted_nm)))
            best = i;
    return best;
}

/* For a scene whose bands differ in resolution, as Sentinel-2's do. */
static const NadirImage *sharpen_by_own_bands(NadirBuild *build, const NadirImage *input,
                                              GError **error)
{
    NadirImage *output = nadir_image_copy(build->arena, input);
    int count = 0;
    for (int i = 0; i < input->band_count; i++) {
        const NadirBand *band = &input->bands[i];
        NadirNesting nesting;
        int guide =
            band->grid != NULL && nadir_band_is_reflective(band) ? find_guide(input, band) : -1;
        if (guide < 0 || !find_nesting(band->grid, &input->grid, &nesting) || nesting.ratio > 3)
            continue;
        NadirImage *alone = nadir_image_new_single(build->arena, input, *band, input->signals[i]);
        alone->side_band_count = 0;
        const NadirImage *coarse = nadir_image_align(
            build->arena, alone, band->grid, NADIR_RESAMPLE_NEAREST, build->position, error);
        if (coarse == NULL)
            return NULL;
        NadirSharpener sharpener =
            nadir_sharpener_new(build, nesting, input->signals[guide], coarse->signals, 1);
        output->signals[i] = nadir_sharpener_apply(&sharpener, build, *coarse->signals);
        output->bands[i].grid = NULL;
        output->bands[i].has_nodata = TRUE;
        count++;
    }
    if (count > 0)
        return output;
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("There is no panchromatic band. Landsat 7, 8 and 9 have one at Level 1: put its "
                  "B8 file beside the others, or give --pan."));
    return NULL;
}

static const NadirImage *build_pansharpen(NadirBuild *build, const NadirImage *input,
                                          GError **error)
{
    /* A preview is too coarse to show the detail. */
    if (build->exact != NULL) {
        NadirGrid grid = nadir_grid_at_level(&build->exact->output->grid, build->level);
        return nadir_image_align(build->arena, input, &grid, NADIR_RESAMPLE_BILINEAR,
                                 build->position, error);
    }
    const NadirImage *pan = nadir_image_find_side_band(input, nadir_role_name(NADIR_ROLE_PAN));
    if (nadir_step_get(build->step, "pan") != NULL) {
        pan = nadir_build_raster(build, "pan", error);
        if (pan == NULL)
            return NULL;
    }
    return pan != NULL ? sharpen_by_pan(build, input, pan, error)
                       : sharpen_by_own_bands(build, input, error);
}

static gboolean check_pan(const NadirStage *stage, NadirRun *run, GError **error)
{
    const NadirImage *pan = stage->detail;
    gboolean has_data = TRUE;
    if (pan != NULL &&
        !nadir_find_data(run, pan->signals[0], nadir_grid_bounds(&pan->grid), &has_data, error))
        return FALSE;
    return has_data ||
           nadir_fail(error, NADIR_ERROR_SCENE,
                      _("The panchromatic band %s has no data over the scene."), pan->bands->name);
}

const NadirModule nadir_module_pansharpen = {
    .name = "pansharpen",
    .title = N_("Pansharpening"),
    .help = N_("Gives the bands the detail of the panchromatic one, or those of 20 m the detail of "
               "those of 10 m."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--pan pan.tif", NULL},
    .build = build_pansharpen,
    .check = check_pan,
};
