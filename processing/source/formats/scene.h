/* A scene: whatever the user pointed at, opened as one image. It is immutable, and lasts as long as
 * its arena. */
#pragma once

#include "base/notes.h"
#include "raster/image.h"

#include <gio/gio.h>

typedef struct {
    NadirArena *arena;
    const char *name;   /* for display */
    const char *format; /* the kind of product, such as "landsat", or else of file */
    const NadirImage *image;
    const char *reference;      /* instead of an image: the layer of a project that it stands for */
    const char *recipe;         /* the JSON that an export of Nadir's carries, or NULL */
    const char *export_options; /* that cut or rounded such an export, or NULL */
    const char *const *paths;   /* those that it was opened by, made absolute, up to a NULL */
    GPtrArray *files;           /* every path that belongs to it */
    GPtrArray *notes;           /* warnings for the user */
    unsigned *oddities;         /* that reading has met so far: see source/formats/nodata.h */
} NadirScene;

/* A scene that only stands for the layer of that name. */
NadirScene *nadir_scene_new_reference(const char *name);

NadirScene *nadir_scene_ref(NadirScene *scene);
void nadir_scene_unref(NadirScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NadirScene, nadir_scene_unref)

/* The scene's image, as a preview above level 0. `arena` keeps the scene open. */
const NadirImage *nadir_scene_image(NadirScene *scene, NadirArena *arena, int level);

gboolean nadir_scene_reads_file(const NadirScene *scene, const char *path);

/* Adds warnings of what its pixels have shown so far. */
void nadir_scene_add_late_notes(const NadirScene *scene, GPtrArray *notes);

/* For the code that opens scenes: one without a name or an image yet. */
NadirScene *nadir_scene_new(const char *format);
void nadir_scene_add_file(NadirScene *scene, const char *path);
#define nadir_scene_note(scene, ...) nadir_notes_add((scene)->notes, __VA_ARGS__)
gboolean nadir_scene_add_if_there(NadirScene *scene, const char *path);
