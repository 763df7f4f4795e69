/* The second stage of opening a scene: the files that users have named, and those that lie beside
 * them. No file is read. All paths are absolute. */
#pragma once

#include "source/input-path.h"
#include "source/products/product.h"

typedef struct {
    NadirArena *arena;
    GPtrArray *named, *named_metadata; /* the rasters and the metadata that users gave */
    const char *folder;
    const char *key; /* of the one scene in the folder that is meant, or NULL */
    GPtrArray *metadata, *rasters, *headers; /* in the folder, by name */
    GHashTable *products;                    /* Private */
} NadirRequest;

/* Takes files, or one folder. FILE:A,B names two variables, and FOLDER:KEY one of several scenes.
 * The request lives in the arena, and so must the inputs' strings. */
NadirRequest *nadir_request_new(NadirArena *arena, const NadirInputPath *inputs, int count,
                                GError **error);
/* One that names nothing. */
NadirRequest *nadir_request_new_empty(NadirArena *arena);

/* The products that a raster may be of: those whose metadata was named, or else lies beside it.
 * Metadata that cannot be read is left out. */
const GPtrArray *nadir_request_products(NadirRequest *request, const char *path);
