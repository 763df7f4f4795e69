#include "methods/registration/fit.h"

#include "base/hash.h"
#include "methods/registration/least-squares.h"

enum {
    MIN_POINTS_FOR_SHIFT = 3,
    MIN_POINTS_FOR_SLOPES = 8,
    SCORED_POINTS = 256, /* points on which each trial is scored */
    SHIFT_TRIALS = 64,
    SLOPED_TRIALS = 256,
    ROUNDS = 6,
    DISTANCE_BINS = 256,
    SHIFT_BITS = 20, /* after the binary point, to which a fit is rounded */
    SLOPE_BITS = 36,
};

/* In pixels. */
static const double agreement = 0.25;
static const double min_threshold = 0.15;
static const double max_threshold = 1.5;
static const double min_point_error = 0.05;
static const double max_corner_error = 0.5;

/* The points that reach the threshold. */
typedef struct {
    const NadirTiePoint **points;
    int count;
    NadirRect zone;
    double *distances;        /* from the latest map */
    double outlier_threshold; /* of the distance, below which a point is an inlier */
} Sample;

static double squared_distance(const NadirAffine *map, const NadirTiePoint *point)
{
    NadirPosition fitted = nadir_affine_apply(map, point->x, point->y);
    double x = fitted.x - point->x - point->dx;
    double y = fitted.y - point->y - point->dy;
    return x * x + y * y;
}

/* About how many points agree. Close ones count for more, or a tilted map could win by passing
 * between the ground and a cloud that has moved a little. */
static double count_support(const Sample *sample, const NadirAffine *map)
{
    const double scale = agreement * agreement;
    double support = 0;
    for (int i = 0; i < sample->count; i += nadir_divide_up(sample->count, SCORED_POINTS))
        support += scale / (scale + squared_distance(map, sample->points[i]));
    return support;
}

/* The term of a polynomial that runs along the zone's longer side. */
static int lengthwise_term(const Sample *sample)
{
    return sample->zone.width > sample->zone.height ? 1 : 2;
}

static NadirAffine map_through(const NadirTiePoint *a, const NadirTiePoint *b,
                               const NadirTiePoint *c)
{
    NadirAffine from = {{a->x, b->x - a->x, c->x - a->x}, {a->y, b->y - a->y, c->y - a->y}};
    NadirAffine to = {{from.x[0] + a->dx, from.x[1] + b->dx - a->dx, from.x[2] + c->dx - a->dx},
                      {from.y[0] + a->dy, from.y[1] + b->dy - a->dy, from.y[2] + c->dy - a->dy}};
    return nadir_affine_chain(nadir_affine_invert(from), to);
}

/* The map through points that a fixed sequence picks for this trial. */
static NadirAffine try_points(const Sample *sample, NadirModel model, int trial)
{
    NadirTiePoint picks[3];
    for (int i = 0; i < 3; i++)
        picks[i] = *sample->points[nadir_hash(trial, i) % sample->count];
    if (trial < SHIFT_TRIALS)
        return nadir_affine_shift(picks[0].dx, picks[0].dy);
    if (model == NADIR_MODEL_DRIFT) {
        /* The shift is the same across the zone. */
        picks[2] = picks[0];
        if (lengthwise_term(sample) == 1)
            picks[2].y += 1;
        else
            picks[2].x += 1;
    }
    return map_through(&picks[0], &picks[1], &picks[2]);
}

/* RANSAC: the trial map that has the highest support. */
static NadirAffine find_consensus(const Sample *sample, NadirModel model)
{
    const int trials = SHIFT_TRIALS + (model != NADIR_MODEL_SHIFT ? SLOPED_TRIALS : 0);
    NadirAffine best = nadir_affine_shift(0, 0);
    double best_support = 0;
    for (int trial = 0; trial < trials; trial++) {
        NadirAffine map = try_points(sample, model, trial);
        double support = count_support(sample, &map);
        if (support > best_support) {
            best_support = support;
            best = map;
        }
    }
    return best;
}

double nadir_outlier_threshold(const double *distances, int count)
{
    int bins[DISTANCE_BINS] = {0};
    int near = 0;
    int bin = 0;
    for (int i = 0; i < count; i++) {
        if (distances[i] < max_threshold) {
            bins[(int)(distances[i] / max_threshold * DISTANCE_BINS)]++;
            near++;
        }
    }
    int passed = bins[0];
    while (2 * passed < near) {
        bin++;
        passed += bins[bin];
    }
    /* Three medians leave out 0.2 % of the points, if their errors are normal. */
    return CLAMP(3.0 * (bin + 1) / DISTANCE_BINS * max_threshold, min_threshold, max_threshold);
}

static int measure_distances(Sample *sample, const NadirAffine *map)
{
    for (int i = 0; i < sample->count; i++)
        sample->distances[i] = sqrt(squared_distance(map, sample->points[i]));
    sample->outlier_threshold = nadir_outlier_threshold(sample->distances, sample->count);
    int used = 0;
    for (int i = 0; i < sample->count; i++)
        used += sample->distances[i] < sample->outlier_threshold;
    return used;
}

/* The standard error of a fitted position at the worst corner of the zone, for points with an
 * error of 1: |R⁻ᵀ (1, x, y)|, with the triangle R that dgels leaves in the matrix. */
