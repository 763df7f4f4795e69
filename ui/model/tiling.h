/* The tiles of one layer: which are wanted, and which are there. */
#pragma once

#include "project/layer-placement.h"
#include "render/tile-store.h"
#include "ui/model/display.h"

typedef struct {
    guint layer;
    NadirTileStore *store;
    NadirLayerPlacement placement;
    NadirViewport viewport; /* in the pixels of the placement */
    /* A label has no paint if there is nothing to draw. */
    NadirTileLabel labels[NADIR_RENDER_PASS_COUNT];
    /* A render pass that is not wanted gets no new tiles, but its old ones are drawn. */
    gboolean is_wanted[NADIR_RENDER_PASS_COUNT];

    /* Private */
    guint epoch; /* tiles of another are of another place, or of a GPU that failed */
    guint64 grids_key, location_key;
} NadirTiling;

NadirTiling *nadir_tiling_new(guint layer, GArray *spare_textures);
void nadir_tiling_free(NadirTiling *tiling);

/* Finds where the layer lies on the selected one's grid, and drops tiles that lie elsewhere. */
void nadir_tiling_place(NadirTiling *tiling, const NadirFrame *frame, const NadirGrid *selected);
/* The same view in the pixels of the placement. */
NadirViewport nadir_tiling_viewport(const NadirTiling *tiling, const NadirViewport *viewport);
/* Returns a hash of all that decides which tiles are wanted. */
guint64 nadir_tiling_choose(NadirTiling *tiling, NadirFrame *frame, const NadirColouring *colouring,
                            const NadirViewport *viewport);

/* Appends a pass like `template_pass` for each render pass that lacks tiles. */
gboolean nadir_tiling_add_passes(NadirTiling *tiling, NadirFrame *frame, const NadirGrid *selected,
                                 NadirPass template_pass, NadirArena *arena, GArray *passes,
                                 GError **error);
/* Takes a tile, and returns TRUE, if it is one that this tiling still waits for. */
gboolean nadir_tiling_take(NadirTiling *tiling, NadirTile *tile);

gboolean nadir_tiling_has_all(NadirTiling *tiling, gboolean previews_count);
