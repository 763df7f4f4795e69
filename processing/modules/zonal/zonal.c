/* Statistics within polygons. */
#include "methods/statistics/zones.h"
#include "pipeline/build.h"
#include "raster/class-map.h"

static const NadirParameter parameters[] = {
    {"zones", N_("Zones"), N_("Polygons or points, each of which is measured by itself"),
     .type = NADIR_PARAMETER_FEATURES},
    {"label", N_("Named by"), N_("The field that names the zones"), .type = NADIR_PARAMETER_TEXT,
     .field_of = "zones"},
    {0},
};

typedef struct {
    const NadirImage *image; /* the input, or the index of a wide class map */
    const NadirFeatures *features;
    const NadirShapes *shapes;
    int field;
} Detail;

static const NadirImage *build_zonal(NadirBuild *build, const NadirImage *input, GError **error)
{
    if (build->exact != NULL)
        return input;
    Detail *detail = nadir_arena_alloc(build->arena, Detail, 1);
    build->detail = detail;
    detail->image = nadir_class_map_index(build->arena, input, build->run, error);
    if (detail->image == NULL)
        return NULL;
    detail->features = nadir_build_features(build, "zones", &input->grid, &detail->shapes, error);
    if (detail->features == NULL ||
        !nadir_build_field(build, "label", detail->features, &detail->field, error))
        return NULL;
    return input;
}

static const NadirZones *measure(const NadirStage *stage, NadirRun *run, GError **error)
{
    const Detail *detail = stage->detail;
    const NadirZones *zones = nadir_zones_measure(run, detail->image, detail->shapes, -1, error);
    if (zones == NULL)
        return NULL;
    int empty = 0;
    int cut = 0;
    for (int i = 0; i < zones->count; i++) {
        empty += nadir_zones_at(zones, i)->total.pixels == 0;
        cut += nadir_zones_at(zones, i)->total.pixels > 0 &&
               nadir_shape_is_cut(&detail->shapes->at[i], detail->shapes);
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
    return zones;
}

static gboolean name_zones(const NadirStage *stage, NadirRun *run, NadirNamedZones *named,
                           GError **error)
{
    const Detail *detail = stage->detail;
    *named = (NadirNamedZones){.zones = measure(stage, run, error),
                               .image = detail->image,
                               .features = detail->features,
                               .field = detail->field};
    return named->zones != NULL;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    NadirNamedZones named;
    if (!name_zones(stage, run, &named, error))
        return FALSE;
    nadir_lazy_json_add(stage->report, result, "zones", nadir_zones_to_list(&named), sizeof named);
    return TRUE;
}

static const NadirResultTable *tabulate(const NadirStage *stage, NadirRun *run, NadirArena *arena,
                                        GError **error)
{
    NadirNamedZones named;
    return name_zones(stage, run, &named, error) ? nadir_zones_to_table(&named, arena) : NULL;
}

const NadirModule nadir_module_zonal = {
    .name = "zonal",
    .title = N_("Zonal statistics"),
    .help = N_("Measures each band, or the area of each class, within polygons. The image passes "
               "on unchanged."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--zones fields.geojson --label name", NULL},
    .effect = NADIR_EFFECT_MEASURES,
    .build = build_zonal,
    .report = report,
    .tabulate = tabulate,
};
