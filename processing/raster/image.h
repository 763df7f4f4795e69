/* Bands on a grid, not yet computed: what a module takes and gives. An image lives in an arena and
 * is not changed once it has been handed on. */
#pragma once

#include "engine/node.h"
#include "raster/band.h"
#include "raster/grid.h"

typedef struct NadirImage NadirImage;

struct NadirImage {
    NadirGrid grid;
    NadirAcquisition acquisition;
    int band_count;
    NadirBand *bands;
    NadirSignal *signals; /* one for each band */

    /* One-band images beside the grid, such as the 15 m band, which are chosen by name or
     * role. They go through the steps with the others. */
    const NadirImage *const *side_bands;
    int side_band_count;
    struct NadirFeatures *training; /* from which its classes were learnt, or NULL */
    /* Pairs, up to a NULL, of what a class was called before it was merged or renamed and what it
     * is called since. Each is a name or a code. It is NULL if there are none. */
    const char *const *class_aliases;
    const char *skip_reason; /* of a side band that a step could not take along: why */
};

/* An image with the grid, acquisition and side bands of `like`, and bands still to be filled in. */
NadirImage *nadir_image_new(NadirArena *arena, const NadirImage *like, int band_count);
NadirImage *nadir_image_copy(NadirArena *arena, const NadirImage *image);
NadirImage *nadir_image_new_single(NadirArena *arena, const NadirImage *like, NadirBand band,
                                   NadirSignal signal);

/* These give a band's index, or -1 with an error that lists what the image has. A `word` is a
 * band's name, its role, or its number from 1. One that several bands answer to is refused. */
int nadir_image_find_band(const NadirImage *image, const char *word, GError **error);
int nadir_image_find_role(const NadirImage *image, NadirRole role, GError **error);

/* By its name or its role, unless an ordinary band has that. NULL if there is none. */
const NadirImage *nadir_image_find_side_band(const NadirImage *image, const char *word);
/* One band of either kind, as an image on that band's grid. */
const NadirImage *nadir_image_take_band(NadirArena *arena, const NadirImage *image,
                                        const char *word, GError **error);
/* A list of the image's side bands that may be changed. */
const NadirImage **nadir_image_edit_side_bands(NadirArena *arena, NadirImage *image);

const NadirAcquisition *nadir_image_acquisition(const NadirImage *image, int band);

/* Whether it is one band of bytes with a legend, which counts and pictures take as classes. */
gboolean nadir_image_is_class_map(const NadirImage *image);

/* The legend of an image that is a single class map, or NULL. */
const NadirLegend *nadir_image_legend(const NadirImage *image);

/* Equal for two images exactly when their pixels are computed alike. */
guint64 nadir_image_key(const NadirImage *image);
