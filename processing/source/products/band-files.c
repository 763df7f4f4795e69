#include "source/products/band-files.h"

#include "base/error.h"
#include "base/path.h"
#include "source/input-path.h"
#include "source/products/families.h"

/* A file whose name has a band's token. Files of one product share the rest, their stem. */
typedef struct {
    const char *location, *name, *stem;
    int band;
    int stem_count;    /* how many candidates have its stem */
    int metres;        /* as in B04_10m, or 0 */
    gboolean is_exact; /* it has the metadata's name */
    gboolean is_plain; /* nothing follows the token that the producer did not put there */
} Candidate;

/* The part of a location that names a band: the variable, or the file without its extension. */
static const char *title_of(NadirArena *arena, const char *location)
{
    const char *variable;
    g_free(nadir_location_file(location, &variable));
    if (variable == NULL)
        return nadir_path_title(arena, location);
    return nadir_arena_keep(arena, g_utf8_make_valid(variable, -1), g_free);
}

/* The groups are what comes before the token, a resolution, and what follows, which names no other
 * band. Sentinel-2's masks are named after the bands that they belong to. */
static GMatchInfo *match_title(const NadirProduct *product, NadirProductBand *entry,
                               const char *title)
{
    if (entry->token == NULL)
        return NULL;
    if (entry->pattern == NULL) {
        g_autofree char *expression =
            g_strdup_printf("^%s(.*?)[_. "
                            "-]*(?:S[RT]_)?(?<![a-z])(?:%s)(?![a-z0-9])(?:_(\\d\\d)m|_L1\\w+$|_1$)?"
                            "(?!.*(?<![a-z])B\\d)(.*)$",
                            entry->band.role == NADIR_ROLE_QUALITY ? "" : "(?!MSK_)", entry->token);
        entry->pattern =
            nadir_arena_keep(product->arena, g_regex_new(expression, G_REGEX_CASELESS, 0, NULL),
                             (GDestroyNotify)g_regex_unref);
    }
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(entry->pattern, title, 0, &match) ? g_steal_pointer(&match) : NULL;
}

const NadirProductBand *nadir_product_find_band(NadirProduct *product, const char *title)
{
    for (int i = 0; i < product->band_count; i++) {
        g_autoptr(GMatchInfo) match = match_title(product, &product->bands[i], title);
        if (match != NULL)
            return &product->bands[i];
    }
    return NULL;
}

gboolean nadir_product_disowns(const NadirProduct *product, const char *name)
{
    if (product->id == NULL || strstr(name, product->id) != NULL)
        return FALSE;
    g_autofree char *id = nadir_family_find_id(name);
    return id != NULL && !g_str_equal(id, product->id);
}

static const char *fetch_group(NadirArena *arena, const GMatchInfo *match, int group)
{
    if (match == NULL)
        return "";
    const char *text = nadir_arena_keep(arena, g_match_info_fetch(match, group), g_free);
    return text != NULL ? text : "";
}

/* The result has no `location` if the file cannot be that band. */
static Candidate make_candidate(NadirArena *arena, const NadirProduct *product, int band,
                                const char *location, const char *title, const char *name)
{
    NadirProductBand *entry = &product->bands[band];
    g_autoptr(GMatchInfo) match = match_title(product, entry, title);
    gboolean is_exact = entry->file_name != NULL && g_ascii_strcasecmp(name, entry->file_name) == 0;
    if (!is_exact && (match == NULL || nadir_product_disowns(product, name)))
        return (Candidate){0};
    const char *after = fetch_group(arena, match, 3);
    return (Candidate){.location = location,
                       .name = name,
                       .stem =
                           nadir_arena_printf(arena, "%s/%s", fetch_group(arena, match, 1), after),
                       .band = band,
                       .metres = (int)g_ascii_strtoll(fetch_group(arena, match, 2), NULL, 10),
                       .is_exact = is_exact,
                       .is_plain = *after == '\0'};
}

