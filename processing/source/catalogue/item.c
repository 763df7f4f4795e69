#include "source/catalogue/item.h"

#include "base/error.h"
#include "base/number.h"
#include "source/catalogue/item-assets.h"

enum {
    MAX_ID_BYTES = 250,
    MAX_FOOTPRINT_VERTICES = 10000,
};

static const char *first_text(JsonNode *object, const char *name, const char *other_name)
{
    const char *text = nadir_json_text(object, name);
    return text != NULL ? text : nadir_json_text(object, other_name);
}

static void read_time(NadirArena *arena, JsonNode *properties, NadirItem *item)
{
    const char *text = first_text(properties, "datetime", "start_datetime");
    if (text == NULL)
        return;
    item->spans_dates = nadir_json_text(properties, "datetime") == NULL;
    gboolean is_bare_date = strlen(text) == strlen("YYYY-MM-DD");
    g_autofree char *whole = g_strconcat(text, is_bare_date ? "T00:00:00" : "", NULL);
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, zone);
    g_autoptr(GDateTime) utc = time != NULL ? g_date_time_to_utc(time) : NULL;
    if (utc == NULL || g_date_time_get_year(utc) < 1000)
        return;
    item->time = nadir_arena_keep(arena, g_date_time_format(utc, "%FT%TZ"), g_free);
    item->date = nadir_arena_keep(arena, g_date_time_format(utc, "%F"), g_free);
}

static void add_outer_ring(JsonNode *polygon, GArray *vertices, GArray *rings)
{
    JsonNode *ring = nadir_json_length(polygon) > 0 ? nadir_json_item(polygon, 0) : NULL;
    guint first = vertices->len;
    /* The last position repeats the first. */
    for (guint i = 0; i + 1 < nadir_json_length(ring); i++) {
        JsonNode *pair = nadir_json_item(ring, i);
        if (nadir_json_length(pair) < 2)
            continue;
        NadirPosition position = {nadir_json_number(nadir_json_item(pair, 0)),
                                  nadir_json_number(nadir_json_item(pair, 1))};
        if (isfinite(position.x + position.y))
            g_array_append_val(vertices, position);
    }
    if (vertices->len < first + 3 || vertices->len > MAX_FOOTPRINT_VERTICES)
        g_array_set_size(vertices, first);
    else
        g_array_append_vals(rings, &(NadirRing){.end = (int)vertices->len}, 1);
}

static NadirFeature read_footprint(NadirArena *arena, JsonNode *object)
{
    JsonNode *geometry = nadir_json_member(object, "geometry", JSON_TYPE_OBJECT);
    if (geometry == NULL)
        return (NadirFeature){0};
    JsonNode *coordinates = nadir_json_member(geometry, "coordinates", JSON_TYPE_ARRAY);
    const char *type = nadir_json_text(geometry, "type");
    g_autoptr(GArray) vertices = g_array_new(FALSE, FALSE, sizeof(NadirPosition));
    g_autoptr(GArray) rings = g_array_new(FALSE, FALSE, sizeof(NadirRing));
    if (g_strcmp0(type, "Polygon") == 0)
        add_outer_ring(coordinates, vertices, rings);
    if (g_strcmp0(type, "MultiPolygon") == 0)
        for (guint i = 0; i < nadir_json_length(coordinates); i++)
            add_outer_ring(nadir_json_item(coordinates, i), vertices, rings);
    return (NadirFeature){
        .vertices = nadir_arena_copy(arena, vertices->data, vertices->len * sizeof(NadirPosition)),
        .vertex_count = (int)vertices->len,
        .rings = nadir_arena_copy(arena, rings->data, rings->len * sizeof(NadirRing)),
        .ring_count = (int)rings->len};
}

NadirArea nadir_area_from_json(JsonNode *list)
{
    guint length = nadir_json_length(list);
    if (length != 4 && length != 6)
        return (NadirArea){.west = NAN};
    /* With six numbers, each corner has a height too. */
    return (NadirArea){.west = nadir_json_number(nadir_json_item(list, 0)),
                       .south = nadir_json_number(nadir_json_item(list, 1)),
                       .east = nadir_json_number(nadir_json_item(list, length / 2)),
                       .north = nadir_json_number(nadir_json_item(list, length / 2 + 1))};
}

static const char *read_platform(NadirArena *arena, JsonNode *properties)
{
    const char *text = first_text(properties, "platform", "eo:platform");
    if (text == NULL)
        text = nadir_json_text(properties, "constellation");
    char *platform = g_ascii_strdown(text != NULL ? text : "", -1);
    return nadir_arena_keep(arena, g_strdelimit(platform, "_ ", '-'), g_free);
}

