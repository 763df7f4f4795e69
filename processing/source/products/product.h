/* What a product should hold: from its metadata, or from what all of its kind have in common. */
#pragma once

#include "base/path.h"
#include "engine/sample.h"
#include "source/formats/mtl.h"
#include "source/products/sensors.h"

typedef struct {
    NadirBand band;        /* as it is delivered */
    const char *token;     /* a regular expression for its part of a name, such as B0?4 */
    const char *file_name; /* as the metadata gives it, or NULL */
    gboolean is_listed;    /* the metadata says that it is there */
    double gaps[2];        /* stored values that mean no data */
    int gap_count;

    const char *path; /* of the file or the variable that was found, or NULL */
    GRegex *pattern;  /* Private */
} NadirProductBand;

/* Sentinel-2 has added 1000 to its counts since baseline 04, and some archives take that away. */
typedef enum {
    NADIR_OFFSET_FIXED,   /* the product's scale is not in doubt */
    NADIR_OFFSET_STATED,  /* its metadata or its name says that it has the offset */
    NADIR_OFFSET_BY_DATE, /* it was taken after the offset came in */
    NADIR_OFFSET_REMOVED, /* its archive usually takes the offset away */
    NADIR_OFFSET_OPEN,    /* nothing tells */
} NadirOffsetRule;

typedef struct {
    NadirArena *arena;
    const char *format;
    const char *name; /* or NULL */
    const char *id;   /* the part of that which all its files' names have, or NULL */
    GPtrArray *files; /* of its metadata */
    NadirEvidence evidence;
    const char *note; /* what users should know of that, or NULL */

    NadirAcquisition acquisition;
    NadirGrid grid; /* of the whole scene as the metadata gives it; the rasters may be clipped */
    NadirSampleType type;     /* of its bands as they are delivered */
    gboolean is_cube;         /* all but the quality band are in one file, that of the first */
    gboolean is_full_range;   /* the highest number of an integer type is a reflectance of 1 */
    gboolean has_common_fill; /* 0 is no data only where a visible band has it too */
    NadirOffsetRule offset;
    NadirProductBand *bands;
    int band_count;
} NadirProduct;

/* Whether a file is named as some product's metadata. */
gboolean nadir_product_is_named(const char *path);
NadirProduct *nadir_product_load(NadirArena *arena, const char *path, GError **error);

/* For the makers. It has room for so many bands, and for a quality band. */
NadirProduct *nadir_product_new(NadirArena *arena, const char *format, int most_bands);
/* Adds counts without a calibration, with 0 for no data. */
NadirProductBand *nadir_product_add_band(NadirProduct *product, const NadirSensorBand *known);
NadirProductBand *nadir_product_add_quality(NadirProduct *product, const char *name,
                                            const char *token);
/* Counts in steps of 0.0001 have −9999 for no data, and 20000 where the sensor was full. */
void nadir_product_band_set_signed(NadirProductBand *entry);

/* Beside the others, on a grid of its own. */
static inline gboolean nadir_product_band_is_side(const NadirProductBand *entry)
{
    return entry->band.role == NADIR_ROLE_PAN || entry->band.role == NADIR_ROLE_QUALITY;
}
