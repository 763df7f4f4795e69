#include "source/formats/gdal-raster.h"

#include "raster/transformer.h"
#include "source/formats/gdal-files.h"
#include "source/formats/gdal-pixels.h"
#include "source/formats/georeference.h"
#include "source/formats/netcdf.h"
#include "source/formats/validity.h"
#include "source/formats/variables.h"

/* Some vector drivers write an index beside a file when they open it, so theirs are not opened. */
static gboolean holds_features(const char *path, GDALDriverH driver)
{
    if (gdal.GDALGetMetadataItem(driver, GDAL_DCAP_RASTER, NULL) == NULL)
        return TRUE;
    const char *const only[] = {gdal.GDALGetDescription(driver), NULL};
    g_autoptr(NadirDataset) features = gdal.GDALOpenEx(path, GDAL_OF_VECTOR, only, NULL, NULL);
    return features != NULL;
}

/* In words, from its name and its first bytes. */
static char *describe_content(const char *path)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirLocation *file = nadir_location_open(arena, path, NULL);
    guchar start[4096];
    size_t size = file != NULL ? MIN((size_t)file->size, sizeof start) : 0;
    if (file != NULL && !nadir_location_read(file, 0, start, size, NULL))
        size = 0;
    g_autofree char *type = g_content_type_guess(path, start, size, NULL);
    return g_content_type_get_description(type);
}

/* Says what the file is instead. */
static gboolean fail_unreadable(const char *path, GError **error)
{
    g_autofree char *complaint = g_utf8_make_valid(nadir_gdal_take_complaint(), -1);
    GDALDriverH driver =
        gdal.GDALIdentifyDriverEx(path, GDAL_OF_RASTER | GDAL_OF_VECTOR, NULL, NULL);
    if (driver != NULL && holds_features(path, driver))
        return nadir_fail_file(error, path,
                               _("This is a vector file (%s), not a scene. Its polygons serve "
                                 "steps such as clip and zonal."),
                               gdal.GDALGetDescription(driver));
    if (driver != NULL)
        return nadir_fail_file(error, path, _("It seems to be %s, but cannot be read (%s)."),
                               gdal.GDALGetDescription(driver), complaint);
    g_autofree char *kind = describe_content(path);
    return nadir_fail_file(error, path,
                           _("This is not a TIFF or any other raster that GDAL reads. Its kind is "
                             "“%s”. An ENVI cube needs its .hdr file."),
                           kind);
}

static NadirDataset *open_named(const char *name, const char *path, GError **error)
{
    NadirDataset *dataset =
        gdal.GDALOpenEx(name, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, NULL, NULL, NULL);
    if (dataset == NULL)
        fail_unreadable(path, error);
    return dataset;
}

/* A netCDF file of one variable lists none. */
static gboolean is_wanted_itself(NadirDataset *dataset, const char *variable)
{
    if (gdal.GDALGetRasterCount(dataset) == 0)
        return FALSE;
    if (variable == NULL)
        return TRUE;
    GDALRasterBandH first = gdal.GDALGetRasterBand(dataset, 1);
    return g_strcmp0(gdal.GDALGetMetadataItem(first, "NETCDF_VARNAME", NULL), variable) == 0;
}

/* Sets `name` to GDAL's name for the dataset that it returns. */
static NadirDataset *open_variable(NadirArena *arena, const NadirRaster *raster, const char **name,
                                   GError **error)
{
    const char *gdal_path = nadir_gdal_path(arena, raster->path);
    g_autoptr(NadirDataset) whole = open_named(gdal_path, raster->path, error);
    if (whole == NULL)
        return NULL;
    if (is_wanted_itself(whole, raster->variable)) {
        *name = gdal_path;
        return g_steal_pointer(&whole);
    }
    const NadirVariable *variable = nadir_variables_find(
        nadir_variables_of(arena, whole, gdal_path), raster->path, raster->variable, error);
    if (variable == NULL)
        return NULL;
    *name = variable->dataset;
    return open_named(*name, raster->path, error);
}

static gboolean check_size(NadirDataset *dataset, const char *path, GError **error)
{
    int count = gdal.GDALGetRasterCount(dataset);
    if (count == 0)
        return nadir_fail_file(error, path, _("It holds no raster."));
    if (count > NADIR_MAX_BANDS)
        return nadir_fail_file(error, path, _("It has more than the limit of %d bands."),
                               NADIR_MAX_BANDS);
    return MAX(gdal.GDALGetRasterXSize(dataset), gdal.GDALGetRasterYSize(dataset)) <=
               NADIR_MAX_SIDE ||
           nadir_fail_file(error, path, _("It has more than the limit of %d pixels a side."),
                           NADIR_MAX_SIDE);
}

