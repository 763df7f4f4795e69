#include "targets.h"

#include "methods/learning/model-file.h"
#include "modules/math/expression.h"
#include "pipeline/recipe.h"
#include "project/frame.h"
#include "project/project-file.h"
#include "source/formats/library.h"
#include "source/formats/scene.h"
#include "source/products/scene-open.h"

#include "source/catalogue/item-list.h"
#include "source/catalogue/item-product.h"
#include "source/remote/url.h"
#include <glib/gstdio.h>

enum {
    MAX_BLOCK_SAMPLES = 1 << 18,
    CUBE_BYTES = 4096,
};

static void write_file(const char *path, const void *bytes, size_t size)
{
    g_assert_true(
        g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void read_first_block(const NadirNode *node)
{
    NadirRect area = {0, 0, MIN(node->width, node->block_width),
                      MIN(node->height, node->block_height)};
    if ((double)area.width * area.height * node->output_count > MAX_BLOCK_SAMPLES)
        return;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirPlane *planes = nadir_arena_alloc(arena, NadirPlane, node->output_count);
    ptrdiff_t pitch = (ptrdiff_t)area.width * nadir_sample_size(node->encoding.type);
    for (int i = 0; i < node->output_count; i++)
        planes[i] = (NadirPlane){.data = nadir_arena_alloc(arena, char, pitch *area.height),
                                 .pitch = pitch,
                                 .area = area,
                                 .encoding = node->encoding};
    node->operation->read(node, planes, NULL);
}

static gboolean open_scene(const char *path, GError **error)
{
    g_autoptr(NadirScene) scene = nadir_scene_describe((const char *const[]){path, NULL}, error);
    if (scene == NULL)
        return FALSE;
    const NadirImage *image = scene->image;
    for (int i = 0; i < image->band_count; i++) {
        g_assert_true(g_utf8_validate(image->bands[i].name, -1, NULL));
        g_assert_true(isfinite(image->bands[i].wavelength_nm));
    }
    for (int i = 0; i < 6; i++)
        g_assert_true(isfinite(image->grid.transform[i]));
    if (image->band_count == 0)
        return TRUE;
    const NadirNode *last = image->signals[image->band_count - 1].node;
    if (last != NULL && last->operation->read != NULL)
        read_first_block(last);
    return TRUE;
}

static gboolean open_library(const char *path, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirLibrary *library = nadir_library_load(arena, path, error);
    if (library == NULL)
        return FALSE;
    for (int i = 0; i < library->count; i++) {
        const NadirSpectrum *spectrum = &library->spectra[i];
        g_assert_true(*spectrum->name != '\0' && g_utf8_validate(spectrum->name, -1, NULL));
        for (int j = 0; j < spectrum->count; j++) {
            g_assert_false(isinf(spectrum->values[j]));
            g_assert_true(spectrum->wavelengths_nm == NULL ||
                          isfinite(spectrum->wavelengths_nm[j]));
        }
    }
    return TRUE;
}

static gboolean open_envi(const char *path, GError **error)
{
    guint8 cube[CUBE_BYTES];
    for (int i = 0; i < CUBE_BYTES; i++)
        cube[i] = (guint8)(i * 37);
    g_autofree char *data = g_strndup(path, strlen(path) - strlen(".hdr"));
    write_file(data, cube, sizeof cube);
    gboolean opened =
        nadir_library_is_at(path) ? open_library(path, error) : open_scene(path, error);
    g_unlink(data);
    return opened;
}

/* Recipes and projects name files, and none outside the folder is to be opened. */
static gboolean may_leave_folder(const char *path)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return strpbrk(text, "/\\") != NULL || strstr(text, "..") != NULL;
}

/* A recipe that loads must load again as Nadir writes it. */
static gboolean open_recipe(const char *path, GError **error)
{
    if (may_leave_folder(path))
        return TRUE;

    g_autoptr(GPtrArray) pipeline = nadir_pipeline_new();
    if (!nadir_recipe_load(pipeline, path, error))
        return FALSE;
    g_autofree char *saved = nadir_recipe_to_text(pipeline, FALSE);
    g_autoptr(GPtrArray) again = nadir_pipeline_new();
    g_autoptr(GError) failure = NULL;
    nadir_recipe_parse(again, saved, path, &failure);
    g_assert_no_error(failure);
    return TRUE;
}

static void check_project(const NadirProjectReading *reading, const char *path)
{
    for (guint i = 0; i < reading->project->layers->len; i++) {
        NadirFrame *frame =
            nadir_frame_new(reading->project, nadir_project_layer_at(reading->project, i)->id);
        nadir_frame_preview(frame, NADIR_RENDER_PASS_IMAGERY, 1);
        nadir_arena_unref(frame->arena);
    }
    g_autofree char *saved =
        nadir_project_to_text(reading->project, reading->view_state, path, NULL);
    g_auto(NadirProjectReading) again = {0};
    g_autoptr(GError) failure = NULL;
    nadir_project_parse(&again, saved, path, &failure);
    g_assert_no_error(failure);
    g_autofree char *saved_again =
        nadir_project_to_text(again.project, again.view_state, path, NULL);
    g_assert_cmpstr(saved, ==, saved_again);
}

/* Its scene may be the cube c.img. Each layer must give a frame, and the project must survive
 * saving. */
static gboolean open_project(const char *path, GError **error)
{
    static const char header[] =
        "ENVI\nsamples = 4\nlines = 4\nbands = 3\ndata type = 1\ninterleave = bsq\nbyte order = 0\n"
        "map info = {UTM, 1, 1, 500000, 5200000, 30, 30, 12, North, WGS-84}\n";
    if (may_leave_folder(path))
        return TRUE;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *cube = g_build_filename(folder, "c.img", NULL);
    g_autofree char *header_path = g_build_filename(folder, "c.hdr", NULL);
    write_file(cube, header, (size_t)4 * 4 * 3);
    write_file(header_path, header, strlen(header));
    g_auto(NadirProjectReading) reading = {0};
    if (nadir_project_load(&reading, path, error))
        check_project(&reading, path);
    g_unlink(cube);
    g_unlink(header_path);
    return reading.project != NULL;
}

static gboolean open_expression(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_autoptr(NadirExpression) expression = nadir_expression_parse(text, error);
    return expression != NULL;
}

/* A model that loads must give a class of its legend. */
static gboolean open_model(const char *path, GError **error)
{
    NadirModelFile *file = nadir_model_file_load(path, error);
    if (file == NULL)
        return FALSE;
    float values[NADIR_MAX_MODEL_BANDS];
    for (int i = 0; i < NADIR_MAX_MODEL_BANDS; i++)
        values[i] = (float)(i * 37 % 101);
    g_assert_cmpint(nadir_model_predict(file->model, values), <, file->legend.count);
    nadir_model_file_unload(file);
    return TRUE;
}

static void check_item(const NadirItem *item)
{
    g_assert_true(g_utf8_validate(item->id, -1, NULL));
    g_assert_true(item->date == NULL || isfinite(nadir_date_to_days(item->date)));
    g_autoptr(NadirArena) arena = nadir_arena_new();
    const NadirItemProduct *product = nadir_item_describe(arena, item, NULL);
    for (int i = 0; product != NULL && i < product->part_count; i++) {
        const NadirItemPart *part = &product->parts[i];
        g_assert_true(nadir_is_url(part->asset->href));
        const NadirScale scale = part->bands->calibration.product;
        g_assert_true(isfinite(scale.gain + scale.offset + part->bands->wavelength_nm));
    }
}

/* Items that come from a server must name no local file. No asset is opened. */
static gboolean open_items(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_autoptr(NadirItemList) list = nadir_item_list_parse(text, "https://a.invalid/items", error);
    if (list == NULL)
        return FALSE;
    for (guint i = 0; i < list->items->len; i++)
        check_item(list->items->pdata[i]);
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(g_free);
    nadir_item_list_add_hosts(list, hosts);
    return TRUE;
}

const char *const nadir_fuzz_targets[] = {"mtl",        "envi",    "spectra", "tiff",  "recipe",
                                          "expression", "project", "model",   "items", NULL};

/* In the order of the names. */
static const struct {
    const char *file_name;
    gboolean (*open)(const char *path, GError **error);
} readers[] = {{"a_MTL.txt", open_scene}, {"a.hdr", open_envi},    {"a.txt", open_library},
               {"a.tif", open_scene},     {"a.json", open_recipe}, {"a.math", open_expression},
               {"a.nadir", open_project}, {"a.model", open_model}, {"a.json", open_items}};

gboolean nadir_fuzz(const char *target, const char *folder, const guint8 *bytes, size_t size)
{
    guint index = 0;
    while (index < G_N_ELEMENTS(readers) && g_strcmp0(nadir_fuzz_targets[index], target) != 0)
        index++;
    if (index == G_N_ELEMENTS(readers))
        g_error("There is no fuzz target “%s”.", target);

    g_autofree char *path = g_build_filename(folder, readers[index].file_name, NULL);
    write_file(path, bytes, size);
    g_autoptr(GError) error = NULL;
    gboolean accepted = readers[index].open(path, &error);
    g_unlink(path);
    g_assert_true(accepted == (error == NULL));
    g_assert_true(accepted || g_utf8_validate(error->message, -1, NULL));
    return accepted;
}
