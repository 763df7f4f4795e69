#include "gpu-check/cases.h"

#include "base/json-rows.h"
#include "base/json.h"
#include "engine/analysis.h"
#include "gpu-check/examples.h"
#include "methods/statistics/quantile.h"
#include "methods/statistics/statistics.h"
#include "raster/operations/picture.h"
#include "raster/operations/pointwise.h"
#include "raster/operations/pyramid.h"
#include "raster/resample/bounds-maths.h"

static const NadirImage *zoom_out(const NadirPlan *plan)
{
    return nadir_image_reduce(plan->arena, plan->output, 2);
}

static const NadirImage *preview(const NadirPlan *plan)
{
    return nadir_image_preview(plan->arena, plan->output, 1);
}

/* The plan gives classes, which lie over the first three bands of its scene. */
static const NadirImage *paint(const NadirPlan *plan)
{
    NadirImage *bands = nadir_image_copy(plan->arena, plan->source);
    bands->band_count = 3;
    NadirPaint *colours = nadir_arena_alloc(plan->arena, NadirPaint, 1);
    colours->stretch = (NadirStretch){.low = {20, 10, 5}, .high = {120, 80, 90}};
    for (int i = 0; i < NADIR_PALETTE_SIZE; i++)
        memcpy(colours->palette.rgba[i], (uint8_t[]){i / 8, 255 - i / 8, 7 * i, NADIR_OPAQUE}, 4);
    return nadir_picture_new(plan->arena, bands, colours, plan->output, &colours->palette, 0.5);
}

static const NadirImage *mask_by_classes(const NadirPlan *plan)
{
    const NadirImage *scene = plan->source;
    NadirSignal masked = nadir_signal_mask(plan->arena, *scene->signals, *plan->output->signals);
    return nadir_image_new_single(plan->arena, scene, *scene->bands, masked);
}

/* The moments of the scene's bands where the `mask` of the plan's step is 1. */
static JsonNode *measure_region(const NadirPlan *plan, NadirRun *run, GError **error)
{
    const NadirImage *scene = plan->source;
    NadirScene *mask = nadir_step_get(plan->steps->pdata[0], "mask")->raster;
    const NadirMoments *moments =
        nadir_measure_moments(run, *mask->image->signals, scene->signals, scene->band_count,
                              nadir_grid_bounds(&scene->grid), error);
    if (moments == NULL)
        return NULL;
    g_autoptr(JsonArray) rows = json_array_new();
    for (int i = 0; i <= scene->band_count; i++) {
        JsonObject *row = nadir_rows_add(rows);
        nadir_json_set_number(row, "count", moments[i].count);
        nadir_json_set_number(row, "mean", moments[i].mean);
        nadir_json_set_number(row, "squares", moments[i].squares);
        nadir_json_set_number(row, "minimum", moments[i].minimum);
        nadir_json_set_number(row, "maximum", moments[i].maximum);
    }
    return json_node_init_array(json_node_alloc(), rows);
}

static JsonNode *find_quartiles(const NadirPlan *plan, NadirRun *run, GError **error)
{
    const NadirImage *image = plan->output;
    g_autoptr(JsonArray) rows = json_array_new();
    for (int i = 0; i <= 4; i++) {
        const NadirNode *node = nadir_quantile_node(plan->arena, *image->signals, (NadirSignal){0},
                                                    nadir_grid_bounds(&image->grid), i / 4.0);
        const NadirQuantile *quantile = nadir_run_analyse(run, node, error);
        if (quantile == NULL)
            return NULL;
        nadir_json_set_number(nadir_rows_add(rows), "quartile", quantile->value);
    }
    return json_node_init_array(json_node_alloc(), rows);
}

/* They only decide what a strip reads of its source, and so do not show in a scene of one strip. */
static JsonNode *list_offset_bounds(const NadirPlan *plan, NadirRun *run, GError **error)
{
    g_autoptr(GPtrArray) nodes = nadir_signals_list_nodes(plan->output->signals, 1);
    g_autoptr(JsonArray) rows = json_array_new();
    for (guint i = 0; i < nodes->len; i++) {
        const NadirNode *node = nodes->pdata[i];
        if (!g_str_equal(node->operation->name, "ortho-bounds"))
            continue;
        const NadirOffsetRange *ranges = nadir_run_analyse(run, node, error);
        if (ranges == NULL)
            return NULL;
        int count =
            nadir_rect_count_cells(nadir_node_bounds(node), NADIR_BOUNDS_CELL, NADIR_BOUNDS_CELL);
        for (int cell = 0; cell < count; cell++) {
            const NadirOffsetRange *range = &ranges[cell];
            const double numbers[] = {range->low[0], range->low[1], range->high[0], range->high[1]};
            nadir_json_add_numbers(nadir_rows_add(rows), "bounds", numbers, G_N_ELEMENTS(numbers));
        }
    }
    return json_node_init_array(json_node_alloc(), rows);
}

