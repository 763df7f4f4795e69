#include "simulate/geography.h"

#include "base/hash.h"
#include "simulate/noise.h"

#include <glib.h>
#include <stdlib.h>

enum {
    HEIGHT,
    RIDGES,
    RIVER, /* rivers follow its zeros */
    MOISTURE,
    FARMING,
    VAPOUR,
    SHADOW, /* the vapour that lies towards the sun */
    FIELD_COUNT
};

enum {
    SAMPLES_PER_SIDE = 48, /* samples along a side */
    LARGEST_FEATURE = 800,
};

/* Fractions of the scene. Snow and cloud together stay under 2 %, so that they do not set the upper
 * end of a 2–98 % stretch and leave the land black. */
static const float sea_fraction = 0.17F;
static const float snow_fraction = 0.007F;
static const float cloud_fraction = 0.012F;

static float ramp(float value, float from, float to)
{
    return nadir_clamp((value - from) / (to - from), 0, 1);
}

static size_t count_pixels(NadirRect area)
{
    return (size_t)area.width * area.height;
}

float *nadir_geography_fields(const NadirGeography *country, NadirRect area)
{
    static const struct {
        int divisor;
        float roughness;
    } fractals[SHADOW] = {{1, 0.50F}, {4, 0.52F}, {2, 0.42F}, {2, 0.78F}, {4, 0.55F}, {9, 0.62F}};
    size_t pixels = count_pixels(area);
    float *fields = g_new(float, pixels *FIELD_COUNT);
    for (int field = 0; field < FIELD_COUNT; field++) {
        /* The shadow is the vapour, shifted away from the sun. */
        int source = MIN(field, VAPOUR);
        int shift = field == SHADOW ? 2 + country->size / 80 : 0;
        /* The later date has other clouds over the same ground. */
        int seed_index = source == VAPOUR && country->is_later ? source + 1 : source;
        NadirFractal fractal = {.seed = nadir_hash(country->seed, seed_index),
                                .size = country->size / fractals[source].divisor,
                                .roughness = fractals[source].roughness,
                                .has_ridges = field == RIDGES};
        nadir_fractal_fill(fractal,
                           (NadirRect){area.x - shift, area.y - shift, area.width, area.height},
                           fields + field * pixels);
    }

    /* Mountains rise inland, and leave valleys to the rivers. */
    for (size_t pixel = 0; pixel < pixels; pixel++) {
        float *height = &fields[HEIGHT * pixels + pixel];
        float inland = *height - country->sea_level;
        float valley = ramp(fabsf(fields[RIVER * pixels + pixel]), 0.01F, 0.25F);
        float relief = ramp(inland, 0.05F, 0.6F) * valley * (2 - valley);
        *height = MIN(inland, 0.3F * inland) + relief * (0.5F + fields[RIDGES * pixels + pixel]);
    }
    return fields;
}

static int compare_floats(const void *a, const void *b)
{
    const float first = *(const float *)a;
    const float second = *(const float *)b;
    return (first > second) - (first < second);
}

/* The value of a field that is exceeded in `fraction` of the scene. */
static float find_upper_quantile(const NadirGeography *country, int width, int height, int field,
                                 float fraction)
{
    float samples[SAMPLES_PER_SIDE * SAMPLES_PER_SIDE];
    for (int i = 0; i < SAMPLES_PER_SIDE * SAMPLES_PER_SIDE; i++) {
        NadirRect pixel = {i % SAMPLES_PER_SIDE * width / SAMPLES_PER_SIDE,
                           i / SAMPLES_PER_SIDE * height / SAMPLES_PER_SIDE, 1, 1};
        g_autofree float *fields = nadir_geography_fields(country, pixel);
        samples[i] = fields[field];
    }
    qsort(samples, G_N_ELEMENTS(samples), sizeof *samples, compare_floats);
    return samples[(int)((1 - fraction) * (SAMPLES_PER_SIDE * SAMPLES_PER_SIDE - 1))];
}

NadirGeography nadir_geography_new(int width, int height, uint64_t seed, bool is_later)
{
    /* Features follow the size of a small scene, and levels come from a sample grid, so that each
     * scene has some of everything. Under a sea that covers all, heights are those of the plain
     * field. */
    const float flood = 4;
    NadirGeography country = {.seed = seed,
                              .size = MIN(MIN(width, height) * 2 / 5, LARGEST_FEATURE),
                              .sea_level = flood,
                              .is_later = is_later,
                              .clearing = is_later ? 0.12F : 0};
    country.sea_level += find_upper_quantile(&country, width, height, HEIGHT, 1 - sea_fraction);
    country.snow_line = find_upper_quantile(&country, width, height, HEIGHT, snow_fraction);
    country.cloud_level = find_upper_quantile(&country, width, height, VAPOUR, cloud_fraction);
    return country;
}

