#include "source/vector/vector-file.h"

#include "base/notes.h"
#include "base/number.h"
#include "raster/transformer.h"
#include "source/formats/library.h"
#include "source/input-path.h"
#include "source/location.h"
#include "source/vector/csv-features.h"
#include "source/vector/geometry.h"

enum {
    MAX_ZIPPED_SHAPEFILES = 32
};

static const char *const drivers[] = {"GeoJSON",  "GeoJSONSeq", "ESRI Shapefile", "GPKG",
                                      "LIBKML",   "KML",        "FlatGeobuf",     "ESRIJSON",
                                      "TopoJSON", NULL};

static gboolean begins_like_geojson(const char *path)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirLocation *file = nadir_location_open(arena, path, NULL);
    char start[4096] = "";
    if (file == NULL ||
        !nadir_location_read(file, 0, start, MIN((size_t)file->size, sizeof start - 1), NULL))
        return FALSE;
    return g_regex_match_simple(
        "\"type\"\\s*:\\s*\"(Feature(Collection)?|(Multi)?(Polygon|LineString|Point))\"", start,
        G_REGEX_RAW, 0);
}

/* A zip file ends with the list of its members. */
static gboolean zip_holds_shapefile(const char *path)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirLocation *file = nadir_location_open(arena, path, NULL);
    if (file == NULL)
        return FALSE;
    size_t size = MIN(file->size, 1 << 16);
    char *directory = nadir_arena_alloc(arena, char, size + 1);
    if (!nadir_location_read(file, file->size - (gint64)size, directory, size, NULL))
        return FALSE;
    return memmem(directory, size, ".shx", 4) != NULL || memmem(directory, size, ".SHX", 4) != NULL;
}

static gboolean geopackage_holds_raster(const char *path)
{
    if (!nadir_gdal_load(NULL))
        return FALSE;
    g_autoptr(NadirDataset) dataset = gdal.GDALOpenEx(path, GDAL_OF_RASTER, drivers, NULL, NULL);
    return dataset != NULL;
}

/* The table that `targets` writes has coordinates, but is meant as a library. */
static gboolean is_table_of_points(const char *path)
{
    g_autofree char *text = nadir_location_load_table(path, NULL);
    return text != NULL && nadir_csv_has_coordinates(text) && !nadir_library_is_of_targets(text);
}

gboolean nadir_vector_is_at(const char *path)
{
    g_autofree char *file = nadir_location_file(path, NULL);
    if (nadir_path_has_extension(file, NADIR_CSV_EXTENSIONS))
        return is_table_of_points(file);
    if (nadir_path_has_extension(file, "gpkg"))
        return !geopackage_holds_raster(file);
    if (nadir_path_has_extension(file, "json"))
        return begins_like_geojson(file);
    if (nadir_path_has_extension(file, "zip"))
        return zip_holds_shapefile(file);
    return nadir_path_has_extension(file, "geojson|geojsonl|shp|shx|dbf|kml|kmz|fgb");
}

static gboolean check_finite(const NadirFeature *feature, GError **error)
{
    for (int i = 0; i < feature->vertex_count; i++)
        if (!isfinite(feature->vertices[i].x + feature->vertices[i].y))
            return nadir_fail(error, NADIR_ERROR_FILE, _("One of its positions is not a number."));
    return TRUE;
}

gboolean nadir_feature_check(const NadirFeature *feature, GError **error)
{
    if (!check_finite(feature, error))
        return FALSE;
    if (!nadir_feature_is_polygon(feature))
        return TRUE;
    if (!nadir_gdal_load(error))
        return FALSE;
    g_autoptr(NadirGeometry) geometry = nadir_feature_to_geometry(feature);
    if (gdal.OGR_G_IsValid(geometry))
        return TRUE;
    g_autofree char *cause = g_utf8_make_valid(nadir_gdal_take_complaint(), -1);
    return nadir_fail(error, NADIR_ERROR_FILE, _("The polygon is invalid (%s)."),
                      g_strstrip(cause));
}

