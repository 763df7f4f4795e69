/* A scene: whatever the user pointed at, opened as one image. It is immutable, and lasts as long as
 * its arena. */
#pragma once

#include "engine/image.h"

#include <gio/gio.h>

typedef struct {
    NadirArena *arena;
    const char *name;   /* for display */
    const char *format; /* "landsat", "geotiff" or "envi" */
    const NadirImage *image;
    const char *reference;    /* instead of an image: the layer of a project that it stands for */
    const char *recipe;       /* the JSON that an export of Nadir's carries, or NULL */
    const char *const *paths; /* those that it was opened by, made absolute, up to a NULL */
    GPtrArray *files;         /* every path that belongs to it */
    GPtrArray *notes;         /* warnings for the user */
} NadirScene;

/* Takes paths up to a NULL: a folder, a bundle, an MTL file, bands of a Landsat product, or
 * GeoTIFFs and ENVI cubes on one grid, which are stacked. Reads headers only, but unpacks a bundle,
 * which takes seconds. */
NadirScene *nadir_scene_open(const char *const *paths, GError **error);
NadirScene *nadir_scene_open_cancellable(const char *const *paths, GCancellable *cancellable,
                                         GError **error);

/* As nadir_scene_open, but also takes an MTL file without its bands. The signals of that scene have
 * no nodes, so it can only be described. */
NadirScene *nadir_scene_describe(const char *const *paths, GError **error);

/* Opens one raster by itself, even if it is a band of a product. */
NadirScene *nadir_scene_open_file(const char *path, GError **error);

/* Whether a word is @ and a name, and not a file. Every way of opening takes that for a layer. */
gboolean nadir_is_reference(const char *word);
NadirScene *nadir_scene_new_reference(const char *name);

/* As nadir_scene_open_file, but also takes a whole product by its folder, bundle or metadata. */
NadirScene *nadir_scene_open_port(const char *path, GError **error);

NadirScene *nadir_scene_ref(NadirScene *scene);
void nadir_scene_unref(NadirScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirScene, nadir_scene_unref)

/* The scene's image, as a preview above level 0. `arena` keeps the scene open. */
const NadirImage *nadir_scene_image(NadirScene *scene, NadirArena *arena, int level);

gboolean nadir_scene_reads_file(const NadirScene *scene, const char *path);

/* For the code that opens scenes: one without a name or an image yet. */
NadirScene *nadir_scene_new(const char *format);
void nadir_scene_add_file(NadirScene *scene, const char *path);
gboolean nadir_scene_add_if_there(NadirScene *scene, const char *path);
