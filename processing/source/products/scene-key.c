#include "source/products/scene-key.h"

#include "base/date-in-name.h"
#include "base/path.h"
#include "source/formats/split-export.h"
#include "source/products/families.h"

#include <string.h>

#define KNOWN_BAND                                                                                 \
    "(?:S[RT]_|sur_refl_)?B(?:and[ _]?)?\\d{1,3}A?(?:_VCID_\\d)?|"                                 \
    "coastal|blue|green|red|rededge\\d?|nir(?:0[89])?|cirrus|swir(?:1|2|16|22)|thermal|"           \
    "SCL|Fmask|QA60|QA_PIXEL|BQA|ndvi|evi|ndwi|ndmi|nbr|"                                          \
    "savi|mndwi|ndbi|ndsi|lai|lst|VV|VH|HH|HV|tmin|tmax|tmean|tavg|prec|precip|prcp|ppt|"          \
    "Analytic(?:MS)?(?:_SR)?(?:_8b)?"

typedef struct {
    const char *pattern; /* with the group `band` */
    gboolean needs_date; /* since it takes any word for a band */
} Naming;

/* The first that fits counts. */
static const Naming namings[] = {
    /* NASA's AppEEARS */
    {.pattern = "^\\w+\\.\\d{3}_+(?<band>.+)_(?:doy\\d{7}|\\d{8}T\\d{6})_aid\\d"},
    /* Earth Engine's downloads, which name a band after the last dot */
    {.pattern = "\\.(?<band>" KNOWN_BAND "|(?:S[RT]|QA|MSK|TCI)_\\w+|AOT|WVP)$"},
    /* The last such word */
    {.pattern = "^.*?(?<![a-z0-9])(?<band>" KNOWN_BAND
                ")(?:_\\d\\dm)?(?![a-z0-9])(?!.*[^a-z0-9](?:" KNOWN_BAND ")(?![a-z0-9]))"},
    {.pattern = "\\.(?<band>[a-z]\\w*)$", .needs_date = TRUE},
};

/* Where a band's name lies in a title. */
typedef struct {
    int start, end;
} Span;

static const GRegex *compiled(guint index)
{
    static GRegex *patterns[G_N_ELEMENTS(namings)];
    if (g_once_init_enter(&patterns[index]))
        g_once_init_leave(&patterns[index], g_regex_new(namings[index].pattern,
                                                        G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL));
    return patterns[index];
}

static gboolean find_band(NadirArena *arena, const char *title, Span *band)
{
    for (guint i = 0; i < G_N_ELEMENTS(namings); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(compiled(i), title, 0, &match))
            continue;
        if (!namings[i].needs_date || nadir_date_in_name(arena, title) != NULL)
            return g_match_info_fetch_named_pos(match, "band", &band->start, &band->end);
    }
    return FALSE;
}

/* All parts of a split export have the same. */
static const char *title_of(NadirArena *arena, const char *path)
{
    size_t stem_length = nadir_split_export_stem_length(path);
    if (stem_length == 0)
        return nadir_path_title(arena, path);
    g_autofree char *stem = g_strndup(path, stem_length);
    return nadir_arena_keep(arena, g_filename_display_basename(stem), g_free);
}

/* Old products of Landsat have no identifier. Each of their bands opens the whole product. */
static gboolean is_of_landsat(const char *title)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirProduct *product = nadir_family_by_file(arena, (const char *const[]){title, NULL});
    return product != NULL && g_str_equal(product->format, "landsat");
}

const char *nadir_scene_key(NadirArena *arena, const char *path)
{
    const char *title = title_of(arena, path);
    const char *id = nadir_arena_keep(arena, nadir_family_find_id(title), g_free);
    if (id != NULL)
        return id;
    Span band;
    if (find_band(arena, title, &band) && !is_of_landsat(title))
        return nadir_arena_printf(arena, "%.*s*%s", band.start, title, title + band.end);
    return nadir_split_export_stem_length(path) > 0 ? title : NULL;
}

/* A quick test that most other files of a large folder fail. */
static gboolean may_match(const char *key, const char *path)
{
    g_autofree char *name = g_filename_display_basename(path);
    g_auto(GStrv) pieces = g_strsplit(key, "*", -1);
    for (char **piece = pieces; *piece != NULL; piece++)
        if (strcasestr(name, *piece) == NULL)
            return FALSE;
    return TRUE;
}

gboolean nadir_scene_key_matches(const char *key, const char *path)
{
    if (!may_match(key, path))
        return FALSE;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const char *own = nadir_scene_key(arena, path);
    return own != NULL && g_ascii_strcasecmp(own, key) == 0;
}

gboolean nadir_scene_key_is_id(const char *key)
{
    g_autofree char *id = nadir_family_find_id(key);
    return id != NULL;
}

const char *nadir_band_in_name(NadirArena *arena, const char *path)
{
    const char *title = title_of(arena, path);
    Span band;
    if (!find_band(arena, title, &band))
        return NULL;
    return nadir_arena_printf(arena, "%.*s", band.end - band.start, title + band.start);
}
