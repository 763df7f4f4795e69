/* Locations: the one way in which an input is found and read, by Nadir's formats and by GDAL.
 *
 * An address is a path. It names a local file, unless it lies under the root of a mount, such as
 * an open archive. location-kind.h says how to add a kind of mount. A URL is no address, so nothing
 * that a file names can be reached unless Nadir has mounted it.
 *
 * Any number of threads may read one location. A read fails if the file is no longer the version
 * that was opened, so that no result mixes two. It also fails, promptly, once the calling thread's
 * g_cancellable_get_current() is cancelled. */
#pragma once

#include "base/path.h"
#include "engine/io-pool.h"

typedef enum {
    NADIR_LOCATION_MISSING,
    NADIR_LOCATION_FILE,
    NADIR_LOCATION_FOLDER,
    NADIR_LOCATION_SPECIAL, /* a pipe, a device or the like */
} NadirLocationType;

typedef struct {
    NadirLocationType type;
    gint64 size;
    gint64 version;   /* changes with the content; of a local file, its time in nanoseconds */
    int error_number; /* why it cannot be read, as in errno, or 0 */
} NadirLocationInfo;

NadirLocationInfo nadir_location_query(const char *address);
gboolean nadir_location_exists(const char *address);
gboolean nadir_location_is_file(const char *address);
gboolean nadir_location_is_folder(const char *address);

/* The names in a folder, hidden ones too, in any order. It may stop once it has more than `limit`.
 */
GPtrArray *nadir_location_list_names(const char *folder, guint limit, GError **error);
/* The addresses in a folder that are not hidden, sorted. Empty if it cannot be listed. */
GPtrArray *nadir_location_list(const char *folder);

/* A path at which a library that opens files by itself finds this one, or NULL if there is none. */
char *nadir_location_local_path(const char *address);

/* An open file, as it was when it was opened. */
typedef struct {
    const char *address;
    gint64 size;
    gint64 version;
} NadirLocation;

/* It lasts as long as the arena, but holds a file descriptor only now and then. */
const NadirLocation *nadir_location_open(NadirArena *arena, const char *address, GError **error);

/* Fails, with both sizes, if the file is shorter than `needed` bytes. */
gboolean nadir_location_check_size(const NadirLocation *file, guint64 needed, GError **error);
gboolean nadir_location_check_unchanged(const NadirLocation *file, GError **error);

gboolean nadir_location_read(const NadirLocation *file, gint64 offset, void *bytes, size_t size,
                             GError **error);

/* Rows that begin `pitch` bytes apart, and do not overlap. */
typedef struct {
    gint64 offset;
    size_t row_bytes, pitch;
    int count;
} NadirFileRows;

gboolean nadir_location_read_rows(const NadirLocation *file, NadirFileRows from, char *const *rows,
                                  GError **error);

/* For a node's `slow_source`: NULL if reading the file waits for neither a network nor a disk. */
const NadirByteSource *nadir_location_slow_source(const NadirLocation *file);

/* A whole file, as nadir_text_decode gives it. One above the limit is refused unread. */
char *nadir_location_load_text(const char *address, GError **error);  /* up to 4 MiB */
char *nadir_location_load_table(const char *address, GError **error); /* up to 32 MiB */

/* For long work between reads: fails if the thread's current cancellable is cancelled. */
gboolean nadir_check_not_cancelled(GError **error);

/* How many descriptors may be kept open, of those wanted: fewer if the process has a low limit. */
guint nadir_descriptor_allowance(guint wanted);
