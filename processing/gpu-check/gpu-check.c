#include "gpu-check/gpu-check.h"

#include "base/error.h"
#include "base/path.h"
#include "engine/sweep.h"
#include "gpu-check/cases.h"
#include "gpu-check/difference.h"
#include "gpu-check/examples.h"
#include "raster/operations/pointwise.h"
#include "simulate/example-inputs.h"

#include <glib/gstdio.h>

/* Fixed, so that the same kernels run on every card. */
static const size_t full_memory = (size_t)256 << 20;
static const size_t memory_for_strips = (size_t)1 << 19;

struct NadirGpuCheck {
    NadirArena *arena;
    GCancellable *cancellable;
    const GArray *cases;
    char *folder; /* of the inputs, once they are written */

    NadirDevice device, small_device;
    NadirEngine *cpu, *gpu, *small_gpu;

    GPtrArray *comparisons;
    NadirGpuComparison *current;
};

/* What one back end has computed of a case. */
typedef struct {
    GPtrArray *values; /* for each node, its outputs as floats */
    JsonNode *results;
    double seconds;
} Output;

static void clear_output(Output *computed)
{
    g_clear_pointer(&computed->values, g_ptr_array_unref);
    g_clear_pointer(&computed->results, json_node_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Output, clear_output)

/* A case on the scenes that it has taken. */
typedef struct {
    const NadirGpuCase *source;
    const NadirPlan *plan;
    const NadirImage *image;
    GPtrArray *nodes; /* those behind the image that run kernels, each after its inputs */
} PlannedCase;

static gboolean has_run(const NadirGpuComparison *comparison, const char *kernel)
{
    return g_ptr_array_find_with_equal_func(comparison->kernels, kernel, g_str_equal, NULL);
}

static void record_kernel(const char *kernel, gpointer data)
{
    const NadirGpuCheck *check = data;
    if (!has_run(check->current, kernel))
        g_ptr_array_add(check->current->kernels, (gpointer)kernel);
}

static NadirEngine *start_engine(NadirGpuCheck *check, const NadirDevice *device)
{
    NadirEngineOptions options = {.thread_count = 1,
                                  .memory = full_memory,
                                  .gpu_observer = {.notify = record_kernel, .data = check}};
    NadirEngine *engine = nadir_engine_new(&options);
    if (device != NULL)
        nadir_engine_use_device(engine, device);
    return nadir_arena_keep(check->arena, engine, (GDestroyNotify)nadir_engine_unref);
}

NadirGpuCheck *nadir_gpu_check_new(const NadirDevice *device, GCancellable *cancellable)
{
    NadirGpuCheck *check = g_new0(NadirGpuCheck, 1);
    check->arena = nadir_arena_new();
    check->cancellable = cancellable;
    check->cases = nadir_gpu_cases_list(check->arena);
    check->comparisons = g_ptr_array_new();

    check->device = *device;
    check->device.free_memory = full_memory;
    check->small_device = *device;
    check->small_device.free_memory = memory_for_strips;
    check->cpu = start_engine(check, NULL);
    check->gpu = start_engine(check, &check->device);
    check->small_gpu = start_engine(check, &check->small_device);
    return check;
}

static void remove_tree(const char *path)
{
    g_autoptr(GPtrArray) entries = nadir_folder_list(path);
    for (guint i = 0; i < entries->len; i++)
        remove_tree(entries->pdata[i]);
    g_remove(path);
}

void nadir_gpu_check_free(NadirGpuCheck *check)
{
    nadir_arena_unref(check->arena);
    if (check->folder != NULL)
        remove_tree(check->folder);
    g_ptr_array_unref(check->comparisons);
    g_free(check->folder);
    g_free(check);
}

int nadir_gpu_check_count_cases(const NadirGpuCheck *check)
{
    return (int)check->cases->len;
}

const GPtrArray *nadir_gpu_check_comparisons(const NadirGpuCheck *check)
{
    return check->comparisons;
}

static gboolean write_inputs(NadirGpuCheck *check, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("nadir-gpu-check-XXXXXX", error);
    if (folder == NULL)
        return FALSE;
    g_auto(NadirRun) run = {.engine = check->cpu, .cancellable = check->cancellable};
    if (!nadir_write_example_inputs(&run, folder, error)) {
        remove_tree(folder);
        return FALSE;
    }
    check->folder = g_steal_pointer(&folder);
    return TRUE;
}

/* Computing */

/* A transfer that is left over at the end would be applied by the CPU. */
static const NadirImage *resolve_transfers(NadirArena *arena, const NadirImage *image)
{
    NadirImage *resolved = nadir_image_copy(arena, image);
    for (int i = 0; i < image->band_count; i++)
        if (image->signals[i].transfer.kind != NADIR_TRANSFER_NONE)
            resolved->signals[i] = nadir_signal_resolve(arena, image->signals[i], 0);
    return resolved;
}

static GPtrArray *list_kernel_nodes(NadirArena *arena, const NadirImage *image)
{
    g_autoptr(GPtrArray) all = nadir_signals_list_nodes(image->signals, image->band_count);
    GPtrArray *nodes = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        const NadirNode *node = all->pdata[i];
        if (node->operation->read == NULL && node->operation->analyse == NULL)
            g_ptr_array_add(nodes, (gpointer)node);
    }
    return nadir_arena_keep(arena, nodes, (GDestroyNotify)g_ptr_array_unref);
}