typedef struct {
    const char *path;
    NadirFeatures *features; /* NULL before the first layer */
    gint64 vertex_count;
} Reader;

static gboolean check_degrees(const Reader *reader, const NadirFeature *feature, GError **error)
{
    if (g_strcmp0(reader->features->crs, NADIR_DEGREES) != 0)
        return TRUE;
    for (int i = 0; i < feature->vertex_count; i++) {
        NadirPosition vertex = feature->vertices[i];
        if (fabs(vertex.y) > 90.001 || fabs(vertex.x) > 540)
            return nadir_fail_file(error, reader->path,
                                   _("It names no other coordinate system than degrees, but %s, %s "
                                     "is no longitude and latitude."),
                                   nadir_number_text(vertex.x).text,
                                   nadir_number_text(vertex.y).text);
    }
    return TRUE;
}

/* Text is still in the file's encoding. */
static char *read_value(OGRFeatureH row, OGRFeatureDefnH schema, int index)
{
    if (index < 0 || !gdal.OGR_F_IsFieldSetAndNotNull(row, index))
        return g_strdup("");
    const char *text = gdal.OGR_F_GetFieldAsString(row, index);
    OGRFieldDefnH field = gdal.OGR_FD_GetFieldDefn(schema, index);
    if (gdal.OGR_Fld_GetType(field) != OFTReal)
        return g_strstrip(g_strdup(text));
    /* As a double, a float such as 0.1 would gain digits. */
    if (gdal.OGR_Fld_GetSubType(field) == OFSTFloat32)
        return g_strdup(nadir_number_text(nadir_number_parse(text)).text);
    return g_strdup(nadir_number_text(gdal.OGR_F_GetFieldAsDouble(row, index)).text);
}

static gboolean check_limits(const Reader *reader, GError **error)
{
    if (reader->features->items->len <= NADIR_MAX_FEATURES &&
        reader->vertex_count <= NADIR_MAX_VERTICES)
        return TRUE;
    return nadir_fail_file(error, reader->path,
                           _("It has more than the limit of %d features or %d vertices."),
                           NADIR_MAX_FEATURES, NADIR_MAX_VERTICES);
}

static gboolean check_feature(Reader *reader, guint index, GError **error)
{
    const NadirFeature *feature = nadir_features_at(reader->features, index);
    reader->vertex_count += feature->vertex_count;
    if (!check_limits(reader, error) || !check_degrees(reader, feature, error))
        return FALSE;
    g_autoptr(GError) cause = NULL;
    if (check_finite(feature, &cause))
        return TRUE;
    return nadir_fail_file(error, reader->path, _("Feature %u: %s"), index + 1, cause->message);
}

/* `indices` says where each field of the set is in the layer's schema. */
static NadirFeature *read_feature(OGRFeatureH row, OGRFeatureDefnH schema, const GArray *indices)
{
    g_auto(GStrv) values = g_new0(char *, indices->len + 1);
    for (guint i = 0; i < indices->len; i++)
        values[i] = read_value(row, schema, g_array_index(indices, int, i));
    return nadir_feature_from_geometry(gdal.OGR_F_GetGeometryRef(row), values);
}

/* Returns a definition, or NULL. A GeoPackage has placeholders for no system. */
static char *read_crs(OGRLayerH layer)
{
    NadirSystem *system = gdal.OGR_L_GetSpatialRef(layer);
    if (system == NULL)
        return NULL;
    g_autofree char *definition = nadir_system_define(system);
    if (strcasestr(definition, "[\"Undefined ") != NULL)
        return NULL;
    return g_steal_pointer(&definition);
}

static const char *field_name(OGRFeatureDefnH schema, int index)
{
    return gdal.OGR_Fld_GetNameRef(gdal.OGR_FD_GetFieldDefn(schema, index));
}

