/* An image as the spectral modules see it: its good bands, and the pixels that may be used. A cube
 * lives in the build's arena. */
#pragma once

#include "pipeline/build.h"

typedef struct {
    const NadirImage *image; /* all bands, after any calibration */
    int band_count;
    int *indices;         /* of the good bands in the image */
    NadirSignal *signals; /* of the good bands, and then the energy of cube-maths.h */
    gboolean was_calibrated;
    gboolean was_packed;
} NadirCube;

typedef enum {
    NADIR_CUBE_AS_IS,
    NADIR_CUBE_REFLECTIVE,  /* without the thermal bands of a multispectral scene */
    NADIR_CUBE_REFLECTANCE, /* the same, and counts are calibrated if they can be */
    NADIR_CUBE_STORED,      /* reflective too, and as the numbers that the file stores */
} NadirCubeKind;

/* --exclude and --saturation */
extern const NadirParameter nadir_cube_parameters[];

/* `is_unwanted`, unless NULL, leaves out further bands of the image. */
const NadirCube *nadir_cube_new(const NadirBuild *build, const NadirImage *image,
                                NadirCubeKind kind, const gboolean *is_unwanted, GError **error);

/* `exact`, or in a preview the same bands of its input, calibrated alike. */
const NadirCube *nadir_cube_for_build(const NadirBuild *build, const NadirImage *image,
                                      const NadirCube *exact);

static inline const NadirBand *nadir_cube_band(const NadirCube *cube, int band)
{
    return &cube->image->bands[cube->indices[band]];
}

/* The cube's signals with every output of a node before the energy. */
NadirSignal *nadir_cube_with_outputs(const NadirCube *cube, NadirArena *arena,
                                     const NadirNode *node);

/* The RMS worth of one count, or 0 unless every band is stored in whole numbers. */
float nadir_cube_count_step(const NadirCube *cube);

/* Fails with the reason why no pixel of the cube is usable. */
gboolean nadir_cube_fail_empty(const NadirCube *cube, NadirRun *run, GError **error);

/* A curve over all of the image's bands from a value for each good one, with gaps at the others. */
NadirCurve nadir_cube_curve(const NadirCube *cube, NadirArena *arena, const char *name,
                            const float *values, double factor);
/* The axes for such curves. */
NadirPlot nadir_cube_plot(const NadirCube *cube, const NadirCurve *curves, int curve_count);
/* The same values for a report, with null at the gaps. */
JsonArray *nadir_cube_json(const NadirCube *cube, const float *values);
