/* Builds the correction by the model of the atmosphere. */
#include "methods/radiometry/calibration.h"
#include "methods/statistics/regression.h"
#include "methods/topography/incidence.h"
#include "modules/dehaze/methods.h"
#include "modules/dehaze/solution.h"

/* Below this the atmosphere is too far from a flat slab, in degrees. */
static const double low_sun_elevation = 15;

typedef struct {
    double wavelength_nm, fwhm_nm;
} Extent;

/* For bands that have only a role. */
static const Extent typical_extents[NADIR_ROLE_COUNT] = {
    [NADIR_ROLE_COASTAL] = {443, 20},  [NADIR_ROLE_BLUE] = {485, 60},
    [NADIR_ROLE_GREEN] = {560, 60},    [NADIR_ROLE_RED] = {660, 40},
    [NADIR_ROLE_RED_EDGE] = {705, 15}, [NADIR_ROLE_NIR] = {850, 60},
    [NADIR_ROLE_SWIR1] = {1610, 90},   [NADIR_ROLE_SWIR2] = {2200, 180},
};

/* What is known of the bands while the step is built. */
typedef struct {
    NadirBuild *build;
    NadirImage *image;        /* the output; its signals are calibrated, and corrected at the end */
    const NadirImage *dem;    /* or NULL */
    NadirPassband *passbands; /* with a centre of 0 for bands that are not corrected */
} Work;

static gboolean is_corrected(const Work *work, int band)
{
    return work->passbands[band].centre_nm > 0;
}

/* The names of some bands, for a warning. Those of a cube would be too many. */
typedef struct {
    const char *text;
    int count;
} Names;

static void add_name(NadirArena *arena, Names *names, const char *name)
{
    const int most = 8;
    if (names->count == 0)
        names->text = name;
    else if (names->count <= most)
        names->text =
            nadir_arena_printf(arena, "%s, %s", names->text, names->count < most ? name : "…");
    names->count++;
}

/* Settles which bands are corrected, and marks those that the gases blind as bad. */
static void find_passbands(Work *work)
{
    NadirArena *arena = work->build->arena;
    Names assumed = {0}, unknown = {0}, opaque = {0};
    for (int i = 0; i < work->image->band_count; i++) {
        const NadirAcquisition *acquisition = nadir_image_acquisition(work->image, i);
        NadirBand band = work->image->bands[i];
        if (!nadir_band_is_reflective(&band) ||
            nadir_acquisition_is_surface_reflectance(acquisition))
            continue;
        if (band.wavelength_nm == 0 && typical_extents[band.role].wavelength_nm > 0) {
            band.wavelength_nm = typical_extents[band.role].wavelength_nm;
            band.fwhm_nm = typical_extents[band.role].fwhm_nm;
            add_name(arena, &assumed, band.name);
        }
        if (!(band.wavelength_nm >= NADIR_GAS_FIRST_NM &&
              band.wavelength_nm <= NADIR_GAS_LAST_NM)) {
            add_name(arena, &unknown, band.name);
            continue;
        }
        const NadirPassband passband = nadir_passband_of(&band, acquisition->sensor);
        if (nadir_passband_is_opaque(&passband)) {
            work->image->bands[i].is_bad = TRUE;
            add_name(arena, &opaque, band.name);
        } else {
            work->passbands[i] = passband;
        }
    }
    if (assumed.count > 0)
        nadir_build_note(work->build,
                         _("These bands have no wavelength, so one that is typical of their role "
                           "is taken: %s. “describe” gives the true ones."),
                         assumed.text);
    if (unknown.count > 0)
        nadir_build_note(work->build,
                         _("These bands have no wavelength from 350 to 2550 nm, so they are not "
                           "corrected: %s."),
                         unknown.text);
    if (opaque.count > 0)
        nadir_build_note(work->build,
                         _("The gases hide the ground in these bands, so they are not corrected, "
                           "and are marked as bad: %s."),
                         opaque.text);
}

