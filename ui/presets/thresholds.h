/* A threshold means something only for the method, the band and the unit that it was set for. */
#pragma once

#include "project/project.h"

/* Gives their defaults to the thresholds that `project`, a fresh copy, has carried from `before` to
 * where they mean something else. It returns the module of one such step, or NULL. */
const NadirModule *nadir_project_reset_stale_thresholds(NadirProject *project,
                                                        NadirProject *before);