#define CLASSES "slice --band nir --limits 40,70"

static const char *const landsat[] = {"landsat", NULL};
static const char *const sixteen_bits[] = {"reference.tif", NULL};
static const char *const raw[] = {"raw.tif", NULL};

static const NadirGpuCase extra_cases[] = {
    {"zoomed-out bands", NULL, landsat, .derive = zoom_out},
    {"zoomed-out classes", CLASSES, landsat, .derive = zoom_out},
    {"preview", NULL, landsat, .derive = preview},
    {"preview of 16 bits", NULL, sixteen_bits, .derive = preview},
    {"clip of 16 bits", "clip --area fields.geojson", sixteen_bits},
    {"picture", CLASSES, landsat, .derive = paint},
    {"validity mask", "clouds --method acca-2000", landsat, .derive = mask_by_classes},
    {"region statistics", "clouds --method acca-2000 --mask mask.tif", landsat,
     .measure = measure_region},
    {"quartiles", "index --name ndvi", landsat, .measure = find_quartiles},
    {"bounds of an orthoimage", "ortho --dem heights.tif", raw, .measure = list_offset_bounds},
    {"class areas in degrees", CLASSES " ! reproject --crs EPSG:4326", landsat},
    {"targets in strips", "targets --count 4 --method osp", landsat, .is_in_strips = TRUE},
};

/* Some kernels are compiled once for each type of sample, length of a filter and so on. These reach
 * the variants that the examples leave out. */
static const char *const scenes_by_sample_type[][2] = {
    {"cube.img"}, {"reference.tif"}, {"2001-06-30.tif"}};
static const char *const steps_for_each_type[] = {
    "unmix --count 3", "targets --count 5 --method osp", "pca --components 2"};
static const char *const wavelets[] = {"haar", "db2", "db3", "db4",  "db5",   "db6",
                                       "db7",  "db8", "db9", "db10", "coif4", "coif5"};
static const char *const other_variants[] = {
    "terrain --clouds acca-2000 --smooth none",
    "terrain --clouds acca-2000 --smooth median",
    "select --bands blue,green,red,nir,swir1,swir2 ! clouds --method fmask",
    "select --bands red,nir ! coregister --window 64 --search 104",
    "math --expr 'B1-(B2-(B3-(B4-(B5-(B6-(B7-(B1-(B2-(B3-B4)))))))))'",
    "index --name ndvi ! clip --area fields.geojson",
};

static void add_steps(GArray *cases, const char *name, const char *steps,
                      const char *const *scene_choices)
{
    NadirGpuCase next = {.name = name, .steps = steps, .scene_choices = scene_choices};
    g_array_append_val(cases, next);
}

static void add_variants(GArray *cases, NadirArena *arena)
{
    for (guint type = 0; type < G_N_ELEMENTS(scenes_by_sample_type); type++) {
        const char *const *scenes = scenes_by_sample_type[type];
        for (guint i = 0; i < G_N_ELEMENTS(steps_for_each_type); i++)
            add_steps(cases, nadir_arena_printf(arena, "%s on %s", steps_for_each_type[i], *scenes),
                      steps_for_each_type[i], scenes);
    }
    for (guint i = 0; i < G_N_ELEMENTS(wavelets); i++) {
        const char *steps = nadir_arena_printf(
            arena, "select --bands nir ! denoise --wavelet %s --levels 2", wavelets[i]);
        add_steps(cases, steps, steps, landsat);
    }
    for (guint i = 0; i < G_N_ELEMENTS(other_variants); i++)
        add_steps(cases, other_variants[i], other_variants[i], landsat);
}

GArray *nadir_gpu_cases_list(NadirArena *arena)
{
    GArray *cases = g_array_new(FALSE, FALSE, sizeof(NadirGpuCase));
    const GArray *examples = nadir_examples_list(arena);
    for (guint i = 0; i < examples->len; i++) {
        const NadirExample *example = &g_array_index(examples, NadirExample, i);
        add_steps(cases, example->steps, example->steps, example->scene_choices);
    }
    g_array_append_vals(cases, extra_cases, G_N_ELEMENTS(extra_cases));
    add_variants(cases, arena);
    return nadir_arena_keep(arena, cases, (GDestroyNotify)g_array_unref);
}
