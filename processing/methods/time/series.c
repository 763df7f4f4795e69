#include "methods/time/series.h"

#include "base/json.h"
#include "methods/time/pairing.h"
#include "raster/sun.h"

/* A grid for all scenes may have this many pixels for each that they cover, and some in any case.
 */
static const double max_pixels_per_covered = 16;
static const double always_allowed_pixels = 1 << 24;

static void *check_date(const char *text, GError **error)
{
    if (*text == '\0' || !isnan(nadir_date_to_days(text)))
        return g_strdup(text);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE,
                _("“%s” is not a date of the form YYYY-MM-DD."), text);
    return NULL;
}

#define DATE                                                                                       \
    .type = NADIR_PARAMETER_TEXT, .load = check_date, .unload = g_free, .section = N_("Dates")

const NadirParameter nadir_series_parameters[] = {
    {"extent", N_("Extent"), N_("The ground that is covered, in the first scene's pixels"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "first",
     .choices =
         (const NadirChoice[]){{"first", N_("First scene")}, {"union", N_("All scenes")}, {0}}},
    {"from", N_("From"), N_("The first day that counts, as YYYY-MM-DD"), DATE},
    {"to", N_("Until"), N_("The last day that counts"), DATE},
    {"months", N_("Months"), N_("Those of each year that count, such as 6,7,8"),
     .type = NADIR_PARAMETER_LIST, .range = {1, 12}, .section = N_("Dates")},
    {"skip", N_("Without"), N_("Dates, or names of scenes, that do not count"),
     .type = NADIR_PARAMETER_TEXT, .section = N_("Dates")},
    {"date", N_("Only"),
     N_("One date, or the name of one scene, that is taken whatever the other limits"),
     .type = NADIR_PARAMETER_TEXT, .section = N_("Dates")},
    {0},
};

static const char *date_of_band(NadirArena *arena, const NadirImage *image, int index)
{
    const NadirBand *band = &image->bands[index];
    if (band->acquisition != NULL && band->acquisition->date != NULL)
        return band->acquisition->date;
    return nadir_date_in_name(arena, band->name);
}

static NadirDate date_of_scene(const NadirBuild *build, int index)
{
    NadirDate date = {
        .name = "", .date = build->scenes[index]->acquisition.date, .after = build->scenes[index]};
    if (build->sources != NULL) {
        date.name = build->sources[index]->name;
        date.before = build->sources[index]->image;
    }
    if (date.date == NULL)
        date.date = nadir_date_in_name(build->arena, date.name);
    return date;
}

/* Neighbouring bands of one date with different roles are one scene. */
static gboolean split_stack(const NadirBuild *build, const NadirImage *stack, NadirSeries *series)
{
    for (int first = 0, end; first < stack->band_count; first = end) {
        const char *date = date_of_band(build->arena, stack, first);
        if (date == NULL)
            return FALSE;
        end = first + 1;
        while (end < stack->band_count && stack->bands[end].role != stack->bands[first].role &&
               g_strcmp0(date_of_band(build->arena, stack, end), date) == 0)
            end++;
        NadirImage *own = nadir_image_new(build->arena, stack, end - first);
        own->acquisition = *nadir_image_acquisition(stack, first);
        own->acquisition.date = date;
        for (int i = first; i < end; i++) {
            NadirBand *band = &own->bands[i - first];
            *band = stack->bands[i];
            band->name = band->role != NADIR_ROLE_NONE ? nadir_role_name(band->role) : "value";
            band->acquisition = NULL;
            own->signals[i - first] = stack->signals[i];
        }
        series->dates[series->count++] =
            (NadirDate){.name = stack->bands[first].name, .date = date, .after = own};
    }
    return series->count > 1;
}

static gboolean list_dates(const NadirBuild *build, NadirSeries *series, GError **error)
{
    series->dates = nadir_arena_alloc(build->arena, NadirDate,
                                      MAX(build->scene_count, build->scenes[0]->band_count));
    if (build->scene_count > 1 || !split_stack(build, build->scenes[0], series)) {
        series->count = build->scene_count;
        for (int i = 0; i < series->count; i++)
            series->dates[i] = date_of_scene(build, i);
    }
    if (series->count == 1)
        nadir_build_note(
            build,
            _("There is only one date. Give several scenes, or one with a date for each band."));
    return series->count <= NADIR_MAX_DATES ||
           nadir_fail(error, NADIR_ERROR_SCENE, _("A series has at most %d dates."),
                      NADIR_MAX_DATES);
}

static double count_pixels(NadirRect area)
{
    return (double)area.width * area.height;
}

static gboolean holds_middle_of(NadirRect area, NadirRect other)
{
    NadirRect middle = {other.x + other.width / 2, other.y + other.height / 2, 1, 1};
    return !nadir_rect_is_empty(nadir_rect_intersect(area, middle));
}

/* Scenes of the same ground count once. */
static double count_covered_pixels(const NadirRect *extents, int count)
{
    double pixels = 0;
    for (int i = 0; i < count; i++) {
        gboolean is_new = TRUE;
        for (int j = 0; is_new && j < i; j++)
            is_new = !holds_middle_of(extents[j], extents[i]) ||
                     count_pixels(extents[i]) > 2 * count_pixels(extents[j]);
        if (is_new)
            pixels += count_pixels(extents[i]);
    }
    return pixels;
}

/* The scene that is furthest from all the others. */
static int find_outlier(const NadirRect *extents, int count)
{
    int outlier = 0;
    double furthest = 0;
    for (int i = 0; i < count; i++) {
        double distance = 0;
        for (int j = 0; j < count; j++)
            distance +=
                hypot((double)extents[i].x - extents[j].x, (double)extents[i].y - extents[j].y);
        if (distance >= furthest) {
            furthest = distance;
            outlier = i;
        }
    }
    return outlier;
}

static gboolean find_union(const NadirBuild *build, NadirRect *all, GError **error)
{
    const NadirGrid *first = &build->scenes[0]->grid;
    g_autofree NadirRect *extents = g_new(NadirRect, build->scene_count);
    extents[0] = *all;
    for (int i = 1; i < build->scene_count; i++) {
        if (!nadir_grid_find_extent(first, &build->scenes[i]->grid, &extents[i], error))
            return FALSE;
        if (!nadir_rect_is_empty(extents[i]))
            *all = nadir_rect_union(*all, extents[i]);
    }
    double allowed = MAX(max_pixels_per_covered * count_covered_pixels(extents, build->scene_count),
                         always_allowed_pixels);
    if (count_pixels(*all) <= allowed && MAX(all->width, all->height) <= NADIR_MAX_SIDE)
        return TRUE;
    return nadir_fail(error, NADIR_ERROR_SCENE,
                      _("%s lies so far apart from the other scenes that one grid for all, of %d × "
                        "%d pixels, would be almost empty. Leave it out."),
                      build->sources[find_outlier(extents, build->scene_count)]->name, all->width,
                      all->height);
}

static gboolean choose_grid(const NadirBuild *build, NadirSeries *series, GError **error)
{
    if (build->exact != NULL) {
        series->grid = nadir_grid_at_level(&build->exact->output->grid, build->level);
        return TRUE;
    }
    const NadirGrid *first = &build->scenes[0]->grid;
    NadirRect all = nadir_grid_bounds(first);
    gboolean takes_union =
        nadir_build_choice(build, "extent") && first->has_transform && build->scene_count > 1;
    if (takes_union && !find_union(build, &all, error))
        return FALSE;
    series->grid = nadir_grid_crop(build->arena, first, all);
    return TRUE;
}

static gboolean pair_dates(const NadirBuild *build, NadirSeries *series, GError **error)
{
    g_autofree const NadirImage **images = g_new(const NadirImage *, series->count);
    g_autofree const char **names = g_new(const char *, series->count);
    for (int i = 0; i < series->count; i++) {
        images[i] = series->dates[i].after;
        names[i] = series->dates[i].name;
    }
    const NadirImage **paired =
        nadir_build_pairing(build, images, names, series->count, &series->grid, error);
    if (paired == NULL)
        return FALSE;
    for (int i = 0; i < series->count; i++) {
        const NadirAcquisition *own = &paired[i]->acquisition;
        const NadirAcquisition *first = &paired[0]->acquisition;
        series->dates[i].image = paired[i];
        if (i == 0 || paired[i]->bands->quantity != NADIR_QUANTITY_COUNTS)
            continue;
        if (g_strcmp0(own->sensor, first->sensor) != 0)
            return nadir_fail(
                error, NADIR_ERROR_SCENE,
                _("Band %s is in other units in %s than in %s. Put “calibrate” before this step."),
                paired[0]->bands->name, names[0], names[i]);
        if (paired[i]->bands->calibration.product.gain == 0 &&
            !(own->sun_elevation == first->sun_elevation))
            nadir_build_note(build, _("These are counts, which change with the height of the sun. "
                                      "Put “calibrate” before this step."));
    }
    return TRUE;
}

static gboolean is_called(const NadirDate *date, const char *word)
{
    return word != NULL && (g_str_equal(word, date->name) || g_strcmp0(word, date->date) == 0);
}

static void mark_skipped(const NadirBuild *build, NadirSeries *series)
{
    for (char **word = nadir_build_words(build, "skip"); word != NULL && *word != NULL; word++) {
        gboolean is_known = **word == '\0';
        for (int i = 0; i < series->count; i++) {
            if (is_called(&series->dates[i], *word)) {
                series->dates[i].is_skipped = TRUE;
                is_known = TRUE;
            }
        }
        if (!is_known)
            nadir_build_note(build, _("There is no date or scene “%s” to leave out."), *word);
    }
}

static gboolean choose_dates(const NadirBuild *build, NadirSeries *series, GError **error)
{
    const char *only = nadir_build_text(build, "date");
    const double from = nadir_date_to_days(nadir_build_text(build, "from"));
    const double to = nadir_date_to_days(nadir_build_text(build, "to"));
    const NadirValue *months = nadir_step_get(build->step, "months");
    mark_skipped(build, series);
    series->used = nadir_arena_alloc(build->arena, const NadirDate *, series->count);
    for (NadirDate *date = series->dates; date < series->dates + series->count; date++) {
        gboolean is_in_season = months == NULL;
        for (int i = 0; !is_in_season && i < months->count; i++)
            is_in_season = date->date != NULL &&
                           g_ascii_strtod(date->date + strlen("YYYY-"), NULL) == months->numbers[i];
        date->is_used =
            !date->is_skipped && is_in_season && !(date->days < from) && !(date->days > to);
        if (only != NULL ? is_called(date, only) : date->is_used)
            series->used[series->used_count++] = date;
    }
    return series->used_count > 0 ||
           nadir_fail(error, NADIR_ERROR_SCENE, _("No date is left within these limits."));
}

static int compare_dates(gconstpointer a, gconstpointer b, gpointer unused)
{
    return g_strcmp0(((const NadirDate *)a)->date, ((const NadirDate *)b)->date);
}

const NadirSeries *nadir_build_series(NadirBuild *build, gboolean needs_dates, GError **error)
{
    NadirSeries *series = nadir_arena_alloc(build->arena, NadirSeries, 1);
    if (!list_dates(build, series, error) || !choose_grid(build, series, error) ||
        !pair_dates(build, series, error))
        return NULL;
    needs_dates = needs_dates || nadir_build_text(build, "from") != NULL ||
                  nadir_build_text(build, "to") != NULL ||
                  nadir_step_get(build->step, "months") != NULL;
    const char *undated = NULL;
    for (NadirDate *date = series->dates; date < series->dates + series->count; date++) {
        date->days = nadir_date_to_days(date->date);
        date->date =
            isnan(date->days) ? NULL : nadir_arena_printf(build->arena, "%.10s", date->date);
        if (undated == NULL && date->date == NULL)
            undated = date->name;
    }
    if (undated != NULL && needs_dates) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("%s has no date. Put one in its name, as in 2020-06-30, or give it with "
                      "“describe --date”."),
                    undated);
        return NULL;
    }
    if (undated != NULL)
        nadir_build_note(build, _("%s has no date, so the scenes stay in the order given."),
                         undated);
    else
        g_qsort_with_data(series->dates, series->count, sizeof(NadirDate), compare_dates, NULL);
    build->detail = series;
    return choose_dates(build, series, error) ? series : NULL;
}

NadirSignal *nadir_series_band(const NadirSeries *series, NadirArena *arena, int band)
{
    NadirSignal *signals = nadir_arena_alloc(arena, NadirSignal, series->used_count);
    for (int i = 0; i < series->used_count; i++)
        signals[i] = series->used[i]->image->signals[band];
    return signals;
}

gboolean nadir_report_series(const NadirStage *stage, NadirRun *run, JsonObject *result,
                             GError **error)
{
    const NadirSeries *series = stage->detail;
    JsonArray *dates = nadir_json_add_list(result, "dates");
    for (int i = 0; i < series->used_count; i++)
        json_array_add_string_element(dates, series->used[i]->date != NULL ? series->used[i]->date
                                                                           : series->used[i]->name);
    return TRUE;
}
