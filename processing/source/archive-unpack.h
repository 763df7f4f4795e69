/* Unpacks a tar or zip archive within limits on its size. Private to archive.c. */
#pragma once

#include "base/temporary-file.h"
#include "source/location.h"

#include <stdatomic.h>

typedef struct {
    char *name; /* without its folders */
    int depth;  /* of those folders */
    gint64 size;
    NadirTemporaryPart storage;
    gboolean has_own_descriptor; /* else its storage is a part of the shared temporary file */
    atomic_bool was_opened;
} NadirArchiveMember;

/* The members, in an array that frees them. */
GPtrArray *nadir_archive_unpack(const NadirLocation *file, GError **error);