static gboolean check_sun(const Work *work, int band, GError **error)
{
    const double elevation = nadir_image_acquisition(work->image, band)->sun_elevation;
    if (!(elevation > 0))
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The scene gives no sun above the horizon. Add its metadata file, or "
                            "begin with “describe --sun-elevation X”. “--method dark-object” needs "
                            "no sun."));
    if (elevation < low_sun_elevation)
        nadir_build_note(work->build,
                         _("The sun is under %.0f° high, where the correction is unreliable."),
                         low_sun_elevation);
    return TRUE;
}

static gboolean calibrate_bands(Work *work, GError **error)
{
    for (int i = 0; i < work->image->band_count; i++) {
        if (is_corrected(work, i) && !check_sun(work, i, error))
            return FALSE;
        if (!nadir_calibrate_if_known(work->build, work->image, i, error))
            return FALSE;
        if (is_corrected(work, i) && !nadir_dehaze_check_reflectance(work->image, i, error))
            return FALSE;
    }
    return TRUE;
}

/* One file may hold several dates, each with its own atmosphere. */
static gboolean shares_atmosphere(const Work *work, int first, int band)
{
    const NadirAcquisition *a = nadir_image_acquisition(work->image, first);
    const NadirAcquisition *b = nadir_image_acquisition(work->image, band);
    return is_corrected(work, band) && a->sun_elevation == b->sun_elevation &&
           g_strcmp0(a->date, b->date) == 0;
}

/* The band of the same date as `first` with a role, or else the nearest within that role's typical
 * width. -1 if there is none. */
static int find_band(const Work *work, int first, NadirRole role)
{
    int nearest = -1;
    double least_distance = typical_extents[role].fwhm_nm / 2;
    for (int i = first; i < work->image->band_count; i++) {
        if (!shares_atmosphere(work, first, i) || work->image->bands[i].is_bad)
            continue;
        if (work->image->bands[i].role == role)
            return i;
        const double distance =
            fabs(work->passbands[i].centre_nm - typical_extents[role].wavelength_nm);
        if (distance < least_distance) {
            nearest = i;
            least_distance = distance;
        }
    }
    return nearest;
}

/* NULL if the date lacks one of the bands that show it. */
static const NadirNode *find_vegetation(const Work *work, int first, NadirDehazeProblem *problem)
{
    static const NadirRole roles[] = {NADIR_ROLE_BLUE, NADIR_ROLE_RED, NADIR_ROLE_NIR,
                                      NADIR_ROLE_SWIR2};
    int bands[G_N_ELEMENTS(roles)];
    NadirSignal inputs[NADIR_VEGETATION_INPUTS];
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++) {
        bands[i] = find_band(work, first, roles[i]);
        if (bands[i] < 0)
            return NULL;
        inputs[i] = work->image->signals[bands[i]];
    }
    problem->blue = work->passbands[bands[NADIR_VEGETATION_BLUE]];
    problem->swir2 = work->passbands[bands[NADIR_VEGETATION_SWIR2]];
    int count = G_N_ELEMENTS(roles);
    if (work->dem != NULL)
        inputs[count++] = *work->dem->signals;
    return nadir_dark_vegetation_node(work->build->arena, inputs, count, work->build->position);
}

/* Sets the solution of the band `first`, and of the later bands of its date. */
static void solve_date(const Work *work, int first, const NadirNode **solutions)
{
    const NadirBuild *build = work->build;
    const double elevation = nadir_image_acquisition(work->image, first)->sun_elevation;
    NadirDehazeProblem problem = {
        .atmosphere = {.sun_cosine = sin(elevation * G_PI / 180),
                       .height_m = work->dem != NULL ? NAN : nadir_build_number(build, "height"),
                       .aerosol = nadir_build_number(build, "aerosol"),
                       .water_vapour = nadir_build_number(build, "water-vapour"),
                       .ozone = nadir_build_number(build, "ozone")}};
    const NadirNode *vegetation = NULL;
    if (isnan(problem.atmosphere.aerosol))
        vegetation = find_vegetation(work, first, &problem);

    g_autofree NadirPassband *passbands = g_new(NadirPassband, work->image->band_count);
    int count = 0;
    for (int i = first; i < work->image->band_count; i++)
        if (shares_atmosphere(work, first, i))
            passbands[count++] = work->passbands[i];
    const NadirNode *solution = nadir_dehaze_solution_node(build->arena, &problem, passbands, count,
                                                           vegetation, build->position);
    for (int i = first; i < work->image->band_count; i++)
        if (shares_atmosphere(work, first, i))
            solutions[i] = solution;
}

