#include "methods/statistics/zones-table.h"

#include "base/json-rows.h"
#include "base/json.h"
#include "raster/areas.h"

size_t nadir_zonal_result_size(int date_count)
{
    return sizeof(NadirZonalResult) + date_count * sizeof(NadirZonesOfDate);
}

/* A part is a band, or a class of a class map. */
static gboolean is_listed(const NadirZonesOfDate *date, const NadirZone *zone, int part)
{
    if (!date->zones->has_classes)
        return TRUE;
    const NadirClass *class = &date->image->bands->legend->classes[part];
    return (class->name != NULL && !class->is_untested) ||
           nadir_zone_classes(zone)[part].pixels > 0;
}

static void describe_band(JsonObject *entry, const NadirBand *band,
                          const NadirBandStatistics *statistics)
{
    json_object_set_string_member(entry, "name", band->name);
    json_object_set_int_member(entry, "valid_pixels", (gint64)statistics->count);
    nadir_json_set_number(entry, "mean", statistics->mean);
    nadir_json_set_number(entry, "deviation", statistics->deviation);
    nadir_json_set_number(entry, "minimum", statistics->minimum);
    nadir_json_set_number(entry, "median", statistics->median);
    nadir_json_set_number(entry, "maximum", statistics->maximum);
}

static void describe_class(JsonObject *entry, const NadirLegend *legend, int part,
                           NadirExtent extent)
{
    const NadirClass *class = &legend->classes[part];
    json_object_set_int_member(entry, "code", nadir_legend_original_code(legend, class->code));
    nadir_json_set_string(entry, "name", class->name);
    json_object_set_int_member(entry, "pixels", (gint64)extent.pixels);
    nadir_json_set_number(entry, "km2", extent.km2);
    nadir_json_set_number(entry, "hectares", nadir_hectares(extent.km2));
}

static char *make_item(const void *data, guint item)
{
    const NadirZonalResult *result = data;
    const guint index = item / result->date_count;
    const NadirZonesOfDate *date = &result->dates[item % result->date_count];
    const NadirZone *zone = nadir_zones_at(date->zones, index);
    g_autofree char *name = nadir_features_name(result->features, index, result->name_field);
    g_autoptr(JsonObject) entry = json_object_new();
    json_object_set_string_member(entry, "name", name);
    if (date->date != NULL)
        json_object_set_string_member(entry, "date", date->date);
    json_object_set_int_member(entry, "pixels", (gint64)zone->total.pixels);
    json_object_set_int_member(entry, "valid_pixels", (gint64)zone->valid.pixels);
    nadir_json_set_number(entry, "hectares", nadir_hectares(zone->total.km2));
    nadir_json_set_number(entry, "valid_hectares", nadir_hectares(zone->valid.km2));

    const NadirBand *bands = date->image->bands;
    JsonArray *parts = nadir_json_add_list(entry, date->zones->has_classes ? "classes" : "bands");
    for (int part = 0; part < date->zones->part_count; part++) {
        if (!date->zones->has_classes)
            describe_band(nadir_rows_add(parts), &bands[part], &nadir_zone_bands(zone)[part]);
        else if (is_listed(date, zone, part))
            describe_class(nadir_rows_add(parts), bands->legend, part,
                           nadir_zone_classes(zone)[part]);
    }
    return nadir_json_object_to_text(entry, FALSE);
}

NadirLazyList nadir_zonal_result_to_list(const NadirZonalResult *result)
{
    return (NadirLazyList){.count = result->features->items->len * result->date_count,
                           .make_item = make_item,
                           .data = result};
}

static const char *const zone_columns[] = {"pixels", "valid_pixels", "hectares", "valid_hectares",
                                           NULL};
static const char *const band_columns[] = {"band",    "unit",   "band_pixels", "mean", "deviation",
                                           "minimum", "median", "maximum",     NULL};
static const char *const class_columns[] = {"code", "class", "class_pixels", "class_hectares",
                                            NULL};

typedef struct {
    const NadirZonalResult *result;
    char **names;
    int part_count; /* of the date that has most */
} Rows;

