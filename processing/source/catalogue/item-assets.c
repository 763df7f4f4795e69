#include "source/catalogue/item-assets.h"

#include "base/error.h"
#include "base/number.h"
#include "source/location.h"
#include "source/remote/url.h"

/* Where the links of one item lead. */
typedef struct {
    NadirArena *arena;
    char *folder;    /* of a local document, or NULL */
    const char *url; /* of the item on a server, or NULL */
} Origin;

/* A field may be stated for a band, else for its asset, and else for the item. */
typedef struct {
    JsonNode *objects[4]; /* any but the last may be NULL */
} Scopes;

static JsonNode *find_field(Scopes scopes, const char *name, const char *other_name)
{
    for (guint i = 0; i < G_N_ELEMENTS(scopes.objects); i++) {
        if (scopes.objects[i] == NULL || !JSON_NODE_HOLDS_OBJECT(scopes.objects[i]))
            continue;
        JsonObject *object = json_node_get_object(scopes.objects[i]);
        JsonNode *field = json_object_get_member(object, name);
        if (field == NULL && other_name != NULL)
            field = json_object_get_member(object, other_name);
        if (field != NULL && !JSON_NODE_HOLDS_NULL(field))
            return field;
    }
    return NULL;
}

static const char *text_of(JsonNode *node)
{
    if (node == NULL || json_node_get_value_type(node) != G_TYPE_STRING)
        return NULL;
    return json_node_get_string(node);
}

static double number_or(JsonNode *node, double fallback)
{
    const double max_size = 1e39; /* just beyond float32 */
    double number =
        text_of(node) != NULL ? nadir_number_parse(text_of(node)) : nadir_json_number(node);
    return fabs(number) < max_size ? number : fallback;
}

static JsonNode *item_or_null(JsonNode *list, guint index)
{
    return index < nadir_json_length(list) ? nadir_json_item(list, index) : NULL;
}

static const char *find_self_url(JsonNode *object)
{
    JsonNode *links = nadir_json_member(object, "links", JSON_TYPE_ARRAY);
    for (guint i = 0; i < nadir_json_length(links); i++) {
        const char *href = nadir_json_text(nadir_json_item(links, i), "href");
        if (g_strcmp0(nadir_json_text(nadir_json_item(links, i), "rel"), "self") == 0 &&
            href != NULL && nadir_is_url(href))
            return href;
    }
    return NULL;
}

/* s3://BUCKET/KEY. Only the Copernicus DEM's buckets are known to be open to everyone. */
static void resolve_bucket(NadirArena *arena, const char *location, NadirAsset *asset)
{
    int length = (int)strcspn(location, "/");
    g_autofree char *bucket = g_strndup(location, length);
    if (g_str_equal(bucket, "copernicus-dem-30m") || g_str_equal(bucket, "copernicus-dem-90m"))
        asset->href =
            nadir_arena_printf(arena, "https://%s.s3.amazonaws.com%s", bucket, location + length);
    else
        asset->bucket = nadir_item_copy_name(arena, bucket);
}

/* The files of an item that was downloaded lie beside it, though it still links to its server. */
static char *resolve_path(const Origin *origin, const char *href)
{
    if (origin->folder != NULL) {
        g_autofree char *path = g_canonicalize_filename(href, origin->folder);
        g_autofree char *inside = g_strconcat(origin->folder, "/", NULL);
        if (origin->url == NULL || (g_str_has_prefix(path, inside) && nadir_location_is_file(path)))
            return g_steal_pointer(&path);
    }
    return nadir_url_resolve(origin->url, href);
}

static void resolve_link(const Origin *origin, const char *href, NadirAsset *asset)
{
    if (nadir_is_url(href))
        asset->href = nadir_arena_string(origin->arena, href);
    else if (g_str_has_prefix(href, "s3://"))
        resolve_bucket(origin->arena, href + strlen("s3://"), asset);
    else if (g_uri_peek_scheme(href) == NULL)
        asset->href = nadir_arena_keep(origin->arena, resolve_path(origin, href), g_free);
}