/* A number from 0 to 1 for the parcel that holds a pixel. Each district has its own grid. */
static float find_parcel(uint64_t seed, int x, int y)
{
    enum {
        DISTRICT = 110
    };
    /* The axes are turned, and the offset keeps v positive. */
    int u = x + y / 3;
    int v = y - x / 3 + (1 << 20);
    seed = nadir_hash(nadir_hash(seed, u / DISTRICT), v / DISTRICT);
    int row = v / (7 + (int)(seed % 13));
    return nadir_uniform_at(seed, (u + 5 * row) / (7 + (int)(seed >> 32 & 15)), row);
}

/* Lays a cover over `fraction` of the pixel. */
static void add_cover(NadirSurface *surface, NadirCover kind, float fraction)
{
    for (int i = 0; i < NADIR_COVER_COUNT; i++)
        surface->fractions[i] *= 1 - fraction;
    surface->fractions[kind] += fraction;
}

NadirSurface nadir_geography_ground(const NadirGeography *country, const float *fields,
                                    NadirRect area, int column, int row)
{
    const float *here = fields + (size_t)row * area.width + column;
    size_t pixels = count_pixels(area);
    float height = here[HEIGHT * pixels];
    float altitude = height / MAX(country->snow_line, 0.01F);
    float river = fabsf(here[RIVER * pixels]);
    float vapour = here[VAPOUR * pixels];
    float wetness = here[MOISTURE * pixels] + 0.25F * ramp(river, 0.03F, 0);

    NadirSurface surface = {.fractions[NADIR_COVER_SOIL] = 1};
    add_cover(&surface, NADIR_COVER_GRASS, ramp(wetness, -0.55F, 0));
    add_cover(&surface, NADIR_COVER_FOREST, ramp(wetness + 0.8F * MIN(altitude, 0.3F), 0, 0.35F));

    float parcel = find_parcel(country->seed, area.x + column, area.y + row);
    float farming = here[FARMING * pixels] + country->clearing + 0.15F * parcel;
    if (farming > 0.3F * wetness + 1.5F * altitude - 0.1F && river > 0.015F) {
        float crop = parcel * 64 - floorf(parcel * 64);
        add_cover(&surface, NADIR_COVER_GRASS, 0.85F);
        add_cover(&surface, crop < 0.55F ? NADIR_COVER_SOIL : NADIR_COVER_FOREST,
                  1.6F * fabsf(crop - 0.55F));
    }
    add_cover(&surface, NADIR_COVER_ROCK, ramp(altitude - 0.3F * wetness, 0.5F, 0.95F));
    add_cover(&surface, NADIR_COVER_SNOW, ramp(altitude + 0.15F * wetness, 0.99F, 1.05F));

    float bank = 0.007F * ramp(altitude, 0.25F, 0) + 0.001F;
    float water = MAX(ramp(height, 0, -0.002F), ramp(river, bank, bank - 0.002F));
    add_cover(&surface, NADIR_COVER_SOIL, ramp(height, 0.003F, 0));
    add_cover(&surface, NADIR_COVER_SHALLOWS, water);
    add_cover(&surface, NADIR_COVER_DEEP_WATER,
              water * sqrtf(height > 0 ? 0.4F : ramp(height, 0, -0.12F)));
    float cloud = ramp(vapour - country->cloud_level, 0, 0.12F);
    add_cover(&surface, NADIR_COVER_CLOUD, cloud);

    /* The sun is in the north-west. */
    float slope = (height - here[HEIGHT * pixels - area.width - 1]) * (float)country->size / 22;
    float shade = 1 - 0.7F * ramp(here[SHADOW * pixels] - country->cloud_level, 0, 0.08F);
    float illumination = shade * (1 + 0.7F * slope / (0.7F + fabsf(slope)) * (1 - water));
    surface.illumination = illumination + (1 - illumination) * cloud;
    surface.cooling_kelvin = (10 * MAX(altitude, 0) + 3 * (1 - illumination)) * (1 - cloud);
    return surface;
}
