/* Archives of a scene, such as the .tar and .tar.gz bundles that USGS delivers, as a kind of
 * location. A compressed stream cannot be read in ranges, so members are unpacked into temporary
 * files without names, which not even a kill can leave behind. */
#pragma once

#include "source/location.h"

typedef struct NadirArchive NadirArchive;

/* Unpacks the files that a scene can consist of, and mounts them as one folder, whatever their
 * folders in the archive. It lasts as long as the arena. The thread's current cancellable ends the
 * unpacking. */
NadirArchive *nadir_archive_mount(NadirArena *arena, const char *address, GError **error);

/* It has the archive's name, so that messages about it name the archive. */
const char *nadir_archive_folder(const NadirArchive *archive);

/* Frees the space of the members that have never been opened. Call it before other threads use the
 * folder. */
void nadir_archive_drop_unused(NadirArchive *archive);
