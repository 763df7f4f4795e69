/* A set of spectra on a cube's good bands, as the result of an analysis, wherever they come from.
 */
#pragma once

#include "methods/spectra/cube.h"
#include "methods/spectra/search-maths.h"

enum {
    NADIR_MAX_SPECTRA = 512
};

/* In memory the values follow the pixels. */
typedef struct {
    int count, band_count;
    int wanted;          /* more than `count` if a search ran out of directions */
    NadirPixel pixels[]; /* at which each was found, or −1, −1 for one from a library */
} NadirSpectra;

static inline NadirPixel *nadir_spectra_pixels(const NadirSpectra *spectra)
{
    return (NadirPixel *)spectra->pixels;
}

static inline float *nadir_spectra_at(const NadirSpectra *spectra, int index)
{
    return (float *)(nadir_spectra_pixels(spectra) + spectra->count) +
           (ptrdiff_t)index * spectra->band_count;
}

/* Zeroed. Free it with g_free, or hand it to nadir_spectra_to_bytes. */
NadirSpectra *nadir_spectra_new(int count, int band_count);
NadirSpectra *nadir_spectra_copy(const NadirSpectra *spectra);
size_t nadir_spectra_size(const NadirSpectra *spectra);
GBytes *nadir_spectra_to_bytes(NadirSpectra *spectra);

/* An analysis whose result is known already. It takes over `result`. */
const NadirNode *nadir_constant_analysis(NadirArena *arena, GBytes *result);

/* An analysis that gives the spectrum of one pixel. */
const NadirNode *nadir_spectra_of_pixel(const NadirBuild *build, const NadirCube *cube,
                                        NadirPixel pixel, GError **error);

/* What a step that works with spectra leaves in its build's `detail`. */
typedef struct {
    const NadirCube *cube;
    const NadirNode *spectra; /* an analysis */
    int count;                /* the most that it gives */
    const char **names;
    const NadirNode *named; /* of a search: the same before purifying, which weakens absorptions */
    const struct NadirMatcher *matcher; /* or NULL */
} NadirSpectraSource;

/* The colour of the spectrum with that index, wherever it is shown. */
guint32 nadir_material_colour(int index);

/* The first fifty in one plot. */
NadirPlot nadir_spectra_plot(const NadirSpectraSource *source, const NadirSpectra *spectra,
                             NadirArena *arena);
