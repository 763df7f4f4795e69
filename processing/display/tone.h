/* The automatic stretch of a colour picture: limits that take the haze away and keep clouds white,
 * and one curve for all three bands that lifts the ground out of the dark. */
#pragma once

#include "display/distribution.h"
#include "raster/operations/picture-maths.h"

typedef enum {
    NADIR_RGB_GENERIC, /* each band is stretched by itself */
    NADIR_RGB_TOA,     /* red, green and blue reflectance at the top of the atmosphere */
    NADIR_RGB_SURFACE, /* the same on the ground */
} NadirRgbKind;

/* Of an image of three bands. */
NadirRgbKind nadir_rgb_kind_of(const NadirImage *image, const NadirDistribution *distributions);

typedef struct {
    NadirStretch stretch;
    double lift; /* 0 for a straight line */
} NadirTone;

NadirTone nadir_tone_choose(NadirRgbKind kind, const NadirDistribution *distributions);

/* The brightness of a position in the stretch. Both are from 0 to 1. */
static inline double nadir_tone_apply(double lift, double position)
{
    return (1 + lift) * position / (1 + lift * position);
}

/* The lift that gives a position this brightness, or 0 if it is brighter already. */
double nadir_tone_find_lift(double position, double brightness);
