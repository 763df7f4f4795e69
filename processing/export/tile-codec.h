/* TIFF's predictors and compression, outside libtiff so that every core can do them. */
#pragma once

#include "engine/sample.h"

#include <glib.h>

typedef enum {
    NADIR_COMPRESS_DEFLATE,
    NADIR_COMPRESS_ZSTD,
    NADIR_COMPRESS_NONE,
} NadirCompression;

typedef struct {
    NadirCompression compression;
    NadirSampleType type;
    int interleaved; /* samples of a pixel side by side; more than 1 only for uint8 */
    int predictor;   /* the value of TIFF's tag */
} NadirTileCodec;

/* The bytes of a tile of NADIR_TILE pixels a side, before it is encoded. */
size_t nadir_tile_size(const NadirTileCodec *codec);

/* Overwrites `samples`. Any thread may call it. */
GBytes *nadir_tile_encode(const NadirTileCodec *codec, void *samples);
gboolean nadir_tile_decode(const NadirTileCodec *codec, GBytes *encoded, void *samples);
