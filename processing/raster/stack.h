/* Images whose bands are of several dates, such as a netCDF variable along its time axis, or a
 * TIFF with dates in its bands' names. */
#pragma once

#include "raster/image.h"

typedef struct {
    const char *name;  /* of its first band in the stack */
    NadirImage *image; /* with its date in its acquisition */
} NadirStackScene;

/* The scenes in a stack, in the arena and in the order of their first bands. Bands of one date
 * are one scene, unless they measure the same. NULL unless every band has a date, and some differ.
 */
const NadirStackScene *nadir_stack_split(NadirArena *arena, const NadirImage *stack, int *count);

/* A band's own date, or else the one in its name, or NULL. */
const char *nadir_band_date(NadirArena *arena, const NadirBand *band);
