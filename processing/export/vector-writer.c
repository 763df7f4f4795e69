#include "export/vector-writer.h"

#include "core/number.h"
#include "features/vector-file.h"
#include "files/input-file.h"

#include <glib/gstdio.h>

gboolean nadir_vector_is_writable(const char *path)
{
    return nadir_path_has_extension(path, "geojson|gpkg|kml");
}

gboolean nadir_vector_writer_begin(NadirVectorWriter *writer, const char *path, const char *system,
                                   GError **error)
{
    const char *driver = nadir_path_has_extension(path, "gpkg")  ? "GPKG"
                         : nadir_path_has_extension(path, "kml") ? "KML"
                                                                 : "GeoJSON";
    *writer = (NadirVectorWriter){path};
    if (!nadir_vector_is_writable(path))
        return nadir_fail_file(error, path, _("The name must end in .gpkg, .geojson or .kml."));
    if (system == NULL && !g_str_equal(driver, "GPKG"))
        return nadir_fail_file(error, path,
                               _("This format needs latitude and longitude, and the scene has no "
                                 "coordinate system. Use .gpkg."));
    if (!nadir_gdal_load(error))
        return FALSE;
    writer->folder = g_dir_make_tmp("nadir-XXXXXX", error);
    if (writer->folder == NULL)
        return FALSE;
    writer->draft = g_strconcat(writer->folder, "/draft", strrchr(path, '.'), NULL);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(NadirSystem) own = system != NULL ? nadir_system_new(system) : NULL;
    char *options[] = {g_str_equal(driver, "GeoJSON") ? "RFC7946=YES" : NULL,
                       "COORDINATE_PRECISION=9", NULL};
    writer->dataset = gdal.GDALCreate(gdal.GDALGetDriverByName(driver), writer->draft, 0, 0, 0,
                                      GDT_Unknown, NULL);
    if (writer->dataset != NULL)
        writer->layer = gdal.GDALDatasetCreateLayer(writer->dataset, nadir_path_title(arena, path),
                                                    own, wkbUnknown, options);
    if (writer->layer == NULL)
        return nadir_gdal_fail(path, _("It cannot be written"), error);
    if (g_str_equal(driver, "GPKG"))
        gdal.GDALDatasetStartTransaction(writer->dataset, FALSE);
    return TRUE;
}

void nadir_vector_writer_add_field(NadirVectorWriter *writer, const char *name, OGRFieldType type)
{
    OGRFieldDefnH field = gdal.OGR_Fld_Create(name, type);
    gdal.OGR_L_CreateField(writer->layer, field, TRUE);
    gdal.OGR_Fld_Destroy(field);
}

gboolean nadir_vector_writer_add(NadirVectorWriter *writer, NadirGeometry *geometry,
                                 const char *const *values, GError **error)
{
    OGRFeatureDefnH kind = gdal.OGR_L_GetLayerDefn(writer->layer);
    OGRFeatureH row = gdal.OGR_F_Create(kind);
    int first = gdal.OGR_FD_GetFieldCount(kind) - (int)g_strv_length((char **)values);
    for (int i = 0; first >= 0 && values[i] != NULL; i++)
        if (*values[i] != '\0')
            gdal.OGR_F_SetFieldString(row, first + i, values[i]);
    gdal.OGR_F_SetGeometry(row, geometry);
    gboolean done = first >= 0 && gdal.OGR_L_CreateFeature(writer->layer, row) == OGRERR_NONE;
    gdal.OGR_F_Destroy(row);
    return done || nadir_gdal_fail(writer->path, _("It cannot be written"), error);
}

NadirStagedFile *nadir_vector_writer_finish(NadirVectorWriter *writer, GError **error)
{
    const gint64 piece = 1 << 20;
    if (nadir_path_has_extension(writer->path, "gpkg"))
        gdal.GDALDatasetCommitTransaction(writer->dataset);
    g_clear_pointer(&writer->dataset, nadir_dataset_close);
    if (nadir_gdal_has_failed()) {
        nadir_gdal_fail(writer->path, _("It cannot be written"), error);
        return NULL;
    }
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirInputFile *draft = nadir_input_file_open(arena, writer->draft, error);
    g_autoptr(NadirStagedFile) file =
        draft != NULL ? nadir_staged_file_new(writer->path, error) : NULL;
    char *bytes = nadir_arena_alloc(arena, char, piece);
    for (gint64 at = 0; file != NULL && at < draft->size; at += piece) {
        size_t size = MIN(piece, draft->size - at);
        if (!nadir_input_file_read(draft, at, bytes, size, error) ||
            !nadir_staged_file_write(file, at, bytes, size, error))
            return NULL;
    }
    return g_steal_pointer(&file);
}

void nadir_vector_writer_clear(NadirVectorWriter *writer)
{
    g_clear_pointer(&writer->dataset, nadir_dataset_close);
    g_autoptr(GPtrArray) files = writer->folder != NULL ? nadir_folder_list(writer->folder) : NULL;
    for (guint i = 0; files != NULL && i < files->len; i++)
        g_unlink(files->pdata[i]);
    if (writer->folder != NULL)
        g_rmdir(writer->folder);
    g_free(writer->folder);
    g_free(writer->draft);
}

/* A field is numeric only if no value would read back as other text. */
static OGRFieldType type_of(const NadirFeatures *features, int field)
{
    OGRFieldType type = OFTInteger;
    gboolean has_value = FALSE;
    for (guint i = 0; i < features->items->len; i++) {
        const char *text = nadir_features_at(features, i)->values[field];
        double number = nadir_number_parse(text);
        if (*text != '\0' &&
            (!isfinite(number) || !g_str_equal(nadir_number_text(number).text, text)))
            return OFTString;
        has_value |= *text != '\0';
        type =
            *text != '\0' && (number != floor(number) || fabs(number) > G_MAXINT) ? OFTReal : type;
    }
    return has_value ? type : OFTString;
}

NadirStagedFile *nadir_features_write(const NadirFeatures *features, const char *path,
                                      GError **error)
{
    g_auto(NadirVectorWriter) writer = {0};
    if (!nadir_vector_writer_begin(&writer, path, features->system, error))
        return NULL;
    for (int i = 0; features->fields[i] != NULL; i++)
        nadir_vector_writer_add_field(&writer, features->fields[i], type_of(features, i));
    for (guint i = 0; i < features->items->len; i++) {
        const NadirFeature *feature = nadir_features_at(features, i);
        g_autoptr(NadirGeometry) geometry = nadir_feature_to_geometry(feature);
        if (!nadir_vector_writer_add(&writer, geometry, (const char *const *)feature->values,
                                     error))
            return NULL;
    }
    return nadir_vector_writer_finish(&writer, error);
}
