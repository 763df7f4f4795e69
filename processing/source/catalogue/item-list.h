/* The items of a search, or of a document: a STAC ItemCollection, a plain list of items, or one
 * item. A list is immutable once it is handed on, and lasts as long as its arena. */
#pragma once

#include "source/catalogue/item.h"

enum {
    NADIR_MAX_ITEMS = 10000,
    NADIR_MAX_ITEM_LIST_MIB = 512,
};

/* The member in which a document remembers the area of its search. */
#define NADIR_AREA_MEMBER "nadir:area"

typedef struct {
    NadirArena *arena;
    const char *address; /* of its document: a URL or an absolute path; NULL for a search */
    GPtrArray *items;    /* of NadirItem, the earliest first */
    NadirArea area;      /* the scenes' default extent; invalid if there is none */
    GPtrArray *notes;    /* warnings for the user */
    GHashTable *texts;   /* of a search: each item's JSON, by the item */
    GHashTable *by_id;   /* Private */
} NadirItemList;

NadirItemList *nadir_item_list_new(void);
NadirItemList *nadir_item_list_ref(NadirItemList *list);
void nadir_item_list_unref(NadirItemList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirItemList, nadir_item_list_unref)

/* For the code that fills a list, with items from its arena. The first gives FALSE, and adds
 * nothing, if it has that item already. An item with the ID of one from another collection gets a
 * longer ID. */
gboolean nadir_item_list_add(NadirItemList *list, NadirItem *item);
void nadir_item_list_sort(NadirItemList *list);

/* NULL if there is none. */
const NadirItem *nadir_item_list_find(const NadirItemList *list, const char *id);

NadirItemList *nadir_item_list_parse(const char *text, const char *address, GError **error);
/* From a file or a URL. The last file is remembered, since a project names it for each scene. */
NadirItemList *nadir_item_list_load(const char *address, GError **error);

/* An ItemCollection of the results of a search. `chosen` has some of its items, or is NULL for all.
 */
GString *nadir_item_list_to_text(const NadirItemList *list, const GPtrArray *chosen);

/* Adds the hosts from which its rasters and their tokens come to a list of strings, each once. */
void nadir_item_list_add_hosts(const NadirItemList *list, GPtrArray *hosts);
/* The same for one URL. */
void nadir_hosts_add(GPtrArray *hosts, const char *url);
