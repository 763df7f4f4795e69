/* Bands on a grid, not yet computed: what a module takes and gives. An image lives in an arena and
 * is not changed once it has been handed on. */
#pragma once

#include "core/band.h"
#include "core/grid.h"
#include "engine/node.h"

typedef struct NadirImage NadirImage;

struct NadirImage {
    NadirGrid grid;
    NadirAcquisition acquisition;
    int band_count;
    NadirBand *bands;
    NadirSignal *signals; /* one for each band */

    /* One-band images beside the grid, such as the 15 m band, which are chosen by name. */
    const NadirImage *const *layers;
    int layer_count;
};

/* An image with the grid, acquisition and layers of `like`, and bands still to be filled in. */
NadirImage *nadir_image_new(NadirArena *arena, const NadirImage *like, int band_count);
NadirImage *nadir_image_copy(NadirArena *arena, const NadirImage *image);
NadirImage *nadir_image_new_single(NadirArena *arena, const NadirImage *like, NadirBand band,
                                   NadirSignal signal);

/* These give a band's index, or -1 with an error that lists what the image has. A `word` is a
 * band's name, its role, or its number from 1. */
int nadir_image_find_band(const NadirImage *image, const char *word, GError **error);
int nadir_image_find_role(const NadirImage *image, NadirRole role, GError **error);

const NadirImage *nadir_image_find_layer(const NadirImage *image, const char *name);

/* The legend of an image that is a single class map, or NULL. */
const NadirLegend *nadir_image_legend(const NadirImage *image);

/* Equal for two images exactly when their pixels are computed alike. */
guint64 nadir_image_key(const NadirImage *image);
