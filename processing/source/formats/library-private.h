/* What the readers of spectral libraries share. */
#pragma once

#include "source/formats/library.h"
#include "source/formats/table.h"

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
gboolean nadir_library_read_asd(NadirLibraryReader *reader, const char *path, GError **error);

/* What the heading of a column of wavelengths, or of band numbers, says. */
#define NADIR_WAVELENGTH_HEADING                                                                   \
    "wave.?(len|num)|lambda|λ|longitud de onda|длина "                                       \
    "волны|^\\W*(wl|wvl|wave|nm|[uµμ]m|microns?|nanomet[er]+s?|micromet[er]+s?)($|[^a-z])"
#define NADIR_BAND_HEADING "^(band|channel)s?[\\W_]*(name|number|no\\.?|index)?$"
/* What a title says if all the values under it are percentages. */
#define NADIR_PERCENT_TITLE "(reflect|transmit|unit)[a-z.]*[ :=([]*(in )?(%|per ?cent)"

/* Whether a heading has percent as its unit. That of “50% cover” has not. */
gboolean nadir_library_is_in_percent(const char *heading);

/* Tables with a column for each spectrum, and with a row for each. */
gboolean nadir_library_read_columns(NadirLibraryReader *reader, const NadirTable *table,
                                    const char *path, GError **error);
gboolean nadir_library_is_of_rows(const char *text);
gboolean nadir_library_read_rows(NadirLibraryReader *reader, const char *text, const char *path,
                                 GError **error);

/* Converts in place to nanometres. `unit` is free text, or NULL. */
gboolean nadir_library_convert_wavelengths(double *wavelengths, int count, const char *unit,
                                           const char *path, GError **error);

/* The table that `targets` writes. */

gboolean nadir_library_read_targets(NadirLibraryReader *reader, const char *text, const char *path,
                                    GError **error);
