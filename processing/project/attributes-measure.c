/* Makes the columns of an attribute table. */
#include "base/error.h"
#include "base/hash.h"
#include "methods/statistics/zones-table.h"
#include "methods/time/series.h"
#include "project/attributes.h"
#include "raster/areas.h"
#include "raster/class-map.h"

typedef struct {
    NadirArena *arena;
    NadirRun *run;
    guint row_count;
    GArray *columns;
    GPtrArray *names, *notes;
    const NadirShapes *shapes;
    const char *crs;     /* that the features were taken to be in */
    const char *subject; /* what the columns of the band begin with */
    const char *period;
    gboolean has_dates;
} Builder;

/* Its cells are still to be filled. It gains a number if a field has its name. */
static NadirAttributeColumn add_column(Builder *self, NadirAttributeColumn column)
{
    g_autofree char *name = g_strdelimit(g_strdup(column.name), " ", '_');
    column.name = nadir_columns_add_unique(self->names, name);
    if (column.type == NADIR_CELL_TEXT)
        column.texts = nadir_arena_alloc(self->arena, const char *, self->row_count);
    else
        column.numbers = nadir_arena_alloc(self->arena, double, self->row_count);
    g_array_append_val(self->columns, column);
    return column;
}

static NadirAttributeColumn add_plain(Builder *self, const char *name, const char *title,
                                      NadirCellType type)
{
    return add_column(
        self, (NadirAttributeColumn){.name = name, .title = title, .type = type, .day = NAN});
}

static double *add_statistic(Builder *self, const NadirBand *band, const char *suffix,
                             const char *title)
{
    const NadirAttributeColumn column = {
        .name = nadir_arena_printf(self->arena, "%s_%s", self->subject, suffix),
        .title = title,
        .type = NADIR_CELL_REAL,
        .band = band,
        .day = NAN,
        .period = self->period};
    return add_column(self, column).numbers;
}

static void add_fields(Builder *self, const NadirResultTable *fields)
{
    g_autofree NadirCellType *types = nadir_result_table_list_types(fields);
    for (int i = 0; i < fields->column_count; i++) {
        const NadirAttributeColumn column = {
            .name = nadir_columns_add_unique(self->names, fields->columns[i]),
            .title = fields->columns[i],
            .type = types[i] == NADIR_CELL_EMPTY ? NADIR_CELL_TEXT : types[i],
            .day = NAN};
        g_array_append_val(self->columns, column);
    }
}

static void note_coverage(Builder *self, const NadirZones *zones)
{
    int count = 0;
    for (guint i = 0; i < self->row_count; i++)
        if (nadir_zones_at(zones, i)->total.pixels == 0 ||
            nadir_shape_is_cut(&self->shapes->at[i], self->shapes))
            count++;
    if (count > 0)
        nadir_notes_add(self->notes,
                        g_dngettext(GETTEXT_PACKAGE,
                                    "%d feature has no pixels or reaches past the layer, and is "
                                    "measured only within it.",
                                    "%d features have no pixels or reach past the layer, and are "
                                    "measured only within it.",
                                    count),
                        count);
}

static void add_sizes(Builder *self, const NadirZones *zones)
{
    double *hectares = add_plain(self, "hectares", _("Hectares"), NADIR_CELL_REAL).numbers;
    double *pixels = add_plain(self, "pixels", _("Pixels"), NADIR_CELL_INTEGER).numbers;
    for (guint i = 0; i < self->row_count; i++) {
        hectares[i] = nadir_hectares(nadir_zones_at(zones, i)->total.km2);
        pixels[i] = nadir_zones_at(zones, i)->total.pixels;
    }
    note_coverage(self, zones);
}

static double percent_valid(const NadirZone *zone)
{
    return 100 * zone->valid.pixels / zone->total.pixels;
}

