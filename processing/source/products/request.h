/* What users have pointed at, and what lies beside that. All paths are absolute. */
#pragma once

#include "source/products/product.h"

typedef struct {
    NadirArena *arena;
    GPtrArray *named, *named_metadata; /* the rasters and the metadata that users gave */
    const char *folder;
    GPtrArray *metadata, *rasters, *headers; /* in the folder, by name */
    GHashTable *products;                    /* Private */
} NadirRequest;

/* Takes paths up to a NULL. FILE:A,B names two variables. It lives in the arena. */
NadirRequest *nadir_request_new(NadirArena *arena, const char *const *paths, GError **error);
/* One that names nothing. */
NadirRequest *nadir_request_new_empty(NadirArena *arena);

/* The products that a raster may be of: those whose metadata was named, or else lies beside it.
 * Metadata that cannot be read is left out. */
const GPtrArray *nadir_request_products(NadirRequest *request, const char *path);
