/* Equalisation of detectors. Each line is compared with the lines around it, and not with the whole
 * scene, so that a real gradient is not taken for stripes. */
#include "engine/analysis.h"
#include "methods/filters/filter.h"
#include "modules/destripe/destripe-maths.h"

/* A greater ratio of contrasts comes from the scene, or from a dead detector. */
static const double max_gain = 4;
/* A line near the scene's edge has neighbours on one side only, and counts if no other does. */
static const double edge_weight = 1e-6;

static const NadirParameter parameters[] = {
    {"period", N_("Detectors"),
     N_("After how many lines the stripes repeat: 16 on TM and ETM+, 6 on MSS, or 0 if every line "
        "has its own detector"),
     .type = NADIR_PARAMETER_INTEGER, .default_value = "16", .range = {0, 4096}, .slider = {0, 32}},
    {"direction", N_("Stripe direction"), N_("Whether the stripes run along rows or along columns"),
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
    return (Moments){.weight = sums.weight,
                     .mean = sums.mean / sums.weight,
                     .deviation = sums.deviation / sums.weight};
}

static Moments line_moments(NadirLineSums sums)
{
    if (sums.pixels == 0)
        return (Moments){0};
    double mean = sums.sum / sums.pixels;
    double variance = sums.squares / sums.pixels - mean * mean;
    gboolean is_flat = variance <= 1e-12 * mean * mean;
    return (Moments){
        .weight = sums.pixels, .mean = mean, .deviation = is_flat ? 0 : sqrt(variance)};
}

/* The weights form a triangle, which gives every detector of a period of `radius` the same share.
 */
static Moments sum_neighbours(const Moments *lines, int count, int line, int radius)
{
    Moments sums = {0};
    for (int i = MAX(line - radius + 1, 0); i < MIN(line + radius, count); i++)
        if (i != line)
            add_moments(&sums, lines[i], lines[i].weight * (radius - abs(i - line)));
    return sums;
}

static Moments find_neighbourhood(const Moments *lines, int count, int line, int radius)
{
    Moments sums = sum_neighbours(lines, count, line, radius);
    add_moments(&sums, lines[line], lines[line].weight * radius);
    return average(sums);
}

typedef struct {
    int mean, deviation;
} Radii;

/* A short radius leaves stripes, and a long one flattens the scene. Neighbours know nothing of a
 * line's stripe, so the radius from which they best predict the line does the least of both. This
 * is leave-one-out cross-validation. */
static Radii choose_radii(const Moments *lines, int count)
{
    static const int choices[] = {64, 32, 16, 12, 8, 6, 4, 3, 2};
    Radii best = {choices[0], choices[0]};
    double min_mean_error = INFINITY;
    double min_deviation_error = INFINITY;
    for (guint choice = 0; choice < G_N_ELEMENTS(choices); choice++) {
        Moments errors = {0};
        for (int i = 0; i < count; i++) {
            if (sum_neighbours(lines, count, i, 2).weight == 0)
                continue;
            Moments predicted = average(sum_neighbours(lines, count, i, choices[choice]));
            add_moments(&errors,
                        (Moments){.mean = pow(predicted.mean - lines[i].mean, 2),
                                  .deviation = pow(predicted.deviation - lines[i].deviation, 2)},
                        lines[i].weight);
        }
        if (errors.mean < min_mean_error)
            best.mean = choices[choice];
        if (errors.deviation < min_deviation_error)
            best.deviation = choices[choice];
        min_mean_error = MIN(min_mean_error, errors.mean);
        min_deviation_error = MIN(min_deviation_error, errors.deviation);
    }
    return best;
}

static NadirLineCorrection match_moments(Detector detector)
{
    if (detector.own.weight == 0)
        return (NadirLineCorrection){1, 0};
    Moments own = average(detector.own);
    Moments around = average(detector.around);
    double ratio = own.deviation > 0 ? around.deviation / own.deviation : 1;
    float gain = (float)CLAMP(ratio, 1 / max_gain, max_gain);
    return (NadirLineCorrection){gain, (float)(around.mean - gain * own.mean)};
}

static NadirLineCorrection *new_corrections(const NadirLineSums *sums, int count, int period)
{
    g_autofree Moments *lines = g_new(Moments, count);
    for (int i = 0; i < count; i++)
        lines[i] = line_moments(sums[i]);

    int detector_count = period > 0 ? period : count;
    Radii radii = period > 0 ? (Radii){period, period} : choose_radii(lines, count);
    g_autofree Detector *detectors = g_new0(Detector, detector_count);
    for (int i = 0; i < count; i++) {
        if (lines[i].weight == 0)
            continue;
        gboolean is_near_edge = i < period - 1 || i > count - period;
        double weight = lines[i].weight * (is_near_edge ? edge_weight : 1);
        Detector *detector = &detectors[i % detector_count];
        add_moments(&detector->own, lines[i], weight);
        Moments around = find_neighbourhood(lines, count, i, radii.mean);
        around.deviation = find_neighbourhood(lines, count, i, radii.deviation).deviation;
        add_moments(&detector->around, around, weight);
    }

    NadirLineCorrection *corrections = g_new(NadirLineCorrection, count);
    for (int i = 0; i < count; i++)
        corrections[i] = match_moments(detectors[i % detector_count]);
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
    NadirReduction reduction = {.kernel = "destripe-lines",
                                .settings = node->settings,
                                .partial_size = sizeof(NadirBlockLines),
                                .block_size = NADIR_BLOCK_LINES,
                                .merge = merge_block};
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
    static const NadirOperation lines = {.name = "destripe-lines", .analyse = analyse_lines};
    static const NadirOperation detectors = {.name = "destripe-detectors",
                                             .analyse = analyse_detectors};
    static const NadirOperation correction = {.name = "destripe"};

    NadirNode node = {.operation = &lines,
                      .inputs = &band,
                      .input_count = 1,
                      NADIR_SETTINGS(stripes.direction),
                      .encoding = NADIR_VALUES};
    NadirNode matching = {.operation = &detectors,
                          .inputs = &band,
                          .input_count = 1,
                          .analysis = nadir_build_node(build, node).node,
                          NADIR_SETTINGS(stripes)};
    node.operation = &correction;
    node.analysis = nadir_build_node(build, matching).node;
    return nadir_build_node(build, node);
}

static const NadirImage *build_destripe(NadirBuild *build, const NadirImage *input, GError **error)
{
    Stripes stripes = {.direction = nadir_build_choice(build, "direction"),
                       .period = (int)nadir_build_number(build, "period")};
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
    if (output == NULL)
        return NULL;
    for (int i = 0; i < input->band_count; i++)
        if (nadir_filter_takes(input, i))
            output->signals[i] = destripe_band(build, input->signals[i], stripes);
    return output;
}

/* Only of the bands that the run has used. */
static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    const Stripes *stripes = stage->detail;
    if (stripes->period == 0)
        return TRUE;
    for (int band = 0; band < stage->output->band_count; band++) {
        const NadirLineCorrection *lines =
            nadir_run_result_of(run, stage->output->signals[band].node->analysis);
        if (lines == NULL || !nadir_filter_takes(stage->output, band))
            continue;
        JsonArray *gains = json_array_new();
        JsonArray *offsets = json_array_new();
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
