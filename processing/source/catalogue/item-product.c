#include "source/catalogue/item-product.h"

#include "raster/sun.h"
#include "source/location.h"
#include "source/products/sensors.h"
#include "source/remote/http.h"
#include "source/remote/url.h"

typedef struct {
    const char *format;
    NadirScale reflectance, kelvin;
    double nodata;
    const char *quality; /* the name of that band, and in any case the key of its asset */
    double quality_nodata;
} Family;

static const Family landsat = {.format = "landsat",
                               .reflectance = {2.75e-5, -0.2},
                               .kelvin = {0.00341802, 149},
                               .quality = "QA_PIXEL",
                               .quality_nodata = 1};
static const Family sentinel = {
    .format = "sentinel2", .reflectance = {1e-4, -0.1}, .quality = "SCL"};
static const Family hls = {.format = "hls",
                           .reflectance = {1e-4, 0},
                           .kelvin = {0.01, 273.15},
                           .nodata = -9999,
                           .quality = "Fmask",
                           .quality_nodata = 255};

static const double first_baseline_with_offset = 4;

/* The common names of STAC's electro-optical extension. */
static const struct {
    const char *name;
    NadirRole role;
    const char *sentinel_band; /* where the role does not tell it */
} common_names[] = {
    {"coastal", NADIR_ROLE_COASTAL},
    {"blue", NADIR_ROLE_BLUE},
    {"green", NADIR_ROLE_GREEN},
    {"red", NADIR_ROLE_RED},
    {"rededge", NADIR_ROLE_RED_EDGE},
    {"rededge1", NADIR_ROLE_RED_EDGE},
    {"rededge2", NADIR_ROLE_NONE, "B06"},
    {"rededge3", NADIR_ROLE_NONE, "B07"},
    {"nir", NADIR_ROLE_NIR},
    {"nir08", NADIR_ROLE_NIR, "B8A"},
    {"nir09", NADIR_ROLE_NONE, "B09"},
    {"cirrus", NADIR_ROLE_CIRRUS},
    {"swir16", NADIR_ROLE_SWIR1},
    {"swir22", NADIR_ROLE_SWIR2},
    {"lwir", NADIR_ROLE_THERMAL},
    {"lwir11", NADIR_ROLE_THERMAL},
    {"pan", NADIR_ROLE_PAN},
};

typedef struct {
    NadirArena *arena;
    const NadirItem *item;
    NadirItemProduct *product;
    const Family *family; /* NULL if it is of none */
    const NadirSensor *sensor;
} Description;

static int find_common_name(const char *name)
{
    for (guint i = 0; name != NULL && i < G_N_ELEMENTS(common_names); i++)
        if (g_ascii_strcasecmp(name, common_names[i].name) == 0)
            return (int)i;
    return -1;
}

static gboolean item_mentions(const NadirItem *item, const char *text)
{
    return strcasestr(item->collection, text) != NULL || strcasestr(item->id, text) != NULL;
}

gboolean nadir_collection_is_dem(const char *collection)
{
    return g_str_has_prefix(collection, "cop-dem-");
}

static void recognise_hls(Description *description)
{
    NadirAcquisition *acquisition = &description->product->acquisition;
    gboolean is_landsat = item_mentions(description->item, "L30");
    description->family = &hls;
    description->sensor = nadir_sensor_find(is_landsat ? "hlsl30" : "hlss30", NULL);
    acquisition->level = is_landsat ? "L30" : "S30";
    acquisition->spacecraft = is_landsat ? NULL : description->sensor->spacecraft;
}

static void recognise(Description *description)
{
    const NadirItem *item = description->item;
    NadirAcquisition *acquisition = &description->product->acquisition;
    const char *platform = item->platform;
    if (*platform != '\0') {
        char *spacecraft = g_strdelimit(g_ascii_strup(platform, -1), "-", '_');
        acquisition->spacecraft = nadir_arena_keep(description->arena, spacecraft, g_free);
    }
    acquisition->sensor = item->instrument;

    gboolean is_level_2 = item_mentions(item, "_L2S") || item_mentions(item, "c2-l2") ||
                          (item->correction != NULL && g_str_has_prefix(item->correction, "L2"));
    if (item_mentions(item, "HLS") && (item_mentions(item, "L30") || item_mentions(item, "S30"))) {
        recognise_hls(description);
    } else if (g_str_has_prefix(platform, "landsat-") && is_level_2) {
        description->sensor = nadir_sensor_of_landsat(platform[strlen(platform) - 1], FALSE);
        description->family = description->sensor != NULL ? &landsat : NULL;
        acquisition->level = item->correction != NULL ? item->correction : "L2";
    } else if ((g_str_has_prefix(platform, "sentinel-2") || item_mentions(item, "sentinel-2")) &&
               item_mentions(item, "L2A")) {
        description->family = &sentinel;
        description->sensor = nadir_sensor_find("sentinel2", NULL);
        acquisition->level = "L2A";
    }
    if (description->family != NULL)
        acquisition->sensor = description->sensor->name;
}

