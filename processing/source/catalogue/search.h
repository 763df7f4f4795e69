/* Searching a STAC API. A search waits for the network, so it belongs on a worker. */
#pragma once

#include "source/catalogue/item-list.h"

#include <gio/gio.h>

typedef struct {
    const char *id;
    const char *title; /* to be translated */
} NadirCollection;

typedef struct {
    const char *name; /* that users type */
    const char *title;
    const char *url;
    const NadirCollection *collections; /* that open without a login, up to one without an ID */
} NadirCatalogue;

/* Up to one without a name. */
extern const NadirCatalogue nadir_catalogues[];

#define NADIR_DEM_COLLECTION "cop-dem-glo-30"

typedef struct {
    const char *catalogue;          /* the name of one of those, or the URL of any STAC API */
    const char *const *collections; /* up to a NULL */
    NadirArea area;
    const char *from, *to; /* the first and last day in UTC as YYYY-MM-DD, or NULL */
    gboolean limits_clouds;
    double max_cloud_percent; /* of a whole scene */

    /* Optional. It is called after each page, on the searching thread. */
    void (*progress)(guint found, gpointer data);
    gpointer progress_data;
} NadirSearch;

/* The search is the user's consent to the catalogue's host, and to no other. Whatever the server
 * has let through is filtered again. A DEM has no dates and no clouds, so those limits do not
 * apply. */
NadirItemList *nadir_search_run(const NadirSearch *search, GCancellable *cancellable,
                                GError **error);

/* The tiles of the Copernicus DEM over an area and a margin around it. Saved to a file, they open
 * as one raster. It fails if there are none, as over the sea. */
NadirItemList *nadir_search_dem(const char *catalogue, NadirArea area, GCancellable *cancellable,
                                GError **error);
