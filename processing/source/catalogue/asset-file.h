/* The file of one part of an item. Its header is read when the scene is opened, or else when its
 * pixels are first needed: most jobs use few of a scene's bands, and each header is a round trip.
 */
#pragma once

#include "source/catalogue/item-product.h"
#include "source/formats/scene.h"
#include "source/remote/remote-file.h"

typedef struct {
    const NadirItemPart *part;
    const char *address;
    NadirRemoteFile *remote; /* NULL for a local file */
    unsigned *oddities;      /* the scene's */
} NadirAssetFile;

/* Makes no request. It lives in the scene's arena. */
NadirAssetFile *nadir_asset_file_new(NadirScene *scene, const NadirItem *item,
                                     const NadirItemPart *part);

/* The file as it describes itself, and with the part's nodata value. A file that is not there,
 * local or not, gives NADIR_NETWORK_ERROR_MISSING. */
NadirImage *nadir_asset_file_open(const NadirAssetFile *file, NadirScene *scene, GError **error);

/* Whether other files can be taken to be like this one: it is one band without a mask. */
gboolean nadir_image_can_be_model(const NadirImage *image);

/* One band, which is taken to be like the first of the model. Reading it opens the file, and fails
 * if that is of another size, place or type. */
NadirImage *nadir_asset_file_defer(const NadirAssetFile *file, NadirArena *arena,
                                   const NadirGrid *grid, const NadirNode *model);
