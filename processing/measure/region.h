/* A part of an image that the user has drawn. A pixel belongs to it if its centre does, by the
 * even-odd rule. */
#pragma once

#include "engine/image.h"
#include "measure/measure-maths.h"

/* A polygon, closed from its last vertex to its first. It may reach past the image or cross itself.
 * The vertices are borrowed, and no function here keeps them. */
typedef struct {
    const NadirVertex *vertices;
    int count;
} NadirRegion;

/* The region of exactly these pixels. It borrows `corners`. */
NadirRegion nadir_region_from_rect(NadirRect rect, NadirVertex corners[4]);

/* The part of the grid that holds all of the region's pixels. It may be empty. */
NadirRect nadir_region_bounds(NadirRegion region, const NadirGrid *grid);

/* Bytes that are 1 in the region and 0 outside. */
NadirSignal nadir_region_signal(NadirArena *arena, NadirRegion region, const NadirGrid *grid);