/* Yields the share of the first input's pixels where the second has a height. */
static GBytes *measure_coverage(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirSampling sampling = {
        .area = nadir_node_bounds(node), .max_pixels = 1 << 16, .side = 16};
    size_t length;
    g_autofree float *values = nadir_sample_evenly(run, node->inputs, 2, sampling, &length, error);
    if (values == NULL)
        return NULL;
    double valid = 0;
    double covered = 0;
    for (size_t i = 0; i < length; i++) {
        if (!isfinite(values[i]))
            continue;
        valid++;
        if (nadir_is_ground_height(values[length + i]))
            covered++;
    }
    const double share = valid > 0 ? covered / valid : 1;
    return g_bytes_new(&share, sizeof share);
}

/* NULL if no band can be corrected. */
static const NadirDehazeModel *make_model(const Work *work)
{
    static const NadirOperation coverage = {.name = "dem-coverage", .analyse = measure_coverage};
    NadirArena *arena = work->build->arena;
    const int count = work->image->band_count;
    NadirDehazeModel model = {.solutions = nadir_arena_alloc(arena, const NadirNode *, count)};
    int last = -1;
    for (int i = 0; i < count; i++) {
        if (is_corrected(work, i) && model.solutions[i] == NULL) {
            solve_date(work, i, model.solutions);
            last = i;
        }
    }
    if (last < 0)
        return NULL;
    if (work->dem != NULL) {
        const NadirSignal inputs[] = {work->image->signals[last], *work->dem->signals};
        const NadirNode node = {.operation = &coverage, .inputs = inputs, .input_count = 2};
        model.dem_coverage = nadir_build_node(work->build, node).node;
    }
    return nadir_arena_copy(arena, &model, sizeof model);
}

static void correct_band(const Work *work, const NadirDehazeModel *model, int index)
{
    static const NadirOperation on_flat_ground = {.name = "dehaze"};
    static const NadirOperation on_terrain = {.name = "dehaze-dem"};
    NadirBand *band = &work->image->bands[index];
    int index_in_date = 0;
    for (int i = 0; i < index; i++)
        index_in_date += model->solutions[i] == model->solutions[index];
    NadirSignal inputs[2] = {work->image->signals[index]};
    NadirNode node = {.operation = &on_flat_ground,
                      .inputs = inputs,
                      .input_count = 1,
                      .analysis = model->solutions[index],
                      NADIR_SETTINGS(index_in_date),
                      .encoding = NADIR_VALUES};
    if (work->dem != NULL) {
        node.operation = &on_terrain;
        inputs[node.input_count++] = *work->dem->signals;
        band->grid = NULL;
    }
    work->image->signals[index] = nadir_build_node(work->build, node);
    band->saturation = 0;
    band->has_nodata = TRUE;
    if (band->acquisition != NULL) {
        NadirAcquisition own = *band->acquisition;
        own.is_dehazed = TRUE;
        band->acquisition = nadir_arena_copy(work->build->arena, &own, sizeof own);
    }
}

const NadirImage *nadir_dehaze_model_build(NadirBuild *build, const NadirImage *input,
                                           GError **error)
{
    Work work = {.build = build,
                 .image = nadir_image_copy(build->arena, input),
                 .passbands = nadir_arena_alloc(build->arena, NadirPassband, input->band_count)};
    find_passbands(&work);
    if (!calibrate_bands(&work, error))
        return NULL;
    if (nadir_step_get(build->step, "dem") != NULL) {
        work.dem = nadir_build_dem(build, &input->grid, error);
        if (work.dem == NULL)
            return NULL;
    }
    const NadirDehazeModel *model = build->exact != NULL ? build->exact->detail : make_model(&work);
    if (model == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("No band is known to be of visible light or reflected infrared. “describe” "
                      "gives bands their wavelengths."));
        return NULL;
    }
    for (int i = 0; i < input->band_count; i++)
        if (model->solutions[i] != NULL)
            correct_band(&work, model, i);
    work.image->acquisition.is_dehazed = TRUE;
    build->detail = model;
    return work.image;
}
