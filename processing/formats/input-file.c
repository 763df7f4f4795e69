#include "formats/input-file.h"

#include "core/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>

enum {
    ROWS_AT_ONCE = 256
};

static void close_file(gpointer data)
{
    NadirInputFile *file = data;
    close(file->descriptor);
    g_free(file);
}

const NadirInputFile *nadir_input_file_open(NadirArena *arena, const char *path, GError **error)
{
    /* Without O_NONBLOCK a named pipe would hang here. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        nadir_set_file_error(error, path, "%s.", g_strerror(errno));
        return NULL;
    }
    NadirInputFile *file = nadir_arena_keep(arena, g_new(NadirInputFile, 1), close_file);
    struct stat status = {0};
    gboolean is_regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    *file = (NadirInputFile){nadir_arena_string(arena, path), descriptor, status.st_size};
    if (is_regular)
        return file;
    nadir_set_file_error(error, path, _("This is not an ordinary file."));
    return NULL;
}

gboolean nadir_input_file_check_size(const NadirInputFile *file, guint64 needed, GError **error)
{
    if (needed <= (guint64)file->size)
        return TRUE;
    return nadir_fail_file(error, file->path,
                           _("The file is truncated: it has %lld bytes, and its pixels need %llu."),
                           (long long)file->size, (unsigned long long)needed);
}

gboolean nadir_input_file_read_rows(const NadirInputFile *file, gint64 offset, char *const *rows,
                                    int count, size_t row_bytes, GError **error)
{
    for (size_t done = 0; done < count * row_bytes;) {
        struct iovec parts[ROWS_AT_ONCE];
        int first = (int)(done / row_bytes), part_count = MIN(count - first, ROWS_AT_ONCE);
        for (int i = 0; i < part_count; i++) {
            size_t skipped = i == 0 ? done % row_bytes : 0;
            parts[i] = (struct iovec){rows[first + i] + skipped, row_bytes - skipped};
        }
        ssize_t more = preadv(file->descriptor, parts, part_count, offset + (gint64)done);
        if (more < 0 && errno != EINTR)
            return nadir_fail_file(error, file->path, "%s.", g_strerror(errno));
        if (more == 0)
            return nadir_fail_file(error, file->path,
                                   _("The file has been cut short since it was opened."));
        done += MAX(more, 0);
    }
    return TRUE;
}

gboolean nadir_input_file_read(const NadirInputFile *file, gint64 offset, void *bytes, size_t size,
                               GError **error)
{
    return nadir_input_file_read_rows(file, offset, (char *[]){bytes}, 1, size, error);
}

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
