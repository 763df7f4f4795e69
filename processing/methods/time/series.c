#include "methods/time/series.h"

#include "base/json.h"
#include "methods/time/compositing.h"
#include "methods/time/harmonise.h"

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
    {"extent", N_("Extent"), N_("The extent of the output, on the first scene's grid"),
     .type = NADIR_PARAMETER_CHOICE, .default_value = "first",
     .choices =
         (const NadirChoice[]){{"first", N_("First scene")}, {"union", N_("All scenes")}, {0}}},
    {"from", N_("Start date"), N_("The first day to include, as YYYY-MM-DD"), DATE},
    {"to", N_("End date"), N_("The last day to include"), DATE},
    {"months", N_("Months"), N_("The months of each year to include, such as 6,7,8"),
     .type = NADIR_PARAMETER_LIST, .range = {1, 12}, .section = N_("Dates")},
    {"skip", N_("Exclude"), N_("Dates, or names of scenes, to leave out"),
     .type = NADIR_PARAMETER_TEXT, .section = N_("Dates")},
    {"date", N_("Single date"),
     N_("One date, or the name of one scene, to use regardless of the other filters"),
     .type = NADIR_PARAMETER_TEXT, .section = N_("Dates")},
    {0},
};

/* Scenes in the order of their days, or as they were given. */
typedef struct {
    NadirSeriesScene *at;
    int count;
} Scenes;

static int compare_scenes(gconstpointer a, gconstpointer b)
{
    const NadirSeriesScene *first = a;
    const NadirSeriesScene *second = b;
    int by_date = strcmp(first->date, second->date);
    if (by_date != 0)
        return by_date;
    return g_strcmp0(second->after->acquisition.version, first->after->acquisition.version);
}

/* Without sorting: each scene moves up behind the last earlier one of its day. */
static void gather_days(GArray *scenes)
{
    for (guint i = 1; i < scenes->len; i++) {
        const NadirSeriesScene scene = g_array_index(scenes, NadirSeriesScene, i);
        guint place = i;
        while (place > 0 &&
               g_strcmp0(g_array_index(scenes, NadirSeriesScene, place - 1).date, scene.date) != 0)
            place--;
        if (scene.date != NULL && place > 0)
            g_array_insert_val(g_array_remove_index(scenes, i), place, scene);
    }
}

static gboolean order_scenes(const NadirBuild *build, GArray *scenes, gboolean needs_dates,
                             GError **error)
{
    const char *undated = NULL;
    for (guint i = 0; undated == NULL && i < scenes->len; i++)
        if (g_array_index(scenes, NadirSeriesScene, i).date == NULL)
            undated = g_array_index(scenes, NadirSeriesScene, i).name;
    if (undated == NULL) {
        g_array_sort(scenes, compare_scenes);
        return TRUE;
    }
    if (needs_dates || nadir_build_text(build, "from") != NULL ||
        nadir_build_text(build, "to") != NULL || nadir_step_get(build->step, "months") != NULL)
        return nadir_fail(
            error, NADIR_ERROR_SCENE,
            _("%s has no date. Put one in its name, as in 2020-06-30, or give it with "
              "“describe --date”."),
            undated);
    nadir_build_note(build, _("%s has no date, so the scenes stay in the order given."), undated);
    gather_days(scenes);
    return TRUE;
}

/* Parts of one overpass cover other ground, or have a sensor that says what they hold. */
static gboolean may_be_other_variables(const NadirSeriesScene *a, const NadirSeriesScene *b)
{
    return a->after->acquisition.sensor == NULL && a->after->bands->role == NADIR_ROLE_NONE &&
           nadir_names_differ_in_letters(a->name, b->name) &&
           nadir_grid_matches(&a->after->grid, &b->after->grid);
}

static void group_by_day(const NadirBuild *build, Scenes scenes, NadirSeries *series)
{
    series->dates = nadir_arena_alloc(build->arena, NadirDate, scenes.count);
    NadirDate *last = NULL;
    gboolean has_noted_variables = FALSE;
    for (const NadirSeriesScene *scene = scenes.at; scene < scenes.at + scenes.count; scene++) {
        if (last == NULL || scene->date == NULL || g_strcmp0(scene->date, last->date) != 0) {
            last = &series->dates[series->count++];
            *last = (NadirDate){.name = scene->name,
                                .date = scene->date,
                                .days = nadir_date_to_days(scene->date),
                                .after = scene->after,
                                .scenes = scene};
        } else if (scene->input == scene[-1].input) {
            nadir_build_note(build,
                             _("Several bands are of one day. They count as one date, and each "
                               "pixel is taken from the first of them that has data."));
        } else if (!has_noted_variables && may_be_other_variables(last->scenes, scene)) {
            nadir_build_note(
                build,
                _("%s and %s are of one day and cover the same ground, so the second "
                  "only fills the gaps of the first. If they hold different variables, "
                  "give the files of one."),
                last->name, scene->name);
            has_noted_variables = TRUE;
        }
        last->scene_count++;
    }
}

/* By its name or its solar day. Its date in UTC serves too, unless that is another's solar day. */
static gboolean is_called(Scenes scenes, const NadirSeriesScene *scene, const char *word)
{
    if (g_str_equal(word, scene->name) || g_strcmp0(word, scene->date) == 0)
        return TRUE;
    if (g_strcmp0(word, scene->after->acquisition.date) != 0)
        return FALSE;
    for (int i = 0; i < scenes.count; i++)
        if (g_strcmp0(word, scenes.at[i].date) == 0)
            return FALSE;
    return TRUE;
}

