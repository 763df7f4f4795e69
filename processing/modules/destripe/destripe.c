/* Equalisation of detectors. Each line is compared with the lines around it, and not with the whole
 * scene, so that a real gradient is not taken for stripes. */
#include "engine/analysis.h"
#include "methods/filters/filter.h"
#include "modules/destripe/destripe-maths.h"

/* A greater ratio of contrasts comes from the scene, or from a dead detector. */
static const double largest_gain = 4;
/* A line near the scene's edge has neighbours on one side only, and counts if no other does. */
static const double edge_weight = 1e-6;

static const NadirParameter parameters[] = {
    {"period", N_("Detectors"),
     N_("After how many lines the stripes repeat: 16 on TM and ETM+, 6 on MSS, or 0 if every line "
        "has its own detector"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "16", .range = {0, 4096}, .slider = {0, 32}},
    {"direction", N_("Stripes along"), N_("The way in which the stripes run"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "rows",
     .choices = (const NadirChoice[]){{"rows", N_("Rows")}, {"columns", N_("Columns")}, {0}}},
    {0},
};

typedef struct {
    NadirStripeDirection direction;
    int period;
} Stripes;

/* Weighted sums of the means and standard deviations of some lines. */
typedef struct {
    double weight, mean, deviation;
} Moments;

typedef struct {
    Moments own, around;
} Detector;

static void add_moments(Moments *sums, Moments line, double weight)
{
    sums->weight += weight;
    sums->mean += weight * line.mean;
    sums->deviation += weight * line.deviation;
}

static Moments average(Moments sums)
{
    return (Moments){sums.weight, sums.mean / sums.weight, sums.deviation / sums.weight};
}

static Moments line_moments(NadirLineSums sums)
{
    if (sums.pixels == 0)
        return (Moments){0};
    double mean = sums.sum / sums.pixels, variance = sums.squares / sums.pixels - mean * mean;
    gboolean is_flat = variance <= 1e-12 * mean * mean;
    return (Moments){sums.pixels, mean, is_flat ? 0 : sqrt(variance)};
}

/* The weights form a triangle, which gives every detector of a period of `reach` the same share. */
static Moments sum_neighbours(const Moments *lines, int count, int line, int reach)
{
    Moments sums = {0};
    for (int i = MAX(line - reach + 1, 0); i < MIN(line + reach, count); i++)
        if (i != line)
            add_moments(&sums, lines[i], lines[i].weight * (reach - abs(i - line)));
    return sums;
}

static Moments find_neighbourhood(const Moments *lines, int count, int line, int reach)
{
    Moments sums = sum_neighbours(lines, count, line, reach);
    add_moments(&sums, lines[line], lines[line].weight * reach);
    return average(sums);
}

typedef struct {
    int mean, deviation;
} Reaches;

/* A short reach leaves stripes, and a long one flattens the scene. Neighbours cannot foretell a
 * line's stripe, so the reach from which they best predict the line does the least of both. */
static Reaches choose_reaches(const Moments *lines, int count)
{
    static const int choices[] = {64, 32, 16, 12, 8, 6, 4, 3, 2};
    Reaches best = {choices[0], choices[0]};
    Moments least = {.mean = INFINITY, .deviation = INFINITY};
    for (guint choice = 0; choice < G_N_ELEMENTS(choices); choice++) {
        Moments errors = {0};
        for (int i = 0; i < count; i++) {
            if (sum_neighbours(lines, count, i, 2).weight == 0)
                continue;
            Moments guess = average(sum_neighbours(lines, count, i, choices[choice]));
            add_moments(&errors,
                        (Moments){.mean = pow(guess.mean - lines[i].mean, 2),
                                  .deviation = pow(guess.deviation - lines[i].deviation, 2)},
                        lines[i].weight);
        }
        best.mean = errors.mean < least.mean ? choices[choice] : best.mean;
        best.deviation = errors.deviation < least.deviation ? choices[choice] : best.deviation;
        least.mean = MIN(least.mean, errors.mean);
        least.deviation = MIN(least.deviation, errors.deviation);
    }
    return best;
}

static NadirLineCorrection match(Detector detector)
{
    if (detector.own.weight == 0)
        return (NadirLineCorrection){1, 0};
    Moments own = average(detector.own), around = average(detector.around);
    double ratio = own.deviation > 0 ? around.deviation / own.deviation : 1;
    float gain = (float)CLAMP(ratio, 1 / largest_gain, largest_gain);
    return (NadirLineCorrection){gain, (float)(around.mean - gain * own.mean)};
}

static NadirLineCorrection *new_corrections(const NadirLineSums *sums, int count, int period)
{
    g_autofree Moments *lines = g_new(Moments, count);
    for (int i = 0; i < count; i++)
        lines[i] = line_moments(sums[i]);

    int detector_count = period > 0 ? period : count;
    Reaches reaches = period > 0 ? (Reaches){period, period} : choose_reaches(lines, count);
    g_autofree Detector *detectors = g_new0(Detector, detector_count);
    for (int i = 0; i < count; i++) {
        if (lines[i].weight == 0)
            continue;
        gboolean is_near_edge = i < period - 1 || i > count - period;
        double weight = lines[i].weight * (is_near_edge ? edge_weight : 1);
        Detector *detector = &detectors[i % detector_count];
        add_moments(&detector->own, lines[i], weight);
        Moments around = find_neighbourhood(lines, count, i, reaches.mean);
        around.deviation = find_neighbourhood(lines, count, i, reaches.deviation).deviation;
        add_moments(&detector->around, around, weight);
    }

    NadirLineCorrection *corrections = g_new(NadirLineCorrection, count);
    for (int i = 0; i < count; i++)
        corrections[i] = match(detectors[i % detector_count]);
    return corrections;
}

static void merge_block(void *total, const void *partial)
{
    const NadirBlockLines *block = partial;
    for (int i = 0; i < block->count; i++)
        nadir_line_merge((NadirLineSums *)total + block->first + i, block->lines[i]);
}

static int count_lines(const NadirNode *node, NadirStripeDirection direction)
{
    return direction == NADIR_STRIPES_ROWS ? node->height : node->width;
}

static GBytes *analyse_lines(const NadirNode *node, NadirRun *run, GError **error)
{
    NadirReduction reduction = {"destripe-lines", node->settings, sizeof(NadirBlockLines),
                                NADIR_BLOCK_LINES, merge_block};
    size_t size =
        sizeof(NadirLineSums) * count_lines(node, *(const NadirStripeDirection *)node->settings);
    g_autofree NadirLineSums *sums = g_malloc0(size);
    if (!nadir_reduce(run, node, &reduction, nadir_node_bounds(node), sums, error))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&sums), size);
}