static NadirFeatures *new_empty_set(OGRLayerH layer)
{
    OGRFeatureDefnH schema = gdal.OGR_L_GetLayerDefn(layer);
    const int count = gdal.OGR_FD_GetFieldCount(schema);
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (int i = 0; i < count; i++)
        names[i] = field_name(schema, i);
    g_autofree char *crs = read_crs(layer);
    NadirFeatures *features = nadir_features_new(crs, names);
    for (int i = 0; i < count; i++)
        features->field_types[i] = nadir_field_type_from_ogr(gdal.OGR_FD_GetFieldDefn(schema, i));
    return features;
}

/* The folders of a KML file may differ in their fields. One that the schema lacks gets -1. */
static GArray *find_fields(char *const *names, OGRFeatureDefnH schema)
{
    GArray *indices = g_array_new(FALSE, FALSE, sizeof(int));
    for (char *const *name = names; *name != NULL; name++) {
        int index = gdal.OGR_FD_GetFieldCount(schema) - 1;
        while (index >= 0 && !g_str_equal(field_name(schema, index), *name))
            index--;
        g_array_append_val(indices, index);
    }
    return indices;
}

static gboolean read_layer(Reader *reader, OGRLayerH layer, GError **error)
{
    if (reader->features == NULL)
        reader->features = new_empty_set(layer);
    OGRFeatureDefnH schema = gdal.OGR_L_GetLayerDefn(layer);
    GPtrArray *items = reader->features->items;
    g_autoptr(GArray) indices = find_fields(reader->features->fields, schema);
    nadir_gdal_take_complaint();
    for (;;) {
        g_autoptr(NadirOgrFeature) row = gdal.OGR_L_GetNextFeature(layer);
        if (nadir_gdal_has_failed())
            return nadir_gdal_fail(reader->path, _("It is damaged"), error);
        if (row == NULL)
            return TRUE;
        g_ptr_array_add(items, read_feature(row, schema, indices));
        if (!check_feature(reader, items->len - 1, error))
            return FALSE;
    }
}

/* The layer that is called `wanted`, or without a name the only one. The folders of a KML file are
 * all taken. */
static GPtrArray *choose_layers(const char *path, const GPtrArray *datasets, const char *wanted,
                                GError **error)
{
    g_autoptr(GPtrArray) layers = g_ptr_array_new();
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < datasets->len; i++) {
        for (int j = 0; j < gdal.GDALDatasetGetLayerCount(datasets->pdata[i]); j++) {
            OGRLayerH layer = gdal.GDALDatasetGetLayer(datasets->pdata[i], j);
            if (gdal.OGR_L_GetGeomType(layer) == wkbNone)
                continue;
            const char *name = gdal.OGR_L_GetName(layer);
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", name);
            if (wanted == NULL || g_str_equal(wanted, name))
                g_ptr_array_add(layers, layer);
        }
    }
    gboolean is_ambiguous = layers->len > 1 && !nadir_path_has_extension(path, "kml|kmz");
    gboolean is_unknown = layers->len == 0 && names->len > 0;
    if (!is_ambiguous && !is_unknown)
        return g_steal_pointer(&layers);
    g_autofree char *list = g_utf8_make_valid(names->str, -1);
    nadir_set_file_error(
        error, path, _("It has the layers %s. Name one after a colon, as in FILE:LAYER."), list);
    return NULL;
}

/* Appends the shapefiles in a zip file, as GDAL names them. */
static void list_zipped_shapefiles(const char *path, GPtrArray *found)
{
    g_autofree char *root = g_strdup_printf("/vsizip/{%s}", path);
    char **names = gdal.VSIReadDirRecursive(root);
    for (char **name = names; name != NULL && *name != NULL; name++)
        if (nadir_path_has_extension(*name, "shp") && strstr(*name, "__MACOSX") == NULL)
            g_ptr_array_add(found, g_strconcat(root, "/", *name, NULL));
    gdal.CSLDestroy(names);
}

