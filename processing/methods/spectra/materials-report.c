/* The results of a search for materials: as a report, as a table, and in the window. */
#include "base/json-rows.h"
#include "base/json.h"
#include "engine/analysis.h"
#include "methods/spectra/materials.h"

enum {
    LISTED_MATCHES = 3 /* in tables, and under a name in the window */
};

typedef struct {
    const char *name, *handle;
    NadirPixel pixel;
    const float *spectrum;
    NadirMatch matches[NADIR_MATCHES];
    int match_count;
} Material;

static const Material *list_materials(NadirArena *arena, const NadirStep *step,
                                      const NadirSpectraSource *source, const NadirSpectra *spectra,
                                      const NadirSpectra *named)
{
    const char **names = nadir_material_names(arena, step, source->matcher, named);
    Material *materials = nadir_arena_alloc(arena, Material, named->count);
    for (int i = 0; i < named->count; i++) {
        materials[i] = (Material){.name = names[i],
                                  .handle = nadir_material_handle(arena, step, named, i),
                                  .pixel = nadir_spectra_pixels(named)[i],
                                  .spectrum = nadir_spectra_at(spectra, i)};
        materials[i].match_count =
            nadir_matcher_find(source->matcher, nadir_spectra_at(named, i), materials[i].matches);
    }
    return materials;
}

static void set_position(JsonObject *object, NadirPixel pixel)
{
    if (pixel.x >= 0) {
        json_object_set_int_member(object, "x", pixel.x);
        json_object_set_int_member(object, "y", pixel.y);
    } else {
        json_object_set_null_member(object, "x");
        json_object_set_null_member(object, "y");
    }
}

gboolean nadir_report_materials(const NadirStage *stage, const NadirSpectraSource *source,
                                NadirRun *run, JsonObject *result, GError **error)
{
    const NadirSpectra *spectra = nadir_source_spectra(source, run, stage->notes, error);
    if (spectra == NULL)
        return FALSE;
    const NadirSpectra *named = nadir_run_analyse(run, source->named, error);
    if (named == NULL)
        return FALSE;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const Material *materials = list_materials(arena, stage->step, source, spectra, named);
    JsonArray *entries = nadir_json_add_list(result, "targets");
    for (const Material *material = materials; material < materials + named->count; material++) {
        JsonObject *entry = nadir_rows_add(entries);
        set_position(entry, material->pixel);
        nadir_json_set_string(entry, "name", material->name);
        json_object_set_array_member(entry, "spectrum",
                                     nadir_cube_json(source->cube, material->spectrum));
        JsonArray *list = nadir_json_add_list(entry, "matches");
        for (const NadirMatch *match = material->matches;
             match < material->matches + material->match_count; match++) {
            JsonObject *row = nadir_rows_add(list);
            json_object_set_string_member(row, "name", match->name);
            nadir_json_set_number(row, "degrees", match->degrees);
            if (!isnan(match->correlation))
                nadir_json_set_number(row, "correlation", match->correlation);
        }
    }
    return TRUE;
}

static void add_row(NadirInsight *insight, const NadirCube *cube, const Material *material)
{
    JsonObject *row = nadir_rows_add(insight->points);
    json_object_set_int_member(row, "target", json_array_get_length(insight->points));
    set_position(row, material->pixel);
    for (int i = 0; i < MIN(material->match_count, LISTED_MATCHES); i++) {
        const NadirMatch *match = &material->matches[i];
        json_object_set_string_member(row, nadir_arena_printf(insight->arena, "match_%d", i + 1),
                                      match->name);
        nadir_json_set_number(row, nadir_arena_printf(insight->arena, "degrees_%d", i + 1),
                              round(match->degrees * 1e3) / 1e3);
        if (!isnan(match->correlation))
            nadir_json_set_number(row, nadir_arena_printf(insight->arena, "correlation_%d", i + 1),
                                  round(match->correlation * 1e3) / 1e3);
    }
    for (int band = 0; band < cube->band_count; band++) {
        g_autofree char *name = g_strdup_printf("band_%d", cube->indices[band] + 1);
        nadir_json_set_number(row, name, material->spectrum[band]);
    }
    nadir_json_set_string(row, "name", material->name);
}