static int find_band_by_common_name(const NadirSensor *sensor, const char *name)
{
    int entry = find_common_name(name);
    if (entry < 0)
        return -1;
    if (g_str_equal(sensor->name, "MSI") && common_names[entry].sentinel_band != NULL)
        return nadir_sensor_find_band(sensor, common_names[entry].sentinel_band);
    NadirRole role = common_names[entry].role;
    for (int i = 0; role != NADIR_ROLE_NONE && sensor->bands[i].name != NULL; i++)
        if (sensor->bands[i].role == role)
            return i;
    return -1;
}

/* Earth Search has each band again as JPEG 2000, in a bucket that bills its readers. */
static int find_sensor_band(const NadirSensor *sensor, const NadirAsset *asset)
{
    if (asset->band_count > 1 || asset->is_visual || g_str_has_suffix(asset->key, "-jp2"))
        return -1;
    int index = find_band_by_common_name(sensor, asset->key);
    if (index < 0)
        index = nadir_sensor_find_band(sensor, asset->key);
    if (index < 0 && asset->bands->name != NULL)
        index = nadir_sensor_find_band(sensor, asset->bands->name);
    if (index < 0)
        index = find_band_by_common_name(sensor, asset->bands->common_name);
    return index;
}

/* As in SCL, scl, SCL_20m and QA_PIXEL.TIF. */
static gboolean is_quality(const Family *family, const NadirAsset *asset)
{
    size_t length = strlen(family->quality);
    return g_ascii_strncasecmp(asset->key, family->quality, length) == 0 &&
           strchr("_.", asset->key[length]) != NULL;
}

static const NadirAsset *choose_finer(const NadirAsset *best, const NadirAsset *other)
{
    return best == NULL || other->width > best->width ? other : best;
}

static const char *describe_layout(NadirArena *arena, const NadirItemPart *part)
{
    const NadirAsset *asset = part->asset;
    const double *transform = asset->transform;
    const char *type = asset->bands->data_type;
    return nadir_arena_printf(arena, "%d %d %d %a %a %a %a %a %a %a %s %d", asset->epsg_code,
                              asset->width, asset->height, transform[0], transform[1], transform[2],
                              transform[3], transform[4], transform[5], part->nodata,
                              type != NULL ? type : "", part->bands->role == NADIR_ROLE_QUALITY);
}

static NadirItemPart *add_part(const Description *description, const NadirAsset *asset,
                               double usual_nodata)
{
    NadirItemProduct *product = description->product;
    NadirItemPart *part = &product->parts[product->part_count++];
    int count = MAX(asset->band_count, 1);
    *part = (NadirItemPart){.asset = asset,
                            .bands = nadir_arena_alloc(description->arena, NadirBand, count),
                            .band_count = count,
                            .nodata =
                                isnan(asset->bands->nodata) ? usual_nodata : asset->bands->nodata};
    return part;
}

/* Earth Search states Sentinel-2's offset even where it has taken that away. Planetary Computer
 * states none, and the baseline decides; the date does not, since old scenes are reprocessed. */
static NadirScale choose_sentinel_scale(const Description *description, NadirScale stated)
{
    const NadirItem *item = description->item;
    NadirScale scale = stated.gain != 0 ? stated : sentinel.reflectance;
    if (item->offset_is_removed ||
        (stated.gain == 0 && item->baseline < first_baseline_with_offset))
        scale.offset = 0;
    if (scale.offset != 0 &&
        (item->offset_is_doubtful || (stated.gain == 0 && isnan(item->baseline))))
        description->product->offset_is_doubtful = TRUE;
    return scale;
}

