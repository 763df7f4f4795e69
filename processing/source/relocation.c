#include "source/relocation.h"
#include "source/input-path.h"
#include "source/remote/url.h"

/* JSON holds only UTF-8, so any other name is stored with its bytes escaped, after this. */
static const char escaped_prefix[] = "bytes:";

NadirRelocation nadir_relocation_of(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return (NadirRelocation){.folder = g_path_get_dirname(absolute)};
}

void nadir_relocation_clear(NadirRelocation *relocation)
{
    g_free(relocation->folder);
    g_free(relocation->former_folder);
    g_free(relocation->missing);
}

static gboolean location_exists(const char *location)
{
    g_autofree char *file = nadir_location_file(location, NULL);
    return nadir_location_exists(file);
}

/* Where `path` is now, if it has moved along with a file that went from `from` to `to`. */
static char *follow_move(const char *path, const char *from, const char *to)
{
    if (g_str_equal(path, from))
        return g_strdup(to);
    g_autofree char *old_folder = g_path_get_dirname(from);
    g_autofree char *new_folder = g_path_get_dirname(to);
    g_autofree char *relative = nadir_path_relative_to(path, old_folder);
    return g_canonicalize_filename(relative, new_folder);
}

char *nadir_relocation_find(NadirRelocation *relocation, const char *stored)
{
    if (stored[0] == '@' || nadir_is_url(stored))
        return g_strdup(stored);
    g_autofree char *bytes = g_str_has_prefix(stored, escaped_prefix)
                                 ? g_strcompress(stored + strlen(escaped_prefix))
                                 : g_strdup(stored);
    g_autofree char *path = g_canonicalize_filename(bytes, relocation->folder);
    if (location_exists(path))
        return g_steal_pointer(&path);
    for (const char *const *move = relocation->moves; move != NULL && *move != NULL; move += 2) {
        g_autofree char *moved = follow_move(path, move[0], move[1]);
        if (location_exists(moved))
            return g_steal_pointer(&moved);
    }
    if (relocation->former_folder != NULL) {
        g_autofree char *former = g_canonicalize_filename(bytes, relocation->former_folder);
        if (location_exists(former))
            return g_steal_pointer(&former);
    }
    g_free(relocation->missing);
    relocation->missing = g_strdup(path);
    return g_steal_pointer(&path);
}

char *nadir_location_to_text(const char *location, const char *folder)
{
    if (nadir_is_reference(location))
        return g_strdup(location);
    if (nadir_is_url(location)) {
        g_autofree char *url = nadir_url_without_secrets(location);
        return g_utf8_make_valid(url, -1);
    }
    g_autofree char *path = folder != NULL ? nadir_path_relative_to(location, folder)
                                           : g_canonicalize_filename(location, NULL);
    if (!g_utf8_validate(path, -1, NULL)) {
        g_autofree char *escaped = g_strescape(path, NULL);
        return g_strconcat(escaped_prefix, escaped, NULL);
    }
    /* These would be read back as a layer's name, or as escaped bytes. */
    if (path[0] == '@' || g_str_has_prefix(path, escaped_prefix))
        return g_strconcat("./", path, NULL);
    return g_steal_pointer(&path);
}
