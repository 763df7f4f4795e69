/* Where an ENVI cube lies. */
#pragma once

#include "raster/grid.h"
#include "source/formats/envi-header.h"

/* Fills in all of `grid` but its size. What cannot be understood adds to `notes`. */
gboolean nadir_envi_read_map(const NadirEnviHeader *header, NadirGrid *grid, GPtrArray *notes,
                             GError **error);
