/* Resolves the names in a layer's steps to the other layers and the feature sets of its project.
 * Another layer gives the result of its steps, whatever view it is in, and fails if one of them
 * does. */
#pragma once

#include "pipeline/names.h"
#include "project/project.h"

/* It lives in the arena, which keeps the project. `own` is the layer's name, or NULL. */
NadirNames *nadir_resolver_new(NadirArena *arena, NadirProject *project, const char *own);

/* Whether a plan has asked it for anything. */
gboolean nadir_resolver_was_used(const NadirNames *names);
/* Adds the warnings of the layers that it has planned, each after its layer's name. */
void nadir_resolver_add_notes(const NadirNames *names, GPtrArray *notes);
/* Whether a layer has been asked for, by the plan or by another such layer. */
gboolean nadir_resolver_has_planned(const NadirNames *names, const NadirLayer *layer);
