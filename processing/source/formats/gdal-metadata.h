/* What a TIFF says about its bands, in the XML of GDAL's metadata tag. An export writes all that
 * Nadir knows there, so it opens again as what it was. docs/files.md lists the items. */
#pragma once

#include "raster/image.h"
#include "source/formats/class-table.h"

typedef struct NadirGdalMetadata NadirGdalMetadata;

enum {
    NADIR_WHOLE_FILE = -1
};

/* It and its texts belong to the arena. */
NadirGdalMetadata *nadir_gdal_metadata_new(NadirArena *arena);

/* Adds all that GDAL knows of a GDALDatasetH. */
void nadir_gdal_metadata_take(NadirGdalMetadata *metadata, void *dataset);
/* Adds the items of the tag. XML that is broken is used as far as it goes. `xml` may be NULL. */
void nadir_gdal_metadata_parse(NadirGdalMetadata *metadata, const char *xml);

/* An item of a band, from 0, or of the whole file; NULL if there is none. A band's properties are
 * "@description", "@unittype", "@scale", "@offset", "@colorinterp" and "@nodata". */
const char *nadir_gdal_metadata_text(const NadirGdalMetadata *metadata, int band, const char *name);

/* What is known so far of a band's classes, to which a format may add. */
NadirClassTable *nadir_gdal_metadata_classes(const NadirGdalMetadata *metadata, int band);

/* Overrides what `image` says of its bands, their legends and its acquisition. */
void nadir_gdal_metadata_apply(const NadirGdalMetadata *metadata, NadirImage *image);

/* How an export was made. Either may be NULL. */
typedef struct {
    const char *recipe;
    const char *options; /* those of the command line that cut or round its values */
} NadirProvenance;

char *nadir_gdal_metadata_write(const NadirImage *image, NadirProvenance provenance);
