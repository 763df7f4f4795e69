#include "source/vector/vector-file.h"

#include "base/number.h"
#include "raster/transformer.h"
#include "source/input-path.h"
#include "source/location.h"
#include "source/vector/geometry.h"

static const char *const drivers[] = {"GeoJSON",  "GeoJSONSeq", "ESRI Shapefile", "GPKG",
                                      "LIBKML",   "KML",        "FlatGeobuf",     "ESRIJSON",
                                      "TopoJSON", NULL};

static gboolean begins_like_geojson(const char *path)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirLocation *file = nadir_location_open(arena, path, NULL);
    char start[4096] = "";
    return file != NULL &&
           nadir_location_read(file, 0, start, MIN((size_t)file->size, sizeof start - 1), NULL) &&
           g_regex_match_simple(
               "\"type\"\\s*:\\s*\"(Feature(Collection)?|(Multi)?(Polygon|Point))\"", start,
               G_REGEX_RAW, 0);
}

/* The shapefiles in a zip file, as GDAL names them. */
static GPtrArray *list_zipped(const char *path)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *root = g_strdup_printf("/vsizip/{%s}", path);
    char **names = gdal.VSIReadDirRecursive(root);
    for (char **name = names; name != NULL && *name != NULL; name++)
        if (nadir_path_has_extension(*name, "shp") && strstr(*name, "__MACOSX") == NULL)
            g_ptr_array_add(found, g_strconcat(root, "/", *name, NULL));
    gdal.CSLDestroy(names);
    return found;
}

static gboolean zip_holds_shapefile(const char *path)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirLocation *file = nadir_location_open(arena, path, NULL);
    size_t size = file != NULL ? MIN(file->size, 1 << 16) : 0;
    char *directory = nadir_arena_alloc(arena, char, size + 1);
    return file != NULL &&
           nadir_location_read(file, file->size - (gint64)size, directory, size, NULL) &&
           (memmem(directory, size, ".shx", 4) != NULL ||
            memmem(directory, size, ".SHX", 4) != NULL);
}

static gboolean package_holds_raster(const char *path)
{
    g_autoptr(NadirDataset) dataset =
        nadir_gdal_load(NULL) ? gdal.GDALOpenEx(path, GDAL_OF_RASTER, drivers, NULL, NULL) : NULL;
    return dataset != NULL;
}

gboolean nadir_vector_is_at(const char *path)
{
    g_autofree char *file = nadir_location_file(path, NULL);
    return nadir_path_has_extension(file, "geojson|geojsonl|shp|shx|dbf|kml|kmz|fgb") ||
           (nadir_path_has_extension(file, "gpkg") && !package_holds_raster(file)) ||
           (nadir_path_has_extension(file, "json") && begins_like_geojson(file)) ||
           (nadir_path_has_extension(file, "zip") && zip_holds_shapefile(file));
}

static gboolean check_geometry(NadirGeometry *geometry, GError **error)
{
    nadir_gdal_take_complaint();
    if (gdal.OGR_G_IsValid(geometry))
        return TRUE;
    g_autofree char *cause = g_utf8_make_valid(nadir_gdal_take_complaint(), -1);
    return nadir_fail(error, NADIR_ERROR_FILE, _("The polygon is invalid (%s)."),
                      g_strstrip(cause));
}

gboolean nadir_feature_check(const NadirFeature *feature, GError **error)
{
    for (int i = 0; i < feature->vertex_count; i++)
        if (!isfinite(feature->vertices[i].x + feature->vertices[i].y))
            return nadir_fail(error, NADIR_ERROR_FILE, _("One of its positions is not a number."));
    if (feature->ring_count == 0)
        return TRUE;
    g_autoptr(NadirGeometry) geometry =
        nadir_gdal_load(error) ? nadir_feature_to_geometry(feature) : NULL;
    return geometry != NULL && check_geometry(geometry, error);
}

typedef struct {
    const char *path;
    NadirFeatures *features;
    gint64 vertex_count;
} Reading;

static char *read_value(OGRFeatureH row, OGRFeatureDefnH kind, const char *field)
{
    for (int i = 0; i < gdal.OGR_FD_GetFieldCount(kind); i++) {
        OGRFieldDefnH column = gdal.OGR_FD_GetFieldDefn(kind, i);
        g_autofree char *name = g_utf8_make_valid(gdal.OGR_Fld_GetNameRef(column), -1);
        if (!g_str_equal(name, field) || !gdal.OGR_F_IsFieldSetAndNotNull(row, i))
            continue;
        const char *text = gdal.OGR_F_GetFieldAsString(row, i);
        if (gdal.OGR_Fld_GetType(column) == OFTReal)
            return g_strdup(nadir_number_text(nadir_number_parse(text)).text);
        return g_strstrip(g_utf8_make_valid(text, -1));
    }
    return g_strdup("");
}

