#include "base/path.h"

#include <glib/gstdio.h>

gboolean nadir_path_has_extension(const char *path, const char *extensions)
{
    size_t path_length = strlen(path);
    while (*extensions != '\0') {
        size_t length = strcspn(extensions, "|");
        if (path_length > length && path[path_length - length - 1] == '.' &&
            g_ascii_strncasecmp(path + path_length - length, extensions, length) == 0)
            return TRUE;
        extensions += length + (extensions[length] == '|');
    }
    return FALSE;
}

const char *nadir_path_title(NadirArena *arena, const char *path)
{
    char *name = nadir_arena_keep(arena, g_filename_display_basename(path), g_free);
    char *dot = strrchr(name, '.');
    if (dot != NULL && dot != name)
        *dot = '\0';
    return name;
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *nadir_folder_list(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;)
        if (name[0] != '.')
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

gboolean nadir_tiff_is_named(const char *path)
{
    return nadir_path_has_extension(path, "tif|tiff");
}

gboolean nadir_is_same_file(const char *a, const char *b)
{
    GStatBuf first, second;
    return g_stat(a, &first) == 0 && g_stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

gboolean nadir_is_same_path(const char *a, const char *b)
{
    g_autofree char *first_name = g_path_get_basename(a);
    g_autofree char *second_name = g_path_get_basename(b);
    g_autofree char *first_folder = g_path_get_dirname(a);
    g_autofree char *second_folder = g_path_get_dirname(b);
    return nadir_is_same_file(a, b) || (g_str_equal(first_name, second_name) &&
                                        nadir_is_same_file(first_folder, second_folder));
}

char *nadir_path_with_extension(const char *path, const char *extension)
{
    return g_strdup_printf("%.*s.%s", (int)(strrchr(path, '.') - path), path, extension);
}

char *nadir_path_relative_to(const char *path, const char *folder)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *base = g_canonicalize_filename(folder, NULL);
    g_auto(GStrv) to = g_strsplit(absolute + 1, "/", -1), from = g_strsplit(base + 1, "/", -1);
    int common = 0;
    while (to[common] != NULL && g_strcmp0(to[common], from[common]) == 0)
        common++;
    GString *way = g_string_new(NULL);
    for (int i = common; from[i] != NULL; i++)
        g_string_append(way, way->len > 0 ? "/.." : "..");
    for (int i = common; to[i] != NULL; i++)
        g_string_append_printf(way, "%s%s", way->len > 0 ? "/" : "", to[i]);
    return g_string_free(g_string_append(way, way->len > 0 ? "" : "."), FALSE);
}
