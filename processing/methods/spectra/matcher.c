#include "methods/spectra/matcher.h"

const NadirChoice nadir_matching_choices[] = {
    {"angle", N_("Spectral angle")}, {"features", N_("Absorption features")}, {0}};

static int count_covered(const NadirMatcher *matcher, int index)
{
    int count = 0;
    for (int i = 0; i < matcher->range->count; i++)
        count += !isnan(nadir_fitted_values(&matcher->fitted, index)[matcher->range->bands[i]]);
    return count;
}

/* The range without the bands that no spectrum reaches. It takes over the old range's arrays. */
static const NadirSpectralRange *drop_unreached_bands(NadirArena *arena,
                                                      const NadirMatcher *matcher)
{
    NadirSpectralRange *range = nadir_arena_copy(arena, matcher->range, sizeof *range);
    range->count = 0;
    for (int i = 0; i < matcher->range->count; i++) {
        gboolean is_reached = FALSE;
        for (int j = 0; !is_reached && j < matcher->fitted.library->count; j++)
            is_reached = !isnan(nadir_fitted_values(&matcher->fitted, j)[range->bands[i]]);
        if (!is_reached)
            continue;
        range->bands[range->count] = range->bands[i];
        range->positions[range->count] = range->positions[i];
        range->count++;
    }
    return range;
}

const NadirMatcher *nadir_matcher_new(const NadirBuild *build, const NadirCube *cube,
                                      gboolean by_features, GError **error)
{
    NadirMatcher matcher = {.range = nadir_build_range(build, cube, by_features ? 4 : 2, error),
                            .by_features = by_features};
    if (matcher.range == NULL ||
        !nadir_build_fitted_library(build, cube, "library", &matcher.fitted, error))
        return NULL;
    int best = 0;
    int max_covered = 0;
    for (int i = 0; i < matcher.fitted.library->count; i++) {
        int covered = count_covered(&matcher, i);
        if (covered > max_covered) {
            max_covered = covered;
            best = i;
        }
    }
    if (!nadir_fitted_check_coverage(
            &matcher.fitted, best, max_covered, matcher.range->count,
            _("Compare a part of them with --range, or use another library."), error))
        return NULL;
    if (10 * max_covered < 9 * matcher.range->count)
        nadir_build_note(
            build, _("The library covers only %d of the %d bands, so the matches rest on those."),
            max_covered, matcher.range->count);

    matcher.range = drop_unreached_bands(build->arena, &matcher);
    /* An angle over few bands is small by chance. */
    matcher.min_bands = MAX(3 * max_covered / 4, 2);
    return nadir_arena_copy(build->arena, &matcher, sizeof matcher);
}

int nadir_matcher_fill(const NadirMatcher *matcher, int index, const NadirSpectralRange *range,
                       float *values)
{
    const float *fitted = nadir_fitted_values(&matcher->fitted, index);
    const float *x = range->positions;
    int last = -1;
    int covered = 0;
    for (int i = 0; i < range->count; i++) {
        const float value = fitted[range->bands[i]];
        values[i] = isnan(value) && last >= 0 ? values[last] : value;
        if (isnan(value))
            continue;
        for (int gap = last + 1; gap < i; gap++)
            values[gap] = last < 0 || x[i] == x[last]
                              ? value
                              : value + (values[last] - value) * (x[i] - x[gap]) / (x[i] - x[last]);
        last = i;
        covered++;
    }
    return covered;
}

gboolean nadir_matcher_find_features(const NadirMatcher *matcher, float *values)
{
    const int count = matcher->range->count;
    g_autofree int *stack = g_new0(int, count);
    nadir_remove_continuum(matcher->range->positions, values, stack, 1, count, 1);
    return nadir_centre_features(values, 1, count);
}

static double correlate(const NadirMatcher *matcher, int index, const float *features)
{
    g_autofree float *others = g_new0(float, matcher->range->count);
    nadir_matcher_fill(matcher, index, matcher->range, others);
    if (!nadir_matcher_find_features(matcher, others))
        return 0;
    double dot = 0;
    double own_squares = 0;
    double other_squares = 0;
    for (int i = 0; i < matcher->range->count; i++) {
        dot += (double)features[i] * others[i];
        own_squares += (double)features[i] * features[i];
        other_squares += (double)others[i] * others[i];
    }
    return dot / sqrt(own_squares * other_squares);
}

/* The angle is NaN if the two cannot be compared. */
static NadirMatch compare(const NadirMatcher *matcher, int index, const float *spectrum)
{
    const float *values = nadir_fitted_values(&matcher->fitted, index);
    double dot = 0;
    double own_squares = 0;
    double other_squares = 0;
    for (int i = 0; i < matcher->range->count; i++) {
        const int band = matcher->range->bands[i];
        if (isnan(values[band]))
            continue;
        dot += (double)values[band] * spectrum[band];
        own_squares += (double)spectrum[band] * spectrum[band];
        other_squares += (double)values[band] * values[band];
    }
    double cosine = count_covered(matcher, index) >= matcher->min_bands
                        ? dot / sqrt(own_squares * other_squares)
                        : NAN;
    return (NadirMatch){.name = matcher->fitted.library->spectra[index].name,
                        .degrees = acos(CLAMP(cosine, -1, 1)) * 180 / G_PI,
                        .correlation = NAN,
                        .values = values,
                        .factor = dot / other_squares};
}

static gboolean is_better(const NadirMatch *a, const NadirMatch *b)
{
    return isnan(a->correlation) ? a->degrees < b->degrees : a->correlation > b->correlation;
}

int nadir_matcher_find(const NadirMatcher *matcher, const float *spectrum,
                       NadirMatch matches[NADIR_MATCHES])
{
    if (matcher == NULL)
        return 0;
    g_autofree float *features = g_new0(float, matcher->range->count);
    for (int i = 0; i < matcher->range->count; i++)
        features[i] = spectrum[matcher->range->bands[i]];
    if (matcher->by_features && !nadir_matcher_find_features(matcher, features))
        return 0;
    int count = 0;
    for (int i = 0; i < matcher->fitted.library->count; i++) {
        NadirMatch match = compare(matcher, i, spectrum);
        if (matcher->by_features)
            match.correlation = correlate(matcher, i, features);
        if (isnan(match.degrees) || match.correlation < NADIR_MIN_CORRELATION ||
            (count == NADIR_MATCHES && !is_better(&match, &matches[count - 1])))
            continue;
        if (count < NADIR_MATCHES)
            count++;
        int place = count - 1;
        for (; place > 0 && is_better(&match, &matches[place - 1]); place--)
            matches[place] = matches[place - 1];
        matches[place] = match;
    }
    return count;
}
