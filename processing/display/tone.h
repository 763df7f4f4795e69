/* The automatic stretch of a colour picture: limits that take the haze away and keep clouds white,
 * and one curve for all three bands that lifts the ground out of the dark. */
#pragma once

#include "display/distribution.h"
#include "raster/operations/picture-maths.h"

typedef enum {
    NADIR_COLOURS_ANY,     /* each band is stretched by itself */
    NADIR_COLOURS_HAZY,    /* red, green and blue reflectance at the top of the atmosphere */
    NADIR_COLOURS_SURFACE, /* the same on the ground */
} NadirColours;

/* Of an image of three bands. */
NadirColours nadir_colours_of(const NadirImage *image, const NadirDistribution *distributions);

typedef struct {
    NadirStretch stretch;
    double lift; /* 0 for a straight line */
} NadirTone;

NadirTone nadir_tone_choose(NadirColours colours, const NadirDistribution *distributions);

/* The brightness of a place in the stretch. Both are from 0 to 1. */
static inline double nadir_tone_apply(double lift, double place)
{
    return (1 + lift) * place / (1 + lift * place);
}

/* The lift that gives a place this brightness, or 0 if it is brighter already. */
double nadir_tone_find_lift(double place, double brightness);