static GPtrArray *open_datasets(const char *path, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    if (nadir_location_open(arena, path, error) == NULL || !nadir_gdal_load(error))
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (nadir_path_has_extension(path, "zip"))
        list_zipped_shapefiles(path, names);
    if (names->len == 0)
        g_ptr_array_add(names, g_strdup(path));
    g_autoptr(GPtrArray) datasets = g_ptr_array_new_with_free_func(nadir_dataset_close);
    for (guint i = 0; i < MIN(names->len, MAX_ZIPPED_SHAPEFILES); i++) {
        NadirDataset *dataset =
            gdal.GDALOpenEx(names->pdata[i], GDAL_OF_VECTOR, drivers, NULL, NULL);
        if (dataset == NULL) {
            nadir_gdal_fail(
                path, _("It cannot be read as GeoJSON, a shapefile, a GeoPackage or KML"), error);
            return NULL;
        }
        g_ptr_array_add(datasets, dataset);
    }
    return g_steal_pointer(&datasets);
}

/* Latin-1 has a character for each byte, so texts that differ stay different. Gives the number of
 * texts that were not UTF-8. */
static int decode_as_latin1(char **texts)
{
    int count = 0;
    for (char **text = texts; *text != NULL; text++) {
        if (g_utf8_validate(*text, -1, NULL))
            continue;
        g_autofree char *bytes = *text;
        *text = g_convert(bytes, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
        count++;
    }
    return count;
}

/* GDAL leaves text as it is if the file does not name its encoding. */
static void decode_attributes(NadirFeatures *features)
{
    int count = decode_as_latin1(features->fields);
    for (guint i = 0; i < features->items->len; i++)
        count += decode_as_latin1(nadir_features_at(features, i)->values);
    if (count > 0)
        nadir_notes_add(
            features->notes,
            _("Its text is not UTF-8, and is read as Latin-1. If names look wrong, save it as "
              "UTF-8, or name a shapefile's encoding in its .cpg file."));
}

static gboolean read_with_gdal(Reader *reader, const char *layer_name, GError **error)
{
    g_autoptr(GPtrArray) datasets = open_datasets(reader->path, error);
    if (datasets == NULL)
        return FALSE;
    g_autoptr(GPtrArray) layers = choose_layers(reader->path, datasets, layer_name, error);
    if (layers == NULL)
        return FALSE;
    for (guint i = 0; i < layers->len; i++)
        if (!read_layer(reader, layers->pdata[i], error))
            return FALSE;
    if (reader->features != NULL)
        decode_attributes(reader->features);
    return TRUE;
}

static gboolean read_csv(Reader *reader, const char *crs, GError **error)
{
    reader->features = nadir_csv_load_features(reader->path, crs, error);
    if (reader->features == NULL)
        return FALSE;
    for (guint i = 0; i < reader->features->items->len; i++)
        if (!check_feature(reader, i, error))
            return FALSE;
    return TRUE;
}

static gboolean read_file(Reader *reader, const char *part, GError **error)
{
    gboolean is_read = nadir_path_has_extension(reader->path, NADIR_CSV_EXTENSIONS)
                           ? read_csv(reader, part, error)
                           : read_with_gdal(reader, part, error);
    if (!is_read)
        return FALSE;
    if (reader->vertex_count == 0)
        return nadir_fail_file(error, reader->path, _("It holds no polygons, lines or points."));
    return TRUE;
}

NadirFeatures *nadir_features_load(const char *location, GError **error)
{
    const char *part;
    g_autofree char *path = nadir_location_file(location, &part);
    Reader reader = {.path = path};
    if (!read_file(&reader, part, error)) {
        g_clear_pointer(&reader.features, nadir_features_unref);
        return NULL;
    }
    reader.features->path = g_canonicalize_filename(location, NULL);
    return reader.features;
}
