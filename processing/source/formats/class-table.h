/* Gathers what a file says of a band's classes, from its palette, category names, attribute table
 * and CF flags, and makes a legend of it. A table and its legend belong to the arena. */
#pragma once

#include "raster/image.h"

typedef struct NadirClassTable NadirClassTable;

NadirClassTable *nadir_class_table_new(NadirArena *arena);

/* The first name and the first colour that a code is given count. An empty name is none. */
void nadir_class_table_set_name(NadirClassTable *table, int code, const char *name);
void nadir_class_table_set_colour(NadirClassTable *table, int code, guint32 rgb);
/* Passes over the black entries with which palettes of 16 bits are padded. */
void nadir_class_table_set_palette_entry(NadirClassTable *table, int code, guint32 rgb);

/* CF's flag_values and flag_meanings. */
typedef struct {
    const char *values, *meanings;
    double valid_maximum;      /* flags above it mark gaps among measurements, and are no classes */
    gboolean is_unsigned_byte; /* classic netCDF has only signed bytes, also in attributes */
} NadirFlags;

void nadir_class_table_add_flags(NadirClassTable *table, const NadirFlags *flags);

/* Adds the category names, the palette and the attribute table of a GDALRasterBandH. */
void nadir_class_table_take(NadirClassTable *table, void *band);
/* Adds the rows of ArcGIS's FILE.vat.dbf, if they name classes. GDAL must be loaded. */
void nadir_class_table_read_dbf(NadirClassTable *table, const char *gdal_path);

/* If any code has a name, the named ones are the classes. NULL if there are none that samples of
 * `type` can hold. `background` is a code, or NaN. */
const NadirLegend *nadir_class_table_legend(const NadirClassTable *table, NadirSampleType type,
                                            double background);

/* The comment in a sidecar that Nadir need not load GDAL for. GDAL drops it when it edits the file.
 */
#define NADIR_REDUNDANT_SIDECAR                                                                    \
    "<!-- While this comment is here, Nadir reads the classes from the TIFF itself. -->"
