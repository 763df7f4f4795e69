#include "ui/model/settings.h"

#include <unistd.h>

enum {
    SETTINGS_VERSION = 1,
    MAX_DEFAULT_MEMORY_MIB = 2560,
    DEFAULT_WIDTH = 1280,
    DEFAULT_HEIGHT = 800,
};

static char *find_file(void)
{
    return g_build_filename(g_get_user_config_dir(), "nadir", "settings.ini", NULL);
}

static int read_positive(GKeyFile *file, const char *group, const char *key, int fallback)
{
    int number = g_key_file_get_integer(file, group, key, NULL);
    return number > 0 ? number : fallback;
}

NadirSettings *nadir_settings_load(void)
{
    g_autofree char *path = find_file();
    GKeyFile *file = g_key_file_new();
    g_key_file_load_from_file(file, path, G_KEY_FILE_KEEP_COMMENTS, NULL);
    long memory_mib = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / (1024L * 1024);
    int quarter_of_memory_mib = (int)(memory_mib / 4);

    NadirSettings *settings = g_new(NadirSettings, 1);
    *settings = (NadirSettings){
        .file = file,
        .backend = g_key_file_get_string(file, "engine", "backend", NULL),
        .memory_mib = read_positive(file, "engine", "memory-mib",
                                    MIN(quarter_of_memory_mib, MAX_DEFAULT_MEMORY_MIB)),
        .width = read_positive(file, "window", "width", DEFAULT_WIDTH),
        .height = read_positive(file, "window", "height", DEFAULT_HEIGHT),
        .is_maximized = g_key_file_get_boolean(file, "window", "maximized", NULL),
        .recent = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev)};
    for (int i = 1; i <= NADIR_MAX_RECENT; i++) {
        g_autofree char *key = g_strdup_printf("scene-%d", i);
        g_auto(GStrv) paths = g_key_file_get_string_list(file, "recent", key, NULL, NULL);
        if (paths != NULL && paths[0] != NULL)
            g_ptr_array_add(settings->recent, g_steal_pointer(&paths));
    }
    return settings;
}

void nadir_settings_save(const NadirSettings *settings)
{
    GKeyFile *file = settings->file;
    g_key_file_set_integer(file, "nadir", "version",
                           read_positive(file, "nadir", "version", SETTINGS_VERSION));
    if (settings->backend != NULL)
        g_key_file_set_string(file, "engine", "backend", settings->backend);
    g_key_file_set_integer(file, "engine", "memory-mib", settings->memory_mib);
    g_key_file_set_integer(file, "window", "width", settings->width);
    g_key_file_set_integer(file, "window", "height", settings->height);
    g_key_file_set_boolean(file, "window", "maximized", settings->is_maximized);
    g_key_file_remove_group(file, "recent", NULL);
    for (guint i = 0; i < settings->recent->len; i++) {
        g_autofree char *key = g_strdup_printf("scene-%u", i + 1);
        g_key_file_set_string_list(file, "recent", key, settings->recent->pdata[i],
                                   g_strv_length(settings->recent->pdata[i]));
    }

    g_autofree char *path = find_file();
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(folder, 0700);
    if (!g_key_file_save_to_file(file, path, &error))
        g_message("%s", error->message);
}

void nadir_settings_free(NadirSettings *settings)
{
    g_key_file_unref(settings->file);
    g_ptr_array_unref(settings->recent);
    g_free(settings->backend);
    g_free(settings);
}

void nadir_settings_add_recent(NadirSettings *settings, const char *const *paths)
{
    for (const char *const *path = paths; *path != NULL; path++)
        if (!g_utf8_validate(*path, -1, NULL))
            return;
    guint index;
    if (g_ptr_array_find_with_equal_func(settings->recent, paths, (GEqualFunc)g_strv_equal, &index))
        g_ptr_array_remove_index(settings->recent, index);
    g_ptr_array_insert(settings->recent, 0, g_strdupv((char **)paths));
    g_ptr_array_set_size(settings->recent, (int)MIN(settings->recent->len, NADIR_MAX_RECENT));
}
