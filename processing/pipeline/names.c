#include "pipeline/names.h"

#include "base/error.h"
#include "raster/packing.h"

gboolean nadir_names_fail(const char *name, GError **error)
{
    return nadir_fail(
        error, NADIR_ERROR_SCENE,
        _("There is no “%s” here. Run the project that has it, or add --with %s=FILE."), name,
        name);
}

const NadirImage *nadir_names_resolve(NadirNames *names, NadirScene *scene, NadirArena *arena,
                                      int level, NadirRun *run, GError **error)
{
    if (scene->reference == NULL)
        return nadir_scene_image(scene, arena, level);
    nadir_arena_depend_on(arena, scene->arena);
    if (names == NULL) {
        nadir_names_fail(scene->reference, error);
        return NULL;
    }
    /* As from a file, even if the layer's own steps work on stored numbers. */
    const NadirImage *image = names->find_layer(names, scene->reference, level, run, error);
    return image != NULL ? nadir_image_unpack(arena, image) : NULL;
}

char *nadir_names_split(NadirNames *names, const char *word, const char **band)
{
    *band = NULL;
    if (names == NULL)
        return NULL;
    if (*word == '@')
        word++;

    /* A layer's name may itself hold dots, so the longest prefix is tried first. */
    g_autofree char *name = g_strdup(word);
    while (!names->has_layer(names, name)) {
        char *dot = strrchr(name, '.');
        if (dot == NULL)
            return NULL;
        *dot = '\0';
        *band = word + (dot - name) + 1;
    }
    return g_steal_pointer(&name);
}

char *nadir_names_quote(const char *name)
{
    gboolean is_identifier = g_regex_match_simple("^[\\pL_][\\pL\\d_]*\\z", name, 0, 0);
    return is_identifier ? g_strdup(name) : g_strdup_printf("[%s]", name);
}
