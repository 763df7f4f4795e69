/* What a profile along a line is taken of. The codes of a class map say less than the values that
 * it was made from, so those are taken where there are any. */
#pragma once

#include "project/frame.h"

const NadirImage *nadir_preset_profile_image(const NadirFrame *frame);

/* The frame's project, in which the layer's last step samples that image along the lines of a set.
 */
NadirProject *nadir_preset_profile_project(const NadirFrame *frame, const NadirFeatureSet *set);
