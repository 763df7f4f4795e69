#include "methods/spectra/purify.h"

#include "engine/analysis.h"
#include "engine/sweep.h"
#include "methods/spectra/mixture.h"
#include "methods/spectra/purify-maths.h"

enum {
    ROUNDS = 10
};

/* The total begins with a NadirPurifySettings. */
static void merge(void *total, const void *partial)
{
    NadirPurifySettings *job = total;
    for (int i = 0; i < job->count; i++) {
        NadirPurity *all = nadir_purity_at(*job, job + 1, i);
        NadirPurity *part = nadir_purity_at(*job, (void *)partial, i);
        all->pure_count += part->pure_count;
        nadir_purity_update(all, part->largest_share, part->x, part->y);
        for (int band = 0; band < job->band_count; band++)
            nadir_purity_sums(all)[band] += nadir_purity_sums(part)[band];
    }
}

static GBytes *scale_to_unit_length(const NadirSpectra *spectra)
{
    NadirSpectra *directions = nadir_spectra_copy(spectra);
    for (int i = 0; i < spectra->count; i++) {
        float *values = nadir_spectra_at(directions, i);
        double squares = 0;
        for (int band = 0; band < spectra->band_count; band++)
            squares += (double)values[band] * values[band];
        for (int band = 0; squares > 0 && band < spectra->band_count; band++)
            values[band] = (float)(values[band] / sqrt(squares));
    }
    return nadir_spectra_to_bytes(directions);
}

/* The mean of the pure pixels, or else the purest. */
static gboolean take_mean(NadirRun *run, const NadirCube *cube, const NadirPurity *purity,
                          float *spectrum, GError **error)
{
    if (purity->pure_count > 0) {
        for (int band = 0; band < cube->band_count; band++)
            spectrum[band] = (float)(nadir_purity_sums(purity)[band] / purity->pure_count);
        return TRUE;
    }
    if (purity->largest_share == 0)
        return TRUE;
    g_autofree float *values = nadir_read_values(run, cube->signals, cube->band_count,
                                                 (NadirRect){purity->x, purity->y, 1, 1}, error);
    if (values == NULL)
        return FALSE;
    memcpy(spectrum, values, cube->band_count * sizeof *values);
    return TRUE;
}

static gboolean purify_once(const NadirNode *node, NadirRun *run, NadirSpectra *spectra,
                            GError **error)
{
    static const NadirOperation operation = {.name = "sum-pure"};
    const NadirCube *cube = node->source;
    const NadirPurifySettings job = {.band_count = cube->band_count, .count = spectra->count};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirNode *abundances =
        nadir_unmix_node(arena, cube, nadir_constant_analysis(arena, scale_to_unit_length(spectra)),
                         job.count, NADIR_UNMIX_NNLS, node->step);
    /* The energy takes the place of the error. */
    const int input_count = job.band_count + job.count + 1;
    NadirSignal *inputs = nadir_cube_with_outputs(cube, arena, abundances);
    inputs[input_count - 1] = inputs[input_count];
    const NadirNode *summing = nadir_node_new(arena, &(NadirNode){.operation = &operation,
                                                                  .inputs = inputs,
                                                                  .input_count = input_count,
                                                                  .step = node->step});

    const NadirReduction reduction = {.kernel = operation.name,
                                      .settings = &job,
                                      .partial_size = job.count * nadir_purity_size(job),
                                      .merge = merge};
    g_autofree NadirPurifySettings *total = g_malloc0(sizeof job + reduction.partial_size);
    *total = job;
    if (!nadir_reduce(run, summing, &reduction, nadir_node_bounds(summing), total, error))
        return FALSE;
    for (int i = 0; i < job.count; i++)
        if (nadir_spectra_pixels(spectra)[i].x >= 0 &&
            !take_mean(run, cube, nadir_purity_at(job, total + 1, i), nadir_spectra_at(spectra, i),
                       error))
            return FALSE;
    return TRUE;
}

/* A round that changes nothing is the last. */
static GBytes *purify(const NadirNode *node, NadirRun *run, GError **error)
{
    g_autofree NadirSpectra *spectra = nadir_spectra_copy(nadir_run_result_of(run, node->analysis));
    for (int round = 0; round < ROUNDS; round++) {
        g_autofree NadirSpectra *before = nadir_spectra_copy(spectra);
        if (!purify_once(node, run, spectra, error))
            return NULL;
        if (memcmp(before, spectra, nadir_spectra_size(spectra)) == 0)
            break;
    }
    return nadir_spectra_to_bytes(g_steal_pointer(&spectra));
}

const NadirNode *nadir_build_purified(const NadirBuild *build, const NadirCube *cube,
                                      const NadirNode *spectra)
{
    static const NadirOperation operation = {.name = "purify", .analyse = purify};
    return nadir_build_node(build, (NadirNode){.operation = &operation,
                                               .inputs = cube->signals,
                                               .input_count = cube->band_count + 1,
                                               .analysis = spectra,
                                               .source = (void *)cube})
        .node;
}
