#include "source/formats/variables.h"

#include "source/formats/gdal-files.h"

enum {
    MOST_VARIABLES = 4096,
    MOST_LISTED = 40, /* in a message */
};

/* A subdataset is DRIVER:"PATH":GRID:NAME or the like. Plain HDF4 has only a number there, and the
 * name in the description, after the size. */
static const char *find_name(NadirArena *arena, const NadirVariable *variable, const char *path,
                             gboolean is_short)
{
    const char *tail = strstr(variable->dataset, path) + strlen(path);
    tail += strspn(tail, "\":/");
    if (*tail == '\0')
        return NULL;
    const char *last = is_short && strchr(tail, ':') != NULL ? strrchr(tail, ':') + 1 : tail;
    const char *word = strstr(variable->description, "] ");
    if (is_short && last[strspn(last, "0123456789")] == '\0' && word != NULL)
        last = nadir_arena_printf(arena, "%.*s", (int)strcspn(word + 2, " "), word + 2);
    char *name = nadir_arena_keep(arena, g_utf8_make_valid(last, -1), g_free);
    return g_strstrip(g_strdelimit(name, "\",", ' '));
}

const NadirVariable *nadir_variables_of(NadirArena *arena, void *dataset, const char *path)
{
    char **items = dataset != NULL ? gdal.GDALGetMetadata(dataset, "SUBDATASETS") : NULL;
    size_t most = items != NULL ? MIN(g_strv_length(items) / 2, MOST_VARIABLES) : 0;
    size_t count = 0;
    NadirVariable *variables = nadir_arena_alloc(arena, NadirVariable, most + 1);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < most; i++) {
        const char *name = strchr(items[2 * i], '=');
        const char *description = strchr(items[2 * i + 1], '=');
        if (name == NULL || description == NULL || strstr(name, path) == NULL)
            continue;
        NadirVariable variable = {
            .description = nadir_arena_keep(arena, g_utf8_make_valid(description + 1, -1), g_free),
            .dataset = nadir_arena_string(arena, name + 1)};
        variable.name = find_name(arena, &variable, path, TRUE);
        if (variable.name != NULL && g_hash_table_contains(taken, variable.name))
            variable.name = find_name(arena, &variable, path, FALSE);
        if (variable.name == NULL)
            variable.name = nadir_arena_printf(arena, "%zu", i + 1);
        g_hash_table_add(taken, (gpointer)variable.name);
        variables[count++] = variable;
    }
    return variables;
}

const NadirVariable *nadir_variables_list(NadirArena *arena, const char *path)
{
    g_autofree char *address = g_canonicalize_filename(path, NULL);
    if (!nadir_location_is_file(address) || !nadir_gdal_load(NULL))
        return nadir_variables_of(arena, NULL, address);
    const char *gdal_path = nadir_gdal_path(arena, address);
    g_autoptr(NadirDataset) dataset = gdal.GDALOpenEx(gdal_path, GDAL_OF_RASTER, NULL, NULL, NULL);
    return nadir_variables_of(arena, dataset, gdal_path);
}

static gboolean is_meant(const NadirVariable *variables, int index, const char *name)
{
    if (name == NULL)
        return variables[1].name == NULL;
    const char *relative = *name == '/' ? name + 1 : name;
    return g_str_equal(variables[index].name, relative);
}

const NadirVariable *nadir_variables_find(const NadirVariable *variables, const char *path,
                                          const char *name, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; variables[i].name != NULL; i++) {
        if (is_meant(variables, i, name))
            return &variables[i];
        if (i <= MOST_LISTED)
            g_string_append_printf(list, "%s%s", i > 0 ? ", " : "",
                                   i < MOST_LISTED ? variables[i].name : "…");
    }
    g_autofree char *file = g_filename_display_basename(path);
    if (list->len == 0)
        nadir_set_file_error(error, path,
                             name != NULL ? _("It has no variables to choose from.")
                                          : _("It holds no raster."));
    else if (name != NULL)
        nadir_set_file_error(error, path, _("It has no variable “%s”. Its variables are %s."), name,
                             list->str);
    else
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_CHOICE,
                    _("%s: It has the variables %s. Name some after a colon, as in %s:%s."), file,
                    list->str, file, variables->name);
    return NULL;
}