static gboolean read_feature(Reading *reading, OGRFeatureH row, OGRFeatureDefnH kind,
                             GError **error)
{
    NadirFeatures *features = reading->features;
    g_auto(GStrv) values = g_new0(char *, g_strv_length(features->fields) + 1);
    for (int i = 0; features->fields[i] != NULL; i++)
        values[i] = read_value(row, kind, features->fields[i]);
    NadirFeature *feature = nadir_feature_from_geometry(gdal.OGR_F_GetGeometryRef(row), values);
    g_ptr_array_add(features->items, feature);
    reading->vertex_count += feature->vertex_count;
    if (features->items->len > NADIR_MAX_FEATURES || reading->vertex_count > NADIR_MAX_VERTICES)
        return nadir_fail_file(error, reading->path,
                               _("It has more than the limit of %d features or %d vertices."),
                               NADIR_MAX_FEATURES, NADIR_MAX_VERTICES);

    gboolean is_in_degrees = g_strcmp0(features->crs, NADIR_DEGREES) == 0;
    for (int i = 0; is_in_degrees && i < feature->vertex_count; i++)
        if (fabs(feature->vertices[i].y) > 90.001 || fabs(feature->vertices[i].x) > 360.001)
            return nadir_fail_file(error, reading->path,
                                   _("It names no other coordinate system than degrees, but %s, %s "
                                     "is no longitude and latitude."),
                                   nadir_number_text(feature->vertices[i].x).text,
                                   nadir_number_text(feature->vertices[i].y).text);
    g_autoptr(GError) cause = NULL;
    return nadir_feature_check(feature, &cause) ||
           nadir_fail_file(error, reading->path, _("Feature %u: %s"), features->items->len,
                           cause->message);
}

static NadirFeatures *begin_set(OGRLayerH layer)
{
    OGRFeatureDefnH kind = gdal.OGR_L_GetLayerDefn(layer);
    g_auto(GStrv) fields = g_new0(char *, gdal.OGR_FD_GetFieldCount(kind) + 1);
    for (int i = 0; i < gdal.OGR_FD_GetFieldCount(kind); i++)
        fields[i] =
            g_utf8_make_valid(gdal.OGR_Fld_GetNameRef(gdal.OGR_FD_GetFieldDefn(kind, i)), -1);
    NadirSystem *system = gdal.OGR_L_GetSpatialRef(layer);
    g_autofree char *definition = system != NULL ? nadir_system_define(system) : NULL;
    /* A GeoPackage has placeholders for no system. */
    gboolean is_known = definition != NULL && strcasestr(definition, "[\"Undefined ") == NULL;
    return nadir_features_new(is_known ? definition : NULL, (const char *const *)fields);
}

static gboolean read_layer(Reading *reading, OGRLayerH layer, GError **error)
{
    if (reading->features == NULL)
        reading->features = begin_set(layer);
    gboolean done = TRUE;
    nadir_gdal_take_complaint();
    for (OGRFeatureH row; done && (row = gdal.OGR_L_GetNextFeature(layer)) != NULL;) {
        done = !nadir_gdal_has_failed()
                   ? read_feature(reading, row, gdal.OGR_L_GetLayerDefn(layer), error)
                   : nadir_gdal_fail(reading->path, _("It is damaged"), error);
        gdal.OGR_F_Destroy(row);
    }
    return done &&
           (!nadir_gdal_has_failed() || nadir_gdal_fail(reading->path, _("It is damaged"), error));
}

/* The folders of a KML file are one set. */
static gboolean read_layers(Reading *reading, const GPtrArray *datasets, const char *wanted,
                            GError **error)
{
    g_autoptr(GPtrArray) layers = g_ptr_array_new();
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < datasets->len; i++) {
        for (int j = 0; j < gdal.GDALDatasetGetLayerCount(datasets->pdata[i]); j++) {
            OGRLayerH layer = gdal.GDALDatasetGetLayer(datasets->pdata[i], j);
            if (gdal.OGR_L_GetGeomType(layer) == wkbNone)
                continue;
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                                   gdal.OGR_L_GetName(layer));
            if (wanted == NULL || g_str_equal(wanted, gdal.OGR_L_GetName(layer)))
                g_ptr_array_add(layers, layer);
        }
    }
    g_autofree char *list = g_utf8_make_valid(names->str, -1);
    if ((layers->len > 1 && !nadir_path_has_extension(reading->path, "kml|kmz")) ||
        (layers->len == 0 && names->len > 0))
        return nadir_fail_file(error, reading->path,
                               _("It has the layers %s. Name one after a colon, as in FILE:LAYER."),
                               list);
    for (guint i = 0; i < layers->len; i++)
        if (!read_layer(reading, layers->pdata[i], error))
            return FALSE;
    return reading->vertex_count > 0 ||
           nadir_fail_file(error, reading->path,
                           _("It holds no polygons and no points. Lines cannot be used."));
}

NadirFeatures *nadir_features_load(const char *location, GError **error)
{
    const char *layer;
    g_autofree char *path = nadir_location_file(location, &layer);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    if (nadir_location_open(arena, path, error) == NULL || !nadir_gdal_load(error))
        return NULL;
    g_autoptr(GPtrArray) names = nadir_path_has_extension(path, "zip")
                                     ? list_zipped(path)
                                     : g_ptr_array_new_with_free_func(g_free);
    if (names->len == 0)
        g_ptr_array_add(names, g_strdup(path));
    g_autoptr(GPtrArray) datasets = g_ptr_array_new_with_free_func(nadir_dataset_close);
    for (guint i = 0; i < MIN(names->len, 32); i++) {
        NadirDataset *dataset =
            gdal.GDALOpenEx(names->pdata[i], GDAL_OF_VECTOR, drivers, NULL, NULL);
        if (dataset == NULL) {
            nadir_gdal_fail(
                path, _("It cannot be read as GeoJSON, a shapefile, a GeoPackage or KML"), error);
            return NULL;
        }
        g_ptr_array_add(datasets, dataset);
    }
    Reading reading = {path};
    gboolean done = read_layers(&reading, datasets, layer, error);
    g_autoptr(NadirFeatures) features = reading.features;
    if (!done || features == NULL)
        return NULL;
    features->path = g_canonicalize_filename(location, NULL);
    return g_steal_pointer(&features);
}
