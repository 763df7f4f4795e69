/* Measured zones as JSON and as rows. */
#include "measure/zones.h"

#include "files/json.h"
#include "files/rows.h"
#include "measure/areas.h"

static JsonObject *add_zone(JsonArray *list, const NadirZone *zone, const char *name)
{
    JsonObject *entry = nadir_rows_add(list);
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
    const NadirClass *class = zones->has_classes ? &image->bands->legend->classes[part] : NULL;
    return class == NULL || (class->name != NULL && !class->is_untested) ||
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
    json_object_set_int_member(entry, "code", class->code);
    nadir_json_set_string(entry, "name", class->name);
    json_object_set_int_member(entry, "pixels", (gint64)extent.pixels);
    nadir_json_set_number(entry, "km2", extent.km2);
    nadir_json_set_number(entry, "hectares", nadir_hectares(extent.km2));
}

JsonArray *nadir_zones_to_json(const NadirZones *zones, const NadirImage *image,
                               const NadirFeatures *features, int field)
{
    JsonArray *list = json_array_new();
    for (guint i = 0; i < zones->count; i++) {
        const NadirZone *zone = nadir_zones_at(zones, i);
        g_autofree char *name = nadir_features_name(features, i, field);
        JsonArray *parts = nadir_json_add_list(add_zone(list, zone, name),
                                               zones->has_classes ? "classes" : "bands");
        for (int part = 0; part < zones->part_count; part++)
            if (is_listed(zones, zone, image, part))
                describe_part(nadir_rows_add(parts), zones, zone, image, part);
    }
    return list;
}

static void add_row(JsonArray *rows, const NadirZones *zones, const NadirZone *zone,
                    const char *name, const NadirImage *image, int part)
{
    JsonObject *row = add_zone(rows, zone, name);
    if (!zones->has_classes) {
        json_object_set_string_member(row, "band", image->bands[part].name);
        json_object_set_string_member(row, "unit", image->bands[part].unit);
        json_object_set_int_member(row, "band_pixels", (gint64)nadir_zone_bands(zone)[part].count);
        set_statistics(row, &nadir_zone_bands(zone)[part]);
        return;
    }
    const NadirClass *class = &image->bands->legend->classes[part];
    NadirExtent extent = nadir_zone_classes(zone)[part];
    json_object_set_int_member(row, "code", class->code);
    nadir_json_set_string(row, "class", class->name);
    json_object_set_int_member(row, "class_pixels", (gint64)extent.pixels);
    nadir_json_set_number(row, "class_hectares", nadir_hectares(extent.km2));
}

JsonArray *nadir_zones_to_rows(const NadirZones *zones, const NadirImage *image,
                               const NadirFeatures *features, int field)
{
    JsonArray *rows = json_array_new();
    for (guint i = 0; i < zones->count; i++) {
        const NadirZone *zone = nadir_zones_at(zones, i);
        g_autofree char *name = nadir_features_name(features, i, field);
        for (int part = 0; part < zones->part_count; part++)
            if (is_listed(zones, zone, image, part))
                add_row(rows, zones, zone, name, image, part);
    }
    return rows;
}
