#include "modules/mosaic/align.h"

#include "engine/analysis.h"
#include "methods/registration/least-squares.h"

enum {
    MIN_OVERLAP = 12, /* pixels */
    POINTS_PER_OVERLAP = 4000,
    LINES_PER_KNOT = 16, /* at least */
    MAX_UNKNOWNS = 1024,
    ROUNDS = 8,
    STRICT_ROUNDS = 3, /* the last, in which the outlier threshold has no floor */
};

/* What is expected of a drift before any point is seen, in pixels: its bend at a knot, its change
 * from knot to knot, and its size. They decide it only where points are few or poor. */
static const double prior_bend_px = 0.1, prior_change_px = 0.5, prior_offset_px = 100;

/* The floor of the outlier threshold in the early rounds. */
static const double early_threshold_px = 0.75;

/* The node's settings: this, a warp without drift for each piece, and the seams. Its inputs are the
 * seams' tie point nodes. Its result: the warps, a NadirFit for each seam, and for each of their
 * points whether it was accepted. */
typedef struct {
    double threshold;
    int piece_count, reach;
    NadirWarp warps[];
} Settings;

/* A tie point that reaches the threshold, in an overlap whose points agree. */
typedef struct {
    NadirPosition at; /* on the mosaic */
    const NadirTiePoint *point;
    int seam;
    guint8 *is_accepted;
} Observation;

typedef struct {
    const Settings *settings;
    const NadirSeam *seams;
    NadirWarp *warps;
    NadirFit *fits;
    GArray *observations;
    gboolean *is_observed; /* for each piece: whether one of its seams has a fit */
    int *first_unknowns;   /* of each piece; negative for one that stays where it is */
    int unknown_count;
    double point_error;
} Problem;

static void observe_seam(Problem *problem, int index, const NadirTiePoints *ties, guint8 *accepted)
{
    const NadirSeam *seam = &problem->seams[index];
    const double threshold = problem->settings->threshold;
    problem->fits[index] = nadir_fit_points(ties, threshold, NADIR_MODEL_DRIFT, accepted);
    if (problem->fits[index].model == NADIR_MODEL_NONE)
        return;
    for (int i = 0; i < ties->count; i++) {
        const NadirTiePoint *point = &ties->points[i];
        Observation observation = {.at = {seam->x + point->x, seam->y + point->y},
                                   .point = point,
                                   .seam = index,
                                   .is_accepted = &accepted[i]};
        if (nadir_tie_passes(point, threshold))
            g_array_append_val(problem->observations, observation);
    }
    problem->is_observed[seam->pieces[0]] = TRUE;
    problem->is_observed[seam->pieces[1]] = TRUE;
}

static void number_unknowns(Problem *problem)
{
    for (int i = 0; i < problem->settings->piece_count; i++) {
        NadirDrift *drift = &problem->warps[i].drift;
        if (i == 0 || !problem->is_observed[i]) {
            drift->knot_count = 0;
            problem->first_unknowns[i] = -1;
            continue;
        }
        problem->first_unknowns[i] = problem->unknown_count;
        problem->unknown_count += drift->knot_count;
    }
}

static void add_priors(const Problem *problem, NadirEquations *equations)
{
    for (int piece = 0; piece < problem->settings->piece_count; piece++) {
        int count = problem->warps[piece].drift.knot_count;
        for (int knot = 0, i = problem->first_unknowns[piece]; knot < count; knot++, i++) {
            const NadirTerm change[] = {{i, 1}, {i + 1, -1}};
            const NadirTerm bend[] = {{i, 1}, {i + 1, -2}, {i + 2, 1}};
            nadir_equations_add(equations, change, 1, 0, 0, pow(prior_offset_px, -2));
            if (knot + 1 < count)
                nadir_equations_add(equations, change, 2, 0, 0, pow(prior_change_px, -2));
            if (knot + 2 < count)
                nadir_equations_add(equations, bend, 3, 0, 0, pow(prior_bend_px, -2));
        }
    }
}

/* The second piece's offset less the first's is the tie point's shift. */
static void add_observation(const Problem *problem, const Observation *observation,
                            NadirEquations *equations)
{
    NadirTerm terms[4];
    int count = 0;
    for (int side = 0; side < 2; side++) {
        int piece = problem->seams[observation->seam].pieces[side];
        const NadirDrift *drift = &problem->warps[piece].drift;
        if (drift->knot_count == 0)
            continue;
        double share;
        double sign = side == 0 ? -1 : 1;
        int unknown =
            problem->first_unknowns[piece] +
            nadir_drift_knot(drift, drift->along_x ? observation->at.x : observation->at.y, &share);
        terms[count++] = (NadirTerm){unknown, sign * (1 - share)};
        terms[count++] = (NadirTerm){unknown + 1, sign * share};
    }
    nadir_equations_add(equations, terms, count, observation->point->dx, observation->point->dy,
                        pow(problem->point_error, -2));
}

