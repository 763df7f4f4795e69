#include "base/relocation.h"

/* JSON holds only UTF-8, so any other name is stored with its bytes escaped, after this. */
static const char escaped_mark[] = "bytes:";

NadirRelocation nadir_relocation_of(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return (NadirRelocation){g_path_get_dirname(absolute)};
}

void nadir_relocation_clear(NadirRelocation *where)
{
    g_free(where->folder);
    g_free(where->former_folder);
    g_free(where->missing);
}

static gboolean is_there(const char *location)
{
    g_autofree char *file = nadir_location_file(location, NULL);
    return g_file_test(file, G_FILE_TEST_EXISTS);
}

static char *follow_move(const char *path, const char *from, const char *to)
{
    g_autofree char *old_folder = g_path_get_dirname(from), *new_folder = g_path_get_dirname(to);
    g_autofree char *way = nadir_path_relative_to(path, old_folder);
    return g_str_equal(path, from) ? g_strdup(to) : g_canonicalize_filename(way, new_folder);
}

char *nadir_relocation_find(NadirRelocation *where, const char *stored)
{
    if (stored[0] == '@')
        return g_strdup(stored);
    g_autofree char *bytes = g_str_has_prefix(stored, escaped_mark)
                                 ? g_strcompress(stored + strlen(escaped_mark))
                                 : g_strdup(stored);
    g_autofree char *path = g_canonicalize_filename(bytes, where->folder);
    g_autofree char *other =
        where->former_folder != NULL ? g_canonicalize_filename(bytes, where->former_folder) : NULL;
    if (is_there(path))
        return g_steal_pointer(&path);
    for (const char *const *move = where->moves; move != NULL && *move != NULL; move += 2) {
        g_autofree char *moved = follow_move(path, move[0], move[1]);
        if (is_there(moved))
            return g_steal_pointer(&moved);
    }
    if (other != NULL && is_there(other))
        return g_steal_pointer(&other);
    g_free(where->missing);
    where->missing = g_strdup(path);
    return g_steal_pointer(&path);
}

char *nadir_location_to_text(const char *location, const char *folder)
{
    if (location[0] == '@' && !g_file_test(location, G_FILE_TEST_EXISTS))
        return g_strdup(location);
    g_autofree char *path = folder != NULL ? nadir_path_relative_to(location, folder)
                                           : g_canonicalize_filename(location, NULL);
    if (g_utf8_validate(path, -1, NULL))
        return g_strconcat(path[0] == '@' || g_str_has_prefix(path, escaped_mark) ? "./" : "", path,
                           NULL);
    g_autofree char *escaped = g_strescape(path, NULL);
    return g_strconcat(escaped_mark, escaped, NULL);
}
