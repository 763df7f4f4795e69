#include "export/vector-writer.h"

#include "base/notes.h"
#include "export/gdal-draft.h"
#include "export/shapefile-names.h"
#include "raster/features/densify.h"
#include "source/vector/geometry.h"

enum {
    MAX_SHAPEFILE_TEXT_BYTES = 254,

    /* GDAL's default of 24 and 15 rounds small numbers, and overflows from 10⁹ on. */
    SHAPEFILE_REAL_WIDTH = 40,
    SHAPEFILE_REAL_DECIMALS = 20,
};

typedef struct {
    const char *const *names;
    const NadirFieldType *types;
    int count;
    OGRwkbGeometryType geometry_type; /* wkbUnknown for a mixture */
} Schema;

typedef struct {
    const char *extensions, *driver;
    int max_fields; /* 0 for no limit */
    gboolean is_in_degrees;
    const char *layer_options[4];
    const char *companions[5]; /* the extensions of its other files */
    const char *obsolete[5];   /* of files that other programs keep beside it */
} Format;

static const Format formats[] = {
    {.extensions = "gpkg",
     .driver = "GPKG",
     .max_fields = 1998,
     .obsolete = {"gpkg-wal", "gpkg-shm", "gpkg-journal"}},
    {.extensions = "shp",
     .driver = "ESRI Shapefile",
     .max_fields = 255,
     .layer_options = {"ENCODING=UTF-8", "2GB_LIMIT=YES"},
     .companions = {"shx", "dbf", "prj", "cpg"},
     .obsolete = {"qix", "sbn", "sbx", "qpj"}},
    {.extensions = "geojson|json",
     .driver = "GeoJSON",
     .is_in_degrees = TRUE,
     .layer_options = {"RFC7946=YES", "COORDINATE_PRECISION=9"}},
    {.extensions = "kml", .driver = "KML", .is_in_degrees = TRUE},
};

struct NadirVectorWriter {
    const char *path;
    const Format *format;
    const NadirTransformer *to_degrees; /* if GDAL is to transform the features */
    gboolean lacks_crs;                 /* the format needs degrees, and there are none */
    GPtrArray *notes;

    NadirGdalDraft *draft;
    NadirDataset *dataset;
    OGRLayerH layer;
    OGRwkbGeometryType geometry_type;
    const char *const *field_names;
    int *field_indices;
    int field_count;
};

static const Format *find_format(const char *path)
{
    const Format *format = formats;
    while (!nadir_path_has_extension(path, format->extensions))
        format++;
    return format;
}

char **nadir_vector_list_files(const char *path)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_strv_builder_add(paths, path);
    for (const char *const *other = find_format(path)->companions; *other != NULL; other++) {
        g_autofree char *companion = nadir_path_with_extension(path, *other);
        g_strv_builder_add(paths, companion);
    }
    return g_strv_builder_end(paths);
}

gboolean nadir_vector_check_crs(const char *path, const char *crs, GError **error)
{
    if (crs != NULL || !find_format(path)->is_in_degrees)
        return TRUE;
    return nadir_fail_file(error, path,
                           _("This format needs latitude and longitude, and the scene has no "
                             "coordinate system. Use .gpkg."));
}

/* The cause is the file system's, if that has one. */
static gboolean fail(const NadirVectorWriter *writer, GError **error)
{
    return nadir_gdal_draft_check(writer->draft, error) &&
           nadir_gdal_fail(writer->path, _("It cannot be written"), error);
}

/* GDAL warns when it shortens a value, say. */
static gboolean check_progress(const NadirVectorWriter *writer, GError **error)
{
    const guint max_notes = 20;
    if (nadir_gdal_has_failed())
        return fail(writer, error);
    const char *warning = nadir_gdal_take_complaint();
    if (*warning != '\0' && writer->notes->len < max_notes) {
        g_autofree char *name = g_filename_display_basename(writer->path);
        g_autofree char *valid = g_utf8_make_valid(warning, -1);
        nadir_notes_add(writer->notes, "%s: %s", name, valid);
    }
    return nadir_gdal_draft_check(writer->draft, error);
}

static gboolean has_name(Schema fields, const char *name)
{
    for (int i = 0; i < fields.count; i++)
        if (g_ascii_strcasecmp(fields.names[i], name) == 0)
            return TRUE;
    return FALSE;
}

