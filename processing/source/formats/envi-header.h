/* ENVI's header file: values by key. Keys are asked for in lower case, with single spaces. */
#pragma once

#include "base/arena.h"

typedef struct {
    NadirArena *arena; /* holds the header and all that is taken from it */
    const char *path;
    GHashTable *values;
} NadirEnviHeader;

const NadirEnviHeader *nadir_envi_header_load(NadirArena *arena, const char *path, GError **error);

/* A value without its braces. One that is missing or empty is NULL, or `fallback`. */
const char *nadir_envi_text(const NadirEnviHeader *header, const char *key);
double nadir_envi_number(const NadirEnviHeader *header, const char *key, double fallback);

/* The items of a list. There are none if it is missing. */
const char *const *nadir_envi_list(const NadirEnviHeader *header, const char *key, int *count);

/* A list of `count` numbers, or NULL. A list that is something else adds to `notes`. */
double *nadir_envi_numbers(const NadirEnviHeader *header, const char *key, int count,
                           GPtrArray *notes);

gboolean nadir_envi_is_library(const NadirEnviHeader *header);
