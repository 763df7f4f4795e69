/* Colour maps for single bands. Their lightness changes evenly, so that equal steps in value look
 * equal, in grey too. */
#pragma once

#include "raster/band.h"

typedef enum {
    NADIR_MAP_GREY,
    NADIR_MAP_INDIGO_YELLOW,
    NADIR_MAP_HEAT,
    NADIR_MAP_VEGETATION,    /* light in the middle */
    NADIR_MAP_CHANGE,        /* likewise, and its automatic stretch puts zero there */
    NADIR_MAP_YELLOW_INDIGO, /* bright where it is low */
    NADIR_MAP_CYCLIC,        /* for directions: its ends meet */
    NADIR_MAP_COUNT
} NadirColourMap;

/* Their names in files and flags, up to a NULL. */
extern const char *const nadir_colour_map_words[NADIR_MAP_COUNT + 1];

/* Translated. */
const char *nadir_colour_map_title(NadirColourMap map);
NadirColourMap nadir_colour_map_for_band(const NadirBand *band);

/* The sRGB colour at a position from 0 to 1, with channels from 0 to 1. */
void nadir_colour_map_sample(NadirColourMap map, double position, double rgb[3]);
guint32 nadir_colour_map_rgb(NadirColourMap map, double position);

/* Colours that differ well from their neighbours, for classes without an order. */
guint32 nadir_colour_of_class(int code);
