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

enum {
    STAYS = -1 /* in place of a code: the patch keeps its own */
};

/* A patch's largest neighbour in a strip. Of equal ones, the first that a scan meets wins. */
typedef struct {
    gint64 size;    /* 0 if there is none */
    guint32 patch;  /* itself if there is none */
    guint32 met_at; /* the run */
} Neighbour;

/* Where the largest neighbours lead, as far as one strip can tell. */
typedef struct {
    guint32 shared; /* a small patch on a seam, or else NADIR_NOT_SHARED */
    int code;       /* that of a large patch, or else STAYS */
} Destination;

/* The largest neighbour of a shared patch, among all strips. */
typedef struct {
    gint64 size;
    gint64 met_at; /* the strip, and the run in the low 32 bits */
    Destination destination;
} SharedNeighbour;

typedef struct {
    gint64 min_pixels;
    int fill; /* the code without data, or −1 */
    GMutex lock;
    SharedNeighbour *shared;
} Sieve;

static const Destination nowhere = {.shared = NADIR_NOT_SHARED, .code = STAYS};

static void record_adjacency(const Sieve *self, const NadirPatchStrip *strip, Neighbour *neighbours,
                             guint32 run, guint32 other_run)
{
    const guint32 a = strip->runs[run].patch;
    const guint32 b = strip->runs[other_run].patch;
    const NadirPatch *patches = strip->patches;
    if (a == b || patches[a].code == self->fill || patches[b].code == self->fill)
        return;
    if (neighbours[a].size < patches[b].size)
        neighbours[a] = (Neighbour){.size = patches[b].size, .patch = b, .met_at = run};
    if (neighbours[b].size < patches[a].size)
        neighbours[b] = (Neighbour){.size = patches[a].size, .patch = a, .met_at = run};
}

static Neighbour *find_largest_neighbours(const Sieve *self, const NadirPatchStrip *strip)
{
    Neighbour *neighbours = g_new(Neighbour, strip->count);
    for (guint32 i = 0; i < strip->count; i++)
        neighbours[i] = (Neighbour){.patch = i};
    for (int y = strip->first_own_row; y < strip->height; y++) {
        guint32 above = strip->rows[MAX(y - 1, 0)];
        for (guint32 i = strip->rows[y]; i < strip->rows[y + 1]; i++) {
            const guint32 end = nadir_patch_runs_above(strip, i, y, &above);
            if (above < end)
                record_adjacency(self, strip, neighbours, i, above);
            if (strip->runs[i].x > 0)
                record_adjacency(self, strip, neighbours, i, i - 1);
            for (guint32 other = above + 1; other < end; other++)
                record_adjacency(self, strip, neighbours, i, other);
        }
    }
    return neighbours;
}

/* Brent's cycle detection: the mark moves up to the walker after 1, 2, 4, … steps. */
typedef struct {
    guint32 mark, steps;
} Walk;

static gboolean closes_circle(Walk *walk, guint32 next)
{
    if (next == walk->mark)
        return TRUE;
    if ((walk->steps & (walk->steps + 1)) == 0)
        walk->mark = next;
    walk->steps++;
    return FALSE;
}

/* A small patch follows the largest neighbours up to a large patch, and stays if they lead in a
 * circle. This follows them within a strip. */
static Destination follow_in_strip(const Sieve *self, const NadirPatchStrip *strip,
                                   const Neighbour *neighbours, guint32 index)
{
    Walk walk = {.mark = index};
    while (strip->patches[index].size < self->min_pixels) {
        if (strip->patches[index].shared != NADIR_NOT_SHARED)
            return (Destination){.shared = strip->patches[index].shared, .code = STAYS};
        index = neighbours[index].patch;
        if (closes_circle(&walk, index))
            return nowhere;
    }
    return (Destination){.shared = NADIR_NOT_SHARED, .code = strip->patches[index].code};
}

/* This follows them on from seam to seam, and gives a code or STAYS. */
static int follow_across_seams(const Sieve *self, Destination at)
{
    Walk walk = {.mark = at.shared};
    while (at.shared != NADIR_NOT_SHARED) {
        at = self->shared[at.shared].destination;
        if (closes_circle(&walk, at.shared))
            return STAYS;
    }
    return at.code;
}

static void link_shared_patches(const NadirPatchStrip *strip, gpointer data)
{
    Sieve *self = data;
    g_autofree Neighbour *neighbours = find_largest_neighbours(self, strip);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    for (guint32 i = 0; i < strip->count; i++) {
        const NadirPatch *patch = &strip->patches[i];
        const Neighbour *found = &neighbours[i];
        if (patch->shared == NADIR_NOT_SHARED || found->size == 0)
            continue;
        SharedNeighbour *best = &self->shared[patch->shared];
        const gint64 met_at = (gint64)strip->index << 32 | found->met_at;
        if (found->size > best->size || (found->size == best->size && met_at < best->met_at))
            *best = (SharedNeighbour){.size = found->size,
                                      .met_at = met_at,
                                      .destination =
                                          follow_in_strip(self, strip, neighbours, found->patch)};
    }
}

static void choose_codes(const NadirPatchStrip *strip, guint8 *new_codes, gpointer data)
{
    const Sieve *self = data;
    g_autofree Neighbour *neighbours = find_largest_neighbours(self, strip);
    for (guint32 i = 0; i < strip->count; i++) {
        const int code = follow_across_seams(self, follow_in_strip(self, strip, neighbours, i));
        new_codes[i] = code != STAYS ? (guint8)code : strip->patches[i].code;
    }
}

static GBytes *analyse(const NadirNode *node, NadirRun *run, GError **error)
{
    const Settings *settings = node->settings;
    g_auto(NadirPatches) patches = {.joins_corners = settings->joins_corners};
    if (!nadir_patches_find(&patches, run, *node->inputs, error))
        return NULL;
    g_autofree SharedNeighbour *shared = g_new(SharedNeighbour, patches.shared_count + 1);
    for (guint32 i = 0; i < patches.shared_count; i++)
        shared[i] = (SharedNeighbour){.destination = nowhere};
    const NadirEncoding encoding = node->inputs->node->encoding;
    Sieve self = {.min_pixels = settings->min_pixels,
                  .fill = encoding.has_fill ? (int)encoding.fill : -1,
                  .shared = shared};
    g_mutex_init(&self.lock);
    gboolean is_linked = nadir_patches_visit(&patches, run, link_shared_patches, &self, error);
    g_mutex_clear(&self.lock);
    return is_linked ? nadir_recode_patches(&patches, run, choose_codes, &self, error) : NULL;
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
