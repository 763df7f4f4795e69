/* Areas on the ground. They are NaN for a scene without georeferencing. */
#pragma once

#include "engine/engine.h"
#include "raster/ground.h"
#include "raster/image.h"

typedef struct {
    guint64 pixels[256];
    double km2[256];
} NadirClassAreas;

/* Of the codes in the bytes of the image's first band. */
gboolean nadir_measure_classes(NadirRun *run, const NadirImage *image, NadirRect area,
                               NadirClassAreas *areas, GError **error);

/* For a ground with a lattice: each pixel's area as a whole number of `*unit_km2`. */
NadirSignal nadir_ground_signal(NadirArena *arena, const NadirGround *ground, const NadirGrid *grid,
                                double *unit_km2);

/* Without the last digits, which the conversion would only make untidy. */
double nadir_hectares(double km2);
