#include "modules/mosaic/balance.h"

#include "engine/analysis.h"
#include "methods/registration/least-squares.h"
#include "methods/time/mad.h"
#include "modules/mosaic/mosaic-maths.h"
#include "raster/operations/pointwise.h"

/* Weights are numbers of pixels. This one keeps a piece that no overlap ties down as it is. */
static const double inertia = 1e-6;

typedef struct {
    double count, means[2], deviations[2];
} Brightness;

static void merge_sums(void *total, const void *partial)
{
    nadir_overlap_merge(total, partial);
}

static GBytes *measure_overlap(const NadirNode *node, NadirRun *run, GError **error)
{
    static const NadirReduction reduction = {
        .kernel = "mosaic-overlap", .partial_size = sizeof(NadirOverlapSums), .merge = merge_sums};
    NadirOverlapSums total = {0};
    if (!nadir_reduce(run, node, &reduction, nadir_node_bounds(node), &total, error))
        return NULL;

    Brightness brightness = {total.count};
    for (int i = 0; total.count > 0 && i < 2; i++) {
        double mean = brightness.means[i] = total.sums[i] / total.count;
        double variance = total.squares[i] / total.count - mean * mean;
        brightness.deviations[i] = variance > 1e-11 * mean * mean ? sqrt(variance) : 0;
    }
    return g_bytes_new(&brightness, sizeof brightness);
}

/* Solves for the logarithms of the gains, or with the gains known for the offsets. The settings
 * are the number of pieces, and then the two of each overlap. */
static void solve(const NadirNode *node, const NadirRun *run, gboolean for_offsets,
                  NadirBalance *balances)
{
    const int *settings = node->settings, *pieces = settings + 1;
    g_auto(NadirEquations) equations = nadir_equations_new(settings[0] - 1);
    for (int i = 0; i < equations.count; i++)
        nadir_equations_add(&equations, &(NadirTerm){i, 1}, 1, 0, 0, inertia);
    for (int i = 0; i < node->input_count; i++, pieces += 2) {
        const Brightness *overlap = nadir_run_result_of(run, node->inputs[i].node);
        const NadirTerm terms[] = {{pieces[1] - 1, 1}, {pieces[0] - 1, -1}};
        double difference = balances[pieces[0]].gain * overlap->means[0] -
                            balances[pieces[1]].gain * overlap->means[1];
        if (!for_offsets)
            difference = log(overlap->deviations[0] / overlap->deviations[1]);
        if (isfinite(difference))
            nadir_equations_add(&equations, terms, 2, difference, 0, overlap->count);
    }
    nadir_equations_solve(&equations);
    for (int i = 0; i < equations.count; i++) {
        if (for_offsets)
            balances[i + 1].offset = (float)equations.solution[i];
        else
            balances[i + 1].gain = (float)exp(equations.solution[i]);
    }
}

static GBytes *balance(const NadirNode *node, NadirRun *run, GError **error)
{
    for (int i = 0; i < node->input_count; i++)
        if (nadir_run_analyse(run, node->inputs[i].node, error) == NULL)
            return NULL;
    const int count = *(const int *)node->settings;
    NadirBalance *balances = g_new0(NadirBalance, count);
    balances[0].gain = 1;
    solve(node, run, FALSE, balances);
    solve(node, run, TRUE, balances);
    return g_bytes_new_take(balances, count * sizeof *balances);
}

/* Bytes that are 1 where IR-MAD finds no change in an overlap, and so neither cloud nor shadow. */
static NadirSignal find_unchanged(const NadirBuild *build, const NadirLayout *layout,
                                  const NadirOverlap *overlap, const NadirNode *alignment)
{
    const NadirImage *first = layout->pieces->image;
    int bands[NADIR_MOST_MAD_BANDS] = {0}, count = 0;
    for (int i = 0; i < first->band_count && count < NADIR_MOST_MAD_BANDS;
         i += nadir_divide_up(first->band_count, NADIR_MOST_MAD_BANDS))
        if (nadir_band_is_sunlit(&first->bands[i]) && !first->bands[i].is_bad)
            bands[count++] = i;
    count = MAX(count, 1);
    NadirSignal signals[2 * NADIR_MOST_MAD_BANDS];
    for (int i = 0; i < 2 * count; i++)
        signals[i] = nadir_build_piece(build, layout, overlap->pieces[i / count], bands[i % count],
                                       overlap->area, alignment);
    NadirSignal changes = nadir_build_mad(build, signals, count, NADIR_USUAL_MAD_ROUNDS, TRUE);
    return nadir_build_change_codes(build, nadir_build_change_histogram(build, changes, 0),
                                    (NadirChangeCoding){(float)sqrt(4.0 * count + 5), 1});
}

const NadirNode *nadir_build_balance(const NadirBuild *build, const NadirLayout *layout, int band,
                                     const NadirNode *alignment)
{
    static const NadirOperation measuring = {"mosaic-overlap", .analyse = measure_overlap};
    static const NadirOperation solving = {"mosaic-balance", .analyse = balance};
    const int count = layout->overlap_count;
    g_autofree NadirSignal *overlaps = g_new(NadirSignal, count);
    g_autofree int *settings = g_new(int, 1 + 2 * count);
    settings[0] = layout->piece_count;
    for (int i = 0; i < count; i++) {
        const NadirOverlap *overlap = &layout->overlaps[i];
        NadirSignal sides[2];
        for (int side = 0; side < 2; side++) {
            int piece = settings[1 + 2 * i + side] = overlap->pieces[side];
            sides[side] = nadir_build_piece(build, layout, piece, band, overlap->area, alignment);
        }
        sides[0] = nadir_signal_mask(build->arena, sides[0],
                                     find_unchanged(build, layout, overlap, alignment));
        overlaps[i] = nadir_build_node(
            build, (NadirNode){.operation = &measuring, .inputs = sides, .input_count = 2});
    }
    NadirNode node = {.operation = &solving,
                      .inputs = overlaps,
                      .input_count = count,
                      .settings = settings,
                      .settings_size = (1 + 2 * count) * sizeof *settings};
    return nadir_build_node(build, node).node;
}
