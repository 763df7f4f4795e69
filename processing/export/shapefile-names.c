#include "export/shapefile-names.h"

#include <string.h>

enum {
    MAX_NAME_BYTES = 10
};

static const struct {
    const char *full, *brief;
} suffixes[] = {{"_mean", "_mean"},  {"_deviation", "_sd"}, {"_minimum", "_min"},
                {"_median", "_med"}, {"_maximum", "_max"},  {"_pixels", "_px"},
                {"_hectares", "_ha"}};

/* Returns FALSE if the name is taken. */
static gboolean reserve(GHashTable *taken, const char *name)
{
    return g_hash_table_add(taken, g_ascii_strdown(name, -1));
}

/* The start of `stem`, cut between characters so that `ending` fits after it. */
static char *join(const char *stem, size_t stem_size, const char *ending)
{
    const char *end;
    g_utf8_validate_len(stem, MIN(stem_size, MAX_NAME_BYTES - strlen(ending)), &end);
    return g_strdup_printf("%.*s%s", (int)(end - stem), stem, ending);
}

static char *shorten(GHashTable *taken, const char *name)
{
    size_t stem_size = strlen(name);
    const char *suffix = "";
    for (guint i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (g_str_has_suffix(name, suffixes[i].full)) {
            stem_size -= strlen(suffixes[i].full);
            suffix = suffixes[i].brief;
        }
    }
    char *candidate = join(name, stem_size, suffix);
    for (int number = 2; !reserve(taken, candidate); number++) {
        g_autofree char *ending = g_strdup_printf("_%d%s", number, suffix);
        g_free(candidate);
        candidate = join(name, stem_size, ending);
    }
    return candidate;
}

char **nadir_shapefile_shorten_names(const char *const *names, int count)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    char **results = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        if (strlen(names[i]) <= MAX_NAME_BYTES && reserve(taken, names[i]))
            results[i] = g_strdup(names[i]);
    for (int i = 0; i < count; i++)
        if (results[i] == NULL)
            results[i] = shorten(taken, names[i]);
    return results;
}
