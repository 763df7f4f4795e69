#include "methods/spectra/mixture.h"

#include "engine/analysis.h"
#include "methods/spectra/moments.h"

static void copy_spectra(NadirMixture *mixture, const NadirSpectra *spectra)
{
    for (int i = 0; i < mixture->count; i++) {
        const float *values = nadir_spectra_at(spectra, i);
        float peak = 0;
        for (int band = 0; mixture->method == NADIR_UNMIX_SCALED && band < mixture->band_count;
             band++)
            peak = MAX(peak, values[band]);
        for (int band = 0; band < mixture->band_count; band++)
            nadir_mixture_spectrum(mixture, i)[band] = values[band] / (peak > 0 ? peak : 1);
    }
}

/* Of spectra that depend on each other, `ls` then gives the smallest abundances that fit. */
static gboolean invert_gram(NadirMixture *mixture, GError **error)
{
    int count = mixture->count;
    g_autofree double *vectors =
        g_memdup2(nadir_mixture_gram(mixture, 0), sizeof(double) * count * count);
    g_autofree double *values = g_new(double, count);
    if (!nadir_decompose(vectors, count, values, error))
        return FALSE;
    for (int i = 0; i < count && values[i] > 1e-13 * values[0]; i++) {
        const double *vector = vectors + (ptrdiff_t)i * count;
        for (int row = 0; row < count; row++)
            for (int column = 0; column < count; column++)
                nadir_mixture_inverse(mixture, row)[column] +=
                    vector[row] / values[i] * vector[column];
    }
    return TRUE;
}

static GBytes *make_mixture(const NadirNode *node, NadirRun *run, GError **error)
{
    const NadirSpectra *spectra = nadir_run_result_of(run, node->analysis);
    int count = spectra->count;
    int bands = spectra->band_count;
    NadirMixture shape = {.method = *(const NadirUnmixMethod *)node->settings,
                          .count = count,
                          .band_count = bands,
                          .max_active = MIN(count, bands + 1)};
    g_autofree NadirMixture *mixture = g_malloc0(nadir_mixture_size(&shape));
    *mixture = shape;
    copy_spectra(mixture, spectra);
    for (int row = 0; row < count; row++) {
        for (int column = 0; column < count; column++)
            nadir_mixture_gram(mixture, row)[column] =
                nadir_dot(nadir_mixture_spectrum(mixture, row),
                          nadir_mixture_spectrum(mixture, column), bands);
        mixture->mean_squares += nadir_mixture_gram(mixture, row)[row] / count;
    }
    if (shape.method == NADIR_UNMIX_LS && !invert_gram(mixture, error))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&mixture), nadir_mixture_size(&shape));
}

const NadirNode *nadir_unmix_node(NadirArena *arena, const NadirCube *cube,
                                  const NadirNode *spectra, int count, NadirUnmixMethod method,
                                  int step)
{
    static const NadirOperation preparing = {.name = "mixture", .analyse = make_mixture};
    static const NadirOperation unmixing = {.name = "unmix"};
    const NadirNode *mixture = nadir_node_new(
        arena, &(NadirNode){.operation = &preparing, .analysis = spectra, NADIR_SETTINGS(method)});
    return nadir_node_new(arena, &(NadirNode){.operation = &unmixing,
                                              .inputs = cube->signals,
                                              .input_count = cube->band_count,
                                              .analysis = mixture,
                                              .encoding = NADIR_VALUES,
                                              .output_count = count + 1,
                                              .step = step});
}
