/* Values along lines. */
#include "base/json-rows.h"
#include "base/json.h"
#include "methods/statistics/line-profile.h"
#include "pipeline/build.h"
#include "raster/transformer.h"

enum {
    MAX_CURVES = 12
};

static const NadirParameter parameters[] = {
    {"line", N_("Lines"), N_("Lines, each of which is sampled from its start to its end"),
     .type = NADIR_PARAMETER_FEATURES},
    {"label", N_("Label field"), N_("The field that names the lines"), .type = NADIR_PARAMETER_TEXT,
     .field_of = "line"},
    {"step", N_("Spacing"), N_("The metres from one sample to the next. Without it, one pixel"),
     .type = NADIR_PARAMETER_NUMBER, .range = {1e-3, 1e7}, .digits = 1},
    {0},
};

typedef struct {
    const NadirFeatures *features;
    const NadirShapes *shapes;
    int field;
    double step;
} Detail;

typedef struct {
    const char *name;
    const NadirLineProfile *profile;
} Line;

static const NadirImage *build_profile(NadirBuild *build, const NadirImage *input, GError **error)
{
    if (build->exact != NULL)
        return input;
    Detail *detail = nadir_arena_alloc(build->arena, Detail, 1);
    build->detail = detail;
    const NadirValue *step = nadir_step_get(build->step, "step");
    detail->step = step != NULL ? step->numbers[0] : NAN;
    detail->features = nadir_build_lines(build, "line", &input->grid, &detail->shapes, error);
    if (detail->features == NULL ||
        !nadir_build_field(build, "label", detail->features, &detail->field, error))
        return NULL;
    return input;
}

static void note_omissions(const NadirStage *stage, const GArray *lines)
{
    const Detail *detail = stage->detail;
    const int left_out = detail->shapes->count - (int)lines->len;
    int cut = 0;
    for (guint i = 0; i < lines->len; i++) {
        const NadirLineProfile *profile = g_array_index(lines, Line, i).profile;
        cut += profile->inside_count < profile->count;
    }
    if (left_out > 0)
        nadir_stage_note(
            stage,
            g_dngettext(GETTEXT_PACKAGE,
                        "%d feature is left out: it lies outside the scene, or is no line.",
                        "%d features are left out: they lie outside the scene, or are no lines.",
                        left_out),
            left_out);
    if (cut > 0)
        nadir_stage_note(
            stage,
            g_dngettext(GETTEXT_PACKAGE, "%d line runs outside the scene, and has no values there.",
                        "%d lines run outside the scene, and have no values there.", cut),
            cut);
}

/* Returns the lines that touch the scene, in the arena. */
static const GArray *measure(const NadirStage *stage, NadirRun *run, NadirArena *arena,
                             GError **error)
{
    const Detail *detail = stage->detail;
    GArray *lines = nadir_arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(Line)),
                                     (GDestroyNotify)g_array_unref);
    gint64 sample_count = 0;
    for (int i = 0; i < detail->shapes->count; i++) {
        const NadirShape *shape = &detail->shapes->at[i];
        if (!shape->is_line || nadir_rect_is_empty(shape->bounds))
            continue;
        Line line = {.name = nadir_arena_keep(
                         arena, nadir_features_name(detail->features, i, detail->field), g_free),
                     .profile = nadir_line_profile_measure(run, arena, stage->output,
                                                           detail->shapes, i, detail->step, error)};
        if (line.profile == NULL)
            return NULL;
        sample_count += line.profile->count;
        if (sample_count > NADIR_MAX_PROFILE_SAMPLES ||
            sample_count * stage->output->band_count > NADIR_MAX_PROFILE_VALUES) {
            g_set_error(
                error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("The profiles pass the limit of %d samples or %d values. Give a longer --step."),
                NADIR_MAX_PROFILE_SAMPLES, NADIR_MAX_PROFILE_VALUES);
            return NULL;
        }
        if (line.profile->inside_count > 0)
            g_array_append_val(lines, line);
    }
    if (lines->len == 0) {
        nadir_line_profile_fail_outside(error);
        return NULL;
    }
    note_omissions(stage, lines);
    return lines;
}

static gboolean report(const NadirStage *stage, NadirRun *run, JsonObject *result, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const GArray *lines = measure(stage, run, arena, error);
    if (lines == NULL)
        return FALSE;
    JsonArray *list = nadir_json_add_list(result, "lines");
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);
        const NadirLineProfile *profile = line->profile;
        JsonObject *entry = nadir_rows_add(list);
        json_object_set_string_member(entry, "name", line->name);
        nadir_json_set_number(entry, profile->is_in_metres ? "length_m" : "length_pixels",
                              profile->distances[profile->count - 1]);
        json_object_set_int_member(entry, "samples", profile->count);
        json_object_set_int_member(entry, "samples_inside", profile->inside_count);
    }
    return TRUE;
}

static gboolean explain(const NadirStage *stage, NadirRun *run, NadirInsight *insight,
                        GError **error)
{
    const NadirImage *image = stage->output;
    const GArray *lines = measure(stage, run, insight->arena, error);
    if (lines == NULL)
        return FALSE;
    NadirCurve *curves = nadir_arena_alloc(insight->arena, NadirCurve, MAX_CURVES);
    int count = 0;
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);
        for (int band = 0; band < image->band_count && count < MAX_CURVES; band++) {
            if (!nadir_insight_wants(insight, band))
                continue;
            const char *name = image->bands[band].name;
            if (lines->len > 1)
                name = nadir_arena_printf(insight->arena, "%s: %s", line->name, name);
            curves[count++] =
                (NadirCurve){.name = nadir_arena_string(insight->arena, name),
                             .x = line->profile->distances,
                             .y = line->profile->values + (size_t)band * line->profile->count,
                             .count = line->profile->count};
        }
    }
    const gboolean is_in_metres = g_array_index(lines, Line, 0).profile->is_in_metres;
    insight->plot =
        (NadirPlot){.x_title = is_in_metres ? _("Distance (m)") : _("Distance (pixels)"),
                    .y_title = _("Value"),
                    .curves = curves,
                    .curve_count = count};
    return TRUE;
}