static gboolean has_role(JsonNode *asset, const char *role)
{
    JsonNode *roles = nadir_json_member(asset, "roles", JSON_TYPE_ARRAY);
    for (guint i = 0; i < nadir_json_length(roles); i++)
        if (g_strcmp0(text_of(nadir_json_item(roles, i)), role) == 0)
            return TRUE;
    return FALSE;
}

static gboolean is_raster(JsonNode *asset, const char *href)
{
    const char *type = nadir_json_text(asset, "type");
    if (has_role(asset, "thumbnail") || has_role(asset, "overview"))
        return FALSE;
    if (type != NULL && (strcasestr(type, "tiff") != NULL || strcasestr(type, "jp2") != NULL))
        return TRUE;
    g_autofree char *path = g_strndup(href, strcspn(href, "?#"));
    return nadir_path_has_extension(path, "tif|tiff|jp2");
}

static NadirAssetBand read_band(NadirArena *arena, Scopes scopes)
{
    Scopes own = {{scopes.objects[0], scopes.objects[1]}};
    NadirAssetBand band = {
        .name = nadir_item_copy_name(arena, text_of(find_field(own, "name", NULL))),
        .common_name = nadir_item_copy_name(
            arena, text_of(find_field(scopes, "eo:common_name", "common_name"))),
        .unit = nadir_item_copy_name(arena, text_of(find_field(scopes, "unit", NULL))),
        .data_type = nadir_item_copy_name(arena, text_of(find_field(scopes, "data_type", NULL))),
        .wavelength_nm =
            1000 * number_or(find_field(scopes, "eo:center_wavelength", "center_wavelength"), 0),
        .fwhm_nm =
            1000 *
            number_or(find_field(scopes, "eo:full_width_half_max", "full_width_half_max"), 0),
        .scale = {.gain = number_or(find_field(scopes, "raster:scale", "scale"), 0),
                  .offset = number_or(find_field(scopes, "raster:offset", "offset"), 0)},
        .nodata = number_or(find_field(scopes, "nodata", NULL), NAN)};
    if (band.scale.gain == 0 && band.scale.offset != 0)
        band.scale.gain = 1;
    return band;
}

static void read_bands(NadirArena *arena, JsonNode *object, JsonNode *properties, NadirAsset *asset)
{
    JsonNode *spectral = nadir_json_member(object, "bands", JSON_TYPE_ARRAY);
    if (spectral == NULL)
        spectral = nadir_json_member(object, "eo:bands", JSON_TYPE_ARRAY);
    JsonNode *stored = nadir_json_member(object, "raster:bands", JSON_TYPE_ARRAY);
    guint count = MAX(nadir_json_length(spectral), nadir_json_length(stored));
    asset->band_count = (int)MIN(count, NADIR_MAX_BANDS);
    asset->bands = nadir_arena_alloc(arena, NadirAssetBand, asset->band_count);
    for (int i = 0; i < MAX(asset->band_count, 1); i++)
        asset->bands[i] = read_band(arena, (Scopes){{item_or_null(spectral, i),
                                                     item_or_null(stored, i), object, properties}});
}

static int whole_number(double number, int limit)
{
    return number >= 1 && number <= limit ? (int)number : 0;
}

static void read_position(Scopes scopes, NadirAsset *asset)
{
    JsonNode *shape = find_field(scopes, "proj:shape", NULL);
    asset->height = whole_number(number_or(item_or_null(shape, 0), 0), NADIR_MAX_SIDE);
    asset->width = whole_number(number_or(item_or_null(shape, 1), 0), NADIR_MAX_SIDE);

    /* STAC's order is that of the rows of the matrix. */
    static const int places[] = {2, 0, 1, 5, 3, 4};
    JsonNode *transform = find_field(scopes, "proj:transform", NULL);
    for (guint i = 0; i < G_N_ELEMENTS(places); i++)
        asset->transform[i] = number_or(item_or_null(transform, places[i]), 0);

    JsonNode *code = find_field(scopes, "proj:code", "proj:epsg");
    const char *text = text_of(code);
    double number = number_or(code, 0);
    if (text != NULL && g_str_has_prefix(text, "EPSG:"))
        number = nadir_number_parse(text + strlen("EPSG:"));
    asset->epsg_code = whole_number(number, G_MAXUINT16);
}