/* With the library's spectrum whose name it has, or else with the best. */
static NadirPlot plot_material(NadirArena *arena, const NadirCube *cube, const Material *material,
                               guint32 rgb)
{
    const NadirMatch *match = material->matches;
    for (int i = 1; i < material->match_count; i++)
        if (g_str_equal(material->matches[i].name, material->name))
            match = &material->matches[i];
    NadirCurve *curves = nadir_arena_alloc(arena, NadirCurve, 2);
    curves[0] = nadir_cube_curve(cube, arena, material->name, material->spectrum, 1);
    curves[0].rgb = rgb;
    if (material->match_count > 0)
        curves[1] =
            nadir_cube_curve(cube, arena, nadir_arena_printf(arena, _("%s (scaled)"), match->name),
                             match->values, match->factor);
    curves[1].rgb = 0x808080;
    return nadir_cube_plot(cube, curves, material->match_count > 0 ? 2 : 1);
}

static NadirMark mark_material(NadirArena *arena, const NadirSpectraSource *source,
                               const Material *material, int index)
{
    g_autoptr(GString) details = g_string_new(_("From the library"));
    if (material->pixel.x >= 0)
        g_string_printf(details, _("x %d, y %d"), material->pixel.x, material->pixel.y);
    if (source->matcher != NULL && material->match_count == 0)
        g_string_append_printf(details, "\n%s", _("No match"));
    const char **names = nadir_arena_alloc(arena, const char *, NADIR_MATCHES + 1);
    for (int i = 0; i < material->match_count; i++) {
        const NadirMatch *match = &material->matches[i];
        names[i] = nadir_arena_string(arena, match->name);
        if (i < LISTED_MATCHES && isnan(match->correlation))
            g_string_append_printf(details, "\n%.2f°  %s", match->degrees, match->name);
        else if (i < LISTED_MATCHES)
            g_string_append_printf(details, "\nr %.2f  %s", match->correlation, match->name);
    }
    return (NadirMark){
        .kind = NADIR_MARK_NUMBERED,
        .x = material->pixel.x,
        .y = material->pixel.y,
        .rgb = nadir_material_colour(index),
        .title = material->name,
        .details = nadir_arena_string(arena, details->str),
        .plot = plot_material(arena, source->cube, material, nadir_material_colour(index)),
        .handle = material->handle,
        .other_names = names};
}

gboolean nadir_explain_materials(const NadirStage *stage, const NadirSpectraSource *source,
                                 NadirRun *run, NadirInsight *insight, GError **error)
{
    const NadirSpectra *spectra = nadir_run_analyse(run, source->spectra, error);
    if (spectra == NULL)
        return FALSE;
    const NadirSpectra *named = nadir_run_analyse(run, source->named, error);
    if (named == NULL)
        return FALSE;
    const Material *materials = list_materials(insight->arena, stage->step, source, spectra, named);
    NadirMark *marks = nadir_arena_alloc(insight->arena, NadirMark, named->count);
    insight->points = nadir_rows_new(insight->arena);
    for (int i = 0; i < named->count; i++) {
        marks[i] = mark_material(insight->arena, source, &materials[i], i);
        add_row(insight, source->cube, &materials[i]);
    }
    NadirSpectraSource shown = *source;
    shown.names = nadir_arena_alloc(insight->arena, const char *, named->count);
    for (int i = 0; i < named->count; i++)
        shown.names[i] = materials[i].name;
    insight->plot = nadir_spectra_plot(&shown, spectra, insight->arena);
    insight->marks = marks;
    insight->mark_count = named->count;
    nadir_insight_set_analysis_result(insight, source->named->key, named,
                                      nadir_spectra_size(named));
    nadir_explain_count(source, named, insight);
    return TRUE;
}