/* A row of the table. */
typedef struct {
    const Line *line;
    int index;
    NadirPosition degrees;
} Sample;

typedef struct {
    const NadirImage *image;
    const Sample *samples;
} Rows;

static gboolean read_row(const NadirResultTable *table, gint64 row, NadirCell *cell)
{
    const Rows *rows = table->data;
    const Sample *sample = &rows->samples[row];
    const NadirLineProfile *profile = sample->line->profile;
    const NadirPosition *point = nadir_features_at(table->features, (guint)row)->vertices;
    *cell++ = nadir_text_cell(sample->line->name);
    *cell++ = nadir_real_cell(profile->distances[sample->index]);
    *cell++ = nadir_real_cell(point->x);
    *cell++ = nadir_real_cell(point->y);
    *cell++ = nadir_real_cell(sample->degrees.y);
    *cell++ = nadir_real_cell(sample->degrees.x);
    if (nadir_image_legend(rows->image) != NULL) {
        const double code = profile->values[sample->index];
        const NadirClass *class =
            isnan(code) ? NULL : nadir_legend_find(nadir_image_legend(rows->image), (int)code);
        *cell++ = nadir_integer_cell(code);
        *cell = nadir_text_cell(class != NULL ? class->name : NULL);
        return TRUE;
    }
    for (size_t band = 0; band < (size_t)rows->image->band_count; band++)
        cell[band] = nadir_real_cell(profile->values[band * profile->count + sample->index]);
    return TRUE;
}

static const GPtrArray *list_columns(NadirArena *arena, const NadirImage *image,
                                     gboolean is_in_metres)
{
    const char *const fixed[] = {"name",     is_in_metres ? "distance_m" : "distance_pixels",
                                 "map_x",    "map_y",
                                 "latitude", "longitude"};
    GPtrArray *columns = nadir_arena_string_list(arena);
    for (guint i = 0; i < G_N_ELEMENTS(fixed); i++)
        nadir_columns_add_unique(columns, fixed[i]);
    if (nadir_image_legend(image) != NULL) {
        nadir_columns_add_unique(columns, "code");
        nadir_columns_add_unique(columns, "class");
        return columns;
    }
    for (int i = 0; i < image->band_count; i++)
        nadir_columns_add_unique(columns, image->bands[i].name);
    return columns;
}

static void add_samples(const Line *line, const NadirGrid *grid, GArray *samples,
                        NadirFeatures *points)
{
    const NadirLineProfile *profile = line->profile;
    g_autofree NadirPosition *degrees =
        g_memdup2(profile->positions, profile->count * sizeof *degrees);
    const gboolean has_degrees = nadir_grid_to_degrees(grid, degrees, profile->count);
    for (int i = 0; i < profile->count; i++) {
        Sample sample = {.line = line,
                         .index = i,
                         .degrees = has_degrees ? degrees[i] : (NadirPosition){NAN, NAN}};
        g_array_append_val(samples, sample);
        double map[2];
        nadir_grid_to_map(grid, profile->positions[i].x, profile->positions[i].y, map);
        NadirPosition point = {map[0], map[1]};
        g_ptr_array_add(points->items,
                        nadir_feature_new(&(NadirFeature){.vertices = &point, .vertex_count = 1}));
    }
}

static const NadirResultTable *tabulate(const NadirStage *stage, NadirRun *run, NadirArena *arena,
                                        GError **error)
{
    const NadirImage *image = stage->output;
    const GArray *lines = measure(stage, run, arena, error);
    if (lines == NULL)
        return NULL;
    GArray *samples = nadir_arena_keep(arena, g_array_new(FALSE, FALSE, sizeof(Sample)),
                                       (GDestroyNotify)g_array_unref);
    const char *crs = image->grid.has_transform ? nadir_grid_definition(&image->grid) : NULL;
    NadirFeatures *points =
        nadir_arena_keep(arena, nadir_features_new(crs, (const char *const[]){NULL}),
                         (GDestroyNotify)nadir_features_unref);
    for (guint i = 0; i < lines->len; i++)
        add_samples(&g_array_index(lines, Line, i), &image->grid, samples, points);

    const GPtrArray *columns =
        list_columns(arena, image, g_array_index(lines, Line, 0).profile->is_in_metres);
    Rows rows = {.image = image, .samples = (const Sample *)samples->data};
    NadirResultTable table = {.columns = (const char *const *)columns->pdata,
                              .column_count = (int)columns->len,
                              .row_count = samples->len,
                              .read_row = read_row,
                              .data = nadir_arena_copy(arena, &rows, sizeof rows),
                              .features = points};
    return nadir_arena_copy(arena, &table, sizeof table);
}

const NadirModule nadir_module_profile = {
    .name = "profile",
    .title = N_("Profile"),
    .help = N_("Samples each band along lines, by ground distance. The image passes on unchanged."),
    .parameters = (const NadirParameter *const[]){parameters, NULL},
    .examples = (const char *const[]){"--line transect.geojson",
                                      "--line transect.geojson --step 100", NULL},
    .effect = NADIR_EFFECT_MEASURES,
    .build = build_profile,
    .report = report,
    .explain = explain,
    .tabulate = tabulate,
    .table_has_geometry = TRUE,
};
