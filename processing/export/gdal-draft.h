/* Lets GDAL write a dataset into staged files, through a file system of Nadir's own. So the files
 * have no names until they are committed, and no write error goes unnoticed, whatever the driver
 * does with it. GDAL must be loaded. A draft serves one thread. */
#pragma once

#include "base/staged-file.h"

typedef struct NadirGdalDraft NadirGdalDraft;

/* `target` has an extension. The dataset's other files go beside it, each with its own. */
NadirGdalDraft *nadir_gdal_draft_new(const char *target);
void nadir_gdal_draft_free(NadirGdalDraft *draft);

/* The name under which GDAL is to create the dataset. */
const char *nadir_gdal_draft_name(const NadirGdalDraft *draft);

/* Fails with the first write error, if there has been one. */
gboolean nadir_gdal_draft_check(const NadirGdalDraft *draft, GError **error);

/* Once the dataset is closed: takes out the file with an extension, or gives NULL. */
NadirStagedFile *nadir_gdal_draft_take(NadirGdalDraft *draft, const char *extension);
