/* The small simulated files that the descriptors' examples name, and the scenes that they run on.
 *
 *   landsat/                       a product that spans two tiles down
 *   west.tif, east.tif             overlapping parts of it
 *   reference.tif                  its bands, shifted and in 16 bits
 *   YYYY-06-30.tif                 four noisy dates with gaps: 2001, 2002, 2004 and 2009
 *   forest/                        44 dates over four years, with seasons and clearings
 *   raw.tif                        two of its bands, with RPCs instead of a position
 *   pan.tif, heights.tif           a finer band and a coarser DEM
 *   old-mask.tif, new-mask.tif     cloud masks by two methods
 *   mask.tif, quality.tif          random zeros and ones, and a random QA_PIXEL band
 *   nbr.tif                        a random burn ratio
 *   fields.geojson                 two polygons with a `name`
 *   training.geojson               the same, with fewer pixels
 *   transect.geojson               a line
 *   kernel.csv                     a point spread function
 *   cube.img, speck.img            224 bands: one spans two tiles across, and one is tiny
 *   library.csv, spectrum.csv      the cubes' materials, and the first of them */
#pragma once

#include "engine/engine.h"

/* `folder` must exist. */
gboolean nadir_write_example_inputs(NadirRun *run, const char *folder, GError **error);

enum {
    NADIR_MAX_EXAMPLE_SCALE = 40 /* which gives a full Landsat scene, and holds it in memory */
};

/* The same with every side `scale` times as long, for timings. The scale is at least 1. */
gboolean nadir_write_scaled_example_inputs(NadirRun *run, const char *folder, double scale,
                                           GError **error);
