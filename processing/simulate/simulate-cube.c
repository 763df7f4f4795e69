#include "base/error.h"
#include "base/json-rows.h"
#include "base/number.h"
#include "engine/sweep.h"
#include "export/csv.h"
#include "export/export.h"
#include "simulate/materials.h"

enum {
    NUMBERS_PER_LINE = 10,
    ENVI_TYPE_INT16 = 2,
    ENVI_TYPE_FLOAT32 = 4,
};

/* Lists the member of NadirBand at `offset`, which must be a double, for every band. */
static void append_list(GString *header, const char *key, const NadirImage *image, size_t offset)
{
    g_string_append_printf(header, "%s = {", key);
    for (int i = 0; i < image->band_count; i++) {
        if (i > 0)
            g_string_append(header, i % NUMBERS_PER_LINE == 0 ? ",\n" : ",");
        double value = G_STRUCT_MEMBER(double, &image->bands[i], offset);
        g_string_append_printf(header, " %s", nadir_number_text(value).text);
    }
    g_string_append(header, "}\n");
}

static char *make_envi_header(const NadirImage *image)
{
    gboolean has_floats = image->signals->node->encoding.type == NADIR_FLOAT32;
    GString *header = g_string_new(NULL);
    g_string_printf(
        header,
        "ENVI\ndescription = {Simulated by Nadir. This is not a real scene.}\n"
        "samples = %d\nlines = %d\nbands = %d\nheader offset = 0\n"
        "file type = ENVI Standard\ndata type = %d\ninterleave = bsq\nbyte order = %d\n",
        image->grid.width, image->grid.height, image->band_count,
        has_floats ? ENVI_TYPE_FLOAT32 : ENVI_TYPE_INT16, G_BYTE_ORDER == G_BIG_ENDIAN);
    if (!has_floats)
        g_string_append_printf(header, "reflectance scale factor = %d\n", NADIR_CUBE_SCALE_FACTOR);
    if (image->bands->wavelength_nm > 0) {
        g_string_append(header, "wavelength units = Nanometers\n");
        append_list(header, "wavelength", image, offsetof(NadirBand, wavelength_nm));
        append_list(header, "fwhm", image, offsetof(NadirBand, fwhm_nm));
        return g_string_free(header, FALSE);
    }
    for (int i = 0; i < image->band_count; i++) {
        g_autofree char *name = g_strdelimit(g_strdup(image->bands[i].name), ",{}", ';');
        g_string_append_printf(header, "%s\n %s", i == 0 ? "band names = {" : ",", name);
    }
    return g_string_free(g_string_append(header, "}\n"), FALSE);
}

typedef struct {
    const NadirImage *image;
    const NadirStagedFile *file;
} EnviWriter;

static gboolean write_tile(int index, const NadirPlane *planes, gpointer data, GError **error)
{
    const EnviWriter *writer = data;
    NadirGrid grid = writer->image->grid;
    NadirRect area = planes->area;
    gint64 size = nadir_sample_size(planes->encoding.type);
    for (gint64 band = 0; band < writer->image->band_count; band++)
        for (int y = area.y; y < nadir_rect_bottom(area); y++)
            if (!nadir_staged_file_write(
                    writer->file, ((band * grid.height + y) * grid.width + area.x) * size,
                    nadir_plane_at(&planes[band], area.x, y), area.width * size, error))
                return FALSE;
    return TRUE;
}

static gboolean write_envi(NadirRun *run, const NadirImage *image, const char *path,
                           const char *header_path, GError **error)
{
    g_autoptr(NadirStagedFile) file = nadir_staged_file_new(path, error);
    if (file == NULL)
        return FALSE;
    const NadirNode *source = image->signals->node;
    NadirRect bounds = nadir_node_bounds(source);
    int count = nadir_rect_count_cells(bounds, source->block_width, source->block_height);
    g_autofree NadirRect *tiles = g_new(NadirRect, count);
    for (int i = 0; i < count; i++)
        tiles[i] = nadir_rect_cell(bounds, source->block_width, source->block_height, i);

    NadirSweep sweep = {.signals = image->signals,
                        .signal_count = image->band_count,
                        .tiles = tiles,
                        .tile_count = count,
                        .take_tile = write_tile,
                        .data = &(EnviWriter){.image = image, .file = file}};
    g_autofree char *header = make_envi_header(image);
    return nadir_sweep(run, &sweep, error) && nadir_staged_file_commit(file, error) &&
           g_file_set_contents(header_path, header, -1, error);
}

