#include "source/formats/envi-map.h"

#include "source/formats/gdal.h"
#include "source/formats/georeference.h"

static void write_in_memory(const char *name, const char *text)
{
    gdal.VSIFCloseL(
        gdal.VSIFileFromMemBuffer(name, (GByte *)gdal.VSIStrdup(text), strlen(text), TRUE));
}

/* GDAL is stricter than users' editors, so it gets a clean header with only the position. */
static void ask_gdal(NadirArena *arena, const char *keys, NadirGrid *grid)
{
    g_autofree char *data = nadir_gdal_memory_name("");
    g_autofree char *name = g_strconcat(data, ".hdr", NULL);
    g_autofree char *text =
        g_strconcat("ENVI\nsamples = 2\nlines = 1\nbands = 1\ndata type = 1\n", keys, NULL);
    write_in_memory(name, text);
    write_in_memory(data, "..");
    NadirDataset *dataset =
        gdal.GDALOpenEx(data, GDAL_OF_RASTER, (const char *[]){"ENVI", NULL}, NULL, NULL);
    if (dataset != NULL)
        nadir_georeference_take(arena, dataset, grid);
    nadir_dataset_close(dataset);
    gdal.VSIUnlink(name);
    gdal.VSIUnlink(data);
}

gboolean nadir_envi_read_map(const NadirEnviHeader *header, NadirGrid *grid, GPtrArray *notes,
                             GError **error)
{
    static const char *const names[] = {"map info", "projection info", "coordinate system string",
                                        "geo points", "rpc info"};
    memcpy(grid->transform, (double[]){0, 1, 0, 0, 0, 1}, sizeof grid->transform);
    g_autoptr(GString) keys = g_string_new(NULL);
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *value = g_strdup(nadir_envi_text(header, names[i]));
        if (value != NULL)
            g_string_append_printf(keys, "%s = {%s}\n", names[i], g_strdelimit(value, "\r\n", ' '));
    }
    if (keys->len == 0)
        return TRUE;
    if (!nadir_gdal_load(error))
        return FALSE;
    ask_gdal(header->arena, keys->str, grid);

    const char *map = nadir_envi_text(header, "map info");
    g_autofree char *name = g_filename_display_basename(header->path);
    g_autofree char *complaint = g_utf8_make_valid(nadir_gdal_take_complaint(), -1);
    if (map != NULL && !grid->has_transform)
        g_ptr_array_add(
            notes, g_strdup_printf(
                       _("%s: “map info” is not understood, so the cube has no position."), name));
    else if (map != NULL && nadir_grid_crs(grid) == NULL && strcasestr(map, "Arbitrary") == NULL)
        g_ptr_array_add(notes,
                        g_strdup_printf(_("%s: The projection in “map info” is not known."), name));
    else if (*complaint != '\0')
        g_ptr_array_add(notes, g_strdup_printf("%s: %s", name, complaint));
    return TRUE;
}
