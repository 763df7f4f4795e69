/* The XML of USGS's ESPA service, which stands in for the MTL file of its surface reflectance. */
#pragma once

#include "source/formats/mtl.h"

/* Adds what the text says under the keys of a Level-2 MTL file. */
gboolean nadir_espa_parse(NadirMtl *mtl, const char *text, GError **error);
