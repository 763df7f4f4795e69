#include "methods/time/series-scenes.h"

#include "base/date-in-name.h"
#include "methods/time/pairing.h"
#include "raster/stack.h"
#include "raster/transformer.h"

/* A grid for all scenes may have this many pixels for each that they cover, and some in any case.
 */
static const double max_pixels_per_covered = 16;
static const double always_allowed_pixels = 1 << 24;

static NadirSeriesScene *scene_at(const GArray *scenes, guint index)
{
    return &g_array_index(scenes, NadirSeriesScene, index);
}

static gboolean share_day(const NadirSeriesScene *a, const NadirSeriesScene *b)
{
    return a->date != NULL && g_strcmp0(a->date, b->date) == 0;
}

static void add_scenes(const NadirBuild *build, int input, GArray *scenes)
{
    const NadirImage *image = build->scenes[input];
    int count = 0;
    const NadirStackScene *parts = nadir_stack_split(build->arena, image, &count);
    for (int i = 0; i < count; i++) {
        NadirSeriesScene scene = {.name = parts[i].name,
                                  .date = parts[i].image->acquisition.date,
                                  .input = input,
                                  .after = parts[i].image};
        g_array_append_val(scenes, scene);
    }
    if (parts != NULL)
        return;
    NadirSeriesScene scene = {.name = "",
                              .date = nadir_image_acquisition(image, 0)->date,
                              .input = input,
                              .after = image};
    if (build->sources != NULL) {
        scene.name = build->sources[input]->name;
        scene.before = build->sources[input]->image;
    }
    if (scene.date == NULL)
        scene.date = nadir_date_in_name(build->arena, scene.name);
    if (scene.date == NULL)
        scene.date = nadir_band_date(build->arena, image->bands);
    g_array_append_val(scenes, scene);
}

/* Names such as ndvi_2019 or ndvi_2019-06 date a series, if each has a period of its own. */
static void date_by_periods(NadirArena *arena, GArray *scenes)
{
    g_autoptr(GHashTable) periods = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < scenes->len; i++) {
        const NadirSeriesScene *scene = scene_at(scenes, i);
        const char *period = nadir_period_in_name(arena, scene->name);
        if (scene->date != NULL || period == NULL || !g_hash_table_add(periods, (gpointer)period))
            return;
    }
    for (guint i = 0; i < scenes->len; i++)
        scene_at(scenes, i)->date = nadir_period_in_name(arena, scene_at(scenes, i)->name);
}

/* NULL unless it is known, and is on the scene's date, which a user may have changed. Midnight
 * stands for a whole day in many files. */
static GDateTime *parse_time(const NadirSeriesScene *scene)
{
    const char *time = scene->after->acquisition.time;
    if (time == NULL || !g_str_has_prefix(time, scene->date) ||
        strlen(time) < strlen("YYYY-MM-DDThh:mm:ss") || strstr(time, "00:00:00") != NULL)
        return NULL;
    g_autofree char *in_utc = g_strdup_printf("%.19sZ", time);
    return g_date_time_new_from_iso8601(in_utc, NULL);
}

static double find_longitude(const NadirGrid *grid)
{
    NadirPosition middle = {grid->width / 2.0, grid->height / 2.0};
    return nadir_grid_to_degrees(grid, &middle, 1) ? middle.x : 0;
}

/* One overpass can straddle midnight in UTC, but not in local solar time. All scenes take the first
 * one's longitude, so that the date line does not part them. */
