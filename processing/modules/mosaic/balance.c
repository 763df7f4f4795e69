#include "modules/mosaic/balance.h"

#include "engine/analysis.h"
#include "methods/registration/least-squares.h"
#include "methods/time/mad.h"
#include "modules/mosaic/mosaic-maths.h"
#include "raster/operations/pointwise.h"

/* Weights are numbers of pixels. This one keeps a piece that no overlap ties down as it is. */
static const double ridge_weight = 1e-6;

typedef struct {
    double count, means[2], deviations[2];
} Brightness;

typedef struct {
    int piece_count;
    int overlaps[][2]; /* the two pieces of each */
} Settings;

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

    Brightness brightness = {.count = total.count};
    for (int i = 0; total.count > 0 && i < 2; i++) {
        double mean = total.sums[i] / total.count;
        brightness.means[i] = mean;
        double variance = total.squares[i] / total.count - mean * mean;
        brightness.deviations[i] = variance > 1e-11 * mean * mean ? sqrt(variance) : 0;
    }
    return g_bytes_new(&brightness, sizeof brightness);
}

/* One unknown for each piece but the first, each drawn weakly towards zero. */
static NadirEquations new_equations(const Settings *settings)
{
    NadirEquations equations = nadir_equations_new(settings->piece_count - 1);
    for (int i = 0; i < equations.count; i++)
        nadir_equations_add(&equations, &(NadirTerm){i, 1}, 1, 0, 0, ridge_weight);
    return equations;
}

/* Asks that the second piece's unknown exceed the first's by `difference`. */
static void add_difference(NadirEquations *equations, const int pieces[2], double difference,
                           double weight)
{
    const NadirTerm terms[] = {{pieces[1] - 1, 1}, {pieces[0] - 1, -1}};
    if (isfinite(difference))
        nadir_equations_add(equations, terms, 2, difference, 0, weight);
}

/* The unknowns are the logarithms of the gains. */
static void solve_gains(const NadirNode *node, const NadirRun *run, NadirBalance *balances)
{
    const Settings *settings = node->settings;
    g_auto(NadirEquations) equations = new_equations(settings);
    for (int i = 0; i < node->input_count; i++) {
        const Brightness *overlap = nadir_run_result_of(run, node->inputs[i].node);
        add_difference(&equations, settings->overlaps[i],
                       log(overlap->deviations[0] / overlap->deviations[1]), overlap->count);
    }
    nadir_equations_solve(&equations);
    for (int i = 0; i < equations.count; i++)
        balances[i + 1].gain = (float)exp(equations.solution[i]);
}

/* The gains must be known. */
static void solve_offsets(const NadirNode *node, const NadirRun *run, NadirBalance *balances)
{
    const Settings *settings = node->settings;
    g_auto(NadirEquations) equations = new_equations(settings);
    for (int i = 0; i < node->input_count; i++) {
        const Brightness *overlap = nadir_run_result_of(run, node->inputs[i].node);
        const int *pieces = settings->overlaps[i];
        double difference = balances[pieces[0]].gain * overlap->means[0] -
                            balances[pieces[1]].gain * overlap->means[1];
        add_difference(&equations, pieces, difference, overlap->count);
    }
    nadir_equations_solve(&equations);
    for (int i = 0; i < equations.count; i++)
        balances[i + 1].offset = (float)equations.solution[i];
}

static GBytes *balance(const NadirNode *node, NadirRun *run, GError **error)
{
    for (int i = 0; i < node->input_count; i++)
        if (nadir_run_analyse(run, node->inputs[i].node, error) == NULL)
            return NULL;
    const int count = ((const Settings *)node->settings)->piece_count;
    NadirBalance *balances = g_new0(NadirBalance, count);
    balances[0].gain = 1;
    solve_gains(node, run, balances);
    solve_offsets(node, run, balances);
    return g_bytes_new_take(balances, count * sizeof *balances);
}

/* Bytes that are 1 where IR-MAD finds no change in an overlap, and so neither cloud nor shadow. */
static NadirSignal find_unchanged(const NadirBuild *build, const NadirLayout *layout,
                                  const NadirOverlap *overlap, const NadirNode *alignment)
{
    const NadirImage *first = layout->pieces->image;
    int bands[NADIR_MAX_MAD_BANDS] = {0};
    int count = 0;
    for (int i = 0; i < first->band_count && count < NADIR_MAX_MAD_BANDS;
         i += nadir_divide_up(first->band_count, NADIR_MAX_MAD_BANDS))
        if (nadir_band_is_reflective(&first->bands[i]) && !first->bands[i].is_bad)
            bands[count++] = i;
    count = MAX(count, 1);
    NadirSignal signals[2 * NADIR_MAX_MAD_BANDS];
    for (int i = 0; i < 2 * count; i++)
        signals[i] = nadir_build_piece(build, layout, overlap->pieces[i / count], bands[i % count],
                                       overlap->area, alignment);
    NadirSignal changes = nadir_build_mad(build, signals, count, NADIR_DEFAULT_MAD_ROUNDS, TRUE);
    return nadir_build_change_codes(
        build, nadir_build_change_histogram(build, changes, 0),
        (NadirChangeCoding){.threshold = (float)sqrt(4.0 * count + 5), .same = 1});
}

const NadirNode *nadir_build_balance(const NadirBuild *build, const NadirLayout *layout, int band,
                                     const NadirNode *alignment)
{
    static const NadirOperation overlap_operation = {.name = "mosaic-overlap",
                                                     .analyse = measure_overlap};
    static const NadirOperation balance_operation = {.name = "mosaic-balance", .analyse = balance};
    const int count = layout->overlap_count;
    g_autofree NadirSignal *overlaps = g_new(NadirSignal, count);
    const size_t size = sizeof(Settings) + count * sizeof(int[2]);
    g_autofree Settings *settings = g_malloc(size);
    settings->piece_count = layout->piece_count;
    for (int i = 0; i < count; i++) {
        const NadirOverlap *overlap = &layout->overlaps[i];
        NadirSignal sides[2];
        for (int side = 0; side < 2; side++) {
            int piece = overlap->pieces[side];
            settings->overlaps[i][side] = piece;
            sides[side] = nadir_build_piece(build, layout, piece, band, overlap->area, alignment);
        }
        sides[0] = nadir_signal_mask(build->arena, sides[0],
                                     find_unchanged(build, layout, overlap, alignment));
        overlaps[i] = nadir_build_node(
            build, (NadirNode){.operation = &overlap_operation, .inputs = sides, .input_count = 2});
    }
    NadirNode node = {.operation = &balance_operation,
                      .inputs = overlaps,
                      .input_count = count,
                      .settings = settings,
                      .settings_size = size};
    return nadir_build_node(build, node).node;
}
