#include "source/formats/corrections.h"

#include "source/formats/projection.h"
#include "source/formats/validity.h"

enum {
    UTM_NORTH = 32600, /* plus the zone */
    UTM_SOUTH = 32700,
    MODIS_DIVISOR = 10000,
};

static const char *file_item(const NadirRaster *raster, const char *name)
{
    return nadir_gdal_metadata_text(raster->metadata, NADIR_WHOLE_FILE, name);
}

static gboolean matches(const char *pattern, const char *text)
{
    return text != NULL && g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static void drop_impossible_degrees(NadirScene *scene, NadirRaster *raster)
{
    if (!nadir_grid_has_impossible_degrees(&raster->image->grid))
        return;
    raster->image->grid.projection = NULL;
    nadir_scene_note(scene,
                     _("%s claims to be in degrees, but its positions are no longitudes and "
                       "latitudes. “describe --crs” gives its true system."),
                     raster->title);
}

/* South of the equator, HLS counts negative northings in the northern zone, but repeats the code of
 * Sentinel-2's southern one. There such northings would lie beyond the pole. */
static void correct_hemisphere(NadirScene *scene, NadirRaster *raster)
{
    NadirGrid *grid = &raster->image->grid;
    const char *crs = nadir_grid_crs(grid);
    if (!grid->has_transform || crs == NULL || !g_str_has_prefix(crs, "EPSG:"))
        return;
    int zone = (int)g_ascii_strtoll(crs + strlen("EPSG:"), NULL, 10) - UTM_SOUTH;
    double centre[2];
    nadir_grid_to_map(grid, grid->width / 2.0, grid->height / 2.0, centre);
    if (zone < 1 || zone > 60 || centre[1] >= 0)
        return;
    grid->projection = nadir_projection_from_common_code(scene->arena, UTM_NORTH + zone);
    if (file_item(raster, "HORIZONTAL_CS_CODE") == NULL)
        nadir_scene_note(
            scene,
            _("%s claims a southern UTM zone, but its northings are negative, so it is placed in "
              "the northern zone. “describe --crs” gives another system."),
            raster->title);
}

static gboolean is_modis_product(const NadirRaster *raster, const char *pattern)
{
    g_autofree char *name = g_path_get_basename(raster->path);
    return matches(pattern, file_item(raster, "SHORTNAME")) || matches(pattern, name);
}

static gboolean has_scale_above_one(const NadirImage *image)
{
    for (int i = 0; i < image->band_count; i++)
        if (image->bands[i].calibration.product.gain > 1)
            return TRUE;
    return FALSE;
}

/* The scale_factor is a divisor in all layers of MODIS's vegetation indices, and in the
 * reflectances of MOD09. Its other products give a factor. */
static void invert_modis_divisors(NadirRaster *raster)
{
    if (!has_scale_above_one(raster->image))
        return;
    gboolean is_index = is_modis_product(raster, "^M[OY]D13");
    gboolean is_reflectance = is_modis_product(raster, "^M[OY]D09");
    for (int i = 0; i < raster->image->band_count; i++) {
        NadirScale *scale = &raster->image->bands[i].calibration.product;
        if ((is_index && scale->gain > 1) || (is_reflectance && scale->gain == MODIS_DIVISOR))
            scale->gain = 1 / scale->gain;
    }
}

/* Copernicus Browser can add its dataMask to a raw band, and does not mark it as alpha. */
static void apply_data_mask(NadirArena *arena, NadirRaster *raster)
{
    NadirImage *image = raster->image;
    if (image->band_count != 2 || !matches("\\(Raw\\)", raster->title) ||
        file_item(raster, "NADIR_RECIPE") != NULL)
        return;
    image->signals[0] = nadir_signal_stored(image->signals[0]);
    nadir_image_mask_band(arena, image, 0, nadir_signal_stored(image->signals[1]));
    image->band_count = 1;
}

static void apply_alpha(NadirArena *arena, NadirRaster *raster)
{
    int last = raster->image->band_count - 1;
    if (g_strcmp0(nadir_gdal_metadata_text(raster->metadata, last, "@colorinterp"), "Alpha") == 0)
        nadir_image_apply_alpha(arena, raster->image);
}

void nadir_raster_correct(NadirScene *scene, NadirRaster *raster)
{
    drop_impossible_degrees(scene, raster);
    correct_hemisphere(scene, raster);
    invert_modis_divisors(raster);
    apply_data_mask(scene->arena, raster);
    apply_alpha(scene->arena, raster);
}
