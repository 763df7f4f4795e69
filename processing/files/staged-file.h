/* A file that takes its target's place only when complete. Until then it has no name, so that even
 * a kill leaves nothing behind, or a temporary one where the file system cannot do that. Freeing
 * one that was not committed removes it. */
#pragma once

#include "files/path.h"

typedef struct {
    char *target;
    char *temporary; /* NULL while it has no name */
    int descriptor;
    gboolean spares_target; /* the commit fails if a file has taken the name meanwhile */
} NadirStagedFile;

NadirStagedFile *nadir_staged_file_new(const char *target, GError **error);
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

/* A whole small file, in one step. */
gboolean nadir_file_replace(const char *path, const void *bytes, size_t size, GError **error);
