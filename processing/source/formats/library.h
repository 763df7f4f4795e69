/* Spectral libraries: ENVI .sli, USGS splib07 text, ASTER and ECOSTRESS text, the files of field
 * spectrometers, tables from a spreadsheet, and folders of any of these. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *name; /* never empty */
    int count;
    /* In the file's order, so they may fall or overlap. NULL if the file gives one value for each
     * band of a scene instead. Spectra on the same channels share one array. */
    const double *wavelengths_nm;
    const double *values;  /* NaN at gaps; percentages and scale factors are divided out */
    gboolean is_by_number; /* without wavelengths: the values are of the bands from 1 on, and may
                              end early */
} NadirSpectrum;

typedef struct {
    const NadirSpectrum *spectra;
    int count;        /* at least 1 */
    GPtrArray *files; /* every path that was read */
    GPtrArray *notes; /* warnings for the user */
} NadirLibrary;

/* The library lasts as long as the arena. */
const NadirLibrary *nadir_library_load(NadirArena *arena, const char *path, GError **error);

/* Whether a file or folder is meant as a library rather than a scene. It may still fail to load.
 * This reads a few small files at most. */
gboolean nadir_library_is_at(const char *path);

/* Whether a text is the table that the module `targets` writes. */
gboolean nadir_library_is_of_targets(const char *text);
