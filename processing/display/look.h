/* How values and classes become colours. */
#pragma once

#include "display/colour-map.h"
#include "display/tone.h"

typedef enum {
    NADIR_STRETCH_AUTOMATIC,  /* as display/tone.h says; of one band, as the next */
    NADIR_STRETCH_PERCENTILE, /* 2 to 98 % */
    NADIR_STRETCH_EXTREMES,
    NADIR_STRETCH_DEVIATION, /* two standard deviations either side of the mean */
    NADIR_STRETCH_EQUALISED,
    NADIR_STRETCH_MANUAL,
} NadirStretchMethod;

typedef struct {
    int band_count; /* one or three */
    NadirStretchMethod method;
    double gamma;
    NadirColourMap map;   /* of one band */
    NadirRgbKind colours; /* of three */

    NadirDistribution distributions[3]; /* that the stretch is made from */
    NadirTone manual;
    /* `manual` stands for the method's limits, as a project was saved with them. */
    gboolean has_saved_limits;
} NadirLook;

/* The look that an image starts with. `distributions` has room for three. Derived bands, such as
 * abundances, get a colour map in place of grey. */
NadirLook nadir_look_new(const NadirImage *image, gboolean is_derived,
                         const NadirDistribution *distributions);

/* Takes over the choices of a look that a project has kept, if that is not NULL and fits. */
void nadir_look_restore(NadirLook *look, const NadirLook *stored);

NadirTone nadir_look_tone(const NadirLook *look);
void nadir_look_to_paint(const NadirLook *look, NadirPaint *paint);

/* Only the class `isolated` is opaque, unless that is -1. Background classes are transparent if
 * there is imagery to show under them. */
void nadir_palette_from_legend(NadirPalette *palette, const NadirLegend *legend,
                               gboolean over_imagery, int isolated);
