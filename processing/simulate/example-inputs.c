#include "simulate/example-inputs.h"

#include "base/error.h"
#include "base/number.h"
#include "engine/sweep.h"
#include "export/export.h"
#include "pipeline/plan.h"
#include "raster/transformer.h"
#include "simulate/landscape.h"
#include "simulate/noise.h"
#include "simulate/simulate.h"
#include "source/products/scene-open.h"

#include <errno.h>
#include <glib/gstdio.h>

/* At a scale of 1. Odd, so that rows end inside a vector and inside a block of threads. */
enum {
    WIDTH = 141,
    HEIGHT = 263,
    CUBE_BANDS = 224,
    CUBE_ROWS = 4,
    CUBE_NODATA = -9999,
};

typedef struct {
    NadirRun *run;
    NadirArena *arena;
    const char *folder;
    double scale;
    int width, height; /* of the Landsat scene */
    NadirScene *landsat;
    const float *dns; /* the digital numbers of its bands, with NaN for no data */
} Writer;

static int scaled(const Writer *writer, int pixels)
{
    return (int)round(pixels * writer->scale);
}

static const char *path_of(const Writer *writer, const char *name)
{
    return nadir_arena_printf(writer->arena, "%s/%s", writer->folder, name);
}

static gboolean write_file(const Writer *writer, const char *name, const char *bytes, gssize size,
                           GError **error)
{
    return g_file_set_contents_full(path_of(writer, name), bytes, size, G_FILE_SET_CONTENTS_NONE,
                                    0666, error);
}

static gboolean write_tiff(const Writer *writer, const char *name, NadirExport export,
                           GError **error)
{
    export.compression = NADIR_COMPRESS_NONE;
    g_autoptr(NadirStagedFile) file =
        nadir_export_write(writer->run, &export, path_of(writer, name), error);
    return file != NULL && nadir_staged_file_commit(file, error);
}

static gboolean write_landsat(Writer *writer, GError **error)
{
    const char *folder = path_of(writer, "landsat");
    NadirSimulation simulation = {.width = writer->width, .height = writer->height, .seed = 1};
    if (!nadir_simulate_landsat(writer->run, simulation, folder, error))
        return FALSE;
    writer->landsat = nadir_scene_open((const char *const[]){folder, NULL}, error);
    if (writer->landsat == NULL)
        return FALSE;
    nadir_arena_keep(writer->arena, writer->landsat, (GDestroyNotify)nadir_scene_unref);

    const NadirImage *image = writer->landsat->image;
    float *dns = nadir_read_values(writer->run, image->signals, image->band_count,
                                   nadir_grid_bounds(&image->grid), error);
    writer->dns = nadir_arena_keep(writer->arena, dns, g_free);
    return dns != NULL;
}

/* The steps make the export's image from the Landsat scene. */
static gboolean write_result(const Writer *writer, const char *name, const char *steps,
                             NadirExport export, GError **error)
{
    g_autoptr(GPtrArray) pipeline = nadir_pipeline_new_from_text(steps, error);
    NadirPlan *plan = nadir_plan_new(writer->arena, &writer->landsat, 1);
    if (pipeline == NULL || !nadir_plan_add_steps(plan, pipeline, error))
        return FALSE;
    export.image = plan->output;
    return write_tiff(writer, name, export, error);
}

/* The east is sharper and brighter, so that no fit between the two is exact. */
static gboolean write_overlapping_parts(Writer *writer, GError **error)
{
    static const NadirSampleType bytes = NADIR_UINT8;
    const NadirImage *image = writer->landsat->image;
    NadirExport west = {.image = image, .area = {0, 0, scaled(writer, 100), writer->height}};
    NadirExport east = {
        .area = nadir_rect_between(scaled(writer, 50), 0, writer->width, writer->height),
        .type = &bytes};
    return write_tiff(writer, "west.tif", west, error) &&
           write_result(writer, "east.tif", "deconvolve ! gain --gain 1.1", east, error);
}

static gboolean write_cloud_masks(Writer *writer, GError **error)
{
    NadirExport whole = {0};
    return write_result(writer, "old-mask.tif", "clouds --method acca-2000", whole, error) &&
           write_result(writer, "new-mask.tif", "clouds --method fmask", whole, error);
}

