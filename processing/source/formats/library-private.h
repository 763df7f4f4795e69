/* What the readers of spectral libraries share. */
#pragma once

#include "source/formats/library.h"

typedef struct {
    NadirArena *arena;
    GArray *spectra;
    GPtrArray *files, *notes;
    GHashTable *channels; /* by folder, the wavelength records of USGS that lie in it */
} NadirLibraryReader;

/* Takes `values`, which belong to the arena, and divides them by `scale`. A spectrum that is all
 * gaps is left out. */
void nadir_library_add(NadirLibraryReader *reader, const char *name, const double *wavelengths_nm,
                       double *values, int count, double scale);

/* Whether USGS's title is that of a record about channels, or of error bars. */
gboolean nadir_library_is_auxiliary(const char *title);

gboolean nadir_library_read_text(NadirLibraryReader *reader, const char *path, GError **error);

gboolean nadir_library_is_of_targets(const char *text);
gboolean nadir_library_read_targets(NadirLibraryReader *reader, const char *text, const char *path,
                                    GError **error);
