/* Layers and feature sets, which know each other by name. A project is reference-counted. It is
 * changed only as a fresh copy, which shares all that it leaves alone, so undo can keep them all.
 */
#pragma once

#include "project/choropleth-style.h"
#include "project/figure-options.h"
#include "project/layer.h"

enum {
    NADIR_MAX_LAYERS = 1000 /* and as many feature sets */
};

typedef struct {
    guint id; /* unlike any layer's */
    char *name;
    gboolean is_visible;
    gboolean is_sketch; /* it began with the first region that was drawn */
    char *label;        /* the field that names its features, or NULL for the usual one */
    NadirFeatures *features;
    NadirChoroplethStyle choropleth;
} NadirFeatureSet;

typedef struct {
    GPtrArray *layers;   /* from the bottom up */
    GPtrArray *sets;     /* likewise, and over all the layers */
    NadirFeatures *pins; /* points whose spectra are plotted, or NULL */
    guint selected;      /* the layer that is worked on; 0 while there is none */
    guint measured;      /* the set that is drawn in and measured, or 0 */
    guint last_id;
    NadirFigureOptions figures[NADIR_FIGURE_KIND_COUNT];

    /* An analysis's key → the GBytes that it gave. All copies share it, and it is not saved. Only
     * the window's main thread uses it. */
    GHashTable *analysis_results;
} NadirProject;

NadirProject *nadir_project_new(void);
NadirProject *nadir_project_copy(const NadirProject *project);
NadirProject *nadir_project_ref(NadirProject *project);
void nadir_project_unref(NadirProject *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirProject, nadir_project_unref)

static inline NadirLayer *nadir_project_layer_at(const NadirProject *project, guint index)
{
    return project->layers->pdata[index];
}

static inline NadirFeatureSet *nadir_project_set_at(const NadirProject *project, guint index)
{
    return project->sets->pdata[index];
}

/* These give NULL if there is none. Those that search by name also set an error that lists the
 * names. */
NadirLayer *nadir_project_layer(const NadirProject *project, guint id);
NadirFeatureSet *nadir_project_set(const NadirProject *project, guint id);
NadirLayer *nadir_project_find_layer(const NadirProject *project, const char *name, GError **error);
NadirFeatureSet *nadir_project_find_set(const NadirProject *project, const char *name,
                                        GError **error);

/* These put it on top and choose it, under a name that is free. The first takes the layer. */
void nadir_project_add_layer(NadirProject *project, NadirLayer *layer);
NadirFeatureSet *nadir_project_add_set(NadirProject *project, const char *name,
                                       NadirFeatures *features);

/* Takes `layer` in place of the one with its id. */
void nadir_project_put_layer(NadirProject *project, NadirLayer *layer);
/* Puts a copy in the layer's place, and gives that to be changed. */
NadirLayer *nadir_project_edit_layer(NadirProject *project, guint id);

/* Gives a set features that may be changed, and shows it. */
NadirFeatureSet *nadir_project_edit_set(NadirProject *project, guint id);

/* These take the id of a layer or of a set. A new name is carried into the steps that use the old
 * one. `direction` is 1 for up and -1 for down. */
void nadir_project_rename(NadirProject *project, guint id, const char *name);
void nadir_project_move(NadirProject *project, guint id, int direction);
void nadir_project_remove(NadirProject *project, guint id);

/* The field that names a set's features, or -1. */
int nadir_feature_set_name_field(const NadirFeatureSet *set);

/* Whether a recipe can hold all of it: one layer, nothing drawn, and no figure. */
gboolean nadir_project_is_plain(const NadirProject *project);
/* Whether nothing would be lost if one took the other's place. */
gboolean nadir_project_equal(const NadirProject *a, const NadirProject *b);
gboolean nadir_project_reads_file(const NadirProject *project, const char *path);
