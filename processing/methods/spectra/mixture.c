#include "methods/spectra/mixture.h"

#include "base/lapack.h"
#include "engine/analysis.h"
#include "methods/spectra/moments.h"

/* Of the normal equations. Beyond it, their explicit inverse loses digits that a float would show.
 */
static const double max_condition = 1e8;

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

/* Fills the columns of the subset's own spectra, from the inverse of its normal equations. For FCLS
 * those are bordered by the constraint on the sum. FALSE if they are ill-conditioned. */
static gboolean invert_subset(const NadirMixture *mixture, unsigned subset)
{
    enum {
        MAX_SIDE = NADIR_MAX_PIVOTED_SPECTRA + 1
    };
    int members[MAX_SIDE] = {0};
    int size = 0;
    for (int i = 0; i < mixture->count; i++)
        if (subset >> i & 1)
            members[size++] = i;
    members[size] = mixture->count;

    /* Divided by the mean squares, so that the Gram matrix is on the scale of its border. */
    double matrix[MAX_SIDE][MAX_SIDE] = {0};
    double inverse[MAX_SIDE][MAX_SIDE] = {0};
    for (int row = 0; row < size; row++) {
        for (int column = 0; column < size; column++)
            matrix[row][column] =
                nadir_mixture_gram(mixture, members[row])[members[column]] / mixture->mean_squares;
        matrix[row][size] = 1;
        matrix[size][row] = 1;
        inverse[row][row] = 1 / mixture->mean_squares;
    }
    inverse[size][size] = 1;
    const int side = size + (mixture->method == NADIR_UNMIX_FCLS);
    lapack_int pivots[MAX_SIDE];
    if (nadir_lapack()->dgesv(LAPACK_COL_MAJOR, side, side, *matrix, MAX_SIDE, pivots, *inverse,
                              MAX_SIDE) != 0)
        return FALSE;

    double *tableau = nadir_mixture_tableau(mixture, subset);
    for (int column = 0; column < size; column++) {
        if (!(fabs(inverse[column][column]) * mixture->mean_squares < max_condition))
            return FALSE;
        for (int row = 0; row < side; row++)
            tableau[members[row] * mixture->tableau_pitch + members[column]] = inverse[row][column];
    }
    return TRUE;
}

/* See pivoting-maths.h. Subsets come in falling order, so each follows all that contain it. */
static gboolean fill_tableaux(const NadirMixture *mixture)
{
    const int size = (mixture->count + 1) * mixture->tableau_pitch;
    for (int subset = mixture->tableau_count - 1; subset >= 0; subset--) {
        if (subset != 0 && !invert_subset(mixture, subset))
            return FALSE;
        double *tableau = nadir_mixture_tableau(mixture, subset);
        for (int absent = 0; absent < mixture->count; absent++) {
            if (subset >> absent & 1)
                continue;
            const double *joined = nadir_mixture_tableau(mixture, subset | 1U << absent);
            for (int i = absent; i < size; i += mixture->tableau_pitch)
                tableau[i] = -joined[i];
        }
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
    if (shape.method != NADIR_UNMIX_LS && count <= NADIR_MAX_PIVOTED_SPECTRA) {
        shape.tableau_count = 1 << count;
        shape.tableau_pitch = nadir_divide_up(count, 8) * 8;
    }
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
    if (!fill_tableaux(mixture))
        mixture->tableau_count = 0;
    return g_bytes_new(mixture, nadir_mixture_size(mixture));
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