static void add_band_statistics(Builder *self, const NadirZones *zones, const NadirBand *band)
{
    NadirArena *arena = self->arena;
    const char *name = band->name;
    double *mean = add_statistic(self, band, "mean", nadir_arena_printf(arena, _("Mean %s"), name));
    double *median =
        add_statistic(self, band, "median", nadir_arena_printf(arena, _("Median %s"), name));
    double *minimum =
        add_statistic(self, band, "minimum", nadir_arena_printf(arena, _("Min. %s"), name));
    double *maximum =
        add_statistic(self, band, "maximum", nadir_arena_printf(arena, _("Max. %s"), name));
    double *deviation = add_statistic(self, band, "deviation",
                                      nadir_arena_printf(arena, _("Std. dev. of %s"), name));
    for (guint i = 0; i < self->row_count; i++) {
        const NadirBandStatistics *statistics = nadir_zone_bands(nadir_zones_at(zones, i));
        mean[i] = statistics->mean;
        median[i] = statistics->median;
        minimum[i] = statistics->minimum;
        maximum[i] = statistics->maximum;
        deviation[i] = statistics->deviation;
    }
}

static const char *name_class(const Builder *self, const NadirLegend *legend, int index)
{
    const NadirClass *class = &legend->classes[index];
    if (class->name != NULL && *class->name != '\0')
        return class->name;
    return nadir_arena_printf(self->arena, "class%d",
                              nadir_legend_original_code(legend, class->code));
}

static gboolean class_occurs(const NadirZones *zones, int index)
{
    for (gint64 i = 0; i < zones->count; i++)
        if (nadir_zone_classes(nadir_zones_at(zones, i))[index].pixels > 0)
            return TRUE;
    return FALSE;
}

/* The commonest class, and the area of each that occurs: in pixels if the grid has no scale. */
static void add_classes(Builder *self, const NadirZones *zones, const NadirLegend *legend)
{
    const char **majority = add_plain(self, "majority", _("Majority"), NADIR_CELL_TEXT).texts;
    g_autofree double *most = g_new0(double, self->row_count + 1);
    for (int index = 0; index < legend->count; index++) {
        if (!class_occurs(zones, index))
            continue;
        const char *name = name_class(self, legend, index);
        const gboolean has_scale = !isnan(nadir_zones_at(zones, 0)->total.km2);
        const char *title =
            nadir_arena_printf(self->arena, has_scale ? _("%s (ha)") : _("%s (px)"), _(name));
        const char *column =
            nadir_arena_printf(self->arena, "%s_%s", name, has_scale ? "hectares" : "pixels");
        double *areas = add_plain(self, column, title, NADIR_CELL_REAL).numbers;
        for (guint i = 0; i < self->row_count; i++) {
            const NadirZone *zone = nadir_zones_at(zones, i);
            const NadirExtent extent = nadir_zone_classes(zone)[index];
            areas[i] = has_scale ? nadir_hectares(extent.km2) : extent.pixels;
            if (zone->valid.pixels == 0)
                areas[i] = NAN;
            if (extent.pixels > most[i]) {
                most[i] = extent.pixels;
                majority[i] = name;
            }
        }
    }
}

static const NadirZones *measure_band(const Builder *self, const NadirImage *image, int band,
                                      GError **error)
{
    const NadirImage *single =
        nadir_image_new_single(self->arena, image, image->bands[band], image->signals[band]);
    return nadir_zones_measure(self->run, single, self->shapes, -1, error);
}

static gboolean add_statistics(Builder *self, const NadirImage *image, int band, GError **error)
{
    const NadirZones *zones = measure_band(self, image, band, error);
    if (zones == NULL)
        return FALSE;
    if (zones->has_classes)
        add_classes(self, zones, image->bands[band].legend);
    else
        add_band_statistics(self, zones, &image->bands[band]);
    add_sizes(self, zones);
    double *valid = add_plain(self, "valid_pct", _("Valid (%)"), NADIR_CELL_REAL).numbers;
    for (guint i = 0; i < self->row_count; i++)
        valid[i] = percent_valid(nadir_zones_at(zones, i));
    return TRUE;
}

