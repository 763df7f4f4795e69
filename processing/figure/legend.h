/* The legends of a map. Those that only pages use are declared in page-private.h. */
#pragma once

#include "figure/pen.h"
#include "raster/operations/picture-maths.h"

/* A single band's colours from (0, 0), with round values under them. Gives its height. */
double nadir_draw_colour_bar(const NadirPen *pen, const NadirPaint *paint, double width);
