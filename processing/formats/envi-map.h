/* Where an ENVI cube lies. */
#pragma once

#include "core/grid.h"
#include "formats/envi-header.h"

/* Fills in all of `grid` but its size. What cannot be understood adds to `notes`. */
gboolean nadir_envi_read_map(const NadirEnviHeader *header, NadirGrid *grid, GPtrArray *notes,
                             GError **error);
