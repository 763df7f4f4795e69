/* The rows of a TIFF whose tiles or strips are too large to hold, such as one strip for the whole
 * image, or tiles of hundreds of bands. Such a chunk decodes only from its start. So each is
 * decoded once, row by row, into a temporary file, from which any thread can then read any row. */
#pragma once

#include "base/arena.h"
#include "base/rect.h"
#include "source/formats/tiff-handle.h"

typedef struct NadirTiffSpill NadirTiffSpill;

/* For the handle's present directory. `chunk` is the first tile or strip. */
NadirTiffSpill *nadir_tiff_spill_new(NadirArena *arena, TIFF *tiff, NadirRect chunk,
                                     size_t row_bytes);

/* Reads the row of tile or strip `index` that begins at (x, y) of the image. `handle` is at the
 * image's directory, and decodes the chunk if no other has. */
gboolean nadir_tiff_spill_read(NadirTiffSpill *spill, NadirTiff *handle, guint32 index, int x,
                               int y, void *row, GError **error);
