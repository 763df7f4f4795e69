/* A libtiff handle on a file that other handles share, each with a position of its own. So a file
 * needs one descriptor however many threads read it. A handle serves one thread at a time. */
#pragma once

#include "source/location.h"

#include <tiffio.h>

typedef struct {
    TIFF *tiff;
    const char *path;          /* borrowed, for messages */
    const NadirLocation *file; /* borrowed; NULL for one of Nadir's own making */
    int descriptor;            /* of that; borrowed */
    GError *failure;           /* of reading the file */
    gint64 position;
    char complaint[200]; /* the first since the handle last failed */
    gboolean saw_damage; /* in pixels that libtiff gave all the same */
    void *map;           /* of the whole file, if the mode has an M */
    size_t map_size;

    /* If not 0, libtiff takes this for the end of the file, and its writes only move it on. */
    gint64 pretended_end;
} NadirTiff;

NadirTiff *nadir_tiff_open(const char *path, int descriptor, const char *mode, GError **error);
NadirTiff *nadir_tiff_open_file(const NadirLocation *file, GError **error);
void nadir_tiff_close(NadirTiff *handle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirTiff, nadir_tiff_close)

/* Sets an error of the form "FILE: WHAT (libtiff's complaint)." and gives FALSE. */
gboolean nadir_tiff_fail(NadirTiff *handle, const char *what, GError **error);
/* The same, for pixels that cannot be decoded. */
gboolean nadir_tiff_fail_at(NadirTiff *handle, int x, int y, GError **error);

/* A 16-bit tag, or its default, or `fallback`. */
int nadir_tiff_short(TIFF *tiff, guint32 tag, int fallback);
/* PREDICTOR_NONE also for a codec that has none. */
int nadir_tiff_predictor(TIFF *tiff);
/* A tag of GeoTIFF with any number of items. */
const void *nadir_tiff_array(TIFF *tiff, guint32 tag, int *count);
/* A text tag, or NULL. */
const char *nadir_tiff_text(TIFF *tiff, guint32 tag);