static void solve_drifts(Problem *problem)
{
    g_auto(NadirEquations) equations = nadir_equations_new(problem->unknown_count);
    add_priors(problem, &equations);
    for (guint i = 0; i < problem->observations->len; i++) {
        const Observation *observation = &g_array_index(problem->observations, Observation, i);
        if (*observation->is_accepted)
            add_observation(problem, observation, &equations);
    }
    nadir_equations_solve(&equations);

    const double reach = problem->settings->reach;
    for (int piece = 0; piece < problem->settings->piece_count; piece++) {
        NadirDrift *drift = &problem->warps[piece].drift;
        for (int knot = 0; knot < drift->knot_count; knot++) {
            const double *dx = &equations.solution[problem->first_unknowns[piece] + knot];
            drift->dx[knot] = (float)nadir_round_to_bits(CLAMP(*dx, -reach, reach), 10);
            drift->dy[knot] =
                (float)nadir_round_to_bits(CLAMP(dx[equations.count], -reach, reach), 10);
        }
    }
}

static double find_residual(const Problem *problem, const Observation *observation)
{
    const int *pieces = problem->seams[observation->seam].pieces;
    const NadirPosition at = observation->at;
    NadirPosition first = nadir_drift_at(&problem->warps[pieces[0]].drift, at.x, at.y);
    NadirPosition second = nadir_drift_at(&problem->warps[pieces[1]].drift, at.x, at.y);
    return hypot(second.x - first.x - observation->point->dx,
                 second.y - first.y - observation->point->dy);
}

/* A drift bends away from the line that first chose the points, so the threshold starts wide, lets
 * the solution follow the points along the strip, and then closes in. */
static void reject_outliers(Problem *problem, int seam_count, double min_threshold)
{
    const GArray *all = problem->observations;
    g_autofree double *residuals = g_new(double, all->len + 1);
    for (guint i = 0; i < all->len; i++)
        residuals[i] = find_residual(problem, &g_array_index(all, Observation, i));

    problem->point_error = 0;
    for (int seam = 0, first = 0, end = 0; seam < seam_count; seam++, first = end) {
        while (end < (int)all->len && g_array_index(all, Observation, end).seam == seam)
            end++;
        double threshold = nadir_outlier_threshold(residuals + first, end - first);
        double squares = 0;
        int used = 0;
        for (int i = first; i < end; i++) {
            gboolean is_inlier = residuals[i] < MAX(threshold, min_threshold);
            *g_array_index(all, Observation, i).is_accepted = is_inlier;
            squares += is_inlier ? residuals[i] * residuals[i] : 0;
            used += is_inlier;
        }
        problem->fits[seam].used = used;
        problem->fits[seam].rms = used > 0 ? sqrt(squares / used) : NAN;
        problem->point_error += threshold / 3 * (end - first) / MAX(all->len, 1);
    }
}

static GBytes *align(const NadirNode *node, NadirRun *run, GError **error)
{
    const Settings *settings = node->settings;
    size_t warps_size = settings->piece_count * sizeof(NadirWarp);
    size_t fits_size = node->input_count * sizeof(NadirFit);
    size_t size = warps_size + fits_size;
    for (int i = 0; i < node->input_count; i++) {
        const NadirTiePoints *ties = nadir_run_analyse(run, node->inputs[i].node, error);
        if (ties == NULL)
            return NULL;
        size += ties->count;
    }

    guint8 *result = g_malloc0(size);
    guint8 *accepted = result + warps_size + fits_size;
    g_autoptr(GArray) observations = g_array_new(FALSE, FALSE, sizeof(Observation));
    g_autofree gboolean *is_observed = g_new0(gboolean, settings->piece_count);
    g_autofree int *first_unknowns = g_new0(int, settings->piece_count);
    Problem problem = {.settings = settings,
                       .seams = (const NadirSeam *)(settings->warps + settings->piece_count),
                       .warps = memcpy(result, settings->warps, warps_size),
                       .fits = (NadirFit *)(result + warps_size),
                       .observations = observations,
                       .is_observed = is_observed,
                       .first_unknowns = first_unknowns,
                       .point_error = prior_bend_px};
    for (int i = 0; i < node->input_count; i++) {
        const NadirTiePoints *ties = nadir_run_result_of(run, node->inputs[i].node);
        observe_seam(&problem, i, ties, accepted);
        accepted += ties->count;
    }
    number_unknowns(&problem);
    for (int round = 0; round < ROUNDS; round++) {
        solve_drifts(&problem);
        reject_outliers(&problem, node->input_count,
                        round < ROUNDS - STRICT_ROUNDS ? early_threshold_px : 0);
    }
    return g_bytes_new_take(result, size);
}

