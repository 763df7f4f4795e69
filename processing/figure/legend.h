/* The legends of a map. Those that only pages use are declared in page-private.h. */
#pragma once

#include "figure/pen.h"
#include "raster/operations/picture-maths.h"

#define NADIR_NO_DATA_RGB 0xd0d0d0

typedef struct {
    const char *text;
    guint32 rgb;
} NadirSwatch;

/* A single band's colours from (0, 0), with round values under them. Gives its height. */
double nadir_draw_colour_bar(const NadirPen *pen, const NadirPaint *paint, double width);
