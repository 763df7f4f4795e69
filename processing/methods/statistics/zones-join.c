/* Zonal statistics as further fields of the zones. */
#include "base/error.h"
#include "base/notes.h"
#include "methods/statistics/zones-table.h"
#include "raster/areas.h"

enum {
    MAX_BANDS = 400,
    MAX_BANDS_NAMED_BY_ROLE = 16,
};

typedef struct {
    const NadirZonalResult *result;
    const NadirResultTable *attributes;
    GArray *codes; /* of the classes that have columns, as users know them */

    GPtrArray *columns;
    GArray *types; /* of NadirFieldType, for each column */
} Join;

static int code_of_part(const NadirZonesOfDate *date, int part)
{
    const NadirLegend *legend = date->image->bands->legend;
    return nadir_legend_original_code(legend, legend->classes[part].code);
}

static NadirExtent find_class_extent(const NadirZonesOfDate *date, const NadirZone *zone, int code)
{
    for (int part = 0; part < date->zones->part_count; part++)
        if (code_of_part(date, part) == code)
            return nadir_zone_classes(zone)[part];
    return (NadirExtent){.pixels = 0, .km2 = isnan(zone->total.km2) ? NAN : 0};
}

static void fill_classes(NadirCell *cell, const GArray *codes, const NadirZonesOfDate *date,
                         const NadirZone *zone)
{
    for (guint i = 0; i < codes->len; i++) {
        NadirExtent extent = find_class_extent(date, zone, g_array_index(codes, int, i));
        *cell++ = nadir_integer_cell(extent.pixels);
        *cell++ = nadir_real_cell(nadir_hectares(extent.km2));
    }
}

static void fill_bands(NadirCell *cell, const NadirZonesOfDate *date, const NadirZone *zone)
{
    for (int band = 0; band < date->zones->part_count; band++) {
        const NadirBandStatistics *statistics = &nadir_zone_bands(zone)[band];
        *cell++ = nadir_integer_cell(statistics->count);
        *cell++ = nadir_real_cell(statistics->mean);
        *cell++ = nadir_real_cell(statistics->deviation);
        *cell++ = nadir_real_cell(statistics->minimum);
        *cell++ = nadir_real_cell(statistics->median);
        *cell++ = nadir_real_cell(statistics->maximum);
    }
}

static gboolean read_row(const NadirResultTable *table, gint64 row, NadirCell *cell)
{
    const Join *self = table->data;
    const gint64 index = row / self->result->date_count;
    const NadirZonesOfDate *date = &self->result->dates[row % self->result->date_count];
    const NadirZone *zone = nadir_zones_at(date->zones, index);
    self->attributes->read_row(self->attributes, index, cell);
    cell += self->attributes->column_count;
    if (date->date != NULL)
        *cell++ = nadir_text_cell(date->date);
    *cell++ = nadir_integer_cell(zone->total.pixels);
    *cell++ = nadir_integer_cell(zone->valid.pixels);
    *cell++ = nadir_real_cell(nadir_hectares(zone->total.km2));
    *cell++ = nadir_real_cell(nadir_hectares(zone->valid.km2));
    if (date->zones->has_classes)
        fill_classes(cell, self->codes, date, zone);
    else
        fill_bands(cell, date, zone);
    return TRUE;
}

/* `subject` is the band or class, or NULL. */
static void add_column(Join *self, GString *renamed, const char *subject, const char *statistic,
                       NadirFieldType type)
{
    g_autofree char *wanted =
        subject != NULL ? g_strconcat(subject, "_", statistic, NULL) : g_strdup(statistic);
    g_strdelimit(wanted, " ", '_');
    const char *name = nadir_columns_add_unique(self->columns, wanted);
    g_array_append_val(self->types, type);
    if (!g_str_equal(name, wanted))
        g_string_append_printf(renamed, "%s%s → %s", renamed->len > 0 ? ", " : "", wanted, name);
}

const char *nadir_zonal_name_band(const NadirImage *image, int index)
{
    const NadirBand *band = &image->bands[index];
    if (band->role == NADIR_ROLE_NONE || image->band_count > MAX_BANDS_NAMED_BY_ROLE ||
        !g_regex_match_simple("^(S[RT]_)?B(and)?[ _]?\\d+A?$", band->name, G_REGEX_CASELESS, 0))
        return band->name;
    for (int i = 0; i < image->band_count; i++)
        if (i != index && image->bands[i].role == band->role)
            return band->name;
    return nadir_role_name(band->role);
}

static void add_band_columns(Join *self, GString *renamed)
{
    static const char *const statistics[] = {"mean", "deviation", "minimum", "median", "maximum"};
    const NadirImage *image = self->result->dates->image;
    for (int band = 0; band < image->band_count; band++) {
        const char *name = nadir_zonal_name_band(image, band);
        add_column(self, renamed, name, "pixels", NADIR_FIELD_INTEGER64);
        for (guint i = 0; i < G_N_ELEMENTS(statistics); i++)
            add_column(self, renamed, name, statistics[i], NADIR_FIELD_REAL);
    }
}