static void fill_band(NadirCell *cell, const NadirBand *band, const NadirBandStatistics *statistics)
{
    *cell++ = nadir_text_cell(band->name);
    *cell++ = nadir_text_cell(band->unit);
    *cell++ = nadir_integer_cell(statistics->count);
    *cell++ = nadir_real_cell(statistics->mean);
    *cell++ = nadir_real_cell(statistics->deviation);
    *cell++ = nadir_real_cell(statistics->minimum);
    *cell++ = nadir_real_cell(statistics->median);
    *cell = nadir_real_cell(statistics->maximum);
}

static void fill_class(NadirCell *cell, const NadirLegend *legend, int part, NadirExtent extent)
{
    const NadirClass *class = &legend->classes[part];
    *cell++ = nadir_integer_cell(nadir_legend_original_code(legend, class->code));
    *cell++ = nadir_text_cell(class->name);
    *cell++ = nadir_integer_cell(extent.pixels);
    *cell = nadir_real_cell(nadir_hectares(extent.km2));
}

static gboolean read_row(const NadirResultTable *table, gint64 row, NadirCell *cell)
{
    const Rows *rows = table->data;
    const int part = (int)(row % rows->part_count);
    const gint64 item = row / rows->part_count;
    const gint64 index = item / rows->result->date_count;
    const NadirZonesOfDate *date = &rows->result->dates[item % rows->result->date_count];
    if (part >= date->zones->part_count)
        return FALSE;
    const NadirZone *zone = nadir_zones_at(date->zones, index);
    *cell++ = nadir_text_cell(rows->names[index]);
    if (date->date != NULL)
        *cell++ = nadir_text_cell(date->date);
    *cell++ = nadir_integer_cell(zone->total.pixels);
    *cell++ = nadir_integer_cell(zone->valid.pixels);
    *cell++ = nadir_real_cell(nadir_hectares(zone->total.km2));
    *cell++ = nadir_real_cell(nadir_hectares(zone->valid.km2));
    if (date->zones->has_classes)
        fill_class(cell, date->image->bands->legend, part, nadir_zone_classes(zone)[part]);
    else
        fill_band(cell, &date->image->bands[part], &nadir_zone_bands(zone)[part]);
    return is_listed(date, zone, part);
}

static const NadirResultTable *join_to_features(const NadirResultTable *table, NadirArena *arena,
                                                GPtrArray *notes, GError **error)
{
    const Rows *rows = table->data;
    return nadir_zonal_result_join(rows->result, arena, notes, error);
}

static void add_columns(GPtrArray *columns, const char *const *names)
{
    for (const char *const *name = names; *name != NULL; name++)
        g_ptr_array_add(columns, g_strdup(*name));
}

const NadirResultTable *nadir_zonal_result_to_table(const NadirZonalResult *result,
                                                    NadirArena *arena)
{
    const guint zone_count = result->features->items->len;
    Rows rows = {.result = result, .names = g_new0(char *, zone_count + 1)};
    nadir_arena_keep(arena, rows.names, (GDestroyNotify)g_strfreev);
    for (guint i = 0; i < zone_count; i++)
        rows.names[i] = nadir_features_name(result->features, i, result->name_field);
    for (int i = 0; i < result->date_count; i++)
        rows.part_count = MAX(rows.part_count, (int)result->dates[i].zones->part_count);

    GPtrArray *columns = nadir_arena_string_list(arena);
    g_ptr_array_add(columns, g_strdup("name"));
    if (result->dates->date != NULL)
        g_ptr_array_add(columns, g_strdup("date"));
    add_columns(columns, zone_columns);
    add_columns(columns, result->dates->zones->has_classes ? class_columns : band_columns);
    NadirResultTable table = {.columns = (const char *const *)columns->pdata,
                              .column_count = (int)columns->len,
                              .row_count =
                                  (gint64)zone_count * result->date_count * rows.part_count,
                              .read_row = read_row,
                              .data = nadir_arena_copy(arena, &rows, sizeof rows),
                              .join_to_features = join_to_features};
    return nadir_arena_copy(arena, &table, sizeof table);
}
