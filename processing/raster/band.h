/* What a band's values mean. These are plain values; their strings and legends are static, or
 * borrowed from the scene or graph that made them. */
#pragma once

#include "engine/transfer.h"
#include "raster/grid.h"

typedef enum {
    NADIR_ROLE_NONE,
    NADIR_ROLE_BLUE,
    NADIR_ROLE_GREEN,
    NADIR_ROLE_RED,
    NADIR_ROLE_NIR,
    NADIR_ROLE_SWIR1,
    NADIR_ROLE_SWIR2,
    NADIR_ROLE_THERMAL,
    NADIR_ROLE_COASTAL,
    NADIR_ROLE_RED_EDGE,
    NADIR_ROLE_CIRRUS,
    NADIR_ROLE_PAN,
    NADIR_ROLE_QUALITY,
    NADIR_ROLE_COUNT
} NadirRole;

typedef enum {
    NADIR_QUANTITY_UNKNOWN, /* taken as it is by modules that want reflectance or kelvin */
    NADIR_QUANTITY_COUNTS,
    NADIR_QUANTITY_RADIANCE,
    NADIR_QUANTITY_REFLECTANCE,
    NADIR_QUANTITY_KELVIN,
    NADIR_QUANTITY_INDEX,
    NADIR_QUANTITY_CLASSES,
    NADIR_QUANTITY_COUNT
} NadirQuantity;

/* What a conclusion about a band rests on, from the weakest to the strongest. */
typedef enum {
    NADIR_EVIDENCE_NONE,
    NADIR_EVIDENCE_NAME,    /* of its file, or its own */
    NADIR_EVIDENCE_PIXELS,  /* a sample of them, where they do not fit the product */
    NADIR_EVIDENCE_PRODUCT, /* the metadata beside it */
    NADIR_EVIDENCE_FILE,    /* its own metadata */
    NADIR_EVIDENCE_USER,
    NADIR_EVIDENCE_COUNT
} NadirEvidence;

typedef struct {
    int code;
    const char *name; /* in English, as exports carry it; the window translates it */
    guint32 rgb;
    gboolean is_background; /* left transparent over imagery */
    gboolean is_untested;   /* it was not looked for, so that none of it proves nothing */
} NadirClass;

typedef struct {
    const NadirClass *classes;
    int count;
    const int *original_codes; /* by code, in the index of a wide map (class-map.h); else NULL */
} NadirLegend;

/* value × gain + offset. A gain of 0 means that the scale is not known. */
typedef struct {
    double gain, offset;
} NadirScale;

/* The conversions from a band's present values to physical ones. Zero means not known. */
typedef struct {
    NadirScale radiance;
    NadirScale reflectance;  /* before the sun correction */
    NadirScale product;      /* a scale that is only storage, until raster/packing.h applies it */
    double solar_irradiance; /* ESUN, W/(m² µm) */
    double k1, k2;
} NadirCalibration;

/* How an unpacked band was stored; zero for any other. See raster/packing.h. */
typedef struct {
    /* The band's own fields before it was unpacked. The scale is `calibration.product`. */
    NadirCalibration calibration;
    NadirQuantity quantity;
    const char *unit;
    double saturation;

    NadirTransfer stored_transfer, unpacked_transfer; /* of its signal, before and after */
    gboolean stores_floats;
} NadirPacking;

/* When and by what a scene was taken. Unknown strings are NULL, and unknown numbers NaN. */
typedef struct {
    const char *spacecraft, *sensor, *level;
    const char *date;    /* YYYY-MM-DD */
    const char *time;    /* the same with the time of day, in UTC and as in ISO 8601 */
    const char *version; /* of its processing: a later one sorts after an earlier */
    double sun_elevation, sun_azimuth; /* degrees */
    double earth_sun_distance;         /* astronomical units */
    gboolean is_simulated, is_dehazed;
    NadirEvidence evidence; /* for the date, or without one for the sensor */
} NadirAcquisition;

typedef struct {
    const char *name;
    const char *unit; /* "" if it has none */
    NadirRole role;
    NadirQuantity quantity;
    double wavelength_nm;   /* 0 if not known */
    double fwhm_nm;         /* the band's width at half its peak response; 0 if not known */
    gboolean is_bad;        /* marked as unusable by the producer, as in ENVI's `bbl` */
    gboolean is_standalone; /* it makes no colour picture with its neighbours */
    NadirCalibration calibration;
    NadirPacking packing;
    const NadirLegend *legend; /* of a class map */
    gboolean has_nodata;       /* whether any pixel can be missing */
    double nodata;             /* the value that the source stores for it, or NaN */
    const NadirGrid *grid;     /* if its pixels are coarser than the image's, and repeated to fit */
    const NadirAcquisition *acquisition; /* if that is not the image's */
    const char *alias;                   /* another name that it answers to, or NULL */
    const char *colour; /* GDAL's colour interpretation, such as "Red"; NULL for grey */
    double saturation;  /* the value at which the sensor saturates; 0 if not known */
    NadirEvidence role_evidence, value_evidence;
} NadirBand;

NadirAcquisition nadir_acquisition_unknown(void);
/* Whether it holds surface reflectance: atmospherically corrected, as at Level 2. */
gboolean nadir_acquisition_is_surface_reflectance(const NadirAcquisition *acquisition);

/* The words of the command line and of files. A role of NONE has the name NULL. */
const char *nadir_role_name(NadirRole role);
NadirRole nadir_role_from_name(const char *name);
const char *nadir_quantity_name(NadirQuantity quantity);
NadirQuantity nadir_quantity_from_name(const char *name);

const char *nadir_evidence_name(NadirEvidence evidence); /* NULL for NONE */

/* Translated, for use inside a sentence. */
const char *nadir_role_title(NadirRole role);
const char *nadir_evidence_title(NadirEvidence evidence);

/* By its name or its alias, in any letter case. */
gboolean nadir_band_is_called(const NadirBand *band, const char *word);
/* The first known of its product, reflectance and radiance scales, or one with a gain of 0.
 * `quantity` is set to what that scale gives. */
NadirScale nadir_band_scale(const NadirBand *band, NadirQuantity *quantity);
/* Moves the level of saturation along with the values. */
void nadir_band_rescale_saturation(NadirBand *band, NadirScale scale);

/* Sets the quantity with its unit, and forgets how the earlier values were calibrated and packed.
 */
void nadir_band_set_quantity(NadirBand *band, NadirQuantity quantity);
NadirBand nadir_band_derived(const char *name, NadirQuantity quantity);
gboolean nadir_band_is_thermal(const NadirBand *band);
/* Whether it shows sunlight on the ground, and not heat, cirrus or codes. */
gboolean nadir_band_is_reflective(const NadirBand *band);

const NadirClass *nadir_legend_find(const NadirLegend *legend, int code);
/* The code that users know a pixel's class by. Tables and files give this one. */
int nadir_legend_original_code(const NadirLegend *legend, int code);

/* The day of a date that begins YYYY-MM-DD, counted from 1970, or NaN. `date` may be NULL. */
double nadir_date_to_days(const char *date);