/* Rasters whose pixels follow from a formula */

typedef struct Formula Formula;

struct Formula {
    const char *file;
    float (*value)(const Formula *formula, int band, int x, int y);
    NadirSampleType type;
    int band_count;
    const char *band_name; /* NULL means those of the Landsat scene */
    const char *date;
    int variant;
    gboolean is_complete; /* it has no value for no data */

    gboolean lacks_georeferencing;
    double pixel_size;             /* in the Landsat scene's pixels; 0 means its own grid */
    double inset;                  /* of the top left corner, in the same */
    int extra_columns, extra_rows; /* beyond those that would cover the scene */

    const Writer *writer;
};

static float dn_at(const Formula *formula, int band, int x, int y)
{
    const Writer *writer = formula->writer;
    return writer->dns[((size_t)band * writer->height + y) * writer->width + x];
}

static float shifted_dn(const Formula *formula, int band, int x, int y)
{
    const Writer *writer = formula->writer;
    return dn_at(formula, band, (x + 2) % writer->width, (y + writer->height - 1) % writer->height);
}

static float pan_dn(const Formula *formula, int band, int x, int y)
{
    return dn_at(formula, 2, (x + 1) / 2, (y + 1) / 2);
}

static float noisy_date(const Formula *formula, int band, int x, int y)
{
    if (nadir_uniform_at(formula->variant, x, y) < 0.2F)
        return NAN;
    float noise = 9 * nadir_noise_at(10 * (formula->variant + 1) + band, x, y);
    return 50 + 3 * (float)formula->variant + dn_at(formula, band, x, y) / 2 + noise;
}

static float hill_elevation(const Formula *formula, int band, int x, int y)
{
    if (x >= 20 && x < 30 && y >= 40 && y < 43)
        return NAN;
    return 300 + 90 * (sinf((float)x / 7) + sinf((float)y / 7));
}

static float random_flag(const Formula *formula, int band, int x, int y)
{
    return nadir_uniform_at(1, x, y) < 0.1F ? 1 : 0;
}

static float random_index(const Formula *formula, int band, int x, int y)
{
    return 2 * nadir_uniform_at(3, x, y) - 1;
}

static float random_qa_value(const Formula *formula, int band, int x, int y)
{
    return floorf(30000 * nadir_uniform_at(2, x, y));
}

#define DATE(year, number)                                                                         \
    {                                                                                              \
        .file = #year "-06-30.tif", .value = noisy_date, .type = NADIR_FLOAT32, .band_count = 4,   \
        .date = #year "-06-30", .variant = (number)                                                \
    }

static const Formula formulas[] = {
    {"reference.tif", shifted_dn, NADIR_UINT16, .band_count = NADIR_TM_BANDS},
    {"raw.tif", dn_at, NADIR_UINT8, .band_count = 2, .lacks_georeferencing = TRUE},
    {"mask.tif", random_flag, NADIR_UINT8, .band_count = 1, .band_name = "mask",
     .is_complete = TRUE},
    {"quality.tif", random_qa_value, NADIR_UINT16, .band_count = 1, .band_name = "QA_PIXEL"},
    {"nbr.tif", random_index, NADIR_FLOAT32, .band_count = 1, .band_name = "NBR"},
    {"pan.tif", pan_dn, NADIR_UINT8, .band_count = 1, .band_name = "pan", .pixel_size = 0.5,
     .inset = 0.25, .extra_columns = -1, .extra_rows = -1},
    {"heights.tif", hill_elevation, NADIR_FLOAT32, .band_count = 1, .band_name = "height",
     .pixel_size = 2, .inset = -5, .extra_columns = 19, .extra_rows = 18},
    DATE(2001, 0),
    DATE(2004, 1),
    DATE(2002, 2),
    DATE(2009, 3),
};

static gboolean read_formula(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    const Formula *formula = node->source;
    NadirRect area = outputs->area;
    for (int band = 0; band < node->output_count; band++) {
        for (int y = area.y; y < nadir_rect_bottom(area); y++) {
            float *row = nadir_plane_at(&outputs[band], area.x, y);
            for (int i = 0; i < area.width; i++)
                row[i] = formula->value(formula, band, area.x + i, y);
        }
    }
    return TRUE;
}

