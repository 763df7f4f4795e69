#include "source/products/stack-scenes.h"

#include "raster/stack.h"

/* `arena` holds the part's image. */
static NadirScene *new_part(const NadirScene *whole, NadirArena *arena, const NadirStackScene *part)
{
    NadirScene scene = *whole;
    scene.arena = nadir_arena_new();
    scene.name = part->name;
    scene.image = part->image;
    nadir_arena_depend_on(scene.arena, arena);
    return nadir_arena_copy(scene.arena, &scene, sizeof scene);
}

/* NULL unless the scene has several dates, with several bands each. */
static const NadirStackScene *list_dates(NadirArena *arena, const NadirScene *scene, int *count)
{
    if (scene->image == NULL)
        return NULL;
    const NadirStackScene *parts = nadir_stack_split(arena, scene->image, count);
    return parts != NULL && *count < scene->image->band_count ? parts : NULL;
}

gboolean nadir_scene_is_multiband_series(const NadirScene *scene)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    int count = 0;
    return list_dates(arena, scene, &count) != NULL;
}

void nadir_scenes_split_stacks(GPtrArray *scenes)
{
    for (int i = (int)scenes->len - 1; i >= 0; i--) {
        const NadirScene *whole = scenes->pdata[i];
        g_autoptr(NadirArena) arena = nadir_arena_new_child(whole->arena);
        int count = 0;
        const NadirStackScene *parts = list_dates(arena, whole, &count);
        if (parts == NULL)
            continue;
        for (int j = 0; j < count; j++)
            g_ptr_array_insert(scenes, i + 1 + j, new_part(whole, arena, &parts[j]));
        g_ptr_array_remove_index(scenes, i);
    }
}
