#include "export/vector-writer.h"

#include "base/notes.h"
#include "export/gdal-draft.h"
#include "raster/features/densify.h"
#include "source/vector/geometry.h"

typedef struct {
    const char *extensions, *driver;
    gboolean is_in_degrees;
    const char *layer_options[4];
    const char *companions[5]; /* the extensions of its other files */
    const char *obsolete[5];   /* of files that other programs keep beside it */
} Format;

static const Format formats[] = {
    {.extensions = "gpkg", .driver = "GPKG", .obsolete = {"gpkg-wal", "gpkg-shm", "gpkg-journal"}},
    {.extensions = "shp",
     .driver = "ESRI Shapefile",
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

static gboolean has_name(NadirVectorFields fields, const char *name)
{
    for (int i = 0; i < fields.count; i++)
        if (g_ascii_strcasecmp(fields.names[i], name) == 0)
            return TRUE;
    return FALSE;
}

/* A GeoPackage has columns of its own, whose names must give way to the fields'. */
static void add_column_option(GStrvBuilder *options, const char *option, const char *default_name,
                              NadirVectorFields fields)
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

static gboolean create_layer(NadirVectorWriter *writer, const char *crs, NadirVectorFields fields,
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
                                        spatial_reference, wkbUnknown, options);
    if (writer->layer != NULL)
        return TRUE;
    return fail(writer, error);
}

static gboolean has_field(OGRLayerH layer, const char *name)
{
    return gdal.OGR_FD_GetFieldIndex(gdal.OGR_L_GetLayerDefn(layer), name) >= 0;
}

/* Gives its index, or -1. A database takes no two names that differ only in letter case. */
static int create_field(NadirVectorWriter *writer, const char *name, NadirCellType type)
{
    static const OGRFieldType types[] = {[NADIR_CELL_EMPTY] = OFTString,
                                         [NADIR_CELL_BOOLEAN] = OFTInteger,
                                         [NADIR_CELL_INTEGER] = OFTInteger64,
                                         [NADIR_CELL_REAL] = OFTReal,
                                         [NADIR_CELL_TEXT] = OFTString};
    g_autoptr(GString) unique_name = g_string_new(name);
    for (int number = 2; is_geopackage(writer) && has_field(writer->layer, unique_name->str);
         number++)
        g_string_printf(unique_name, "%s_%d", name, number);
    OGRFieldDefnH field = gdal.OGR_Fld_Create(unique_name->str, types[type]);
    if (type == NADIR_CELL_BOOLEAN)
        gdal.OGR_Fld_SetSubType(field, OFSTBoolean);
    OGRErr status = gdal.OGR_L_CreateField(writer->layer, field, TRUE);
    gdal.OGR_Fld_Destroy(field);
    if (status != OGRERR_NONE)
        return -1;

    OGRFeatureDefnH definition = gdal.OGR_L_GetLayerDefn(writer->layer);
    int index = gdal.OGR_FD_GetFieldCount(definition) - 1;
    const char *actual_name = gdal.OGR_Fld_GetNameRef(gdal.OGR_FD_GetFieldDefn(definition, index));
    nadir_gdal_take_complaint();
    if (!g_str_equal(actual_name, name)) {
        g_autofree char *file = g_filename_display_basename(writer->path);
        g_autofree char *valid = g_utf8_make_valid(actual_name, -1);
        nadir_notes_add(writer->notes, _("In %s the field “%s” has to be called “%s”."), file, name,
                        valid);
    }
    return index;
}

NadirVectorWriter *nadir_vector_writer_new(const char *path, const char *crs,
                                           NadirVectorFields fields, GPtrArray *notes,
                                           GError **error)
{
    if (!nadir_gdal_load(error))
        return NULL;
    g_autoptr(NadirVectorWriter) writer = g_new(NadirVectorWriter, 1);
    *writer = (NadirVectorWriter){.path = path,
                                  .format = find_format(path),
                                  .notes = notes,
                                  .draft = nadir_gdal_draft_new(path),
                                  .field_indices = g_new(int, fields.count + 1),
                                  .field_count = fields.count};
    writer->lacks_crs = writer->format->is_in_degrees && crs == NULL;
    if (writer->format->is_in_degrees && crs != NULL && !nadir_crs_equal(crs, NADIR_DEGREES))
        writer->to_degrees = nadir_transformer_find(crs, NADIR_DEGREES);
    if (!create_layer(writer, crs, fields, error))
        return NULL;
    for (int i = 0; i < fields.count; i++) {
        writer->field_indices[i] = create_field(writer, fields.names[i], fields.types[i]);
        if (writer->field_indices[i] < 0) {
            fail(writer, error);
            return NULL;
        }
    }
    if (is_geopackage(writer))
        gdal.GDALDatasetStartTransaction(writer->dataset, FALSE);
    return g_steal_pointer(&writer);
}

void nadir_vector_writer_free(NadirVectorWriter *writer)
{
    g_clear_pointer(&writer->dataset, nadir_dataset_close);
    nadir_gdal_draft_free(writer->draft);
    g_free(writer->field_indices);
    g_free(writer);
}

gboolean nadir_vector_writer_add(NadirVectorWriter *writer, NadirFeature *feature,
                                 const NadirCell *cells, GError **error)
{
    OGRFeatureH row = gdal.OGR_F_Create(gdal.OGR_L_GetLayerDefn(writer->layer));
    for (int i = 0; i < writer->field_count; i++) {
        if (cells[i].type == NADIR_CELL_TEXT)
            gdal.OGR_F_SetFieldString(row, writer->field_indices[i], cells[i].text);
        else if (cells[i].type != NADIR_CELL_EMPTY)
            gdal.OGR_F_SetFieldDouble(row, writer->field_indices[i], cells[i].number);
        else
            gdal.OGR_F_SetFieldNull(row, writer->field_indices[i]);
    }
    if (feature->vertex_count > 0 && !writer->lacks_crs) {
        g_autoptr(NadirFeature) dense =
            writer->to_degrees != NULL
                ? nadir_feature_densify(feature, writer->to_degrees, NADIR_STORED_TOLERANCE_METRES)
                : nadir_feature_ref(feature);
        gdal.OGR_F_SetGeometryDirectly(row, nadir_feature_to_geometry(dense));
    }
    OGRErr status = gdal.OGR_L_CreateFeature(writer->layer, row);
    gdal.OGR_F_Destroy(row);
    return status == OGRERR_NONE ? check_progress(writer, error) : fail(writer, error);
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
    g_autofree NadirCellType *types = nadir_result_table_list_types(table);
    NadirVectorFields fields = {
        .names = table->columns, .types = types, .count = table->column_count};
    g_autoptr(NadirVectorWriter) writer =
        nadir_vector_writer_new(path, table->features->crs, fields, notes, error);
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
