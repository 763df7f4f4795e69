/* What a Landsat product should hold, from its metadata and from what is known of its sensor. */
#pragma once

#include "core/arena.h"
#include "core/band.h"
#include "core/grid.h"
#include "formats/mtl.h"

typedef enum {
    NADIR_LANDSAT_BAND,
    NADIR_LANDSAT_PANCHROMATIC,
    NADIR_LANDSAT_QUALITY,
} NadirLandsatKind;

typedef struct {
    NadirBand band;
    NadirLandsatKind kind;
    const char *file_name; /* as the metadata gives it, or NULL */
    const char *suffixes;  /* a regular expression for the end of a renamed file's name */
    const char *path;      /* of the file that was found, or NULL */
} NadirLandsatBand;

enum {
    NADIR_LANDSAT_MOST_BANDS = 12
};

typedef struct {
    const char *id; /* or NULL */
    gboolean is_level_2;
    NadirAcquisition acquisition;
    NadirGrid grid; /* of the whole scene as the metadata gives it; the rasters may be clipped */
    NadirLandsatBand bands[NADIR_LANDSAT_MOST_BANDS];
    int band_count;
} NadirLandsatProduct;

/* `path` names the metadata in errors. */
NadirLandsatProduct *nadir_landsat_product_new(NadirArena *arena, const NadirMtl *mtl,
                                               const char *path, GError **error);

/* The USGS identifier with which a file's name begins, in capitals, or NULL. */
char *nadir_landsat_id(const char *file_name);

/* The metadata that a file's name implies, for a product that has lost its MTL file; NULL if the
 * name does not tell the sensor. Landsat 5 TM and Level 2 get their standard gains. */
NadirMtl *nadir_landsat_imply_metadata(const char *file_name);