static gboolean needs_column(const NadirZonesOfDate *date, int part)
{
    const NadirClass *class = &date->image->bands->legend->classes[part];
    if (class->name != NULL && !class->is_untested)
        return TRUE;
    for (gint64 i = 0; i < date->zones->count; i++)
        if (nadir_zone_classes(nadir_zones_at(date->zones, i))[part].pixels > 0)
            return TRUE;
    return FALSE;
}

static gboolean has_code(const GArray *codes, int code)
{
    for (guint i = 0; i < codes->len; i++)
        if (g_array_index(codes, int, i) == code)
            return TRUE;
    return FALSE;
}

static void add_class_columns(Join *self, GString *renamed, const NadirZonesOfDate *date)
{
    for (int part = 0; part < date->zones->part_count; part++) {
        const int code = code_of_part(date, part);
        if (has_code(self->codes, code) || !needs_column(date, part))
            continue;
        g_array_append_val(self->codes, code);
        const char *name = date->image->bands->legend->classes[part].name;
        g_autofree char *subject = name != NULL ? g_strdup(name) : g_strdup_printf("class%d", code);
        add_column(self, renamed, subject, "pixels", NADIR_FIELD_INTEGER64);
        add_column(self, renamed, subject, "hectares", NADIR_FIELD_REAL);
    }
}

/* A scene without a date goes by its name. */
static NadirFieldType find_date_type(const NadirZonalResult *result)
{
    for (int i = 0; i < result->date_count; i++)
        if (!g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\d$", result->dates[i].date, G_REGEX_RAW, 0))
            return NADIR_FIELD_TEXT;
    return NADIR_FIELD_DATE;
}

static void add_columns(Join *self, GPtrArray *notes)
{
    const NadirZonalResult *result = self->result;
    for (int i = 0; i < self->attributes->column_count; i++) {
        g_ptr_array_add(self->columns, g_strdup(self->attributes->columns[i]));
        g_array_append_val(self->types, self->attributes->field_types[i]);
    }
    g_autoptr(GString) renamed = g_string_new(NULL);
    if (result->dates->date != NULL)
        add_column(self, renamed, NULL, "date", find_date_type(result));
    add_column(self, renamed, NULL, "pixels", NADIR_FIELD_INTEGER64);
    add_column(self, renamed, NULL, "valid_pixels", NADIR_FIELD_INTEGER64);
    add_column(self, renamed, NULL, "hectares", NADIR_FIELD_REAL);
    add_column(self, renamed, NULL, "valid_hectares", NADIR_FIELD_REAL);
    if (result->dates->zones->has_classes) {
        for (int i = 0; i < result->date_count; i++)
            add_class_columns(self, renamed, &result->dates[i]);
    } else {
        add_band_columns(self, renamed);
    }
    if (renamed->len > 0)
        nadir_notes_add(notes,
                        _("Columns of these names already exist, so the new ones are renamed: %s."),
                        renamed->str);
}

/* Each feature once for each date. */
static const NadirFeatures *repeat_features(const NadirZonalResult *result, NadirArena *arena)
{
    NadirFeatures *repeated = nadir_features_copy(result->features);
    g_ptr_array_set_size(repeated->items, 0);
    for (guint i = 0; i < result->features->items->len; i++)
        for (int date = 0; date < result->date_count; date++)
            g_ptr_array_add(repeated->items,
                            nadir_feature_ref(nadir_features_at(result->features, i)));
    return nadir_arena_keep(arena, repeated, (GDestroyNotify)nadir_features_unref);
}

static GArray *new_array(NadirArena *arena, guint item_size)
{
    return nadir_arena_keep(arena, g_array_new(FALSE, FALSE, item_size),
                            (GDestroyNotify)g_array_unref);
}

const NadirResultTable *nadir_zonal_result_join(const NadirZonalResult *result, NadirArena *arena,
                                                GPtrArray *notes, GError **error)
{
    if (result->dates->image->band_count > MAX_BANDS) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                    _("At most %d bands can be joined to the zones. Select fewer, or use .csv."),
                    MAX_BANDS);
        return NULL;
    }
    Join join = {.result = result,
                 .attributes = nadir_result_table_from_features(arena, result->features),
                 .codes = new_array(arena, sizeof(int)),
                 .columns = nadir_arena_string_list(arena),
                 .types = new_array(arena, sizeof(NadirFieldType))};
    add_columns(&join, notes);
    const NadirFeatures *features = repeat_features(result, arena);
    NadirResultTable table = {.columns = (const char *const *)join.columns->pdata,
                              .column_count = (int)join.columns->len,
                              .row_count = features->items->len,
                              .read_row = read_row,
                              .data = nadir_arena_copy(arena, &join, sizeof join),
                              .features = features,
                              .crs = result->crs,
                              .field_types = (const NadirFieldType *)join.types->data};
    return nadir_arena_copy(arena, &table, sizeof table);
}