static double corner_error(const double *matrix, int rows, NadirRect zone)
{
    double worst = 0;
    for (int corner = 0; corner < 4; corner++) {
        double v[3] = {1, corner % 2 == 0 ? zone.x : nadir_rect_right(zone),
                       corner < 2 ? zone.y : nadir_rect_bottom(zone)};
        for (size_t i = 0; i < 3; i++) {
            for (size_t j = 0; j < i; j++)
                v[i] -= matrix[i * rows + j] * v[j];
            v[i] /= matrix[i * rows + i];
        }
        worst = MAX(worst, sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]));
    }
    return worst;
}

static int count_terms(NadirModel model)
{
    if (model == NADIR_MODEL_AFFINE)
        return 3;
    return model == NADIR_MODEL_DRIFT ? 2 : 1;
}

/* Fits the `rows` points in use. Gives an affine map's corner error, or infinity for no fit. */
static double solve(const Sample *sample, int rows, NadirFit *fit)
{
    const int columns = count_terms(fit->model);
    const int terms[] = {0, columns == 2 ? lengthwise_term(sample) : 1, 2};
    g_autofree double *matrix = g_new(double, (size_t)(columns + 2) * rows + 1);
    double *dx = matrix + (ptrdiff_t)columns * rows;
    double *dy = dx + rows;
    for (int i = 0, row = 0; i < sample->count; i++) {
        if (!(sample->distances[i] < sample->outlier_threshold))
            continue;
        const NadirTiePoint *point = sample->points[i];
        const double factors[] = {1, point->x, point->y};
        for (int column = 0; column < columns; column++)
            matrix[column * rows + row] = factors[terms[column]];
        dx[row] = point->dx;
        dy[row] = point->dy;
        row++;
    }
    if (!nadir_least_squares(matrix, rows, columns, dx, 2))
        return INFINITY;

    fit->map = nadir_affine_shift(0, 0);
    for (int i = 0; i < columns; i++) {
        int bits = i == 0 ? SHIFT_BITS : SLOPE_BITS;
        fit->map.x[terms[i]] += nadir_round_to_bits(dx[i], bits);
        fit->map.y[terms[i]] += nadir_round_to_bits(dy[i], bits);
    }
    double squares = 0;
    for (int i = 0; i < sample->count; i++)
        if (sample->distances[i] < sample->outlier_threshold)
            squares += squared_distance(&fit->map, sample->points[i]);
    fit->used = rows;
    fit->rms = sqrt(squares / rows);
    double point_error = MAX(sqrt(squares / MAX(rows - columns, 1)), min_point_error);
    return columns < 3 ? 0 : point_error * corner_error(matrix, rows, sample->zone);
}

static gboolean try_model(Sample *sample, NadirFit *fit)
{
    int needed =
        fit->model != NADIR_MODEL_SHIFT ? MAX(fit->needed, MIN_POINTS_FOR_SLOPES) : fit->needed;
    if (sample->count < needed)
        return FALSE;
    fit->map = find_consensus(sample, fit->model);
    double error = 0;
    for (int round = 0, before = -1; round < ROUNDS && isfinite(error); round++) {
        int used = measure_distances(sample, &fit->map);
        error = solve(sample, used, fit);
        if (used == before)
            break;
        before = used;
    }
    return error <= max_corner_error && fit->used >= needed;
}

NadirFit nadir_fit_points(const NadirTiePoints *ties, double threshold, NadirModel model,
                          guint8 *accepted)
{
    g_autofree const NadirTiePoint **points = g_new(const NadirTiePoint *, ties->count + 1);
    g_autofree double *distances = g_new0(double, ties->count + 1);
    Sample sample = {.points = points, .count = 0, .zone = ties->zone, .distances = distances};
    for (int i = 0; i < ties->count; i++)
        if (nadir_tie_passes(&ties->points[i], threshold))
            points[sample.count++] = &ties->points[i];

    /* Among many false matches a few agree by chance, but not a quarter. */
    int needed =
        MAX(CLAMP(ties->attempted, 1, MIN_POINTS_FOR_SHIFT), nadir_divide_up(sample.count, 4));
    memset(accepted, 0, ties->count);
    NadirFit fit = {.model = model, .passed = sample.count, .needed = needed};
    gboolean has_fit = try_model(&sample, &fit);
    if (!has_fit && model != NADIR_MODEL_SHIFT) {
        fit = (NadirFit){.model = NADIR_MODEL_SHIFT, .passed = sample.count, .needed = needed};
        has_fit = try_model(&sample, &fit);
    }
    if (!has_fit)
        return (NadirFit){.model = NADIR_MODEL_NONE,
                          .map = nadir_affine_shift(0, 0),
                          .passed = sample.count,
                          .needed = needed,
                          .rms = NAN};
    for (int i = 0; i < sample.count; i++)
        accepted[points[i] - ties->points] = distances[i] < sample.outlier_threshold;
    return fit;
}

char *nadir_fit_explain_failure(const NadirFit *fit, const NadirTiePoints *ties)
{
    if (ties->count == 0)
        return g_strdup_printf(_("0 of %d tie points passed, since the windows are flat or hold "
                                 "too little data."),
                               ties->attempted);
    if (fit->passed < fit->needed)
        return g_strdup_printf(_("Too few tie points passed the correlation threshold: %d of %d, "
                                 "and a fit needs %d."),
                               fit->passed, ties->attempted, fit->needed);
    return g_strdup_printf(_("%d of %d tie points passed the correlation threshold, but too few of "
                             "them agree."),
                           fit->passed, ties->attempted);
}
