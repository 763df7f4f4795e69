#include "formats/landsat-files.h"

#include "core/error.h"
#include "files/input-file.h"

/* A file whose name ends like a band's. Files of one product share the rest, their stem. */
typedef struct {
    const char *path, *name, *stem;
    int band;
    gboolean is_exact;
} Candidate;

/* Whether a name says that the file is of another scene, or of another level of this one. */
static gboolean is_foreign(const NadirLandsatProduct *product, const NadirLandsatBand *band,
                           const char *name)
{
    const char *own_name = band->file_name != NULL ? band->file_name : product->id;
    g_autofree char *id = nadir_landsat_id(name);
    g_autofree char *own_id = own_name != NULL ? nadir_landsat_id(own_name) : NULL;
    return name[0] == '.' || (id != NULL && own_id != NULL && !g_str_equal(id, own_id));
}

static void add_candidates(NadirArena *arena, const NadirLandsatProduct *product, int index,
                           const GPtrArray *paths, GArray *candidates)
{
    const NadirLandsatBand *band = &product->bands[index];
    g_autofree char *expression =
        g_strdup_printf("^(.*?)[_. -]*(S[RT]_)?(?<![a-z])(%s)\\.tiff?$", band->suffixes);
    g_autoptr(GRegex) pattern = g_regex_new(expression, G_REGEX_CASELESS, 0, NULL);

    for (guint i = 0; i < paths->len; i++) {
        const char *name =
            nadir_arena_keep(arena, g_filename_display_basename(paths->pdata[i]), g_free);
        g_autoptr(GMatchInfo) match = NULL;
        gboolean has_suffix = g_regex_match(pattern, name, 0, &match);
        gboolean is_exact =
            band->file_name != NULL && g_ascii_strcasecmp(name, band->file_name) == 0;
        if (!is_exact && (!has_suffix || is_foreign(product, band, name)))
            continue;
        const char *stem =
            has_suffix ? nadir_arena_keep(arena, g_match_info_fetch(match, 1), g_free) : "";
        Candidate candidate = {nadir_arena_string(arena, paths->pdata[i]), name, stem, index,
                               is_exact};
        g_array_append_val(candidates, candidate);
    }
}

static int count_kin(const GArray *candidates, const Candidate *candidate)
{
    int count = 0;
    for (guint i = 0; i < candidates->len; i++)
        count +=
            g_ascii_strcasecmp(g_array_index(candidates, Candidate, i).stem, candidate->stem) == 0;
    return count;
}

static gboolean choose(NadirLandsatBand *band, int index, const GArray *candidates,
                       GPtrArray *notes, GError **error)
{
    const Candidate *best = NULL, *rival = NULL;
    int best_score = 0, largest_family = 0;
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        int kin = count_kin(candidates, candidate);
        int score = candidate->is_exact ? G_MAXINT : kin;
        largest_family = MAX(largest_family, kin);
        if (candidate->band != index || score < best_score)
            continue;
        rival = score == best_score ? best : NULL;
        best = candidate;
        best_score = score;
    }

    if (rival != NULL)
        return nadir_fail(error, NADIR_ERROR_FILE,
                          _("Both %s and %s could be band %s. Move one of them to another folder."),
                          rival->name, best->name, band->band.name);
    if (best != NULL && best_score == 1 && largest_family > 2)
        g_ptr_array_add(notes,
                        g_strdup_printf(_("%s is taken as band %s, though it is named unlike the "
                                          "other bands."),
                                        best->name, band->band.name));
    band->path = best != NULL ? best->path : NULL;
    return TRUE;
}

gboolean nadir_landsat_find_files(NadirArena *arena, NadirLandsatProduct *product,
                                  const GPtrArray *paths, GPtrArray *notes, GError **error)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (int i = 0; i < product->band_count; i++)
        add_candidates(arena, product, i, paths, candidates);
    for (int i = 0; i < product->band_count; i++)
        if (!choose(&product->bands[i], i, candidates, notes, error))
            return FALSE;
    return TRUE;
}

gboolean nadir_landsat_has_file(const NadirLandsatProduct *product, const char *path)
{
    for (int i = 0; i < product->band_count; i++)
        if (g_strcmp0(product->bands[i].path, path) == 0)
            return TRUE;
    return FALSE;
}

int nadir_landsat_count_files(const NadirLandsatProduct *product)
{
    int count = 0;
    for (int i = 0; i < product->band_count; i++)
        count += product->bands[i].path != NULL && product->bands[i].kind != NADIR_LANDSAT_QUALITY;
    return count;
}
