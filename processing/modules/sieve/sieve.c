/* Merges small patches into their neighbours, by the rule of gdal_sieve. */
#include "engine/analysis.h"
#include "methods/classes/codes.h"
#include "methods/classes/recode-maths.h"
#include "methods/classes/recode.h"
#include "pipeline/class-report.h"

static const NadirParameter parameters[] = {
    {"pixels", N_("Minimum patch size"),
     N_("Patches of fewer pixels are merged into their largest neighbour"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "9", .unit = "px", .range = {1, 1e9},
     .slider = {1, 1000}, .logarithmic = TRUE},
    {"touching", N_("Connectivity"),
     N_("Whether pixels join by their sides only, or by their corners too"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "sides",
     .choices = (const NadirChoice[]){{"sides", N_("4 neighbours")},
                                      {"corners", N_("8 neighbours")},
                                      {0}}},
    {0},
};

typedef struct {
    int min_pixels, joins_corners;
} Settings;

typedef struct {
    guint32 size;      /* 0 for no data */
    guint32 neighbour; /* the largest; itself if there is none */
    guint8 code;
} Patch;

static void record_adjacency(Patch *all, guint32 a, guint32 b)
{
    if (a == b || all[a].size == 0 || all[b].size == 0)
        return;
    if (all[a].neighbour == a || all[all[a].neighbour].size < all[b].size)
        all[a].neighbour = b;
    if (all[b].neighbour == b || all[all[b].neighbour].size < all[a].size)
        all[b].neighbour = a;
}

static Patch *measure_patches(const NadirPatches *patches, NadirEncoding encoding)
{
    Patch *all = g_new0(Patch, patches->count + 1);
    const NadirPatchRun *runs = nadir_patches_run(patches, 0);
    for (int y = 0; y < patches->height; y++) {
        for (guint32 i = patches->rows[y]; i < patches->rows[y + 1]; i++) {
            Patch *patch = &all[runs[i].patch];
            guint8 code = patches->codes->data[i];
            guint64 size = (guint64)patch->size + nadir_patches_end(patches, i, y) - runs[i].x;
            if (encoding.has_fill && code == encoding.fill)
                size = 0;
            *patch = (Patch){
                .size = (guint32)MIN(size, G_MAXUINT32), .neighbour = runs[i].patch, .code = code};
        }
    }
    return all;
}

static void find_largest_neighbours(const NadirPatches *patches, Patch *all)
{
    const NadirPatchRun *runs = nadir_patches_run(patches, 0);
    /* Of equal neighbours the first that a scan of the pixels meets wins. */
    for (int y = 0; y < patches->height; y++) {
        for (guint32 i = patches->rows[y], above = patches->rows[MAX(y - 1, 0)];
             i < patches->rows[y + 1]; i++) {
            guint32 end = nadir_patches_above(patches, i, y, &above);
            guint32 other = above;
            if (other < end) {
                record_adjacency(all, runs[i].patch, runs[other].patch);
                other++;
            }
            if (runs[i].x > 0)
                record_adjacency(all, runs[i].patch, runs[i - 1].patch);
            for (; other < end; other++)
                record_adjacency(all, runs[i].patch, runs[other].patch);
        }
    }
}

/* A small patch follows the largest neighbours up to a large patch, and stays if they lead in a
 * circle. Brent's cycle detection finds that: the mark moves up after 1, 2, 4, … steps. */
static int find_replacement_code(const Patch *all, guint32 index, guint32 min_pixels)
{
    const Patch *patch = &all[index];
    for (guint32 steps = 0, mark = index; patch->size < min_pixels; steps++) {
        guint32 next = patch->neighbour;
        if (next == mark)
            return all[index].code;
        if ((steps & (steps + 1)) == 0)
            mark = next;
        patch = &all[next];
    }
    return patch->code;
}

static GBytes *analyse(const NadirNode *node, NadirRun *run, GError **error)
{
    const Settings *settings = node->settings;
    g_auto(NadirPatches) patches = {.joins_corners = settings->joins_corners};
    if (!nadir_patches_find(&patches, run, *node->inputs, error))
        return NULL;
    g_autofree Patch *all = measure_patches(&patches, node->inputs->node->encoding);
    find_largest_neighbours(&patches, all);
    g_autofree guint8 *replacement_codes = g_malloc(patches.count + 1);
    gint64 merged = 0;
    for (guint32 i = 0; i < patches.count; i++) {
        replacement_codes[i] = (guint8)find_replacement_code(all, i, settings->min_pixels);
        merged += replacement_codes[i] != all[i].code;
    }
    return nadir_list_recoded_runs(&patches, replacement_codes, merged);
}

static const NadirImage *build_sieve(NadirBuild *build, const NadirImage *input, GError **error)
{
    static const NadirOperation operation = {.name = "sieve", .analyse = analyse};
    const NadirImage *map = nadir_build_codes(build, input, error);
    if (map == NULL)
        return NULL;
    Settings settings = {
        .min_pixels = (int)ceil(ldexp(nadir_build_number(build, "pixels"), -2 * build->level)),
        .joins_corners = nadir_build_choice(build, "touching")};
    if (settings.min_pixels == 1)
        return map;
    NadirNode node = {.operation = &operation,
                      .inputs = map->signals,
                      .input_count = 1,
                      NADIR_SETTINGS(settings)};
    const NadirNode *analysis = nadir_build_node(build, node).node;
    build->detail = analysis;
    return nadir_image_new_single(build->arena, map, *map->bands,
                                  nadir_build_recoding(build, analysis));
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const NadirRecoding *sieving =
        stage->detail != NULL ? nadir_run_analyse(run, stage->detail, error) : &(NadirRecoding){0};
    if (sieving == NULL)
        return FALSE;
    json_object_set_int_member(result, "merged_patches", sieving->merged_patches);
    json_object_set_int_member(result, "changed_pixels", sieving->pixels);
    return nadir_report_classes(stage, run, result, error);
}

const NadirModule nadir_module_sieve = {
    .name = "sieve",
    .title = N_("Sieve"),
    .help = N_("Merges the small patches of a class map into their largest neighbours."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--pixels 20", "--pixels 5 --touching corners", NULL},
    .example_input = "math --expr 'floor(nir / 20)'",
    .effect = NADIR_EFFECT_CLASSIFIES,
    .takes_classes = TRUE,
    .build = build_sieve,
    .report = report,
};