static NadirScale choose_scale(const Description *description, const NadirItemPart *part)
{
    const Family *family = description->family;
    NadirScale stated = part->asset->bands->scale;
    gboolean is_thermal = nadir_band_is_thermal(part->bands);
    if (family == &sentinel)
        return choose_sentinel_scale(description, stated);
    /* The scale that HLS states for temperatures gives degrees Celsius. */
    if (stated.gain != 0 && !(family == &hls && is_thermal))
        return stated;
    return is_thermal ? family->kelvin : family->reflectance;
}

static void add_sensor_band(const Description *description, const NadirAsset *asset, int index)
{
    const NadirSensorBand *known = &description->sensor->bands[index];
    NadirItemPart *part = add_part(description, asset, description->family->nodata);
    NadirBand *band = part->bands;
    *band = (NadirBand){.name = g_str_has_prefix(known->name, "B6_") ? "B6" : known->name,
                        .alias = asset->key,
                        .role = known->role,
                        .wavelength_nm = known->wavelength_nm,
                        .fwhm_nm = known->fwhm_nm};
    nadir_band_set_quantity(band, NADIR_QUANTITY_COUNTS);
    band->calibration.product = choose_scale(description, part);
    band->saturation = G_MAXUINT16;
    part->layout = nadir_arena_printf(description->arena, "%s %g",
                                      describe_layout(description->arena, part), known->metres);
}

static void add_known_parts(const Description *description)
{
    const NadirItem *item = description->item;
    const NadirAsset *chosen[NADIR_MOST_SENSOR_BANDS] = {0};
    const NadirAsset *quality = NULL;
    for (const NadirAsset *asset = item->assets; asset < item->assets + item->asset_count;
         asset++) {
        int index = find_sensor_band(description->sensor, asset);
        if (is_quality(description->family, asset))
            quality = choose_finer(quality, asset);
        else if (index >= 0)
            chosen[index] = choose_finer(chosen[index], asset);
    }
    for (int i = 0; i < NADIR_MOST_SENSOR_BANDS; i++)
        if (chosen[i] != NULL)
            add_sensor_band(description, chosen[i], i);
    if (quality == NULL)
        return;
    NadirItemPart *part = add_part(description, quality, description->family->quality_nodata);
    *part->bands =
        (NadirBand){.name = description->family->quality, .unit = "", .role = NADIR_ROLE_QUALITY};
}

static NadirBand describe_stated_band(const NadirAsset *asset, int index)
{
    const NadirAssetBand *stated = &asset->bands[index];
    int entry = find_common_name(stated->common_name);
    if (entry < 0 && asset->band_count <= 1)
        entry = find_common_name(asset->key);
    NadirBand band = {.name = asset->band_count > 1 ? stated->name : asset->key,
                      .alias = stated->name,
                      .unit = stated->unit,
                      .role = entry >= 0 ? common_names[entry].role : NADIR_ROLE_NONE,
                      .wavelength_nm = MAX(stated->wavelength_nm, 0),
                      .fwhm_nm = MAX(stated->fwhm_nm, 0)};
    if (stated->scale.gain != 1 || stated->scale.offset != 0)
        band.calibration.product = stated->scale;
    return band;
}

static void add_stated_parts(const Description *description, gboolean takes_visual)
{
    const NadirItem *item = description->item;
    for (const NadirAsset *asset = item->assets; asset < item->assets + item->asset_count;
         asset++) {
        if (asset->is_visual != takes_visual)
            continue;
        NadirItemPart *part = add_part(description, asset, NAN);
        for (int i = 0; i < part->band_count; i++)
            part->bands[i] = describe_stated_band(asset, i);
        if (asset->band_count == 1 && asset->width > 0 && asset->bands->data_type != NULL &&
            asset->bands->scale.gain != 0 && !isnan(part->nodata))
            part->layout = describe_layout(description->arena, part);
    }
}

/* A role belongs to one band. The broad near infrared keeps it where there is a narrow one too. */
static void drop_repeated_roles(NadirItemProduct *product)
{
    NadirBand *holders[NADIR_ROLE_COUNT] = {0};
    for (const NadirItemPart *part = product->parts; part < product->parts + product->part_count;
         part++) {
        for (NadirBand *band = part->bands; band < part->bands + part->band_count; band++) {
            NadirBand **holder = &holders[band->role];
            if (*holder != NULL && band->fwhm_nm <= (*holder)->fwhm_nm) {
                band->role = NADIR_ROLE_NONE;
                continue;
            }
            if (*holder != NULL)
                (*holder)->role = NADIR_ROLE_NONE;
            *holder = band;
        }
    }
}

