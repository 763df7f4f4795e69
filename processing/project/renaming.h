/* Carries the new name of a layer or a feature set into the steps that use it. */
#pragma once

#include "project/layer.h"

void nadir_layer_rename_references(NadirLayer *layer, const char *old_name, const char *new_name);