gboolean nadir_product_delivers(const NadirProduct *product, const NadirProductBand *entry,
                                const char *location)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autofree char *name = g_filename_display_basename(location);
    if (entry->file_name != NULL && g_ascii_strcasecmp(name, entry->file_name) == 0)
        return TRUE;
    int band = product->is_cube ? 0 : (int)(entry - product->bands);
    return product->id != NULL && g_str_has_prefix(name, product->id) &&
           make_candidate(arena, product, band, location, title_of(arena, location), name).is_plain;
}

/* Positive if the first is the better. */
static int compare_candidates(const Candidate *a, const Candidate *b)
{
    const int differences[] = {a->is_exact - b->is_exact, a->is_plain - b->is_plain,
                               a->stem_count - b->stem_count, b->metres - a->metres,
                               nadir_tiff_is_named(a->location) - nadir_tiff_is_named(b->location)};
    for (guint i = 0; i < G_N_ELEMENTS(differences); i++)
        if (differences[i] != 0)
            return differences[i];
    return 0;
}

static gboolean choose_file(NadirProduct *product, int band, const GArray *candidates,
                            GPtrArray *notes, GError **error)
{
    const Candidate *best = NULL, *tied = NULL;
    int largest_stem_count = 0;
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        largest_stem_count = MAX(largest_stem_count, candidate->stem_count);
        if (candidate->band != band)
            continue;
        int order = best != NULL ? compare_candidates(candidate, best) : 1;
        if (order >= 0) {
            tied = order == 0 ? best : NULL;
            best = candidate;
        }
    }

    NadirProductBand *entry = &product->bands[band];
    if (tied != NULL)
        return nadir_fail(error, NADIR_ERROR_FILE,
                          _("Both %s and %s could be band %s. Move one of them to another folder."),
                          tied->name, best->name, entry->band.name);
    gboolean is_stray =
        best != NULL && !best->is_exact && best->stem_count == 1 && largest_stem_count > 2;
    if (is_stray && !best->is_plain)
        best = NULL; /* such as a mask that was made of the band */
    else if (is_stray && entry->band.role != NADIR_ROLE_QUALITY)
        g_ptr_array_add(notes,
                        g_strdup_printf(_("%s is taken as band %s, though it is named unlike the "
                                          "other bands."),
                                        best->name, entry->band.name));
    entry->path = best != NULL ? nadir_arena_string(product->arena, best->location) : NULL;
    return TRUE;
}

gboolean nadir_product_find_files(NadirProduct *product, const GPtrArray *locations,
                                  GPtrArray *notes, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint i = 0; i < locations->len; i++) {
        const char *title = title_of(arena, locations->pdata[i]);
        const char *name =
            nadir_arena_keep(arena, g_filename_display_basename(locations->pdata[i]), g_free);
        for (int band = 0; band < product->band_count; band++) {
            Candidate candidate =
                make_candidate(arena, product, band, locations->pdata[i], title, name);
            if (candidate.location != NULL)
                g_array_append_val(candidates, candidate);
        }
    }
    Candidate *all = (Candidate *)candidates->data;
    for (guint i = 0; i < candidates->len; i++)
        for (guint j = 0; j < candidates->len; j++)
            all[i].stem_count += g_ascii_strcasecmp(all[i].stem, all[j].stem) == 0;
    for (int band = 0; band < product->band_count; band++)
        if (!choose_file(product, band, candidates, notes, error))
            return FALSE;
    return TRUE;
}

gboolean nadir_product_has_file(const NadirProduct *product, const char *location)
{
    for (int i = 0; i < product->band_count; i++)
        if (g_strcmp0(product->bands[i].path, location) == 0)
            return TRUE;
    return FALSE;
}

int nadir_product_count_files(const NadirProduct *product)
{
    int count = 0;
    for (int i = 0; i < product->band_count; i++)
        count +=
            product->bands[i].path != NULL && product->bands[i].band.role != NADIR_ROLE_QUALITY;
    return count;
}
