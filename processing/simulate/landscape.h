/* An invented landscape as Landsat 5 would see it, computed on demand like any other source. */
#pragma once

#include "raster/image.h"

enum {
    NADIR_TM_BANDS = 7
};

typedef struct {
    double radiance_minimum, radiance_maximum;
    double solar_irradiance; /* 0 for the thermal band */
    float shift_x, shift_y;  /* where the band shows a feature, against band 1, in pixels */
} NadirSimulatedBand;

extern const NadirSimulatedBand nadir_simulated_bands[NADIR_TM_BANDS];

#define NADIR_SIMULATED_SUN_ELEVATION 55.0
#define NADIR_SIMULATED_SUN_DISTANCE 1.0145

/* The seven bands as counts, and an eighth with the class of each pixel's main ingredient. */
const NadirImage *nadir_landscape_new(NadirArena *arena, int width, int height, guint64 seed,
                                      gboolean is_later);