/* A GeoPackage has columns of its own, whose names must give way to the fields'. */
static void add_column_option(GStrvBuilder *options, const char *option, const char *default_name,
                              Schema fields)
{
    g_autoptr(GString) name = g_string_new(default_name);
    while (has_name(fields, name->str))
        g_string_append_c(name, '_');
    g_autofree char *setting = g_strconcat(option, "=", name->str, NULL);
    g_strv_builder_add(options, setting);
}

static gboolean is_geopackage(const NadirVectorWriter *writer)
{
    return g_str_equal(writer->format->driver, "GPKG");
}

static gboolean is_shapefile(const NadirVectorWriter *writer)
{
    return g_str_equal(writer->format->driver, "ESRI Shapefile");
}

static gboolean create_layer(NadirVectorWriter *writer, const char *crs, Schema fields,
                             GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)writer->format->layer_options);
    if (is_geopackage(writer)) {
        add_column_option(builder, "FID", "fid", fields);
        add_column_option(builder, "GEOMETRY_NAME", "geom", fields);
    }
    g_auto(GStrv) options = g_strv_builder_end(builder);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(NadirSystem) spatial_reference = NULL;
    if (crs != NULL || writer->lacks_crs)
        spatial_reference = nadir_system_new(crs != NULL ? crs : NADIR_DEGREES);

    writer->dataset =
        gdal.GDALCreate(gdal.GDALGetDriverByName(writer->format->driver),
                        nadir_gdal_draft_name(writer->draft), 0, 0, 0, GDT_Unknown, NULL);
    if (writer->dataset != NULL)
        writer->layer =
            gdal.GDALDatasetCreateLayer(writer->dataset, nadir_path_title(arena, writer->path),
                                        spatial_reference, writer->geometry_type, options);
    if (writer->layer != NULL)
        return TRUE;
    return fail(writer, error);
}

