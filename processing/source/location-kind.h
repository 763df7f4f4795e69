/* What a kind of location implements, and how a folder of that kind gets an address.
 *
 * location.c does the rest for all kinds: it checks ranges against the size, splits long reads so
 * that they can be cancelled, uses what the I/O pool has fetched, and keeps remote headers. */
#pragma once

#include "source/location.h"

/* The functions are called from several threads at once. `volume` is the data of the mount, and
 * `name` is the part of the address after its root: empty for the root itself. One that waits
 * must end when g_cancellable_get_current() is cancelled. */
typedef struct {
    NadirLocationInfo (*query)(void *volume, const char *name);
    /* Adds newly allocated names. It may stop once there are more than `limit`. */
    gboolean (*list)(void *volume, const char *name, guint limit, GPtrArray *names, GError **error);

    /* Sets the size and version of `file`, which has its address and outlives the handle that this
     * returns. NULL on failure. */
    void *(*open)(void *volume, const char *name, NadirLocation *file, GError **error);
    /* Reads all of a range within the size, or fails. It fails too if the version has changed. */
    gboolean (*read)(void *handle, NadirByteRange range, void *bytes, GError **error);

    /* The rest are optional. */
    void (*close)(void *handle);
    gboolean (*check_unchanged)(void *handle, GError **error);
    /* As `read` for each of several rows, with fewer system calls. */
    gboolean (*read_scattered)(void *handle, NadirFileRows from, char *const *rows, GError **error);
    char *(*local_path)(void *volume, const char *name);
    /* Whether a file that is not remote would keep its readers waiting. */
    gboolean (*is_slow)(void *handle);
    /* Whether a range of a remote file can be read without a request. */
    gboolean (*is_cached)(void *handle, NadirByteRange range);

    gboolean is_remote; /* every read costs a round trip */
} NadirLocationKind;

/* The kind of every address outside the mounts. It has no volume, and its names are paths. */
extern const NadirLocationKind nadir_local_file_kind;

/* Makes a volume appear as a folder that is called `name`, for as long as the arena lasts. Gives
 * that folder's address. The volume is freed after the last of its files has been closed. */
const char *nadir_location_mount(NadirArena *arena, const char *name, const NadirLocationKind *kind,
                                 void *volume, GDestroyNotify free_volume);

/* The error of a file that is no longer the version that was opened. Gives FALSE. */
gboolean nadir_location_fail_changed(const NadirLocation *file, GError **error);
