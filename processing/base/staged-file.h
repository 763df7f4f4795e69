/* A file that takes its target's place only when complete. Until then it has no name, so that even
 * a kill leaves nothing behind, or a temporary one where the file system cannot do that. Freeing
 * one that was not committed removes it. */
#pragma once

#include "base/path.h"

typedef struct {
    char *target;
    char *temporary; /* NULL while it has no name */
    int descriptor;
    gboolean refuses_overwrite; /* the commit fails if a file has taken the name meanwhile */
    gboolean is_stream;         /* it is written directly, and there is nothing to commit */
    GPtrArray *obsolete;        /* paths that describe the earlier file, and go with it; or NULL */
} NadirStagedFile;

NadirStagedFile *nadir_staged_file_new(const char *target, GError **error);
/* The same, unless the target is a pipe, a device, or "-" for stdout. Those can only be
 * appended to. */
NadirStagedFile *nadir_staged_file_new_or_stream(const char *target, GError **error);
gboolean nadir_path_is_stdout(const char *path);
gboolean nadir_path_is_stream(const char *path);

/* Adds a sidecar of the earlier file, which the commit deletes. Takes ownership of the path. */
void nadir_staged_file_add_obsolete(NadirStagedFile *file, char *path);

/* Reports the write errors that the file system has deferred. The commit does so too; call this
 * for each of several files first, so that none replaces its target unless all can. */
gboolean nadir_staged_file_flush(NadirStagedFile *file, GError **error);
gboolean nadir_staged_file_commit(NadirStagedFile *file, GError **error);
void nadir_staged_file_free(NadirStagedFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirStagedFile, nadir_staged_file_free)

/* Drops the temporary name of a file that only serves as working space beside its target. */
void nadir_staged_file_hide(NadirStagedFile *file);
/* The same for every staged file, from any thread of a program that is about to end. */
void nadir_staged_files_hide_all(void);

/* These move all `size` bytes, or fail with the target's name. */
gboolean nadir_staged_file_write(const NadirStagedFile *file, gint64 offset, const void *bytes,
                                 size_t size, GError **error);
gboolean nadir_staged_file_read(const NadirStagedFile *file, gint64 offset, void *bytes,
                                size_t size, GError **error);
/* After what was appended before. */
gboolean nadir_staged_file_append(const NadirStagedFile *file, const void *bytes, size_t size,
                                  GError **error);
/* For text that is made piece by piece: appends and empties it once it is long. */
gboolean nadir_staged_file_drain(const NadirStagedFile *file, GString *text, GError **error);

/* A whole small file, in one step. */
gboolean nadir_file_replace(const char *path, const void *bytes, size_t size, GError **error);