/* The columns that sum up the dates. */
typedef struct {
    double *peak, *peak_valid, *date_count;
    const char **peak_date;

    double *most_valid; /* the pixels of each feature on its clearest date */
    int left_out;
} Season;

static Season add_season(Builder *self, const NadirBand *band)
{
    Season season = {.most_valid = nadir_arena_alloc(self->arena, double, self->row_count)};
    const char *title = nadir_arena_printf(self->arena, _("Peak %s"), band->name);
    season.peak = add_statistic(self, band, "peak", title);
    season.peak_date = add_plain(self, "peak_date", _("Peak date"), NADIR_CELL_TEXT).texts;
    season.peak_valid =
        add_plain(self, "peak_valid", _("Valid at peak (%)"), NADIR_CELL_REAL).numbers;
    season.date_count = add_plain(self, "dates", _("Valid dates"), NADIR_CELL_INTEGER).numbers;
    for (guint i = 0; i < self->row_count; i++) {
        season.peak[i] = NAN;
        season.peak_valid[i] = NAN;
    }
    return season;
}

/* A date's column is named like d20180710, which a shapefile can hold. Scenes without dates are
 * known by their names and numbers. */
static void add_date(Builder *self, Season *season, const NadirDate *date, int number,
                     const NadirZones *zones, const NadirBand *band)
{
    NadirAttributeColumn column = {.name = date->name,
                                   .title = date->name,
                                   .type = NADIR_CELL_REAL,
                                   .band = band,
                                   .day = self->has_dates ? date->days : number};
    if (self->has_dates) {
        g_autoptr(GString) name = g_string_new(NULL);
        g_string_printf(name, "d%.10s", date->date);
        g_string_replace(name, "-", "", 0);
        column.name = nadir_arena_string(self->arena, name->str);
        column.title = nadir_arena_printf(self->arena, "%.10s", date->date);
    }
    double *means = add_column(self, column).numbers;
    for (guint i = 0; i < self->row_count; i++) {
        const NadirZone *zone = nadir_zones_at(zones, i);
        means[i] = nadir_zone_bands(zone)->mean;
        if (isnan(means[i]))
            continue;
        /* The few pixels between clouds do not stand for a field, and would often be its peak. */
        if (zone->valid.pixels < season->most_valid[i] / 2) {
            means[i] = NAN;
            season->left_out++;
            continue;
        }
        season->date_count[i]++;
        if (means[i] <= season->peak[i])
            continue;
        season->peak[i] = means[i];
        season->peak_date[i] = column.title;
        season->peak_valid[i] = percent_valid(zone);
    }
}

static gboolean measure_dates(Builder *self, const NadirSeries *series, int band, GError **error)
{
    const NadirBand *like = &series->used[0]->image->bands[band];
    g_autofree const NadirZones **zones = g_new(const NadirZones *, series->used_count);
    Season season = add_season(self, like);
    for (int date = 0; date < series->used_count; date++) {
        zones[date] = measure_band(self, series->used[date]->image, band, error);
        if (zones[date] == NULL)
            return FALSE;
        if (date == 0)
            add_sizes(self, zones[date]);
        for (guint i = 0; i < self->row_count; i++)
            season.most_valid[i] =
                fmax(season.most_valid[i], nadir_zones_at(zones[date], i)->valid.pixels);
    }
    for (int date = 0; date < series->used_count; date++)
        add_date(self, &season, series->used[date], date + 1, zones[date], like);
    if (season.left_out > 0)
        nadir_notes_add(self->notes,
                        g_dngettext(GETTEXT_PACKAGE,
                                    "%d mean is left out, since it has under half the valid pixels "
                                    "of its feature's clearest date.",
                                    "%d means are left out, since each has under half the valid "
                                    "pixels of its feature's clearest date.",
                                    season.left_out),
                        season.left_out);
    return TRUE;
}