static const char *read_instrument(NadirArena *arena, JsonNode *properties)
{
    JsonNode *list = nadir_json_member(properties, "instruments", JSON_TYPE_ARRAY);
    JsonNode *first = nadir_json_length(list) > 0 ? nadir_json_item(list, 0) : NULL;
    if (first == NULL || json_node_get_value_type(first) != G_TYPE_STRING)
        return NULL;
    return nadir_arena_keep(arena, g_ascii_strup(json_node_get_string(first), -1), g_free);
}

static double first_number(JsonNode *object, const char *name, const char *other_name)
{
    return nadir_json_number_in(object, name, nadir_json_number_in(object, other_name, NAN));
}

static void read_sun(JsonNode *properties, NadirItem *item)
{
    item->sun_elevation = first_number(properties, "view:sun_elevation", "eo:sun_elevation");
    item->sun_azimuth = first_number(properties, "view:sun_azimuth", "eo:sun_azimuth");
    if (isnan(item->sun_elevation)) {
        item->sun_elevation = 90 - nadir_json_number_in(properties, "s2:mean_solar_zenith", NAN);
        item->sun_azimuth = nadir_json_number_in(properties, "s2:mean_solar_azimuth", NAN);
    }
}

static double read_baseline(JsonNode *properties)
{
    double baseline =
        nadir_number_parse(first_text(properties, "s2:processing_baseline", "processing:version"));
    if (!isnan(baseline))
        return baseline;
    /* The name of a product holds it as in _N0400_. */
    const char *name = first_text(properties, "s2:product_uri", "sentinel:product_id");
    const char *part = name != NULL ? strstr(name, "_N") : NULL;
    if (part != NULL && strspn(part + strlen("_N"), G_CSET_DIGITS) == 4)
        return g_ascii_strtod(part + strlen("_N"), NULL) / 100;
    return nadir_json_number_in(properties, "s2:processing_baseline", NAN);
}

static void read_properties(NadirArena *arena, JsonNode *properties, NadirItem *item)
{
    read_time(arena, properties, item);
    read_sun(properties, item);
    item->cloud_percent = nadir_json_number_in(properties, "eo:cloud_cover", NAN);
    item->platform = read_platform(arena, properties);
    item->instrument = read_instrument(arena, properties);
    item->correction = nadir_arena_string(arena, nadir_json_text(properties, "landsat:correction"));
    item->baseline = read_baseline(properties);
    item->processing_time = nadir_arena_string(
        arena, first_text(properties, "s2:generation_time", "processing:datetime"));
    const char *flag = "earthsearch:boa_offset_applied";
    item->offset_is_removed = nadir_json_flag(properties, flag, FALSE);
    item->offset_is_doubtful = !nadir_json_flag(properties, flag, TRUE);
}

const char *nadir_item_copy_name(NadirArena *arena, const char *text)
{
    if (text == NULL)
        return NULL;
    char *name = g_utf8_make_valid(text, (gssize)MIN(strlen(text), MAX_ID_BYTES));
    for (char *letter = name; *letter != '\0'; letter++)
        if (g_ascii_iscntrl(*letter))
            *letter = ' ';
    return nadir_arena_keep(arena, name, g_free);
}

NadirItem *nadir_item_parse(NadirArena *arena, JsonNode *object, const char *base, GError **error)
{
    const char *id = nadir_json_text(object, "id");
    JsonNode *properties = nadir_json_member(object, "properties", JSON_TYPE_OBJECT);
    if (id == NULL || *id == '\0' || properties == NULL ||
        nadir_json_member(object, "assets", JSON_TYPE_OBJECT) == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_FILE,
                    _("A STAC item needs an “id”, “properties” and “assets”."));
        return NULL;
    }
    const char *collection = nadir_json_text(object, "collection");
    NadirItem *item = nadir_arena_alloc(arena, NadirItem, 1);
    item->id = nadir_item_copy_name(arena, id);
    item->collection = nadir_item_copy_name(arena, collection != NULL ? collection : "");
    item->footprint = read_footprint(arena, object);
    item->area = nadir_area_from_json(nadir_json_member(object, "bbox", JSON_TYPE_ARRAY));
    read_properties(arena, properties, item);
    return nadir_item_read_assets(arena, object, base, item, error) ? item : NULL;
}
