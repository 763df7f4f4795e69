/* Statistics within polygons, of one scene or of each date of a series. */
#include "methods/statistics/zones-table.h"
#include "methods/time/series.h"
#include "pipeline/build.h"
#include "raster/class-map.h"
#include "raster/stack.h"

static const NadirParameter parameters[] = {
    {"zones", N_("Zones"), N_("Polygons or points, each of which is measured by itself"),
     .type = NADIR_PARAMETER_FEATURES},
    {"label", N_("Label field"), N_("The field that names the zones"), .type = NADIR_PARAMETER_TEXT,
     .field_of = "zones"},
    {0},
};

typedef struct {
    const NadirShapes *shapes;
    NadirZonalResult *unmeasured; /* the result, but for the `zones` of its dates */
} Detail;

static gboolean is_series(const NadirBuild *build, const NadirImage *input)
{
    int count;
    if (build->scene_count > 1 || nadir_stack_split(build->arena, input, &count) != NULL)
        return TRUE;
    /* Limits on the dates apply to a single scene too. */
    for (const NadirParameter *limit = nadir_series_parameters; limit->name != NULL; limit++)
        if (limit->default_value == NULL && nadir_build_text(build, limit->name) != NULL)
            return TRUE;
    return FALSE;
}

static NadirZonalResult *new_result(NadirArena *arena, int date_count)
{
    NadirZonalResult *result =
        nadir_arena_keep(arena, g_malloc0(nadir_zonal_result_size(date_count)), g_free);
    result->date_count = date_count;
    return result;
}

static NadirZonalResult *list_dates(NadirBuild *build, const NadirImage *input, GError **error)
{
    if (!is_series(build, input)) {
        NadirZonalResult *result = new_result(build->arena, 1);
        result->dates[0].image = input;
        return result;
    }
    const NadirSeries *series = nadir_build_series(build, FALSE, error);
    if (series == NULL)
        return NULL;
    NadirZonalResult *result = new_result(build->arena, series->used_count);
    for (int i = 0; i < series->used_count; i++) {
        const NadirDate *date = series->used[i];
        result->dates[i] = (NadirZonesOfDate){.image = date->image,
                                              .date = date->date != NULL ? date->date : date->name};
    }
    return result;
}

static const NadirImage *build_zonal(NadirBuild *build, const NadirImage *input, GError **error)
{
    if (build->exact != NULL)
        return input;
    NadirZonalResult *result = list_dates(build, input, error);
    if (result == NULL)
        return NULL;
    for (int i = 0; i < result->date_count; i++) {
        NadirZonesOfDate *date = &result->dates[i];
        date->image = nadir_class_map_index(build->arena, date->image, build->run, error);
        if (date->image == NULL)
            return NULL;
    }
    const NadirGrid *grid = &result->dates[0].image->grid;
    Detail detail = {.unmeasured = result};
    result->features = nadir_build_features(build, "zones", grid, &detail.shapes, error);
    if (result->features == NULL ||
        !nadir_build_field(build, "label", result->features, &result->name_field, error))
        return NULL;
    result->crs = nadir_features_crs_on(result->features, grid);
    build->detail = nadir_arena_copy(build->arena, &detail, sizeof detail);
    return input;
}

static void note_missing_pixels(const NadirStage *stage, const NadirZones *zones)
{
    const Detail *detail = stage->detail;
    int empty = 0;
    int cut = 0;
    for (int i = 0; i < zones->count; i++) {
        if (nadir_zones_at(zones, i)->total.pixels == 0)
            empty++;
        else if (nadir_shape_is_cut(&detail->shapes->at[i], detail->shapes))
            cut++;
    }
    if (empty > 0)
        nadir_stage_note(stage,
                         g_dngettext(GETTEXT_PACKAGE, "%d zone has no pixel of the scene.",
                                     "%d zones have no pixel of the scene.", empty),
                         empty);
    if (cut > 0)
        nadir_stage_note(
            stage,
            g_dngettext(GETTEXT_PACKAGE,
                        "%d zone reaches past the scene. Only its part within is measured.",
                        "%d zones reach past the scene. Only their parts within are measured.",
                        cut),
            cut);
}

/* The caller frees the result. */
static NadirZonalResult *measure(const NadirStage *stage, NadirRun *run, GError **error)
{
    const Detail *detail = stage->detail;
    g_autofree NadirZonalResult *result =
        g_memdup2(detail->unmeasured, nadir_zonal_result_size(detail->unmeasured->date_count));
    for (int i = 0; i < result->date_count; i++) {
        NadirZonesOfDate *date = &result->dates[i];
        date->zones = nadir_zones_measure(run, date->image, detail->shapes, -1, error);
        if (date->zones == NULL)
            return NULL;
    }
    note_missing_pixels(stage, result->dates[0].zones);
    return g_steal_pointer(&result);
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    g_autofree NadirZonalResult *zones = measure(stage, run, error);
    if (zones == NULL)
        return FALSE;
    nadir_lazy_json_add(stage->report, result, "zones", nadir_zonal_result_to_list(zones),
                        nadir_zonal_result_size(zones->date_count));
    return TRUE;
}

static const NadirResultTable *tabulate(const NadirStage *stage, NadirRun *run, NadirArena *arena,
                                        GError **error)
{
    NadirZonalResult *zones = measure(stage, run, error);
    if (zones == NULL)
        return NULL;
    return nadir_zonal_result_to_table(nadir_arena_keep(arena, zones, g_free), arena);
}

const NadirModule nadir_module_zonal = {
    .name = "zonal",
    .title = N_("Zonal statistics"),
    .help = N_("Measures each band, or the area of each class, within polygons. The image passes "
               "on unchanged."),
    .parameters = (const NadirParameter *const[]){parameters, nadir_series_parameters, NULL},
    .examples = (const char *const[]){"--zones fields.geojson --label name", NULL},
    .effect = NADIR_EFFECT_MEASURES,
    .measures_each_date = TRUE,
    .build = build_zonal,
    .report = report,
    .tabulate = tabulate,
    .table_has_geometry = TRUE,
};