static gboolean is_tiff(const char *extension)
{
    return g_ascii_strcasecmp(extension, ".tif") == 0 ||
           g_ascii_strcasecmp(extension, ".tiff") == 0;
}

static gboolean write_image(NadirRun *run, const NadirImage *image, const char *stem,
                            const char *extension, GError **error)
{
    g_autofree char *path = g_strconcat(stem, extension, NULL);
    g_autofree char *header_path = g_strconcat(stem, ".hdr", NULL);
    if (!is_tiff(extension))
        return write_envi(run, image, path, header_path, error);
    g_autoptr(NadirStagedFile) file =
        nadir_export_write(run, &(NadirExport){.image = image}, path, error);
    return file != NULL && nadir_staged_file_commit(file, error);
}

static gboolean write_spectra(const NadirMaterials *materials, const char *stem, GError **error)
{
    g_autoptr(JsonArray) rows = json_array_new();
    int bands = materials->cube->band_count;
    for (int band = 0; band < bands; band++) {
        JsonObject *row = nadir_rows_add(rows);
        json_object_set_double_member(row, "wavelength_nm",
                                      materials->cube->bands[band].wavelength_nm);
        for (int i = 0; i < materials->abundances->band_count; i++) {
            const char *name = materials->abundances->bands[i].name;
            g_autofree char *unique = json_object_has_member(row, name)
                                          ? g_strdup_printf("%s (%d)", name, i + 1)
                                          : g_strdup(name);
            json_object_set_double_member(row, unique,
                                          round(materials->spectra[i * bands + band] * 1e8) / 1e8);
        }
    }
    g_autofree char *path = g_strconcat(stem, "_endmembers.csv", NULL);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_autoptr(NadirStagedFile) file = nadir_staged_file_new(path, error);
    return file != NULL &&
           nadir_csv_write(nadir_result_table_from_rows(arena, json_array_ref(rows)), file,
                           error) &&
           nadir_staged_file_commit(file, error);
}

static gboolean check_replaceable(const char *stem, const char *extension, GError **error)
{
    g_autofree char *path = g_strconcat(stem, extension, NULL);
    return nadir_simulation_check_replaceable(path, error);
}

gboolean nadir_simulate_cube(NadirRun *run, const NadirCubeSimulation *simulation, const char *path,
                             GError **error)
{
    g_autofree char *stem = g_file_test(path, G_FILE_TEST_IS_DIR)
                                ? g_build_filename(path, "SIMULATED_CUBE.img", NULL)
                                : g_strdup(path);
    char *dot = strrchr(stem, '.');
    if (dot == NULL || strchr(dot, G_DIR_SEPARATOR) != NULL)
        dot = strchr(stem, '\0');
    g_autofree char *extension = g_strdup(g_ascii_strcasecmp(dot, ".hdr") == 0 ? ".img" : dot);
    *dot = '\0';
    g_autofree char *truth = g_strconcat(stem, "_abundances", NULL);
    const char *truth_extension = is_tiff(extension) ? extension : ".img";
    if (!check_replaceable(stem, extension, error) ||
        !check_replaceable(truth, truth_extension, error) ||
        (!is_tiff(extension) && !check_replaceable(stem, ".hdr", error)))
        return FALSE;

    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirMaterials *materials = nadir_materials_new(arena, simulation, error);
    return materials != NULL && write_image(run, materials->cube, stem, extension, error) &&
           write_image(run, materials->abundances, truth, truth_extension, error) &&
           write_spectra(materials, stem, error);
}
