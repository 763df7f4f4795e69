/* Pairs an ENVI header with its data file, which may have any extension or none. */
#pragma once

#include "source/formats/envi-header.h"
#include "source/formats/raw-pixels.h"

/* The header that `path` is or belongs to, or NULL. */
char *nadir_envi_find_header(const char *path);

/* Opens the data and checks it against the header. `path` is either file. */
gboolean nadir_envi_open_data(const NadirEnviHeader *header, const char *path,
                              NadirRawLayout *layout, GError **error);