/* A piece drifts along its seams: down a strip that has neighbours at its sides. */
static NadirWarp plan_warp(const NadirLayout *layout, int piece)
{
    double lengthwise = 0;
    for (int i = 0; i < layout->overlap_count; i++) {
        const NadirOverlap *overlap = &layout->overlaps[i];
        if (overlap->pieces[0] == piece || overlap->pieces[1] == piece)
            lengthwise += overlap->area.height - overlap->area.width;
    }
    const NadirRect extent = layout->pieces[piece].extent;
    gboolean along_x = lengthwise < 0;
    int length = MAX(along_x ? extent.width : extent.height, 1);
    int max_knots = CLAMP(MAX_UNKNOWNS / layout->piece_count, 2, NADIR_MAX_KNOTS);
    int count = CLAMP(length / LINES_PER_KNOT + 1, 2, max_knots);
    return (NadirWarp){.map = layout->pieces[piece].map,
                       .drift = {.knot_count = count,
                                 .along_x = along_x,
                                 .first = along_x ? extent.x : extent.y,
                                 .step = (double)length / (count - 1)}};
}

static const NadirNode *build_seam(const NadirBuild *build, const NadirLayout *layout,
                                   const NadirOverlap *overlap, int band, NadirMatching matching,
                                   NadirSeam *seam)
{
    NadirRect zone = overlap->area;
    matching.window = MIN(matching.window, MIN(zone.width, zone.height));
    matching.spacing = MAX(matching.window / 2,
                           (int)ceil(sqrt((double)zone.width * zone.height / POINTS_PER_OVERLAP)));
    matching.is_informative = TRUE;

    const int margin = matching.reach + NADIR_SEARCH_MARGIN;
    NadirRect area = nadir_rect_grow(zone, margin);
    *seam =
        (NadirSeam){.pieces = {overlap->pieces[0], overlap->pieces[1]}, .x = area.x, .y = area.y};
    zone.x = zone.y = margin;
    return nadir_build_tie_points(
        build, nadir_build_piece(build, layout, seam->pieces[0], band, area, NULL),
        nadir_build_piece(build, layout, seam->pieces[1], band, area, NULL), zone, matching);
}

gboolean nadir_build_aligner(const NadirBuild *build, const NadirLayout *layout,
                             NadirAligner *aligner, GError **error)
{
    static const NadirOperation operation = {.name = "mosaic-align", .analyse = align};
    const NadirImage *first = layout->pieces[0].image;
    int band = nadir_build_reference(
        build, first, MAX(nadir_image_find_role(first, NADIR_ROLE_NIR, NULL), 0), error);
    NadirMatching matching;
    if (band < 0 || !nadir_build_matching(build, &matching, error))
        return FALSE;

    NadirSeam *seams = nadir_arena_alloc(build->arena, NadirSeam, layout->overlap_count);
    g_autofree NadirSignal *inputs = g_new0(NadirSignal, layout->overlap_count + 1);
    int count = 0;
    for (int i = 0; i < layout->overlap_count; i++) {
        const NadirOverlap *overlap = &layout->overlaps[i];
        if (MIN(overlap->area.width, overlap->area.height) >= MIN_OVERLAP) {
            inputs[count].node = build_seam(build, layout, overlap, band, matching, &seams[count]);
            count++;
        }
    }
    /* Offsets add up from piece to piece. */
    *aligner = (NadirAligner){.node = NULL,
                              .seams = seams,
                              .seam_count = count,
                              .reach = (matching.reach + 2) * MIN(count, 4)};
    if (count == 0)
        return TRUE;

    Settings head = {.threshold = nadir_build_number(build, "threshold"),
                     .piece_count = layout->piece_count,
                     .reach = aligner->reach};
    g_autoptr(GByteArray) settings = g_byte_array_new();
    g_byte_array_append(settings, (const guint8 *)&head, sizeof head);
    for (int i = 0; i < layout->piece_count; i++) {
        NadirWarp warp = plan_warp(layout, i);
        g_byte_array_append(settings, (const guint8 *)&warp, sizeof warp);
    }
    g_byte_array_append(settings, (const guint8 *)seams, count * sizeof *seams);
    NadirNode node = {.operation = &operation,
                      .inputs = inputs,
                      .input_count = count,
                      .settings = settings->data,
                      .settings_size = settings->len};
    aligner->node = nadir_build_node(build, node).node;
    return TRUE;
}

const NadirWarp *nadir_aligner_run(const NadirAligner *aligner, NadirRun *run,
                                   NadirSeamOutcome *outcomes, GError **error)
{
    const NadirWarp *warps = nadir_run_analyse(run, aligner->node, error);
    if (warps == NULL)
        return NULL;
    const Settings *settings = aligner->node->settings;
    const NadirFit *fits = (const NadirFit *)(warps + settings->piece_count);
    const guint8 *accepted = (const guint8 *)(fits + aligner->seam_count);
    for (int i = 0; i < aligner->seam_count; i++) {
        const NadirTiePoints *ties = nadir_run_analyse(run, aligner->node->inputs[i].node, error);
        if (ties == NULL)
            return NULL;
        outcomes[i] = (NadirSeamOutcome){.ties = ties, .accepted = accepted, .fit = fits[i]};
        accepted += ties->count;
    }
    return warps;
}
