/* A JSON document with lists that are too long to hold as a tree. Their items are made one by one,
 * as the document is written. */
#pragma once

#include "base/arena.h"
#include "base/staged-file.h"

#include <json-glib/json-glib.h>

typedef struct {
    guint count;
    char *(*make_item)(const void *data, guint index); /* as JSON text */
    const void *data;
} NadirLazyList;

/* The lazy lists of one document. */
typedef struct NadirLazyJson NadirLazyJson;
NadirLazyJson *nadir_lazy_json_new(NadirArena *arena);

/* Adds a member that stands for the list, and keeps a copy of the `data_size` bytes of its data.
 * Without a `document` it adds the whole list at once. */
void nadir_lazy_json_add(NadirLazyJson *document, JsonObject *object, const char *name,
                         NadirLazyList list, size_t data_size);
/* The list that a member stands for, or NULL. */
const NadirLazyList *nadir_lazy_json_find(const NadirLazyJson *document, JsonNode *member);

/* Appends the document to `text`. With a `file`, the text goes on to that and is left empty. */
gboolean nadir_lazy_json_write(const NadirLazyJson *document, JsonObject *root, GString *text,
                               const NadirStagedFile *file, GError **error);
