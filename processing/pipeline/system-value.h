/* A parameter that names a coordinate reference system (CRS). The value owns its projection. */
#pragma once

#include "pipeline/build.h"

#define NADIR_SYSTEM_VALUE                                                                         \
    .type = NADIR_PARAMETER_TEXT, .load = nadir_system_value_load,                                 \
    .unload = nadir_system_value_unload

void *nadir_system_value_load(const char *text, GError **error);
void nadir_system_value_unload(void *contents);

/* NULL if the value is unset or empty. */
const NadirProjection *nadir_build_system(const NadirBuild *build, const char *name);
