/* The tiles that the window has, and which of them to draw where. Old tiles stay, in their own
 * colours, until newer ones take their places. It calls no OpenGL, and serves one thread. */
#pragma once

#include "display/live.h"
#include "project/render-pass.h"
#include "raster/operations/picture-maths.h"
#include "render/viewport.h"

/* What a tile shows. The label of a NadirTile is one of these. */
typedef struct {
    NadirRenderPass render_pass;
    int level;
    guint64 content; /* the key of the full-resolution image */
    gboolean is_preview;
    NadirPaint *paint; /* a GAtomicRcBox, that never changes */
} NadirTileLabel;

typedef struct {
    gint64 hash_key;
    NadirTileLabel label;
    NadirRect area; /* at the label's level */
    guint64 arrival, last_use;

    NadirTile *pixels; /* until they are in the texture */
    unsigned texture;
    int channel_count;
} NadirStoredTile;

/* A part of the scene, in full-resolution pixels, and the tile that it is drawn from. */
typedef struct {
    NadirRect area;
    NadirStoredTile *tile;
} NadirTilePatch;

typedef struct NadirTileStore NadirTileStore;

/* Textures that no tile has any more go into `spare_textures`, for the renderer to delete. */
NadirTileStore *nadir_tile_store_new(GArray *spare_textures);
void nadir_tile_store_free(NadirTileStore *store);

/* Takes the tile, and keeps it unless the one in its place is nearer to what is `wanted`. */
void nadir_tile_store_add(NadirTileStore *store, NadirTile *tile, const NadirTileLabel *wanted);
void nadir_tile_store_drop_render_pass(NadirTileStore *store, NadirRenderPass render_pass);

/* The visible tiles that are not there as `wanted`, from the centre out. An exact tile will do for
 * a preview. */
NadirRect *nadir_tile_store_list_missing(NadirTileStore *store, const NadirViewport *viewport,
                                         const NadirTileLabel *wanted, int *count);

/* Patches that cover the view without overlapping, each from the best tile at hand. They are valid
 * until the store changes. */
GArray *nadir_tile_store_cover(NadirTileStore *store, const NadirViewport *viewport,
                               const NadirTileLabel *wanted);

/* Drops what was drawn longest ago, but never the levels that show the whole scene. */
void nadir_tile_store_trim(NadirTileStore *store, const NadirViewport *viewport);
