/* Sorts the directories of a TIFF, and of the .ovr and .msk files that GDAL keeps beside it, into
 * bands, overviews and a mask. */
#pragma once

#include "source/formats/scene.h"
#include "source/formats/tiff-pixels.h"

typedef struct {
    GArray *bands;            /* of NadirSignal */
    const NadirSignal *masks; /* one for all bands, or one for each */
    int mask_count;
} NadirTiffSignals;

/* Opens a file for as long as the scene lasts, and adds it to the scene's files. */
NadirTiff *nadir_tiff_open_input(NadirScene *scene, const char *path, GError **error);

/* Leaves the handle at its first directory. The signals belong to the scene's arena. */
gboolean nadir_tiff_read_pages(NadirScene *scene, NadirTiff *handle, NadirNodata nodata,
                               NadirTiffSignals *signals, GError **error);
