/* The decoded rows of a TIFF whose strips are too large to cache, such as one strip for the whole
 * image. A strip decodes only from its start, so each plane is decoded once into a temporary file
 * without a name, from which any thread can then read any rows. */
#pragma once

#include "core/arena.h"
#include "formats/tiff-handle.h"

typedef struct NadirTiffSpill NadirTiffSpill;

NadirTiffSpill *nadir_tiff_spill_new(NadirArena *arena, int plane_count, int height,
                                     size_t row_bytes);

/* `handle` is at the image's directory, and decodes the plane if no other has. */
gboolean nadir_tiff_spill_read(NadirTiffSpill *spill, NadirTiff *handle, int plane, int y,
                               int row_count, void *rows, GError **error);