static NadirGrid grid_of(const Formula *formula, const NadirGrid *landsat)
{
    if (formula->lacks_georeferencing)
        return (NadirGrid){.width = landsat->width, .height = landsat->height};
    if (formula->pixel_size == 0)
        return *landsat;

    NadirGrid grid = nadir_grid_scale(landsat, formula->pixel_size);
    double corner[2];
    nadir_grid_to_map(landsat, formula->inset, formula->inset, corner);
    grid.transform[0] = corner[0];
    grid.transform[3] = corner[1];
    grid.width = (int)ceil(landsat->width / formula->pixel_size) + formula->extra_columns;
    grid.height = (int)ceil(landsat->height / formula->pixel_size) + formula->extra_rows;
    return grid;
}

static const NadirImage *make_image(const Writer *writer, Formula formula)
{
    static const NadirOperation operation = {.name = "formula", .read = read_formula};
    const NadirImage *landsat = writer->landsat->image;
    NadirImage like = {.grid = grid_of(&formula, &landsat->grid),
                       .acquisition = nadir_acquisition_unknown()};
    like.acquisition.date = formula.date;
    formula.writer = writer;
    NadirNode source = {.operation = &operation,
                        .encoding = NADIR_VALUES,
                        .output_count = formula.band_count,
                        .width = like.grid.width,
                        .height = like.grid.height,
                        .source = nadir_arena_copy(writer->arena, &formula, sizeof formula),
                        .key = nadir_node_new_identity()};
    const NadirNode *node = nadir_node_new(writer->arena, &source);

    NadirImage *image = nadir_image_new(writer->arena, &like, formula.band_count);
    for (int i = 0; i < image->band_count; i++) {
        const char *name = formula.band_name != NULL ? formula.band_name : landsat->bands[i].name;
        image->bands[i] = nadir_band_derived(name, NADIR_QUANTITY_UNKNOWN);
        image->bands[i].has_nodata = !formula.is_complete;
        image->signals[i] = nadir_node_output(node, i);
    }
    return image;
}

static gboolean write_formulas(Writer *writer, GError **error)
{
    for (guint i = 0; i < G_N_ELEMENTS(formulas); i++) {
        NadirExport export = {.image = make_image(writer, formulas[i]), .type = &formulas[i].type};
        if (!write_tiff(writer, formulas[i].file, export, error))
            return FALSE;
    }
    return TRUE;
}

/* Text files */

static void append_scaling(GString *text, const char *axis, double offset, double scale)
{
    g_string_append_printf(text, "%s_OFF: %s\n%s_SCALE: %s\n", axis, nadir_number_text(offset).text,
                           axis, nadir_number_text(scale).text);
}

/* The camera of raw.tif looks at the ground of the Landsat scene from the side. */
static gboolean write_rpc(Writer *writer, GError **error)
{
    static const struct {
        const char *name;
        double terms[20];
    } polynomials[] = {
        {"LINE_NUM", {0, 0.03, -1, 0.04, 0.01}},
        {"LINE_DEN", {1, 0.01}},
        {"SAMP_NUM", {0, 1, 0.05, 0.1}},
        {"SAMP_DEN", {1, 0, 0.02, 0.01}},
    };
    NadirPosition corners[] = {{0, writer->height}, {writer->width, 0}};
    if (!nadir_grid_to_degrees(&writer->landsat->image->grid, corners, 2))
        return nadir_fail(error, NADIR_ERROR_SCENE, _("PROJ cannot read its database."));

    g_autoptr(GString) text = g_string_new(NULL);
    append_scaling(text, "LINE", writer->height / 2.0, writer->height / 2.0);
    append_scaling(text, "SAMP", writer->width / 2.0, writer->width / 2.0);
    append_scaling(text, "LONG", (corners[0].x + corners[1].x) / 2,
                   0.45 * (corners[1].x - corners[0].x));
    append_scaling(text, "LAT", (corners[0].y + corners[1].y) / 2,
                   0.45 * (corners[1].y - corners[0].y));
    append_scaling(text, "HEIGHT", 300, 500);
    for (guint i = 0; i < G_N_ELEMENTS(polynomials); i++)
        for (guint term = 0; term < G_N_ELEMENTS(polynomials[i].terms); term++)
            g_string_append_printf(text, "%s_COEFF_%u: %s\n", polynomials[i].name, term + 1,
                                   nadir_number_text(polynomials[i].terms[term]).text);
    return write_file(writer, "raw_rpc.txt", text->str, -1, error);
}

