/* Archives of a scene, such as the .tar and .tar.gz files that USGS delivers. */
#pragma once

#include <gio/gio.h>

typedef struct NadirBundle NadirBundle;

gboolean nadir_bundle_is_named(const char *path);

/* Unpacks the files that a scene can consist of into one private temporary folder, whatever their
 * folders in the archive. */
NadirBundle *nadir_bundle_unpack(const char *path, GCancellable *cancellable, GError **error);

/* It has the archive's name, so that messages about it name the archive. */
const char *nadir_bundle_folder(const NadirBundle *bundle);

/* Removes the folder. Files that have been opened stay readable until they are closed. */
void nadir_bundle_free(NadirBundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirBundle, nadir_bundle_free)