static GBytes *analyse_detectors(const NadirNode *node, NadirRun *run, GError **error)
{
    const Stripes *stripes = node->settings;
    int count = count_lines(node, stripes->direction);
    return g_bytes_new_take(
        new_corrections(nadir_run_result_of(run, node->analysis), count, stripes->period),
        sizeof(NadirLineCorrection) * count);
}

/* The lines are summed in a node of their own, so that a new period needs no pass. */
static NadirSignal destripe_band(const NadirBuild *build, NadirSignal band, Stripes stripes)
{
    static const NadirOperation lines = {"destripe-lines", .analyse = analyse_lines};
    static const NadirOperation detectors = {"destripe-detectors", .analyse = analyse_detectors};
    static const NadirOperation correction = {.name = "destripe"};

    NadirNode node = {&lines, &band, 1, NADIR_SETTINGS(stripes.direction),
                      .encoding = NADIR_VALUES};
    NadirNode matching = {&detectors, &band, 1, nadir_build_node(build, node).node,
                          NADIR_SETTINGS(stripes)};
    node.operation = &correction;
    node.analysis = nadir_build_node(build, matching).node;
    return nadir_build_node(build, node);
}

static const NadirImage *build_destripe(NadirBuild *build, const NadirImage *input, GError **error)
{
    Stripes stripes = {nadir_build_choice(build, "direction"),
                       (int)nadir_build_number(build, "period")};
    /* A preview's lines are picked at steps that do not keep the period. */
    if (build->level > 0)
        stripes.period = 0;
    int count = count_lines(input->signals[0].node, stripes.direction);
    if (stripes.period > count) {
        nadir_build_note(build,
                         _("The period of %d is longer than the scene, so each line is taken as "
                           "its own detector."),
                         stripes.period);
        stripes.period = 0;
    }
    build->detail = nadir_arena_copy(build->arena, &stripes, sizeof stripes);

    NadirImage *output = nadir_filter_begin(build, input, error);
    for (int i = 0; output != NULL && i < input->band_count; i++)
        if (nadir_filter_takes(input, i))
            output->signals[i] = destripe_band(build, input->signals[i], stripes);
    return output;
}

/* Only of the bands that the run has used. */
static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const Stripes *stripes = stage->detail;
    for (int band = 0; stripes->period > 0 && band < stage->output->band_count; band++) {
        const NadirLineCorrection *lines =
            nadir_run_result_of(run, stage->output->signals[band].node->analysis);
        if (lines == NULL || !nadir_filter_takes(stage->output, band))
            continue;
        JsonArray *gains = json_array_new(), *offsets = json_array_new();
        for (int i = 0; i < stripes->period; i++) {
            json_array_add_double_element(gains, lines[i].gain);
            json_array_add_double_element(offsets, lines[i].offset);
        }
        JsonObject *row = nadir_result_add_band(result, &stage->output->bands[band]);
        json_object_set_array_member(row, "gains", gains);
        json_object_set_array_member(row, "offsets", offsets);
    }
    return TRUE;
}

const NadirModule nadir_module_destripe = {
    .name = "destripe",
    .title = N_("Destriping"),
    .help = N_("Matches the mean and standard deviation of each detector to its neighbours'."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--period 16", "--period 0 --direction columns", NULL},
    .is_per_band = TRUE,
    .build = build_destripe,
    .report = report,
};
