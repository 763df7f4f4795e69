#include "methods/spectra/search.h"

#include "base/hash.h"
#include "base/lapack.h"
#include "engine/rounds.h"
#include "methods/spectra/moments.h"

enum {
    MAX_SWAPS_PER_TARGET = 20
};

static const NadirThreadGroup single_thread = {.thread = 0, .size = 1};

typedef struct {
    NadirRun *run;
    NadirArena *arena;
    const NadirNode *node; /* with the inputs, and a key that is the same for any count */
    NadirSearch search;
    NadirCandidate *best;
    gboolean is_resident; /* until it turns out not to be */
} Rounds;

static Rounds start_rounds(NadirRun *run, NadirArena *arena, const NadirSignal *inputs,
                           NadirSearch search, int step)
{
    static const NadirOperation operation = {.name = "search"};
    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = search.input_count + 1,
                      NADIR_SETTINGS(search.method),
                      .step = step};
    Rounds rounds = {.run = run,
                     .arena = arena,
                     .node = nadir_node_new(arena, &node),
                     .search = search,
                     .best =
                         nadir_arena_keep(arena, g_malloc0(nadir_candidate_size(&search)), g_free)};
    nadir_search_place(&rounds.search,
                       nadir_arena_keep(arena, g_malloc0(nadir_search_size(&search)), g_free));
    rounds.is_resident = (gint64)rounds.node->width * rounds.node->height < G_MAXUINT32;
    return rounds;
}

static void merge(void *total, const void *partial)
{
    const Rounds *rounds = total;
    const NadirCandidate *best = rounds->best;
    const NadirCandidate *other = partial;
    float lead = nadir_rank_score(other->rank) - nadir_rank_score(best->rank);
    /* Blocks come along rows, so of two pixels in one row the earlier is further left. */
    if (other->rank != 0 &&
        (best->rank == 0 || lead > 0 || (lead == 0 && other->pixel.y < best->pixel.y)))
        memcpy(rounds->best, other, nadir_candidate_size(&rounds->search));
}

/* Takes `count` rounds, unless the search stops first. */
static gboolean take_rounds(Rounds *rounds, int count, GError **error)
{
    NadirSearch *search = &rounds->search;
    if (count == 0 || search->progress->has_stopped)
        return TRUE;

    search->round_count = count;
    NadirReduction all = {
        .kernel = "search-rounds", .settings = search, .partial_size = nadir_search_size(search)};
    if (rounds->is_resident && !nadir_run_resident(rounds->run, rounds->node, &all,
                                                   search->progress, &rounds->is_resident, error))
        return FALSE;

    NadirReduction one = {.kernel = "search-round",
                          .settings = search,
                          .partial_size = nadir_candidate_size(search),
                          .merge = merge};
    for (int i = 0; !rounds->is_resident && i < count && !search->progress->has_stopped; i++) {
        rounds->best->rank = 0;
        if (!nadir_reduce(rounds->run, rounds->node, &one, nadir_node_bounds(rounds->node), rounds,
                          error))
            return FALSE;
        nadir_search_advance(search, rounds->best, single_thread);
    }
    return TRUE;
}

static void copy_targets(const NadirSearch *search, NadirSpectra *targets)
{
    for (int i = 0; i < targets->count; i++) {
        nadir_spectra_pixels(targets)[i] = search->pixels[i];
        memcpy(nadir_spectra_at(targets, i), nadir_search_spectrum(search, i),
               sizeof(float) * targets->band_count);
    }
}

/* Each round's candidate is kept under a key of its own, so that any count can be replayed. */
static void replay_rounds(const Rounds *rounds)
{
    const NadirSearch *search = &rounds->search;
    while (search->progress->found < search->capacity && !search->progress->has_stopped) {
        g_autoptr(GBytes) kept =
            nadir_run_recall(rounds->run, nadir_hash(rounds->node->key, search->progress->found));
        if (kept == NULL)
            return;
        nadir_search_advance(search, g_bytes_get_data(kept, NULL), single_thread);
    }
}

static void keep_rounds(const Rounds *rounds)
{
    const NadirSearch *search = &rounds->search;
    int found = search->progress->found;
    for (int i = 0; i < found + search->progress->has_stopped; i++) {
        *rounds->best = (NadirCandidate){.rank = i < found, .pixel = search->pixels[i]};
        memcpy(nadir_candidate_spectrum(rounds->best), nadir_search_spectrum(search, i),
               sizeof(float) * search->input_count);
        nadir_run_keep(rounds->run, nadir_hash(rounds->node->key, i), rounds->best,
                       nadir_candidate_size(search));
    }
}

static guint64 bounds_key(const Rounds *rounds)
{
    return nadir_hash(~rounds->node->key, rounds->search.progress->found);
}

