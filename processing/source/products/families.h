/* Products without their metadata, known by how their files or their bands are named. */
#pragma once

#include "source/products/product.h"

/* The identifier of a scene that is somewhere in a file's name, in capitals, or NULL. */
char *nadir_family_find_id(const char *name);

/* The product that one of the names, up to a NULL, tells of. Else NULL. */
NadirProduct *nadir_family_by_file(NadirArena *arena, const char *const *names);

/* By the names of a stack's bands, with spaces between them. `metres` is the size of its pixels, or
 * NaN if names such as B4 may only count the bands. */
NadirProduct *nadir_family_by_bands(NadirArena *arena, const char *names, double metres);