/* Returns the names that the format can hold, up to a NULL. */
static char **adapt_names(const NadirVectorWriter *writer, Schema schema)
{
    if (is_shapefile(writer))
        return nadir_shapefile_shorten_names(schema.names, schema.count);
    GPtrArray *names = g_ptr_array_new();
    for (int i = 0; i < schema.count; i++) {
        /* A database takes no two names that differ only in letter case. */
        if (is_geopackage(writer) ||
            g_ptr_array_find_with_equal_func(names, schema.names[i], g_str_equal, NULL))
            nadir_columns_add_unique(names, schema.names[i]);
        else
            g_ptr_array_add(names, g_strdup(schema.names[i]));
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

/* Returns its index, or -1. */
static int create_field(const NadirVectorWriter *writer, const char *name, NadirFieldType type)
{
    /* A shapefile would keep only the day. */
    if (is_shapefile(writer) && (type == NADIR_FIELD_TIME || type == NADIR_FIELD_DATE_TIME))
        type = NADIR_FIELD_TEXT;
    OGRFieldDefnH field = nadir_ogr_field_new(name, type);
    if (is_shapefile(writer) && type == NADIR_FIELD_REAL) {
        gdal.OGR_Fld_SetWidth(field, SHAPEFILE_REAL_WIDTH);
        gdal.OGR_Fld_SetPrecision(field, SHAPEFILE_REAL_DECIMALS);
    }
    OGRErr status = gdal.OGR_L_CreateField(writer->layer, field, TRUE);
    gdal.OGR_Fld_Destroy(field);
    if (status != OGRERR_NONE)
        return -1;
    return gdal.OGR_FD_GetFieldCount(gdal.OGR_L_GetLayerDefn(writer->layer)) - 1;
}

static gboolean create_fields(NadirVectorWriter *writer, Schema schema, GError **error)
{
    g_auto(GStrv) names = adapt_names(writer, schema);
    g_autoptr(GString) renamed = g_string_new(NULL);
    for (int i = 0; i < schema.count; i++) {
        const int index = create_field(writer, names[i], schema.types[i]);
        if (index < 0)
            return fail(writer, error);
        writer->field_indices[i] = index;
        nadir_gdal_take_complaint();
        OGRFieldDefnH field =
            gdal.OGR_FD_GetFieldDefn(gdal.OGR_L_GetLayerDefn(writer->layer), index);
        g_autofree char *actual_name = g_utf8_make_valid(gdal.OGR_Fld_GetNameRef(field), -1);
        if (!g_str_equal(actual_name, schema.names[i]))
            g_string_append_printf(renamed, "%s%s → %s", renamed->len > 0 ? ", " : "",
                                   schema.names[i], actual_name);
    }
    g_autofree char *file = g_filename_display_basename(writer->path);
    if (renamed->len > 0)
        nadir_notes_add(
            writer->notes,
            _("The format of %s cannot hold every field's name, so these are renamed: %s."), file,
            renamed->str);
    return TRUE;
}

static gboolean check_schema(const NadirVectorWriter *writer, Schema schema, GError **error)
{
    const int max_fields = writer->format->max_fields;
    if (max_fields > 0 && schema.count > max_fields)
        return nadir_fail_file(error, writer->path,
                               _("This format holds at most %d fields, and the table has %d. "
                                 "Select fewer bands, or use .csv."),
                               max_fields, schema.count);
    if (is_shapefile(writer) && schema.geometry_type == wkbUnknown)
        return nadir_fail_file(error, writer->path,
                               _("A shapefile cannot mix polygons, lines and points. Use .gpkg."));
    return TRUE;
}

static NadirVectorWriter *new_writer(const char *path, const char *crs, Schema schema,
                                     GPtrArray *notes, GError **error)
{
    if (!nadir_gdal_load(error))
        return NULL;
    const Format *format = find_format(path);
    g_autoptr(NadirVectorWriter) writer = g_new(NadirVectorWriter, 1);
    *writer = (NadirVectorWriter){.path = path,
                                  .format = format,
                                  .lacks_crs = format->is_in_degrees && crs == NULL,
                                  .notes = notes,
                                  .draft = nadir_gdal_draft_new(path),
                                  .geometry_type =
                                      format->is_in_degrees ? wkbUnknown : schema.geometry_type,
                                  .field_names = schema.names,
                                  .field_indices = g_new(int, schema.count + 1),
                                  .field_count = schema.count};
    if (format->is_in_degrees && crs != NULL && !nadir_crs_equal(crs, NADIR_DEGREES))
        writer->to_degrees = nadir_transformer_find(crs, NADIR_DEGREES);
    if (!check_schema(writer, schema, error) || !create_layer(writer, crs, schema, error) ||
        !create_fields(writer, schema, error))
        return NULL;
    if (is_geopackage(writer))
        gdal.GDALDatasetStartTransaction(writer->dataset, FALSE);
    return g_steal_pointer(&writer);
}

/* A type that is declared wins over that of the cells. `declared` may be NULL. */
static NadirFieldType *choose_field_types(const NadirCellType *cell_types,
                                          const NadirFieldType *declared, int count)
{
    static const NadirFieldType of_cells[] = {[NADIR_CELL_EMPTY] = NADIR_FIELD_TEXT,
                                              [NADIR_CELL_BOOLEAN] = NADIR_FIELD_BOOLEAN,
                                              [NADIR_CELL_INTEGER] = NADIR_FIELD_INTEGER64,
                                              [NADIR_CELL_REAL] = NADIR_FIELD_REAL,
                                              [NADIR_CELL_TEXT] = NADIR_FIELD_TEXT};
    NadirFieldType *types = g_new0(NadirFieldType, count + 1);
    for (int i = 0; i < count; i++) {
        gboolean is_declared = declared != NULL && declared[i] != NADIR_FIELD_UNTYPED;
        types[i] = is_declared ? declared[i] : of_cells[cell_types[i]];
    }
    return types;
}

NadirVectorWriter *nadir_vector_writer_new(const char *path, const char *crs,
                                           NadirVectorFields fields, GPtrArray *notes,
                                           GError **error)
{
    g_autofree NadirFieldType *types = choose_field_types(fields.types, NULL, fields.count);
    Schema schema = {
        .names = fields.names, .types = types, .count = fields.count, .geometry_type = wkbPolygon};
    return new_writer(path, crs, schema, notes, error);
}

void nadir_vector_writer_free(NadirVectorWriter *writer)
{
    g_clear_pointer(&writer->dataset, nadir_dataset_close);
    nadir_gdal_draft_free(writer->draft);
    g_free(writer->field_indices);
    g_free(writer);
}

static gboolean set_field(const NadirVectorWriter *writer, NadirOgrFeature *row, int column,
                          NadirCell cell, GError **error)
{
    const int index = writer->field_indices[column];
    if (cell.type == NADIR_CELL_TEXT && is_shapefile(writer) &&
        strlen(cell.text) > MAX_SHAPEFILE_TEXT_BYTES)
        return nadir_fail_file(error, writer->path,
                               _("A text in the field “%s” is longer than the %d bytes that a "
                                 "shapefile holds. Use .gpkg."),
                               writer->field_names[column], MAX_SHAPEFILE_TEXT_BYTES);
    if (cell.type == NADIR_CELL_EMPTY)
        gdal.OGR_F_SetFieldNull(row, index);
    else if (cell.text != NULL)
        gdal.OGR_F_SetFieldString(row, index, cell.text);
    else
        gdal.OGR_F_SetFieldDouble(row, index, cell.number);
    return TRUE;
}

static NadirGeometry *make_geometry(const NadirVectorWriter *writer, NadirFeature *feature)
{
    if (writer->to_degrees != NULL) {
        g_autoptr(NadirFeature) dense =
            nadir_feature_densify(feature, writer->to_degrees, NADIR_STORED_TOLERANCE_METRES);
        return nadir_feature_to_geometry(dense);
    }
    NadirGeometry *geometry = nadir_feature_to_geometry(feature);
    const OGRwkbGeometryType type = writer->geometry_type;
    if (type == wkbMultiPoint || type == wkbMultiLineString || type == wkbMultiPolygon)
        return gdal.OGR_G_ForceTo(geometry, type, NULL);
    return geometry;
}

gboolean nadir_vector_writer_add(NadirVectorWriter *writer, NadirFeature *feature,
                                 const NadirCell *cells, GError **error)
{
    g_autoptr(NadirOgrFeature) row = gdal.OGR_F_Create(gdal.OGR_L_GetLayerDefn(writer->layer));
    for (int i = 0; i < writer->field_count; i++)
        if (!set_field(writer, row, i, cells[i], error))
            return FALSE;
    if (feature->vertex_count > 0 && !writer->lacks_crs)
        gdal.OGR_F_SetGeometryDirectly(row, make_geometry(writer, feature));
    if (gdal.OGR_L_CreateFeature(writer->layer, row) != OGRERR_NONE)
        return fail(writer, error);
    return check_progress(writer, error);
}

gboolean nadir_vector_writer_finish(NadirVectorWriter *writer, GPtrArray *files, GError **error)
{
    if (is_geopackage(writer))
        gdal.GDALDatasetCommitTransaction(writer->dataset);
    g_clear_pointer(&writer->dataset, nadir_dataset_close);
    if (!check_progress(writer, error))
        return FALSE;

    g_autofree char *extension = g_ascii_strdown(strrchr(writer->path, '.') + 1, -1);
    NadirStagedFile *main_file = nadir_gdal_draft_take(writer->draft, extension);
    if (main_file == NULL)
        return fail(writer, error);
    for (const char *const *other = writer->format->obsolete; *other != NULL; other++)
        nadir_staged_file_add_obsolete(main_file, nadir_path_with_extension(writer->path, *other));
    for (const char *const *other = writer->format->companions; *other != NULL; other++) {
        NadirStagedFile *companion = nadir_gdal_draft_take(writer->draft, *other);
        if (companion != NULL)
            g_ptr_array_add(files, companion);
        else
            nadir_staged_file_add_obsolete(main_file,
                                           nadir_path_with_extension(writer->path, *other));
    }
    g_ptr_array_add(files, main_file);
    return TRUE;
}

gboolean nadir_vector_write_table(const NadirResultTable *table, const char *path, GPtrArray *files,
                                  GPtrArray *notes, GError **error)
{
    g_autofree NadirCellType *cell_types = nadir_result_table_list_types(table);
    g_autofree NadirFieldType *types =
        choose_field_types(cell_types, table->field_types, table->column_count);
    Schema schema = {.names = table->columns,
                     .types = types,
                     .count = table->column_count,
                     .geometry_type = nadir_features_geometry_type(table->features)};
    const char *crs = table->crs != NULL ? table->crs : table->features->crs;
    g_autoptr(NadirVectorWriter) writer = new_writer(path, crs, schema, notes, error);
    if (writer == NULL)
        return FALSE;
    g_autofree NadirCell *cells = g_new(NadirCell, table->column_count + 1);
    for (gint64 row = 0; row < table->row_count; row++) {
        if (table->read_row(table, row, cells) &&
            !nadir_vector_writer_add(writer, nadir_features_at(table->features, (guint)row), cells,
                                     error))
            return FALSE;
    }
    return nadir_vector_writer_finish(writer, files, error);
}
