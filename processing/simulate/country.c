#include "simulate/country.h"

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
    FIELDS
};

enum {
    SURVEY = 48, /* samples along a side */
    LARGEST_FEATURE = 800,
};

/* Shares of the scene. Snow and cloud together stay under 2 %, so that they do not set the upper
 * end of a 2–98 % stretch and leave the land black. */
static const float sea_share = 0.17F, snow_share = 0.007F, cloud_share = 0.012F;

static float ramp(float value, float from, float to)
{
    return nadir_clamp((value - from) / (to - from), 0, 1);
}

static size_t count_pixels(NadirRect area)
{
    return (size_t)area.width * area.height;
}

float *nadir_country_fields(const NadirCountry *country, NadirRect area)
{
    static const struct {
        int divisor;
        float roughness;
    } shapes[SHADOW] = {{1, 0.50F}, {4, 0.52F}, {2, 0.42F}, {2, 0.78F}, {4, 0.55F}, {9, 0.62F}};
    size_t pixels = count_pixels(area);
    float *fields = g_new(float, pixels *FIELDS);
    for (int field = 0; field < FIELDS; field++) {
        int source = MIN(field, VAPOUR), shift = field == SHADOW ? 2 + country->size / 80 : 0;
        NadirFractal fractal = {
            nadir_hash(country->seed, source + (source == VAPOUR && country->is_later)),
            country->size / shapes[source].divisor, shapes[source].roughness, field == RIDGES};
        nadir_fractal_fill(fractal,
                           (NadirRect){area.x - shift, area.y - shift, area.width, area.height},
                           fields + field * pixels);
    }

    /* Mountains rise inland, and leave valleys to the rivers. */
    for (size_t at = 0; at < pixels; at++) {
        float *height = &fields[HEIGHT * pixels + at];
        float inland = *height - country->sea_level;
        float valley = ramp(fabsf(fields[RIVER * pixels + at]), 0.01F, 0.25F);
        float relief = ramp(inland, 0.05F, 0.6F) * valley * (2 - valley);
        *height = MIN(inland, 0.3F * inland) + relief * (0.5F + fields[RIDGES * pixels + at]);
    }
    return fields;
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The value of a field that is exceeded in `share` of the scene. */
static float find_level(const NadirCountry *country, int width, int height, int field, float share)
{
    float samples[SURVEY * SURVEY];
    for (int i = 0; i < SURVEY * SURVEY; i++) {
        NadirRect pixel = {i % SURVEY * width / SURVEY, i / SURVEY * height / SURVEY, 1, 1};
        g_autofree float *fields = nadir_country_fields(country, pixel);
        samples[i] = fields[field];
    }
    qsort(samples, G_N_ELEMENTS(samples), sizeof *samples, compare_floats);
    return samples[(int)((1 - share) * (SURVEY * SURVEY - 1))];
}

NadirCountry nadir_country_new(int width, int height, uint64_t seed, bool is_later)
{
    /* Features follow the size of a small scene, and levels come from a survey, so that each scene
     * has some of everything. Under a sea that covers all, heights are those of the plain field. */
    const float flood = 4;
    NadirCountry country = {seed, MIN(MIN(width, height) * 2 / 5, LARGEST_FEATURE), flood,
                            .is_later = is_later, .clearing = is_later ? 0.12F : 0};
    country.sea_level += find_level(&country, width, height, HEIGHT, 1 - sea_share);
    country.snow_line = find_level(&country, width, height, HEIGHT, snow_share);
    country.cloud_level = find_level(&country, width, height, VAPOUR, cloud_share);
    return country;
}

/* A number from 0 to 1 for the parcel that holds a pixel. Each district has its own grid. */
static float find_parcel(uint64_t seed, int x, int y)
{
    enum {
        DISTRICT = 110
    };
    int u = x + y / 3, v = y - x / 3 + (1 << 20);
    seed = nadir_hash(nadir_hash(seed, u / DISTRICT), v / DISTRICT);
    int row = v / (7 + (int)(seed % 13));
    return nadir_uniform_at(seed, (u + 5 * row) / (7 + (int)(seed >> 32 & 15)), row);
}

/* Lays a cover over `share` of the pixel. */
static void cover(NadirGround *ground, NadirCover kind, float share)
{
    for (int i = 0; i < NADIR_COVERS; i++)
        ground->shares[i] *= 1 - share;
    ground->shares[kind] += share;
}

NadirGround nadir_country_ground(const NadirCountry *country, const float *fields, NadirRect area,
                                 int column, int row)
{
    const float *here = fields + (size_t)row * area.width + column;
    size_t pixels = count_pixels(area);
    float height = here[HEIGHT * pixels], altitude = height / MAX(country->snow_line, 0.01F);
    float river = fabsf(here[RIVER * pixels]), vapour = here[VAPOUR * pixels];
    float wetness = here[MOISTURE * pixels] + 0.25F * ramp(river, 0.03F, 0);

    NadirGround ground = {.shares[NADIR_COVER_SOIL] = 1};
    cover(&ground, NADIR_COVER_GRASS, ramp(wetness, -0.55F, 0));
    cover(&ground, NADIR_COVER_FOREST, ramp(wetness + 0.8F * MIN(altitude, 0.3F), 0, 0.35F));

    float parcel = find_parcel(country->seed, area.x + column, area.y + row);
    if (here[FARMING * pixels] + country->clearing + 0.15F * parcel >
            0.3F * wetness + 1.5F * altitude - 0.1F &&
        river > 0.015F) {
        float crop = parcel * 64 - floorf(parcel * 64);
        cover(&ground, NADIR_COVER_GRASS, 0.85F);
        cover(&ground, crop < 0.55F ? NADIR_COVER_SOIL : NADIR_COVER_FOREST,
              1.6F * fabsf(crop - 0.55F));
    }
    cover(&ground, NADIR_COVER_ROCK, ramp(altitude - 0.3F * wetness, 0.5F, 0.95F));
    cover(&ground, NADIR_COVER_SNOW, ramp(altitude + 0.15F * wetness, 0.99F, 1.05F));

    float bank = 0.007F * ramp(altitude, 0.25F, 0) + 0.001F;
    float water = MAX(ramp(height, 0, -0.002F), ramp(river, bank, bank - 0.002F));
    cover(&ground, NADIR_COVER_SOIL, ramp(height, 0.003F, 0));
    cover(&ground, NADIR_COVER_SHALLOWS, water);
    cover(&ground, NADIR_COVER_DEEP_WATER,
          water * sqrtf(height > 0 ? 0.4F : ramp(height, 0, -0.12F)));
    float cloud = ramp(vapour - country->cloud_level, 0, 0.12F);
    cover(&ground, NADIR_COVER_CLOUD, cloud);

    /* The sun is in the north-west. */
    float slope = (height - here[HEIGHT * pixels - area.width - 1]) * (float)country->size / 22;
    float shade = 1 - 0.7F * ramp(here[SHADOW * pixels] - country->cloud_level, 0, 0.08F);
    float light = shade * (1 + 0.7F * slope / (0.7F + fabsf(slope)) * (1 - water));
    ground.light = light + (1 - light) * cloud;
    ground.chill_kelvin = (10 * MAX(altitude, 0) + 3 * (1 - light)) * (1 - cloud);
    return ground;
}
