#include "source/formats/netcdf.h"

#include "base/number.h"
#include "source/formats/cf-time.h"
#include "source/formats/gdal.h"

static const char *find_attribute(const NadirRaster *raster, const char *variable, const char *name)
{
    g_autofree char *key = g_strdup_printf("%s#%s", variable, name);
    return nadir_gdal_metadata_text(raster->metadata, NADIR_WHOLE_FILE, key);
}

/* A band's position along a dimension, as text, or NULL. */
static const char *find_coordinate(const NadirRaster *raster, int band, const char *dimension)
{
    g_autofree char *key = g_strconcat("NETCDF_DIM_", dimension, NULL);
    return nadir_gdal_metadata_text(raster->metadata, band, key);
}

static char *find_date(const NadirRaster *raster, int band, const char *dimension)
{
    return nadir_cf_time_to_date(nadir_number_parse(find_coordinate(raster, band, dimension)),
                                 find_attribute(raster, dimension, "units"),
                                 find_attribute(raster, dimension, "calendar"));
}

/* A time axis is known by its units, whatever its name. */
static const char *find_time_axis(const NadirRaster *raster, char **dimensions)
{
    for (char **dimension = dimensions; *dimension != NULL; dimension++) {
        g_autofree char *date = find_date(raster, 0, *dimension);
        if (date != NULL)
            return *dimension;
    }
    return NULL;
}

static gboolean varies_along(const NadirRaster *raster, const char *dimension)
{
    const char *first = find_coordinate(raster, 0, dimension);
    const char *last = find_coordinate(raster, raster->image->band_count - 1, dimension);
    return first != NULL && last != NULL && !g_str_equal(first, last);
}

/* What a band measures: its variable, and its level on any axis but time, as in "t_850". */
static const char *name_variable(NadirArena *arena, const NadirRaster *raster, int band,
                                 char **dimensions, const char *time_axis)
{
    const char *name = nadir_gdal_metadata_text(raster->metadata, band, "NETCDF_VARNAME");
    for (char **dimension = dimensions; name != NULL && *dimension != NULL; dimension++) {
        const char *level = find_coordinate(raster, band, *dimension);
        if (*dimension != time_axis && level != NULL && varies_along(raster, *dimension))
            name = nadir_arena_printf(arena, "%s_%s", name, level);
    }
    return name;
}

void nadir_netcdf_date_bands(NadirArena *arena, NadirRaster *raster)
{
    const char *list =
        nadir_gdal_metadata_text(raster->metadata, NADIR_WHOLE_FILE, "NETCDF_DIM_EXTRA");
    if (list == NULL)
        return;
    g_auto(GStrv) dimensions = g_strsplit_set(list, "{,}", -1);
    const char *time_axis = find_time_axis(raster, dimensions);
    if (time_axis == NULL)
        return;
    NadirImage *image = raster->image;
    gboolean has_one_date = TRUE;
    for (int i = 0; i < image->band_count; i++) {
        NadirAcquisition own = image->acquisition;
        own.date = nadir_arena_keep(arena, find_date(raster, i, time_axis), g_free);
        own.time = NULL;
        image->bands[i].acquisition = nadir_arena_copy(arena, &own, sizeof own);
        image->bands[i].alias = name_variable(arena, raster, i, dimensions, time_axis);
        has_one_date &= g_strcmp0(own.date, image->bands->acquisition->date) == 0;
    }
    if (!has_one_date)
        return;
    image->acquisition = *image->bands->acquisition;
    for (int i = 0; i < image->band_count; i++)
        image->bands[i].acquisition = NULL;
}

static char *read_calendar(GDALMDArrayH array)
{
    GDALAttributeH attribute = gdal.GDALMDArrayGetAttribute(array, "calendar");
    if (attribute == NULL)
        return NULL;
    char *calendar = g_strdup(gdal.GDALAttributeReadAsString(attribute));
    gdal.GDALAttributeRelease(attribute);
    return calendar;
}

/* NULL unless the variable of that name is one time. */
static char *read_scalar_date(GDALGroupH root, const char *name)
{
    g_autofree char *full_name = g_strconcat("/", name, NULL);
    GDALMDArrayH array = gdal.GDALGroupOpenMDArrayFromFullname(root, full_name, NULL);
    if (array == NULL)
        return NULL;
    GDALExtendedDataTypeH type = gdal.GDALExtendedDataTypeCreate(GDT_Float64);
    double value = NAN;
    if (gdal.GDALMDArrayGetDimensionCount(array) == 0)
        gdal.GDALMDArrayRead(array, NULL, NULL, NULL, NULL, type, &value, NULL, 0);
    g_autofree char *calendar = read_calendar(array);
    char *date = nadir_cf_time_to_date(value, gdal.GDALMDArrayGetUnit(array), calendar);
    gdal.GDALExtendedDataTypeRelease(type);
    gdal.GDALMDArrayRelease(array);
    return date;
}

static char *find_scalar_date(const NadirRaster *raster, const char *gdal_path)
{
    const char *list = nadir_gdal_metadata_text(raster->metadata, 0, "coordinates");
    if (list == NULL)
        return NULL;
    g_autoptr(NadirDataset) dataset = gdal.GDALOpenEx(
        gdal_path, GDAL_OF_MULTIDIM_RASTER, (const char *const[]){"netCDF", NULL}, NULL, NULL);
    GDALGroupH root = dataset != NULL ? gdal.GDALDatasetGetRootGroup(dataset) : NULL;
    if (root == NULL)
        return NULL;
    g_auto(GStrv) names = g_strsplit(list, " ", -1);
    char *date = NULL;
    for (char **name = names; date == NULL && *name != NULL; name++)
        date = read_scalar_date(root, *name);
    gdal.GDALGroupRelease(root);
    nadir_gdal_take_complaint();
    return date;
}

void nadir_netcdf_date_file(NadirArena *arena, NadirRaster *raster, const char *gdal_path)
{
    NadirImage *image = raster->image;
    if (nadir_image_acquisition(image, 0)->date != NULL)
        return;
    image->acquisition.date = nadir_arena_keep(arena, find_scalar_date(raster, gdal_path), g_free);
    const char *start = find_attribute(raster, "NC_GLOBAL", "time_coverage_start");
    if (image->acquisition.date == NULL && !isnan(nadir_date_to_days(start)))
        image->acquisition.date = nadir_arena_printf(arena, "%.10s", start);
}

gboolean nadir_netcdf_is_in_degrees(void *dataset)
{
    static const char pattern[] = "#units=degrees?_?e(ast)?$|^lon(gitude)?#units=degrees?$";
    for (char **item = gdal.GDALGetMetadata(dataset, NULL); item != NULL && *item != NULL; item++)
        if (strstr(*item, "#units=") != NULL &&
            g_regex_match_simple(pattern, *item, G_REGEX_CASELESS | G_REGEX_RAW, 0))
            return TRUE;
    return FALSE;
}
