/* The third stage of opening a scene: which of the listed files belong to it. That follows from a
 * product's metadata, or else from the files' names. */
#pragma once

#include "source/formats/scene.h"
#include "source/products/request.h"

/* One of the two is set. Both live in the request's arena. */
typedef struct {
    NadirProduct *product;    /* whose bands have been given their files */
    const GPtrArray *rasters; /* paths of rasters that are to be stacked as they are */
} NadirFileGroup;

/* With `allows_metadata_only`, a product's metadata is enough, without any of its bands. The scene
 * gets notes of what was passed over, and a product's name and metadata files. */
gboolean nadir_group_files(NadirScene *scene, const NadirRequest *request,
                           gboolean allows_metadata_only, NadirFileGroup *group, GError **error);