/* The pixel is one of the Landsat scene at a scale of 1. */
static void place_on_map(const Writer *writer, NadirPosition pixel, double map[2])
{
    nadir_grid_to_map(&writer->landsat->image->grid, pixel.x * writer->scale,
                      pixel.y * writer->scale, map);
}

static void append_field(GString *text, const Writer *writer, const char *name,
                         const NadirPosition corners[4])
{
    g_string_append_printf(text,
                           "{\"type\": \"Feature\", \"properties\": {\"name\": \"%s\"}, "
                           "\"geometry\": {\"type\": \"Polygon\", \"coordinates\": [[",
                           name);
    for (int i = 0; i <= 4; i++) {
        double map[2];
        place_on_map(writer, corners[i % 4], map);
        g_string_append_printf(text, "%s[%s, %s]", i > 0 ? ", " : "",
                               nadir_number_text(map[0]).text, nadir_number_text(map[1]).text);
    }
    g_string_append(text, "]]}}");
}

/* The given field, and a small one. */
static gboolean write_two_fields(Writer *writer, const char *name, const NadirPosition large[4],
                                 GError **error)
{
    static const NadirPosition small[] = {{30, 250}, {40, 250}, {40, 260}, {30, 260}};
    const NadirGrid *grid = &writer->landsat->image->grid;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text,
                    "{\"type\": \"FeatureCollection\", \"crs\": {\"type\": \"name\", "
                    "\"properties\": {\"name\": \"%s\"}}, \"features\": [\n",
                    nadir_grid_crs(grid));
    append_field(text, writer, "large", large);
    g_string_append(text, ",\n");
    append_field(text, writer, "small", small);
    g_string_append(text, "]}\n");
    return write_file(writer, name, text->str, -1, error);
}

static gboolean write_fields(Writer *writer, GError **error)
{
    static const NadirPosition field[] = {
        {-9.3, 20.1}, {120.2, 3.3}, {135.7, 259.9}, {60.1, 130.2}};
    static const NadirPosition strip[] = {
        {70.2, 30.1}, {76.4, 30.3}, {106.7, 180.9}, {100.1, 180.2}};
    return write_two_fields(writer, "fields.geojson", field, error) &&
           write_two_fields(writer, "training.geojson", strip, error);
}

static gboolean write_transect(Writer *writer, GError **error)
{
    const NadirGrid *grid = &writer->landsat->image->grid;
    double start[2], end[2];
    place_on_map(writer, (NadirPosition){0.5, 0.5}, start);
    place_on_map(writer, (NadirPosition){110.2, 270.4}, end);
    g_autofree char *text =
        g_strdup_printf("{\"type\": \"LineString\", \"crs\": {\"type\": \"name\", \"properties\": "
                        "{\"name\": \"%s\"}}, "
                        "\"coordinates\": [[%.0f, %.0f], [%.0f, %.0f]]}\n",
                        nadir_grid_crs(grid), start[0], start[1], end[0], end[1]);
    return write_file(writer, "transect.geojson", text, -1, error);
}

/* It has no symmetry, so that a kernel which is turned or mirrored shows. */
static gboolean write_kernel(Writer *writer, GError **error)
{
    return write_file(writer, "kernel.csv",
                      "0.01,0.05,0.02,0.07,0.03\n"
                      "0.04,0.02,0.09,0.01,0.05\n"
                      "0.06,0.03,0.12,0.04,0.02\n"
                      "0.02,0.08,0.01,0.05,0.03\n"
                      "0.03,0.01,0.04,0.06,0.01\n",
                      -1, error);
}

/* Cubes */

