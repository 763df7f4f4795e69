/* The geography of the simulated Landsat scene: a coast, rivers, farms, forests, mountains and a
 * few clouds. Any part of it can be made by itself. */
#pragma once

#include "base/rect.h"

typedef enum {
    NADIR_COVER_DEEP_WATER,
    NADIR_COVER_SHALLOWS,
    NADIR_COVER_FOREST,
    NADIR_COVER_GRASS,
    NADIR_COVER_SOIL,
    NADIR_COVER_ROCK,
    NADIR_COVER_SNOW,
    NADIR_COVER_CLOUD,
    NADIR_COVER_COUNT
} NadirCover;

typedef struct {
    uint64_t seed;
    int size; /* of the largest features, in pixels */
    float sea_level, snow_line, cloud_level;
    int is_later;
    float clearing; /* how far the farms have spread */
} NadirGeography;

typedef struct {
    float fractions[NADIR_COVER_COUNT]; /* with a sum of 1 */
    float illumination;                 /* 1 on level ground in the sun */
    float cooling_kelvin;
} NadirSurface;

NadirGeography nadir_geography_new(int width, int height, uint64_t seed, bool is_later);

/* The noise fields that nadir_geography_ground needs for an area, plane after plane. Free them with
 * g_free. */
float *nadir_geography_fields(const NadirGeography *country, NadirRect area);

/* `column` and `row` count from the area's corner, and are at least 1. */
NadirSurface nadir_geography_ground(const NadirGeography *country, const float *fields,
                                    NadirRect area, int column, int row);