/* The stage whose detail is the frame's series, or NULL. */
static const NadirStage *find_series_stage(const NadirFrame *frame)
{
    for (guint i = 0; i < frame->bands->stages->len; i++) {
        const NadirStage *stage = nadir_plan_stage(frame->bands, i);
        if (stage->step->module->takes_series && stage->detail != NULL)
            return stage;
    }
    return NULL;
}

static gboolean add_dates(Builder *self, const NadirFrame *frame, int band, GError **error)
{
    const NadirStage *stage = find_series_stage(frame);
    const NadirSeries *series = stage->detail;
    const NadirDate *first = series->used[0];
    const NadirDate *last = series->used[series->used_count - 1];
    if (first->image->bands[band].legend != NULL)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("These are classes, which have no mean for each date."));
    if (nadir_image_key(stage->output) != nadir_image_key(frame->bands->output))
        nadir_notes_add(self->notes, _("The steps after “%s” are not applied to single dates."),
                        _(stage->step->module->title));
    self->has_dates = TRUE;
    for (int i = 0; i < series->used_count; i++)
        if (series->used[i]->date == NULL)
            self->has_dates = FALSE;
    if (self->has_dates)
        self->period = nadir_arena_printf(self->arena, _("%s to %s"), first->date, last->date);
    return measure_dates(self, series, band, error);
}

const NadirImage *nadir_attributes_source(const NadirFrame *frame, gboolean is_by_date)
{
    if (!is_by_date)
        return nadir_frame_values(frame)->output;
    const NadirStage *stage = find_series_stage(frame);
    return stage != NULL ? ((const NadirSeries *)stage->detail)->used[0]->image : NULL;
}

int nadir_attributes_find_band(const NadirFrame *frame, const NadirImage *source,
                               const NadirAttributeQuery *query, GError **error)
{
    if (query->band != NULL)
        return nadir_image_find_band(source, query->band, error);
    return source->band_count == frame->bands->output->band_count ? frame->shown.bands[0] : 0;
}

static guint64 hash_text(guint64 key, const char *text)
{
    return text != NULL ? nadir_hash_bytes(key, text, strlen(text)) : nadir_hash(key, 0);
}

static guint64 hash_image(guint64 key, const NadirImage *image)
{
    const NadirLegend *legend = nadir_image_legend(image);
    key = nadir_hash(nadir_hash(key, nadir_image_key(image)), nadir_grid_key(&image->grid));
    for (int i = 0; i < image->band_count; i++)
        key = hash_text(hash_text(key, image->bands[i].name), image->bands[i].unit);
    for (int i = 0; legend != NULL && i < legend->count; i++)
        key = hash_text(key, legend->classes[i].name);
    return key;
}

static guint64 hash_series(guint64 key, const NadirStage *stage)
{
    const NadirSeries *series = stage->detail;
    for (int i = 0; i < stage->step->value_count; i++)
        key = hash_text(key, stage->step->values[i] != NULL ? stage->step->values[i]->text : NULL);
    for (int i = 0; i < series->count; i++)
        key = nadir_hash(hash_text(key, series->dates[i].date),
                         nadir_image_key(series->dates[i].after));
    return key;
}

guint64 nadir_attributes_key(const NadirFrame *frame, const NadirAttributeQuery *query)
{
    g_autoptr(GError) error = NULL;
    guint64 key = hash_text(nadir_hash(query->layer, query->is_by_date), query->band);
    if (!nadir_frame_check(frame, &error))
        key = hash_text(key, error->message);
    if (query->band == NULL)
        key = nadir_hash(key, frame->shown.bands[0]);
    if (query->is_by_date && find_series_stage(frame) != NULL)
        key = hash_series(key, find_series_stage(frame));
    return hash_image(key, nadir_frame_values(frame)->output);
}