static gboolean simulate_cube(const Writer *writer, const char *stem, int width, int height,
                              int material_count, GError **error)
{
    NadirCubeSimulation simulation = {.scene = {.width = width, .height = height, .seed = 1},
                                      .band_count = CUBE_BANDS,
                                      .material_count = material_count,
                                      .noise = 0.004};
    const char *name = nadir_arena_printf(writer->arena, "%s.img", stem);
    return nadir_simulate_cube(writer->run, &simulation, path_of(writer, name), error);
}

/* Takes the data from 3 × 2 pixels. The cube is of int16, band after band. */
static gboolean cut_hole(const Writer *writer, const char *stem, int width, int height,
                         GError **error)
{
    const char *name = nadir_arena_printf(writer->arena, "%s.img", stem);
    const char *header_name = nadir_arena_printf(writer->arena, "%s.hdr", stem);
    g_autofree char *bytes = NULL;
    g_autofree char *header = NULL;
    gsize size;
    if (!g_file_get_contents(path_of(writer, name), &bytes, &size, error) ||
        !g_file_get_contents(path_of(writer, header_name), &header, NULL, error))
        return FALSE;

    gint16 *samples = (gint16 *)bytes;
    for (int band = 0; band < CUBE_BANDS; band++)
        for (int y = 1; y < 3; y++)
            for (int x = 4; x < 7; x++)
                samples[((size_t)band * height + y) * width + x] = CUBE_NODATA;
    g_autofree char *with_nodata =
        g_strdup_printf("%sdata ignore value = %d\n", header, CUBE_NODATA);
    return write_file(writer, name, bytes, (gssize)size, error) &&
           write_file(writer, header_name, with_nodata, -1, error);
}

static gboolean write_cube(const Writer *writer, const char *stem, int width, int height,
                           GError **error)
{
    return simulate_cube(writer, stem, width, height, 6, error) &&
           cut_hole(writer, stem, width, height, error);
}

static gboolean write_cubes(Writer *writer, GError **error)
{
    return write_cube(writer, "cube", scaled(writer, NADIR_TILE + 3), scaled(writer, CUBE_ROWS),
                      error) &&
           write_cube(writer, "speck", 9, CUBE_ROWS, error);
}

static gboolean rename_file(const Writer *writer, const char *from, const char *to, GError **error)
{
    if (g_rename(path_of(writer, from), path_of(writer, to)) != 0)
        return nadir_fail_file(error, path_of(writer, to), _("It cannot be written: %s."),
                               g_strerror(errno));
    return TRUE;
}

/* A simulation writes its materials beside its cube. */
static gboolean write_libraries(Writer *writer, GError **error)
{
    if (!simulate_cube(writer, "single", 1, CUBE_ROWS, 1, error))
        return FALSE;
    return rename_file(writer, "cube_endmembers.csv", "library.csv", error) &&
           rename_file(writer, "single_endmembers.csv", "spectrum.csv", error);
}

static gboolean write_series(Writer *writer, GError **error)
{
    NadirSeriesSimulation simulation = {
        .scene = {.width = scaled(writer, 45), .height = scaled(writer, 22), .seed = 1},
        .date_count = 44,
        .days_apart = 34};
    return nadir_simulate_series(writer->run, &simulation, path_of(writer, "forest"), error);
}

gboolean nadir_write_scaled_example_inputs(NadirRun *run, const char *folder, double scale,
                                           GError **error)
{
    static gboolean (*const stages[])(Writer *, GError **) = {
        write_landsat, write_overlapping_parts, write_cloud_masks, write_formulas, write_rpc,
        write_fields,  write_transect,          write_kernel,      write_cubes,    write_libraries,
        write_series};
    g_autoptr(NadirArena) arena = nadir_arena_new();
    Writer writer = {.run = run, .arena = arena, .folder = folder, .scale = scale};
    writer.width = scaled(&writer, WIDTH);
    writer.height = scaled(&writer, HEIGHT);
    for (guint i = 0; i < G_N_ELEMENTS(stages); i++)
        if (!stages[i](&writer, error))
            return FALSE;
    return TRUE;
}

gboolean nadir_write_example_inputs(NadirRun *run, const char *folder, GError **error)
{
    return nadir_write_scaled_example_inputs(run, folder, 1, error);
}
