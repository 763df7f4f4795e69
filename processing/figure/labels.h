/* Bands, classes and numbers as people read them, in the window and on paper. */
#pragma once

#include "raster/band.h"

/* The band's name, with its wavelength if it has one. */
char *nadir_band_title(const NadirBand *band);
const char *nadir_band_unit(const NadirBand *band);
/* Both together. */
char *nadir_band_heading(const NadirBand *band);
char *nadir_class_title(const NadirLegend *legend, const NadirClass *class);

typedef struct {
    char text[48];
} NadirReadable;

/* A number for the eye: about five digits, in the user's locale, and a dash for NaN. */
NadirReadable nadir_readable(double value);
/* What the user typed, with a decimal point or comma, or NaN. */
double nadir_readable_parse(const char *text);
