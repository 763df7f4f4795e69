/* A parameter that names a coordinate reference system (CRS). The value owns its projection. */
#pragma once

#include "pipeline/build.h"

#define NADIR_CRS_VALUE                                                                            \
    .type = NADIR_PARAMETER_TEXT, .load = nadir_crs_value_load, .unload = nadir_crs_value_unload

void *nadir_crs_value_load(const char *text, GError **error);
void nadir_crs_value_unload(void *contents);

/* NULL if the value is unset or empty. */
const NadirProjection *nadir_build_crs(const NadirBuild *build, const char *name);
