/* The scenes of a batch, and an output for each that is no other scene's. */
#pragma once

#include <glib.h>

typedef struct {
    char *scene;  /* as the user gave it */
    char *source; /* the same, absolute and without links */
    char *label;  /* the same to be shown, without a URL's secrets */
    char *output;
    gboolean is_stac_item;
} NadirBatchItem;

/* The scenes that `paths`, up to a NULL, mean, each once. A folder that holds only folders and
 * bundles stands for those. So do one with the loose files of several products, and a list of STAC
 * items, unless a step `joins` them. Names do not depend on the order of the paths. */
GArray *nadir_batch_items_new(char **paths, const char *folder, gboolean joins);

/* Marks a finished output as its scene's, so that no later batch takes it for another's. */
void nadir_batch_item_claim(const NadirBatchItem *item);
