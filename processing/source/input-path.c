#include "source/input-path.h"

gboolean nadir_is_reference(const char *path)
{
    return path[0] == '@' && !nadir_location_exists(path);
}

gboolean nadir_is_archive(const char *path)
{
    return nadir_path_has_extension(path, "tar|tar.gz|tgz|tar.bz2|tar.bz|tar.xz|zip") &&
           !nadir_location_is_folder(path);
}

/* The first colon that follows the name of a file or a folder, or NULL. Names may have colons of
 * their own. */
static const char *find_separator(const char *path)
{
    if (strchr(path, ':') == NULL || nadir_location_exists(path))
        return NULL;
    for (const char *colon = strchr(path, ':'); colon != NULL; colon = strchr(colon + 1, ':')) {
        g_autofree char *file = g_strndup(path, colon - path);
        if (colon > path && colon[-1] != '/' && nadir_location_exists(file))
            return colon;
    }
    return NULL;
}

char *nadir_location_file(const char *path, const char **part)
{
    const char *colon = find_separator(path);
    if (part != NULL)
        *part = colon != NULL ? colon + 1 : NULL;
    g_autofree char *file = colon != NULL ? g_strndup(path, colon - path) : g_strdup(path);
    return g_canonicalize_filename(file, NULL);
}

NadirInputPath nadir_input_path_parse(NadirArena *arena, const char *path)
{
    path = nadir_arena_string(arena, path);
    NadirInputPath input = {.type = NADIR_INPUT_FILE};
    input.address = nadir_arena_keep(arena, nadir_location_file(path, &input.part), g_free);
    if (nadir_is_reference(path))
        input.type = NADIR_INPUT_LAYER;
    else if (nadir_location_is_folder(input.address))
        input.type = NADIR_INPUT_FOLDER;
    else if (nadir_is_archive(input.address))
        input.type = NADIR_INPUT_ARCHIVE;
    return input;
}

const char *nadir_input_path_find_archive(NadirArena *arena, const NadirInputPath *input)
{
    if (input->type == NADIR_INPUT_ARCHIVE)
        return input->address;
    if (input->type != NADIR_INPUT_FOLDER)
        return NULL;
    g_autoptr(GPtrArray) files = nadir_location_list(input->address);
    if (files->len != 1 || !nadir_is_archive(files->pdata[0]) ||
        !nadir_location_is_file(files->pdata[0]))
        return NULL;
    return nadir_arena_string(arena, files->pdata[0]);
}
