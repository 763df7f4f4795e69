#include "modules/dehaze/solution.h"

#include "engine/analysis.h"
#include "methods/atmosphere/polynomial.h"

typedef struct {
    NadirDehazeProblem problem;
    NadirPassband passbands[];
} Settings;

/* `optics` has the band's at each height, `stride` apart. */
static NadirOpticsByHeight fit_heights(const double *heights_m, int count,
                                       const NadirOptics *optics, size_t stride)
{
    double paths[NADIR_HEIGHT_NODES] = {0};
    double transmittances[NADIR_HEIGHT_NODES] = {0};
    double albedos[NADIR_HEIGHT_NODES] = {0};
    for (int i = 0; i < count; i++) {
        paths[i] = optics[i * stride].path;
        transmittances[i] = optics[i * stride].transmittance;
        albedos[i] = optics[i * stride].spherical_albedo;
    }
    const NadirPolynomial path = nadir_polynomial_through(heights_m, paths, count);
    const NadirPolynomial transmittance =
        nadir_polynomial_through(heights_m, transmittances, count);
    const NadirPolynomial albedo = nadir_polynomial_through(heights_m, albedos, count);
    NadirOpticsByHeight band = {0};
    for (int i = 0; i < count; i++) {
        band.nodes_m[i] = (float)heights_m[i];
        band.coefficients[i] =
            (NadirPixelOptics){.path = (float)path.coefficients[i],
                               .transmittance = (float)transmittance.coefficients[i],
                               .spherical_albedo = (float)albedo.coefficients[i]};
    }
    return band;
}

static void solve_bands(NadirAtmosphere atmosphere, const NadirPassband *passbands, int count,
                        NadirOpticsByHeight *bands)
{
    double heights_m[NADIR_HEIGHT_NODES] = {atmosphere.height_m};
    int height_count = 1;
    if (isnan(atmosphere.height_m)) {
        height_count = NADIR_HEIGHT_NODES;
        nadir_chebyshev_nodes(NADIR_LOWEST_GROUND_M, NADIR_HIGHEST_GROUND_M, height_count,
                              heights_m);
    }
    g_autofree NadirOptics *optics = g_new0(NadirOptics, (size_t)height_count * count);
    for (int i = 0; i < height_count; i++) {
        atmosphere.height_m = heights_m[i];
        nadir_atmosphere_optics_of_bands(&atmosphere, passbands, count, &optics[(size_t)i * count]);
    }
    for (int band = 0; band < count; band++)
        bands[band] = fit_heights(heights_m, height_count, &optics[band], count);
}

/* `vegetation` may be NULL. */
static void find_aerosol(const NadirDehazeProblem *problem, const NadirDarkVegetation *vegetation,
                         NadirDehazeSolution *solution)
{
    NadirAtmosphere atmosphere = problem->atmosphere;
    if (vegetation != NULL) {
        solution->vegetation_share = vegetation->share;
        if (isnan(atmosphere.height_m))
            atmosphere.height_m =
                CLAMP(vegetation->height_m, NADIR_LOWEST_GROUND_M, NADIR_HIGHEST_GROUND_M);
    }
    solution->aerosol_source = NADIR_AEROSOL_GIVEN;
    if (isnan(atmosphere.aerosol))
        solution->aerosol_source =
            nadir_estimate_aerosol(&atmosphere, vegetation, &problem->blue, &problem->swir2);
    solution->aerosol = atmosphere.aerosol;
}

static GBytes *solve(const NadirNode *node, NadirRun *run, GError **error)
{
    const Settings *settings = node->settings;
    const int count = (int)((node->settings_size - sizeof *settings) / sizeof(NadirPassband));
    const size_t size = sizeof(NadirDehazeSolution) + count * sizeof(NadirOpticsByHeight);
    NadirDehazeSolution *solution = g_malloc0(size);
    find_aerosol(&settings->problem, nadir_run_result_of(run, node->analysis), solution);
    NadirAtmosphere atmosphere = settings->problem.atmosphere;
    atmosphere.aerosol = solution->aerosol;
    solve_bands(atmosphere, settings->passbands, count, solution->bands);
    return g_bytes_new_take(solution, size);
}

const NadirNode *nadir_dehaze_solution_node(NadirArena *arena, const NadirDehazeProblem *problem,
                                            const NadirPassband *passbands, int count,
                                            const NadirNode *vegetation, int step)
{
    static const NadirOperation operation = {
        .name = "radiative-transfer", .analyse = solve, .is_estimate = TRUE};
    const size_t size = sizeof(Settings) + count * sizeof *passbands;
    g_autofree Settings *settings = g_malloc(size);
    settings->problem = *problem;
    memcpy(settings->passbands, passbands, count * sizeof *passbands);
    return nadir_node_new(arena, &(NadirNode){.operation = &operation,
                                              .analysis = vegetation,
                                              .settings = settings,
                                              .settings_size = size,
                                              .width = 1,
                                              .height = 1,
                                              .step = step});
}

const NadirDehazeProblem *nadir_dehaze_problem_of(const NadirNode *solution)
{
    return &((const Settings *)solution->settings)->problem;
}