/* HLS names its datum only in an item, and netCDF's degrees often have none. */
static NadirGrid read_position(NadirArena *arena, NadirDataset *dataset)
{
    NadirGrid grid = {0};
    nadir_georeference_take(arena, dataset, &grid);
    const char *code = gdal.GDALGetMetadataItem(dataset, "HORIZONTAL_CS_CODE", NULL);
    const char *crs = nadir_grid_crs(&grid);
    if (!g_str_equal(gdal.GDALGetDescription(gdal.GDALGetDatasetDriver(dataset)), "HDF4Image") ||
        (crs != NULL && g_str_has_prefix(crs, "EPSG:")))
        code = NULL;
    if (crs == NULL && fabs(grid.transform[0]) <= 361 && fabs(grid.transform[3]) <= 100) {
        code = gdal.GDALGetMetadataItem(dataset, "SRS", "GEOLOCATION");
        if (code == NULL && nadir_netcdf_is_in_degrees(dataset))
            code = NADIR_DEGREES;
    }
    const NadirProjection *named =
        code != NULL && grid.has_transform ? nadir_projection_from_text(arena, code) : NULL;
    if (named != NULL)
        grid.projection = named;
    return grid;
}

static void name_by_variable(NadirArena *arena, NadirRaster *raster)
{
    NadirImage *image = raster->image;
    for (int i = 0; i < image->band_count; i++) {
        NadirBand *band = &image->bands[i];
        const char *variable =
            raster->variable != NULL
                ? raster->title
                : nadir_gdal_metadata_text(raster->metadata, i, "NETCDF_VARNAME");

        if (variable == NULL)
            continue;
        band->name =
            image->band_count == 1 ? variable : nadir_arena_printf(arena, "%s_%d", variable, i + 1);
        if (band->role == NADIR_ROLE_NONE)
            band->role = nadir_role_from_name(band->alias != NULL ? band->alias : band->name);
        raster->has_names = TRUE;
    }
}

static void apply_masks(NadirScene *scene, NadirDatasetPool *pool, NadirDataset *dataset,
                        NadirImage *image)
{
    NadirSignal mask = {0};
    for (int i = 0; i < image->band_count; i++) {
        int flags = gdal.GDALGetMaskFlags(gdal.GDALGetRasterBand(dataset, i + 1));
        if (flags == GMF_ALL_VALID || flags == GMF_NODATA)
            continue;
        if (flags & GMF_ALPHA)
            mask = image->signals[image->band_count - 1];
        else if (mask.node == NULL || !(flags & GMF_PER_DATASET))
            mask = nadir_gdal_mask_signal(scene, pool, dataset, i);
        if (mask.node != NULL)
            nadir_image_mask_band(scene->arena, image, i, mask);
    }
}

gboolean nadir_gdal_raster_open(NadirScene *scene, NadirRaster *raster, GError **error)
{
    NadirArena *arena = scene->arena;
    const char *name;
    if (nadir_location_open(arena, raster->path, error) == NULL || !nadir_gdal_load(error))
        return FALSE;
    g_autoptr(NadirDataset) dataset = open_variable(arena, raster, &name, error);
    if (dataset == NULL || !check_size(dataset, raster->path, error))
        return FALSE;
    NadirDatasetPool *pool =
        nadir_dataset_pool_new(scene, raster->path, name, dataset, GDAL_OF_RASTER, error);
    if (pool == NULL)
        return FALSE;
    const NadirSignal *signals = nadir_gdal_signals(scene, pool, dataset, raster->path, error);
    if (signals == NULL)
        return FALSE;

    raster->format = nadir_arena_keep(
        arena, g_ascii_strdown(gdal.GDALGetDescription(gdal.GDALGetDatasetDriver(dataset)), -1),
        g_free);
    nadir_raster_begin(arena, raster, read_position(arena, dataset), signals,
                       gdal.GDALGetRasterCount(dataset));
    NadirImage *image = raster->image;
    for (int i = 0; i < image->band_count; i++)
        image->bands[i].nodata = image->bands[i].has_nodata ? nadir_gdal_nodata(dataset, i) : NAN;

    nadir_gdal_metadata_take(raster->metadata, dataset);
    nadir_gdal_metadata_apply(raster->metadata, image);
    nadir_netcdf_date_bands(arena, raster);
    nadir_netcdf_date_file(arena, raster, nadir_gdal_path(arena, raster->path));
    name_by_variable(arena, raster);
    apply_masks(scene, pool, dataset, image);
    return TRUE;
}
