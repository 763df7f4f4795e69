/* The kinds of product that are known by their names alone, and what each has in common. Only
 * families.c reads these tables. */
#pragma once

#include "source/products/product.h"

typedef enum {
    NADIR_LAYOUT_LANDSAT_LEVEL_1, /* counts of all bands */
    NADIR_LAYOUT_LANDSAT_LEVEL_2, /* the bands of Level 2 */
    NADIR_LAYOUT_SIGNED,          /* all bands but the panchromatic one, with −9999 for no data */
    NADIR_LAYOUT_UNSIGNED,        /* the same bands, with 0 for no data */
    NADIR_LAYOUT_FULL_RANGE, /* the same bands, with a reflectance of 1 as the type's highest number
                              */
    NADIR_LAYOUT_ONE_FILE,   /* all bands in a file whose token is the family's `prefix` */
    NADIR_LAYOUT_HYPERION,
} NadirFamilyLayout;

typedef struct {
    /* A regular expression with the groups `id`, `date`, `level`, and for Landsat `instrument` and
     * `satellite`, as far as the names have them. */
    const char *pattern;
    const char *format;
    const char *sensor; /* NULL if the groups tell */
    const char *level;
    NadirFamilyLayout layout;
    NadirScale reflectance, kelvin, radiance;
    NadirOffsetRule offset; /* of Sentinel-2 */
    const char *note;       /* for users, still to be translated */
    const char *quality, *quality_token;
    const char *prefix, *thermal_prefix; /* of the bands' tokens */
    gboolean has_asset_names;            /* its files may be called red, nir and so on */
    gboolean needs_fine_pixels;          /* of 10 or 20 m, which no Landsat has */
} NadirFamily;

enum {
    NADIR_MAX_FAMILIES = 64
};

/* Each ends with a row without a pattern, and the first row that matches counts. */
extern const NadirFamily nadir_families_by_file[NADIR_MAX_FAMILIES];
extern const NadirFamily nadir_families_by_bands[];

/* Patterns with the group `id`, for files that belong to a scene but do not tell its family. It
 * ends with NULL. */
extern const char *const nadir_other_id_patterns[];