/* Looking at one date of a series does not take the others out of a table by date. */
static const NadirFrame *plan_layer(Builder *self, NadirProject *project,
                                    const NadirAttributeQuery *query)
{
    NadirProject *copy = nadir_arena_keep(self->arena, nadir_project_copy(project),
                                          (GDestroyNotify)nadir_project_unref);
    const GPtrArray *steps = nadir_project_edit_layer(copy, query->layer)->steps;
    for (guint i = 0; query->is_by_date && i < steps->len; i++) {
        NadirStep *step = steps->pdata[i];
        if (step->module->takes_series &&
            nadir_module_find_parameter(step->module, "date", NULL) >= 0)
            nadir_step_set(step, "date", NULL, NULL);
    }
    const NadirFrame *frame = nadir_frame_new_exact(copy, query->layer, self->run);
    nadir_arena_keep(self->arena, frame->arena, (GDestroyNotify)nadir_arena_unref);
    return frame;
}

static gboolean add_layer(Builder *self, NadirProject *project, NadirFeatures *features,
                          const NadirAttributeQuery *query, GError **error)
{
    const NadirFrame *frame = plan_layer(self, project, query);
    if (!nadir_frame_check(frame, error) || !nadir_frame_check_view(frame, error))
        return FALSE;
    const NadirImage *source = nadir_attributes_source(frame, query->is_by_date);
    if (source == NULL)
        return nadir_fail(error, NADIR_ERROR_SCENE, _("The layer “%s” is not a series of dates."),
                          frame->layer->name);
    const int band = nadir_attributes_find_band(frame, source, query, error);
    if (band < 0)
        return FALSE;
    self->shapes = nadir_features_place(features, self->arena, &source->grid, error);
    if (self->shapes == NULL)
        return FALSE;
    self->subject = nadir_zonal_name_band(source, band);
    self->crs = nadir_features_crs_on(features, &source->grid);
    if (query->is_by_date)
        return add_dates(self, frame, band, error);
    const NadirImage *indexed = nadir_class_map_index(self->arena, source, self->run, error);
    return indexed != NULL && add_statistics(self, indexed, band, error);
}

static gboolean read_row(const NadirResultTable *table, gint64 row, NadirCell *cells)
{
    for (int i = 0; i < table->column_count; i++)
        cells[i] = nadir_attributes_cell(table->data, (guint)row, i);
    return TRUE;
}

static const NadirAttributes *finish(const Builder *self, const NadirResultTable *fields)
{
    const int count = (int)self->columns->len;
    NadirFieldType *field_types = nadir_arena_alloc(self->arena, NadirFieldType, count);
    for (int i = 0; fields->field_types != NULL && i < fields->column_count; i++)
        field_types[i] = fields->field_types[i];
    NadirAttributes *attributes = nadir_arena_alloc(self->arena, NadirAttributes, 1);
    const NadirResultTable table = {.columns = (const char *const *)self->names->pdata,
                                    .column_count = count,
                                    .row_count = self->row_count,
                                    .read_row = read_row,
                                    .data = attributes,
                                    .features = fields->features,
                                    .crs = self->crs,
                                    .field_types = field_types};
    *attributes = (NadirAttributes){.table = nadir_arena_copy(self->arena, &table, sizeof table),
                                    .columns = (const NadirAttributeColumn *)self->columns->data,
                                    .column_count = count,
                                    .field_count = fields->column_count,
                                    .row_count = self->row_count,
                                    .has_dates = self->has_dates,
                                    .notes = self->notes};
    return attributes;
}

const NadirAttributes *nadir_attributes_measure(NadirArena *arena, NadirProject *project,
                                                NadirFeatures *features,
                                                const NadirAttributeQuery *query, NadirRun *run,
                                                GError **error)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(NadirAttributeColumn));
    Builder self = {.arena = arena,
                    .run = run,
                    .row_count = features->items->len,
                    .columns = nadir_arena_keep(arena, columns, (GDestroyNotify)g_array_unref),
                    .names = nadir_arena_string_list(arena),
                    .notes = nadir_arena_string_list(arena)};
    const NadirResultTable *fields = nadir_result_table_from_features(arena, features);
    add_fields(&self, fields);
    if (query->layer != 0 && self.row_count > 0 &&
        !add_layer(&self, project, features, query, error))
        return NULL;
    return finish(&self, fields);
}