static void add_parts(const Description *description)
{
    NadirItemProduct *product = description->product;
    if (description->family != NULL)
        add_known_parts(description);
    if (product->part_count > 0) {
        product->format = description->family->format;
        return;
    }
    add_stated_parts(description, FALSE);
    if (product->part_count == 0)
        add_stated_parts(description, TRUE);
    drop_repeated_roles(product);
    if (product->is_dem && product->part_count == 1)
        *product->parts->bands = (NadirBand){.name = "elevation", .alias = "data", .unit = "m"};
}

static gboolean is_local(const NadirItemPart *part)
{
    return part->asset->href != NULL && !nadir_is_url(part->asset->href);
}

/* Tools that download some assets leave the links of the others. Such a scene is what was
 * downloaded, so that it opens without the network, and is the same with it. */
static void keep_downloaded_parts(NadirArena *arena, NadirItemProduct *product)
{
    gboolean is_downloaded = FALSE;
    for (int i = 0; !is_downloaded && i < product->part_count; i++)
        is_downloaded =
            is_local(&product->parts[i]) && nadir_location_is_file(product->parts[i].asset->href);
    if (!is_downloaded)
        return;
    g_autoptr(GString) keys = g_string_new(NULL);
    int kept = 0;
    for (int i = 0; i < product->part_count; i++) {
        if (is_local(&product->parts[i]))
            product->parts[kept++] = product->parts[i];
        else
            g_string_append_printf(keys, "%s%s", keys->len > 0 ? ", " : "",
                                   product->parts[i].asset->key);
    }
    product->part_count = kept;
    if (keys->len > 0)
        product->left_out = nadir_arena_string(arena, keys->str);
}

static gboolean check_links(const NadirItem *item, const NadirItemProduct *product, GError **error)
{
    if (product->part_count == 0)
        return nadir_fail(error, NADIR_ERROR_FILE,
                          _("%s: None of its assets is a GeoTIFF or a JPEG 2000 file."), item->id);
    for (int i = 0; i < product->part_count; i++) {
        const NadirAsset *asset = product->parts[i].asset;
        if (asset->bucket != NULL) {
            g_autofree char *bucket = g_strconcat("s3://", asset->bucket, NULL);
            return nadir_http_fail_login(item->id, bucket, error);
        }
        if (asset->href == NULL)
            return nadir_fail(error, NADIR_ERROR_FILE,
                              _("%s: The link to its asset “%s” is not followed. Only HTTP and "
                                "HTTPS are."),
                              item->id, asset->key);
    }
    return TRUE;
}

/* Of one day's copies of a scene, a series prefers the later baseline and then the later
 * processing. */
static const char *describe_version(NadirArena *arena, const NadirItem *item)
{
    const double max_baseline = 99;
    int hundredths = (int)round(100 * fmin(fmax(item->baseline, 0), max_baseline));
    return nadir_arena_printf(arena, "%02d.%02d %s", hundredths / 100, hundredths % 100,
                              item->processing_time != NULL ? item->processing_time : "");
}

static NadirAcquisition describe_acquisition(NadirArena *arena, const NadirItem *item)
{
    NadirAcquisition acquisition = nadir_acquisition_unknown();
    acquisition.date = item->date;
    acquisition.time = item->spans_dates ? NULL : item->time;
    acquisition.version = describe_version(arena, item);
    acquisition.sun_elevation = item->sun_elevation;
    acquisition.sun_azimuth = item->sun_azimuth;
    acquisition.earth_sun_distance = nadir_sun_distance_on(item->date);
    acquisition.evidence = NADIR_EVIDENCE_PRODUCT;
    return acquisition;
}

NadirItemProduct *nadir_item_describe(NadirArena *arena, const NadirItem *item, GError **error)
{
    NadirItemProduct *product = nadir_arena_alloc(arena, NadirItemProduct, 1);
    *product =
        (NadirItemProduct){.format = "stac",
                           .acquisition = describe_acquisition(arena, item),
                           .parts = nadir_arena_alloc(arena, NadirItemPart, item->asset_count),
                           .is_dem = nadir_collection_is_dem(item->collection)};
    Description description = {.arena = arena, .item = item, .product = product};
    recognise(&description);
    add_parts(&description);
    keep_downloaded_parts(arena, product);
    return check_links(item, product, error) ? product : NULL;
}
