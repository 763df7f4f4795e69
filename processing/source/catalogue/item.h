/* A STAC item, reduced to what it says of its scene and its rasters. STAC 1.0 and 1.1 are read, and
 * what is missing or of the wrong type counts as not stated. */
#pragma once

#include "base/json.h"
#include "raster/band.h"
#include "source/catalogue/area.h"

enum {
    NADIR_MAX_ASSETS = 256, /* of an item, that are rasters */
};

/* Strings are NULL, and numbers 0, where nothing is stated. */
typedef struct {
    const char *name, *common_name, *unit, *data_type;
    double wavelength_nm, fwhm_nm;
    NadirScale scale;
    double nodata; /* NaN if it is not stated */
} NadirAssetBand;

typedef struct {
    const char *key;
    const char *href;      /* a URL or an absolute path; NULL if it cannot be followed */
    const char *bucket;    /* of one that is only in S3, and needs a login; else NULL */
    gboolean is_visual;    /* a picture that was made from the bands */
    NadirAssetBand *bands; /* at least one */
    int band_count;        /* as stated, so it may be 0 */
    int width, height;
    double transform[6]; /* in GDAL's order */
    int epsg_code;
} NadirAsset;

typedef struct {
    const char *id;
    const char *collection; /* empty if it names none */
    const char *time;       /* YYYY-MM-DDThh:mm:ssZ, or NULL */
    const char *date;       /* YYYY-MM-DD, or NULL */
    gboolean spans_dates;   /* it has no single time, and that is its start */
    double cloud_percent;   /* or NaN */
    NadirArea area;         /* invalid if it is not stated */
    NadirFeature footprint; /* its outer rings in degrees, without values; it may have none */
    const char *thumbnail;  /* a URL, or NULL */

    const char *platform; /* in lower case and with dashes, as in landsat-8; or empty */
    const char *instrument;
    const char *correction;      /* Landsat's level, or NULL */
    double baseline;             /* Sentinel-2's, or NaN */
    const char *processing_time; /* or NULL */
    gboolean offset_is_removed;  /* Earth Search says that it has taken Sentinel-2's offset away */
    gboolean offset_is_doubtful; /* it says that it has not, which is sometimes untrue */
    double sun_elevation, sun_azimuth; /* or NaN */

    NadirAsset *assets; /* those that are rasters */
    int asset_count;
} NadirItem;

/* `base` is the URL or the absolute path of the document that holds it. The item lives in the
 * arena. One from a server, or with a link to itself on one, names no local file outside the
 * document's folder. */
NadirItem *nadir_item_parse(NadirArena *arena, JsonNode *object, const char *base, GError **error);

/* Makes the assets' links of an item from the URL `base` absolute, and drops the assets that are
 * local files, so that it means the same once it is saved. Gives whether anything has changed. */
gboolean nadir_item_anchor_links(JsonNode *object, const char *base);

/* From a "bbox", which may be NULL. The result may be invalid. */
NadirArea nadir_area_from_json(JsonNode *list);
