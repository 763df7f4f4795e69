/* Where the files that a recipe or a project names are now. */
#pragma once

#include "base/path.h"

typedef struct {
    char *folder;        /* of the file that names them */
    char *former_folder; /* where that was saved, or NULL */
    /* Borrowed, or NULL: pairs of a missing file and its new location, up to a NULL. */
    const char *const *moves;
    char *missing; /* the last file that was not found, or NULL */
} NadirRelocation;

NadirRelocation nadir_relocation_of(const char *path);
void nadir_relocation_clear(NadirRelocation *relocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NadirRelocation, nadir_relocation_clear)

/* An absolute location, or the @name that was stored. Files near a moved one are sought near its
 * new place. */
char *nadir_relocation_find(NadirRelocation *relocation, const char *stored);

/* The text to store: from `folder`, or absolute if that is NULL. */
char *nadir_location_to_text(const char *location, const char *folder);
