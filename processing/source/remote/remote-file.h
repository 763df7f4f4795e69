/* An image on a web server, as a location. It is read by HTTP range requests, through the disk
 * cache.
 *
 * Each file is a mount of its own, so nothing beside it can be reached through it. Only TIFF and
 * JPEG 2000 are taken, since other formats can name further files. */
#pragma once

#include "source/location.h"
#include "source/remote/network.h"

typedef struct NadirRemoteFile NadirRemoteFile;

/* Makes no request. The file lasts as long as the arena. `name` ends its address, and so stands in
 * messages; it may begin with the name of a folder. */
NadirRemoteFile *nadir_remote_file_mount(NadirArena *arena, const char *url, const char *name);
const char *nadir_remote_file_address(const NadirRemoteFile *file);

/* Gets its size and first bytes, unless it has them. Do this before the address is used, since a
 * query cannot say what went wrong. */
gboolean nadir_remote_file_open(NadirRemoteFile *file, GError **error);

/* Call this after a format has read its headers. It fails with the first error of a read since the
 * last call: formats pass over some of those, and would then lack a mask or a position. */
gboolean nadir_remote_file_check_reads(NadirRemoteFile *file, GError **error);

/* Fails if the files that a format has used for a remote one, from index `first` on, include a
 * local file. */
gboolean nadir_remote_files_check_alone(const GPtrArray *addresses, guint first, GError **error);