static const char *find_thumbnail(const Origin *origin, JsonNode *assets)
{
    static const char *const keys[] = {"thumbnail", "rendered_preview", "browse", "overview"};
    for (guint i = 0; i < G_N_ELEMENTS(keys); i++) {
        JsonNode *object = nadir_json_member(assets, keys[i], JSON_TYPE_OBJECT);
        const char *href = object != NULL ? nadir_json_text(object, "href") : NULL;
        NadirAsset asset = {0};
        if (href != NULL)
            resolve_link(origin, href, &asset);
        if (asset.href != NULL && nadir_is_url(asset.href))
            return asset.href;
    }
    return NULL;
}

gboolean nadir_item_read_assets(NadirArena *arena, JsonNode *object, const char *base,
                                NadirItem *item, GError **error)
{
    g_autofree char *folder = nadir_is_url(base) ? NULL : g_path_get_dirname(base);
    Origin origin = {.arena = arena, .folder = folder, .url = find_self_url(object)};
    if (origin.url == NULL && folder == NULL)
        origin.url = base;
    JsonNode *assets = nadir_json_member(object, "assets", JSON_TYPE_OBJECT);
    JsonNode *properties = nadir_json_member(object, "properties", JSON_TYPE_OBJECT);
    item->thumbnail = find_thumbnail(&origin, assets);

    g_autoptr(GArray) rasters = g_array_new(FALSE, FALSE, sizeof(NadirAsset));
    g_autoptr(GList) keys = json_object_get_members(json_node_get_object(assets));
    for (const GList *key = keys; key != NULL; key = key->next) {
        JsonNode *entry = json_object_get_member(json_node_get_object(assets), key->data);
        const char *href = nadir_json_text(entry, "href");
        if (href == NULL || !is_raster(entry, href))
            continue;
        if (rasters->len == NADIR_MAX_ASSETS)
            return nadir_fail(error, NADIR_ERROR_FILE,
                              _("%s has more than the limit of %d rasters."), item->id,
                              NADIR_MAX_ASSETS);
        NadirAsset asset = {.key = nadir_item_copy_name(arena, key->data),
                            .is_visual = has_role(entry, "visual")};
        resolve_link(&origin, href, &asset);
        read_bands(arena, entry, properties, &asset);
        read_position((Scopes){{entry, properties}}, &asset);
        g_array_append_val(rasters, asset);
    }
    item->asset_count = (int)rasters->len;
    item->assets = nadir_arena_alloc(arena, NadirAsset, rasters->len);
    for (guint i = 0; i < rasters->len; i++)
        item->assets[i] = g_array_index(rasters, NadirAsset, i);
    return TRUE;
}

gboolean nadir_item_anchor_links(JsonNode *object, const char *base)
{
    JsonNode *assets = nadir_json_member(object, "assets", JSON_TYPE_OBJECT);
    if (assets == NULL)
        return FALSE;
    const char *self_url = find_self_url(object);
    g_autofree char *page = nadir_url_without_secrets(self_url != NULL ? self_url : base);
    gboolean has_changed = FALSE;
    g_autoptr(GList) keys = json_object_get_members(json_node_get_object(assets));
    for (const GList *link = keys; link != NULL; link = link->next) {
        g_autofree char *key = g_strdup(link->data);
        JsonNode *entry = json_object_get_member(json_node_get_object(assets), key);
        const char *href = nadir_json_text(entry, "href");
        const char *scheme = href != NULL ? g_uri_peek_scheme(href) : NULL;
        if (href == NULL || (scheme != NULL && !g_str_equal(scheme, "file")))
            continue;
        g_autofree char *url = nadir_url_resolve(page, href);
        if (url != NULL)
            json_object_set_string_member(json_node_get_object(entry), "href", url);
        else
            json_object_remove_member(json_node_get_object(assets), key);
        has_changed = TRUE;
    }
    return has_changed;
}