/* Recalls the bounds on the residuals, or starts them at infinity. Gives their size in bytes. */
static size_t start_bounds(Rounds *rounds)
{
    size_t count =
        (size_t)nadir_divide_up(rounds->node->width, NADIR_SEGMENT) * rounds->node->height;
    g_autoptr(GBytes) kept = nadir_run_recall(rounds->run, bounds_key(rounds));
    const float *earlier = kept != NULL ? g_bytes_get_data(kept, NULL) : NULL;
    rounds->search.bounds = nadir_arena_alloc(rounds->arena, float, count);
    for (size_t i = 0; i < count; i++)
        rounds->search.bounds[i] = earlier != NULL ? earlier[i] : INFINITY;
    return sizeof(float) * count;
}

NadirSpectra *nadir_search_targets(NadirRun *run, const NadirCube *cube, NadirSearchMethod method,
                                   int count, int step, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    int bands = cube->band_count;
    Rounds rounds = start_rounds(run, arena, cube->signals,
                                 (NadirSearch){.method = method,
                                               .capacity = MIN(count, bands),
                                               .input_count = bands,
                                               .dimension = bands,
                                               .row_length = bands,
                                               .count_step = nadir_cube_count_step(cube)},
                                 step);
    const NadirSearch *search = &rounds.search;
    for (int band = 0; band < bands; band++)
        search->probe[band] = 1;

    replay_rounds(&rounds);
    int missing = search->capacity - search->progress->found;
    size_t bounds_size = method == NADIR_SEARCH_OSP && missing > 0 ? start_bounds(&rounds) : 0;
    if (!take_rounds(&rounds, missing, error))
        return NULL;
    keep_rounds(&rounds);
    if (bounds_size > 0)
        nadir_run_keep(run, bounds_key(&rounds), search->bounds, bounds_size);

    if (search->progress->found == 0) {
        nadir_cube_fail_empty(cube, run, error);
        return NULL;
    }
    NadirSpectra *targets = nadir_spectra_new(search->progress->found, bands);
    targets->wanted = count;
    copy_targets(search, targets);
    return targets;
}

/* Inverts the matrix whose columns are the targets' components with a 1 below. False if the simplex
 * is flat. */
static gboolean start_simplex(const NadirSearch *search, const NadirSpectra *targets,
                              const NadirWeights *components)
{
    int count = targets->count;
    for (int i = 0; i < count; i++) {
        const float *spectrum = nadir_spectra_at(targets, i);
        search->pixels[i] = nadir_spectra_pixels(targets)[i];
        memcpy(nadir_search_spectrum(search, i), spectrum, sizeof(float) * targets->band_count);
        for (int row = 0; row < count - 1; row++) {
            float sum = 0; /* rounded as the kernels round it */
            for (int band = 0; band < targets->band_count; band++)
                sum += (spectrum[band] - nadir_weights_origin(components)[band]) *
                       nadir_weights_row(components, row)[band];
            nadir_search_row(search, row)[i] = sum;
        }
        nadir_search_row(search, count - 1)[i] = 1;
    }
    search->progress->found = count;
    g_autofree lapack_int *pivots = g_new(lapack_int, count);
    const NadirLapack *lapack = nadir_lapack();
    return lapack->dgetrf(LAPACK_ROW_MAJOR, count, count, search->rows, count, pivots) == 0 &&
           lapack->dgetri(LAPACK_ROW_MAJOR, count, search->rows, count, pivots) == 0;
}

gboolean nadir_enlarge_simplex(NadirRun *run, const NadirCube *cube, NadirSpectra *targets,
                               int step, GError **error)
{
    int count = targets->count;
    int bands = cube->band_count;
    if (count < 2)
        return TRUE;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirAxes *axes = nadir_run_analyse(run, nadir_axes_node(arena, cube, TRUE, step), error);
    if (axes == NULL)
        return FALSE;
    const NadirNode *weights = nadir_constant_analysis(
        arena, nadir_weights_to_bytes(nadir_axes_components(axes, count - 1)));
    const NadirNode *components = nadir_weigh_node(arena, cube->signals, cube->band_count, weights,
                                                   count - 1, NADIR_VALUES, step);

    Rounds rounds = start_rounds(run, arena, nadir_cube_with_outputs(cube, arena, components),
                                 (NadirSearch){.method = NADIR_SEARCH_NFINDR,
                                               .capacity = count,
                                               .input_count = bands + count - 1,
                                               .first_scored = bands,
                                               .dimension = count - 1,
                                               .row_length = count},
                                 step);
    if (!start_simplex(&rounds.search, targets, weights->settings))
        return TRUE;
    for (int i = 0; i < MAX_SWAPS_PER_TARGET / 2; i++)
        if (!take_rounds(&rounds, 2 * count, error))
            return FALSE;
    copy_targets(&rounds.search, targets);
    return TRUE;
}
