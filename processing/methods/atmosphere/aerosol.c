#include "methods/atmosphere/aerosol.h"

#include "methods/statistics/quantile.h"
#include "methods/statistics/regression.h"

static const double blue_per_swir2 = 0.33;

/* Fewer pixels than this are more likely shadows or noise than a canopy. */
static const double least_share = 0.001;

static const double typical_aerosol = 0.1;
static const double least_aerosol = 0.01;
static const double most_aerosol = 2;

enum {
    SAMPLED_PIXELS = 1 << 18,
    SAMPLE_SIDE = 32,
    ITERATIONS = 8,
};

static gboolean is_dark_vegetation(const float *pixel)
{
    const float red = pixel[NADIR_VEGETATION_RED];
    const float nir = pixel[NADIR_VEGETATION_NIR];
    const float swir2 = pixel[NADIR_VEGETATION_SWIR2];
    return red > 0 && nir - red > 0.5F * (nir + red) && swir2 >= 0.015F && swir2 <= 0.12F;
}

/* It takes medians, so that thin cloud over a part of the vegetation does not count. */
static NadirDarkVegetation summarise(const float *values, int input_count, size_t length)
{
    g_autofree float *excess_blues = g_new(float, length);
    g_autofree float *swirs = g_new(float, length);
    g_autofree float *heights = g_new(float, length);
    size_t valid = 0;
    size_t dark = 0;
    for (size_t i = 0; i < length; i++) {
        float pixel[NADIR_VEGETATION_INPUTS] = {0};
        float sum = 0;
        for (int input = 0; input < input_count; input++) {
            pixel[input] = values[input * length + i];
            sum += pixel[input];
        }
        if (!isfinite(sum))
            continue;
        valid++;
        if (!is_dark_vegetation(pixel))
            continue;
        swirs[dark] = pixel[NADIR_VEGETATION_SWIR2];
        excess_blues[dark] = pixel[NADIR_VEGETATION_BLUE] - (float)blue_per_swir2 * swirs[dark];
        heights[dark] = pixel[NADIR_VEGETATION_HEIGHT];
        dark++;
    }
    if (dark == 0 || (double)dark < least_share * (double)valid)
        return (NadirDarkVegetation){0};
    const double swir2 = nadir_quantile_of(swirs, dark, 0.5);
    return (NadirDarkVegetation){.share = (double)dark / (double)valid,
                                 .blue = nadir_quantile_of(excess_blues, dark, 0.5) +
                                         blue_per_swir2 * swir2,
                                 .swir2 = swir2,
                                 .height_m = nadir_quantile_of(heights, dark, 0.5)};
}

static GBytes *analyse(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirSampling sampling = {
        .area = nadir_node_bounds(node), .max_pixels = SAMPLED_PIXELS, .side = SAMPLE_SIDE};
    size_t length;
    g_autofree float *values =
        nadir_sample_evenly(run, node->inputs, node->input_count, sampling, &length, error);
    if (values == NULL)
        return NULL;
    const NadirDarkVegetation vegetation = summarise(values, node->input_count, length);
    return g_bytes_new(&vegetation, sizeof vegetation);
}

const NadirNode *nadir_dark_vegetation_node(NadirArena *arena, const NadirSignal *inputs, int count,
                                            int step)
{
    static const NadirOperation operation = {.name = "dark-vegetation", .analyse = analyse};
    return nadir_node_new(
        arena, &(NadirNode){
                   .operation = &operation, .inputs = inputs, .input_count = count, .step = step});
}

typedef struct {
    NadirAtmosphere atmosphere;
    const NadirDarkVegetation *vegetation;
    const NadirPassband *blue, *swir2;
} Problem;

/* By how much the vegetation would look bluer under that aerosol than it does. */
static double excess_of_blue(Problem problem, double aerosol)
{
    problem.atmosphere.aerosol = aerosol;
    const NadirOptics swir2 = nadir_atmosphere_optics(&problem.atmosphere, problem.swir2);
    const NadirOptics blue = nadir_atmosphere_optics(&problem.atmosphere, problem.blue);
    /* Such dark ground reflects next to nothing a second time. */
    const double ground =
        blue_per_swir2 * (problem.vegetation->swir2 - swir2.path) / swir2.transmittance;
    return blue.path + blue.transmittance * ground / (1 - blue.spherical_albedo * ground) -
           problem.vegetation->blue;
}

/* The method of false position, which suits a function that is nearly linear. */
static NadirAerosolSource find_root(Problem problem, double *aerosol)
{
    double low = least_aerosol;
    double high = most_aerosol;
    double low_excess = excess_of_blue(problem, low);
    if (low_excess >= 0) {
        *aerosol = low;
        return NADIR_AEROSOL_LOWER_LIMIT;
    }
    double high_excess = excess_of_blue(problem, high);
    if (high_excess <= 0) {
        *aerosol = high;
        return NADIR_AEROSOL_UPPER_LIMIT;
    }
    for (int i = 0; i < ITERATIONS; i++) {
        *aerosol = low + (high - low) * low_excess / (low_excess - high_excess);
        const double excess = excess_of_blue(problem, *aerosol);
        if (excess < 0) {
            low = *aerosol;
            low_excess = excess;
        } else {
            high = *aerosol;
            high_excess = excess;
        }
    }
    return NADIR_AEROSOL_MEASURED;
}

NadirAerosolSource nadir_estimate_aerosol(NadirAtmosphere *atmosphere,
                                          const NadirDarkVegetation *vegetation,
                                          const NadirPassband *blue, const NadirPassband *swir2)
{
    if (vegetation == NULL || vegetation->share == 0) {
        atmosphere->aerosol = typical_aerosol;
        return NADIR_AEROSOL_ASSUMED;
    }
    const Problem problem = {
        .atmosphere = *atmosphere, .vegetation = vegetation, .blue = blue, .swir2 = swir2};
    return find_root(problem, &atmosphere->aerosol);
}
