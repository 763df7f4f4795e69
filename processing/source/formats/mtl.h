/* A product's metadata as values by group and key: Landsat's MTL file as text, XML or JSON, or any
 * XML. */
#pragma once

#include <glib.h>

typedef struct NadirMtl NadirMtl;

/* Whether a file's name is that of an MTL file, or of ESPA's, which is a product's identifier. */
gboolean nadir_mtl_is_named(const char *path);

NadirMtl *nadir_mtl_new(void);
NadirMtl *nadir_mtl_load(const char *path, GError **error);
void nadir_mtl_free(NadirMtl *mtl);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirMtl, nadir_mtl_free)

void nadir_mtl_add(NadirMtl *mtl, const char *group, const char *key, const char *value);
/* An element is a key, and its parent the group. One that is numbered, as by band_id="3", gets _3
 * after its name. */
gboolean nadir_mtl_add_xml(NadirMtl *mtl, const char *path, GError **error);

/* A key is "GROUP/KEY", or "KEY" for the first group that has it. Keys that were renamed in 2012
 * are found by their present names. A missing value is NULL or NaN. */
const char *nadir_mtl_text(const NadirMtl *mtl, const char *key_format, ...) G_GNUC_PRINTF(2, 3);
double nadir_mtl_number(const NadirMtl *mtl, const char *key_format, ...) G_GNUC_PRINTF(2, 3);
