/* Measured zones as JSON and as rows. */
#include "methods/statistics/zones.h"

#include "base/json-rows.h"
#include "base/json.h"
#include "raster/areas.h"

static JsonObject *describe_zone(const NadirZone *zone, const char *name)
{
    JsonObject *entry = json_object_new();
    json_object_set_string_member(entry, "name", name);
    json_object_set_int_member(entry, "pixels", (gint64)zone->total.pixels);
    json_object_set_int_member(entry, "valid_pixels", (gint64)zone->valid.pixels);
    nadir_json_set_number(entry, "hectares", nadir_hectares(zone->total.km2));
    nadir_json_set_number(entry, "valid_hectares", nadir_hectares(zone->valid.km2));
    return entry;
}

static void set_statistics(JsonObject *entry, const NadirBandStatistics *band)
{
    nadir_json_set_number(entry, "mean", band->mean);
    nadir_json_set_number(entry, "deviation", band->deviation);
    nadir_json_set_number(entry, "minimum", band->minimum);
    nadir_json_set_number(entry, "median", band->median);
    nadir_json_set_number(entry, "maximum", band->maximum);
}

static gboolean is_listed(const NadirZones *zones, const NadirZone *zone, const NadirImage *image,
                          int part)
{
    if (!zones->has_classes)
        return TRUE;
    const NadirClass *class = &image->bands->legend->classes[part];
    return (class->name != NULL && !class->is_untested) ||
           nadir_zone_classes(zone)[part].pixels > 0;
}

static void describe_part(JsonObject *entry, const NadirZones *zones, const NadirZone *zone,
                          const NadirImage *image, int part)
{
    if (!zones->has_classes) {
        json_object_set_string_member(entry, "name", image->bands[part].name);
        json_object_set_int_member(entry, "valid_pixels",
                                   (gint64)nadir_zone_bands(zone)[part].count);
        set_statistics(entry, &nadir_zone_bands(zone)[part]);
        return;
    }
    const NadirClass *class = &image->bands->legend->classes[part];
    NadirExtent extent = nadir_zone_classes(zone)[part];
    json_object_set_int_member(entry, "code",
                               nadir_legend_original_code(image->bands->legend, class->code));
    nadir_json_set_string(entry, "name", class->name);
    json_object_set_int_member(entry, "pixels", (gint64)extent.pixels);
    nadir_json_set_number(entry, "km2", extent.km2);
    nadir_json_set_number(entry, "hectares", nadir_hectares(extent.km2));
}

static char *make_item(const void *data, guint index)
{
    const NadirNamedZones *named = data;
    const NadirZones *zones = named->zones;
    const NadirZone *zone = nadir_zones_at(zones, index);
    g_autofree char *name = nadir_features_name(named->features, index, named->field);
    g_autoptr(JsonObject) entry = describe_zone(zone, name);
    JsonArray *parts = nadir_json_add_list(entry, zones->has_classes ? "classes" : "bands");
    for (int part = 0; part < zones->part_count; part++)
        if (is_listed(zones, zone, named->image, part))
            describe_part(nadir_rows_add(parts), zones, zone, named->image, part);
    return nadir_json_object_to_text(entry, FALSE);
}

NadirLazyList nadir_zones_to_list(const NadirNamedZones *named)
{
    return (NadirLazyList){
        .count = (guint)named->zones->count, .make_item = make_item, .data = named};
}

#define ZONE_COLUMNS "name", "pixels", "valid_pixels", "hectares", "valid_hectares"
static const char *const band_columns[] = {ZONE_COLUMNS, "band",    "unit",   "band_pixels", "mean",
                                           "deviation",  "minimum", "median", "maximum"};
static const char *const class_columns[] = {ZONE_COLUMNS, "code", "class", "class_pixels",
                                            "class_hectares"};

typedef struct {
    NadirNamedZones named;
    char **names;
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
    const NadirZones *zones = rows->named.zones;
    const NadirImage *image = rows->named.image;
    const gint64 index = row / zones->part_count;
    const int part = (int)(row % zones->part_count);
    const NadirZone *zone = nadir_zones_at(zones, index);
    *cell++ = nadir_text_cell(rows->names[index]);
    *cell++ = nadir_integer_cell(zone->total.pixels);
    *cell++ = nadir_integer_cell(zone->valid.pixels);
    *cell++ = nadir_real_cell(nadir_hectares(zone->total.km2));
    *cell++ = nadir_real_cell(nadir_hectares(zone->valid.km2));
    if (zones->has_classes)
        fill_class(cell, image->bands->legend, part, nadir_zone_classes(zone)[part]);
    else
        fill_band(cell, &image->bands[part], &nadir_zone_bands(zone)[part]);
    return is_listed(zones, zone, image, part);
}

const NadirResultTable *nadir_zones_to_table(const NadirNamedZones *named, NadirArena *arena)
{
    const NadirZones *zones = named->zones;
    Rows rows = {.named = *named, .names = g_new0(char *, zones->count + 1)};
    nadir_arena_keep(arena, rows.names, (GDestroyNotify)g_strfreev);
    for (guint i = 0; i < zones->count; i++)
        rows.names[i] = nadir_features_name(named->features, i, named->field);
    NadirResultTable table = {.columns = zones->has_classes ? class_columns : band_columns,
                              .column_count = zones->has_classes ? G_N_ELEMENTS(class_columns)
                                                                 : G_N_ELEMENTS(band_columns),
                              .row_count = zones->count * zones->part_count,
                              .read_row = read_row,
                              .data = nadir_arena_copy(arena, &rows, sizeof rows)};
    return nadir_arena_copy(arena, &table, sizeof table);
}