static gboolean plan_case(const NadirGpuCheck *check, NadirArena *arena, const char *scenes,
                          PlannedCase *planned, GError **error)
{
    planned->plan = nadir_example_plan(arena, check->folder, planned->source->steps, scenes, error);
    if (planned->plan == NULL)
        return FALSE;
    const NadirImage *image = planned->plan->output;
    if (planned->source->derive != NULL)
        image = planned->source->derive(planned->plan);
    planned->image = resolve_transfers(arena, image);
    planned->nodes = list_kernel_nodes(arena, planned->image);
    return TRUE;
}

static size_t count_pixels(const NadirNode *node)
{
    return (size_t)node->width * node->height;
}

static gboolean is_output(const NadirImage *image, const NadirNode *node)
{
    for (int i = 0; i < image->band_count; i++)
        if (image->signals[i].node == node)
            return TRUE;
    return FALSE;
}

/* A node on the way may hold anything where its first input has no data, and back ends do differ
 * there, since their NaNs have other signs. */
static gboolean mask_input_gaps(NadirRun *run, const NadirNode *node, float *values, GError **error)
{
    if (node->input_count == 0)
        return TRUE;
    const NadirNode *input = node->inputs->node;
    if (input->width != node->width || input->height != node->height)
        return TRUE;
    g_autofree float *input_values =
        nadir_read_values(run, node->inputs, 1, nadir_node_bounds(node), error);
    if (input_values == NULL)
        return FALSE;

    size_t pixels = count_pixels(node);
    for (int output = 0; output < node->output_count; output++)
        for (size_t i = 0; i < pixels; i++)
            if (isnan(input_values[i]))
                values[output * pixels + i] = NAN;
    return TRUE;
}

static float *read_node(NadirRun *run, const PlannedCase *planned, const NadirNode *node,
                        GError **error)
{
    g_autofree NadirSignal *outputs = g_new(NadirSignal, node->output_count);
    for (int i = 0; i < node->output_count; i++)
        outputs[i] = nadir_node_output(node, i);
    g_autofree float *values =
        nadir_read_values(run, outputs, node->output_count, nadir_node_bounds(node), error);
    if (values == NULL)
        return NULL;
    if (!is_output(planned->image, node) && !mask_input_gaps(run, node, values, error))
        return NULL;
    return g_steal_pointer(&values);
}

/* On failure `computed` holds the nodes before the one that failed. */
static gboolean compute(const NadirGpuCheck *check, NadirEngine *engine, const PlannedCase *planned,
                        Output *computed, GError **error)
{
    clear_output(computed);
    nadir_engine_empty_caches(engine);
    g_auto(NadirRun) run = {.engine = engine, .cancellable = check->cancellable, .is_live = TRUE};
    gint64 start = g_get_monotonic_time();
    computed->values = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < planned->nodes->len; i++) {
        float *values = read_node(&run, planned, planned->nodes->pdata[i], error);
        if (values == NULL)
            return FALSE;
        g_ptr_array_add(computed->values, values);
    }

    if (planned->source->measure != NULL)
        computed->results = planned->source->measure(planned->plan, &run, error);
    else
        computed->results = nadir_plan_results(planned->plan, &run, error);
    computed->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return computed->results != NULL;
}

/* An error that is about the data, and not about the machine or a cancellation. */
static gboolean is_input_error(const GError *error)
{
    return g_error_matches(error, NADIR_ERROR, NADIR_ERROR_SCENE) ||
           g_error_matches(error, NADIR_ERROR, NADIR_ERROR_USAGE);
}