/* Marks the scenes that a word names, and gives whether there are any. */
static gboolean mark_called(Scenes scenes, const char *word, gboolean *marks)
{
    gboolean is_known = FALSE;
    for (int i = 0; i < scenes.count; i++) {
        if (is_called(scenes, &scenes.at[i], word)) {
            marks[i] = TRUE;
            is_known = TRUE;
        }
    }
    return is_known;
}

static int count_marks(const gboolean *marks, int count)
{
    int marked = 0;
    for (int i = 0; i < count; i++)
        marked += marks[i];
    return marked;
}

/* Of those of a date's scenes that are chosen, or of all if none is. */
static const NadirImage *merge_scenes(const NadirBuild *build, const NadirDate *date,
                                      const gboolean *is_chosen)
{
    const gboolean takes_all = count_marks(is_chosen, date->scene_count) == 0;
    const NadirImage **images =
        nadir_arena_alloc(build->arena, const NadirImage *, date->scene_count);
    int count = 0;
    for (int i = 0; i < date->scene_count; i++)
        if (takes_all || is_chosen[i])
            images[count++] = date->scenes[i].image;
    if (count <= 1)
        return images[0];
    NadirImage *merged = nadir_image_copy(build->arena, images[0]);
    NadirSignal *parts = nadir_arena_alloc(build->arena, NadirSignal, count);
    for (int band = 0; band < merged->band_count; band++) {
        for (int i = 0; i < count; i++)
            parts[i] = images[i]->signals[band];
        NadirSignal first = nadir_build_reduction(build, NADIR_COMPOSITE_FIRST, parts, count);
        merged->signals[band] =
            nadir_build_picked_band(build, &merged->bands[band], first, parts, count);
        merged->bands[band].grid = NULL;
    }
    return merged;
}

static gboolean is_within_limits(const NadirBuild *build, const NadirDate *date)
{
    const NadirValue *months = nadir_step_get(build->step, "months");
    gboolean is_in_season = months == NULL;
    for (int i = 0; !is_in_season && i < months->count; i++)
        is_in_season = date->date != NULL &&
                       g_ascii_strtod(date->date + strlen("YYYY-"), NULL) == months->numbers[i];
    return is_in_season && !(date->days < nadir_date_to_days(nadir_build_text(build, "from"))) &&
           !(date->days > nadir_date_to_days(nadir_build_text(build, "to")));
}

/* --skip and --date may also name single scenes of a day. */
static gboolean choose_dates(const NadirBuild *build, Scenes scenes, NadirSeries *series,
                             GError **error)
{
    gboolean *is_skipped = nadir_arena_alloc(build->arena, gboolean, scenes.count);
    for (char **word = nadir_build_words(build, "skip"); word != NULL && *word != NULL; word++)
        if (**word != '\0' && !mark_called(scenes, *word, is_skipped))
            nadir_build_note(build, _("There is no date or scene “%s” to leave out."), *word);
    const char *only = nadir_build_text(build, "date");
    gboolean *is_chosen = nadir_arena_alloc(build->arena, gboolean, scenes.count);
    if (only != NULL)
        mark_called(scenes, only, is_chosen);

    series->used = nadir_arena_alloc(build->arena, const NadirDate *, series->count);
    for (NadirDate *date = series->dates; date < series->dates + series->count; date++) {
        const gboolean *skipped = is_skipped + (date->scenes - scenes.at);
        gboolean *chosen = is_chosen + (date->scenes - scenes.at);
        const gboolean is_named = count_marks(chosen, date->scene_count) > 0;
        date->is_skipped = count_marks(skipped, date->scene_count) == date->scene_count;
        date->is_used = !date->is_skipped && is_within_limits(build, date);
        for (int i = 0; !is_named && i < date->scene_count; i++)
            chosen[i] = !skipped[i];
        date->image = merge_scenes(build, date, chosen);
        if (only != NULL ? is_named : date->is_used)
            series->used[series->used_count++] = date;
    }
    return series->used_count > 0 ||
           nadir_fail(error, NADIR_ERROR_SCENE, _("No date is left within these limits."));
}

const NadirSeries *nadir_build_series(NadirBuild *build, gboolean needs_dates, GError **error)
{
    NadirSeries *series = nadir_arena_alloc(build->arena, NadirSeries, 1);
    g_autoptr(GArray) list = nadir_series_list_scenes(build, &series->grid, error);
    if (list == NULL || !order_scenes(build, list, needs_dates, error))
        return NULL;
    Scenes scenes = {.at =
                         nadir_arena_copy(build->arena, list->data, list->len * sizeof *scenes.at),
                     .count = (int)list->len};
    group_by_day(build, scenes, series);
    if (series->count > NADIR_MAX_DATES) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE, _("A series has at most %d dates."),
                    NADIR_MAX_DATES);
        return NULL;
    }
    if (series->count == 1)
        nadir_build_note(
            build,
            _("There is only one date. Give several scenes, or one with a date for each band."));
    build->detail = series;
    return choose_dates(build, scenes, series, error) ? series : NULL;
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