static void set_solar_days(const NadirBuild *build, GArray *scenes)
{
    const double seconds_per_degree = 240;
    double longitude = NAN;
    for (guint i = 0; i < scenes->len; i++) {
        NadirSeriesScene *scene = scene_at(scenes, i);
        if (isnan(nadir_date_to_days(scene->date))) {
            scene->date = NULL;
            continue;
        }
        scene->date = nadir_arena_printf(build->arena, "%.10s", scene->date);
        g_autoptr(GDateTime) time = parse_time(scene);
        if (time == NULL)
            continue;
        if (isnan(longitude))
            longitude = find_longitude(&build->scenes[0]->grid);
        g_autoptr(GDateTime) local = g_date_time_add_seconds(time, longitude * seconds_per_degree);
        if (local != NULL)
            scene->date = nadir_arena_keep(build->arena, g_date_time_format(local, "%F"), g_free);
    }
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

/* Of all scenes, or only of those of the first one's day. */
static gboolean find_union(const GArray *scenes, gboolean takes_all, NadirRect *all, GError **error)
{
    const NadirSeriesScene *first = scene_at(scenes, 0);
    g_autofree NadirRect *extents = g_new(NadirRect, scenes->len);
    g_autofree const char **names = g_new(const char *, scenes->len);
    extents[0] = *all;
    names[0] = first->name;
    int count = 1;
    for (guint i = 1; i < scenes->len; i++) {
        const NadirSeriesScene *scene = scene_at(scenes, i);
        if (scene->input == first->input || !(takes_all || share_day(first, scene)))
            continue;
        if (!nadir_grid_find_extent(&first->after->grid, &scene->after->grid, &extents[count],
                                    error))
            return FALSE;
        if (!nadir_rect_is_empty(extents[count]))
            *all = nadir_rect_union(*all, extents[count]);
        names[count] = scene->name;
        count++;
    }
    double allowed =
        MAX(max_pixels_per_covered * count_covered_pixels(extents, count), always_allowed_pixels);
    if (count_pixels(*all) <= allowed && MAX(all->width, all->height) <= NADIR_MAX_SIDE)
        return TRUE;
    return nadir_fail(error, NADIR_ERROR_SCENE,
                      _("%s lies so far apart from the other scenes that one grid for all, of %d × "
                        "%d pixels, would be almost empty. Leave it out."),
                      names[find_outlier(extents, count)], all->width, all->height);
}

static gboolean choose_grid(const NadirBuild *build, const GArray *scenes, NadirGrid *grid,
                            GError **error)
{
    if (build->exact != NULL) {
        *grid = nadir_grid_at_level(&build->exact->output->grid, build->level);
        return TRUE;
    }
    const NadirGrid *first = &build->scenes[0]->grid;
    NadirRect all = nadir_grid_bounds(first);
    if (first->has_transform &&
        !find_union(scenes, nadir_build_choice(build, "extent"), &all, error))
        return FALSE;
    *grid = nadir_grid_crop(build->arena, first, all);
    return TRUE;
}

static gboolean lies_on(const NadirSeriesScene *scene, const NadirGrid *grid)
{
    return nadir_grids_check_overlap(grid, &scene->after->grid, scene->name, NULL);
}

/* A scene beside the grid is a mistake, unless another part of its day lies on it. */
static void drop_outlying_parts(GArray *scenes, const NadirGrid *grid)
{
    for (guint i = scenes->len - 1; i > 0; i--) {
        const NadirSeriesScene *scene = scene_at(scenes, i);
        for (guint j = 0; j < scenes->len; j++) {
            const NadirSeriesScene *other = scene_at(scenes, j);
            if (other->input == scene->input || !share_day(scene, other))
                continue;
            if (lies_on(scene, grid))
                break;
            if (lies_on(other, grid)) {
                g_array_remove_index(scenes, i);
                break;
            }
        }
    }
}

static gboolean pair_scenes(const NadirBuild *build, GArray *scenes, const NadirGrid *grid,
                            GError **error)
{
    g_autofree const NadirImage **images = g_new(const NadirImage *, scenes->len);
    g_autofree const char **names = g_new(const char *, scenes->len);
    for (guint i = 0; i < scenes->len; i++) {
        images[i] = scene_at(scenes, i)->after;
        names[i] = scene_at(scenes, i)->name;
    }
    const NadirImage **paired =
        nadir_build_pairing(build, images, names, (int)scenes->len, grid, error);
    if (paired == NULL)
        return FALSE;
    for (guint i = 0; i < scenes->len; i++) {
        scene_at(scenes, i)->image = paired[i];
        /* Counts that are still such have no calibration. */
        if (paired[i]->bands->quantity == NADIR_QUANTITY_COUNTS &&
            g_strcmp0(paired[i]->acquisition.sensor, paired[0]->acquisition.sensor) != 0)
            return nadir_fail(
                error, NADIR_ERROR_SCENE,
                _("Band %s is in other units in %s than in %s. Put “calibrate” before this step."),
                paired[0]->bands->name, names[0], names[i]);
        const NadirCalibration *calibration = &paired[i]->bands->calibration;
        if (paired[i]->bands->quantity == NADIR_QUANTITY_COUNTS && calibration->product.gain == 0 &&
            isnan(paired[i]->acquisition.sun_elevation) && i > 0)
            nadir_build_note(build, _("These are counts, which change with the height of the sun. "
                                      "Put “calibrate” before this step."));
    }
    return TRUE;
}

GArray *nadir_series_list_scenes(const NadirBuild *build, NadirGrid *grid, GError **error)
{
    g_autoptr(GArray) scenes = g_array_new(FALSE, FALSE, sizeof(NadirSeriesScene));
    for (int i = 0; i < build->scene_count; i++)
        add_scenes(build, i, scenes);
    date_by_periods(build->arena, scenes);
    set_solar_days(build, scenes);
    if (!choose_grid(build, scenes, grid, error))
        return NULL;
    drop_outlying_parts(scenes, grid);
    return pair_scenes(build, scenes, grid, error) ? g_steal_pointer(&scenes) : NULL;
}