/* Takes the first scenes that the case does not refuse. */
static gboolean compute_on_cpu(const NadirGpuCheck *check, NadirArena *arena, PlannedCase *planned,
                               Output *computed, GError **error)
{
    g_autoptr(GError) failure = NULL;
    for (const char *const *scenes = planned->source->scene_choices; *scenes != NULL; scenes++) {
        g_clear_error(&failure);
        if (plan_case(check, arena, *scenes, planned, &failure) &&
            compute(check, check->cpu, planned, computed, &failure))
            return TRUE;
        if (!is_input_error(failure))
            break;
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

/* A refusal of what the CPU took comes from wrong numbers, and leaves `computed` incomplete. */
static gboolean compute_on_gpu(const NadirGpuCheck *check, const PlannedCase *planned,
                               Output *computed, GError **refusal, GError **error)
{
    NadirEngine *engine = planned->source->is_in_strips ? check->small_gpu : check->gpu;
    g_autoptr(GError) failure = NULL;
    gboolean is_done = compute(check, engine, planned, computed, &failure);
    if (!nadir_engine_check_device(engine, error))
        return FALSE;
    if (is_done)
        return TRUE;
    gboolean is_refused = is_input_error(failure);
    g_propagate_error(is_refused ? refusal : error, g_steal_pointer(&failure));
    return is_refused;
}

/* Comparing. These give NULL, or a sentence on a mismatch. */

static char *compare_node(NadirGpuComparison *comparison, const NadirNode *node,
                          const float *expected, const float *found)
{
    gboolean are_classes = !nadir_sample_is_float(node->encoding.type);
    for (int output = 0; output < node->output_count; output++) {
        size_t first = output * count_pixels(node);
        NadirBandDifference difference =
            nadir_compare_band(expected + first, found + first, count_pixels(node), are_classes);
        comparison->largest_error = MAX(comparison->largest_error, difference.largest_error);
        comparison->flip_count = MAX(comparison->flip_count, difference.flip_count);
        if (nadir_is_rounding(difference))
            continue;

        size_t pixel = nadir_worst_pixel(difference);
        comparison->wrong_kernel = node->operation->name;
        return g_strdup_printf(_("Output %d has %.7g instead of %.7g at pixel %d, %d."), output + 1,
                               found[first + pixel], expected[first + pixel],
                               (int)(pixel % node->width), (int)(pixel / node->width));
    }
    return NULL;
}

static char *compare_outputs(NadirGpuComparison *comparison, const PlannedCase *planned,
                             const Output *expected, const Output *found, const GError *refusal)
{
    for (guint i = 0; i < found->values->len; i++) {
        char *mismatch = compare_node(comparison, planned->nodes->pdata[i],
                                      expected->values->pdata[i], found->values->pdata[i]);
        if (mismatch != NULL)
            return mismatch;
    }
    if (refusal != NULL)
        return g_strdup(refusal->message);

    /* One flipped pixel can change the count and the statistics of a small class by any share. */
    if (comparison->flip_count > 0)
        return NULL;
    return nadir_compare_results(expected->results, found->results);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const NadirGpuComparison *nadir_gpu_check_compare(NadirGpuCheck *check, int index, GError **error)
{
    if (check->folder == NULL && !write_inputs(check, error))
        return NULL;

    PlannedCase planned = {.source = &g_array_index(check->cases, NadirGpuCase, index)};
    NadirGpuComparison *comparison = nadir_arena_alloc(check->arena, NadirGpuComparison, 1);
    comparison->name = planned.source->name;
    comparison->kernels =
        nadir_arena_keep(check->arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    check->current = comparison;

    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_auto(Output) expected = {0};
    g_auto(Output) found = {0};
    g_autoptr(GError) refusal = NULL;
    if (!compute_on_cpu(check, arena, &planned, &expected, error) ||
        !compute_on_gpu(check, &planned, &found, &refusal, error)) {
        g_prefix_error(error, "%s: ", comparison->name);
        return NULL;
    }

    char *mismatch = compare_outputs(comparison, &planned, &expected, &found, refusal);
    comparison->mismatch = nadir_arena_keep(check->arena, mismatch, g_free);
    comparison->cpu_seconds = expected.seconds;
    comparison->gpu_seconds = found.seconds;
    g_ptr_array_sort(comparison->kernels, compare_names);
    g_ptr_array_add(check->comparisons, comparison);
    return comparison;
}

static gboolean is_checked(const NadirGpuCheck *check, const char *kernel)
{
    for (guint i = 0; i < check->comparisons->len; i++)
        if (has_run(check->comparisons->pdata[i], kernel))
            return TRUE;
    return FALSE;
}

const char *nadir_gpu_check_find_unchecked(const NadirGpuCheck *check)
{
    for (const NadirKernel *const *table = check->device.kernels; *table != NULL; table++)
        for (const NadirKernel *kernel = *table; kernel->name != NULL; kernel++)
            if (!is_checked(check, kernel->name))
                return kernel->name;
    return NULL;
}
