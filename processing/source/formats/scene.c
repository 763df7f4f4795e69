#include "source/formats/scene.h"

#include "base/error.h"
#include "base/path.h"
#include "raster/operations/pyramid.h"
#include "source/formats/nodata.h"
#include "source/location.h"

NadirScene *nadir_scene_new(const char *format)
{
    NadirArena *arena = nadir_arena_new();
    NadirScene scene = {.arena = arena,
                        .format = format,
                        .files = nadir_arena_string_list(arena),
                        .notes = nadir_arena_string_list(arena),
                        .oddities = nadir_arena_alloc(arena, unsigned, 1)};
    return nadir_arena_copy(arena, &scene, sizeof scene);
}

NadirScene *nadir_scene_new_reference(const char *name)
{
    NadirScene *scene = nadir_scene_new("layer");
    const char *paths[] = {nadir_arena_printf(scene->arena, "@%s", name), NULL};
    scene->name = scene->reference = paths[0] + 1;
    scene->paths = nadir_arena_copy(scene->arena, paths, sizeof paths);
    return scene;
}

void nadir_scene_add_file(NadirScene *scene, const char *path)
{
    if (!g_ptr_array_find_with_equal_func(scene->files, path, g_str_equal, NULL))
        g_ptr_array_add(scene->files, g_strdup(path));
}

void nadir_scene_add_late_notes(const NadirScene *scene, GPtrArray *notes)
{
    unsigned oddities = g_atomic_int_get(scene->oddities);
    if (oddities & NADIR_ODD_FILL)
        g_ptr_array_add(
            notes,
            g_strdup_printf(_("%s holds values near −3.4e38 that it does not mark as no data, so "
                              "they count as values. Give the file that nodata value."),
                            scene->name));
    if (oddities & NADIR_ODD_INTEGER)
        g_ptr_array_add(notes, g_strdup_printf(_("%s holds whole numbers above 16,777,216. Steps "
                                                 "compute in float32, which rounds them."),
                                               scene->name));
}

gboolean nadir_scene_add_if_there(NadirScene *scene, const char *path)
{
    gboolean is_there = nadir_location_is_file(path);
    if (is_there)
        nadir_scene_add_file(scene, path);
    return is_there;
}

NadirScene *nadir_scene_ref(NadirScene *scene)
{
    nadir_arena_ref(scene->arena);
    return scene;
}

void nadir_scene_unref(NadirScene *scene)
{
    nadir_arena_unref(scene->arena);
}

const NadirImage *nadir_scene_image(NadirScene *scene, NadirArena *arena, int level)
{
    nadir_arena_depend_on(arena, scene->arena);
    return nadir_image_preview(arena, scene->image, level);
}

gboolean nadir_scene_reads_file(const NadirScene *scene, const char *path)
{
    for (guint i = 0; i < scene->files->len; i++)
        if (nadir_is_same_file(scene->files->pdata[i], path))
            return TRUE;
    return FALSE;
}
