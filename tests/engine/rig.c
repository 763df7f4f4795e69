#include "rig.h"

#include "base/error.h"
#include "engine/analysis.h"
#include "engine/sweep.h"
#include "raster/operations/row.h"

RigState rig_state;

static _Thread_local const char *device_failure;

static float load(const NadirPlane *plane, int x, int y)
{
    float value;
    nadir_row_copy(plane, x, y, 1, &value);
    return value;
}

static void store(const NadirPlane *plane, int x, int y, float value)
{
    *(float *)nadir_plane_at(plane, x, y) = value;
}

#define FOR_PIXELS(area)                                                                           \
    for (int y = (area).y; y < nadir_rect_bottom(area); y++)                                       \
        for (int x = (area).x; x < nadir_rect_right(area); x++)

static void cross_kernel(const NadirTask *task)
{
    int radius = *(const int *)task->settings;
    rig_state.crossed_pixels += (long)task->area.width * task->area.height;
    FOR_PIXELS (task->area)
        store(task->outputs, x, y,
              load(task->inputs, x - radius, y) + load(task->inputs, x + radius, y) +
                  load(task->inputs, x, y - radius) + load(task->inputs, x, y + radius));
}

static void split_kernel(const NadirTask *task)
{
    rig_state.splits++;
    FOR_PIXELS (task->area) {
        store(&task->outputs[0], x, y, load(task->inputs, x, y) + 1);
        store(&task->outputs[1], x, y, -load(task->inputs, x, y));
    }
}

/* In float32, so that any change in the order of the sums shows. */
static void sum_kernel(const NadirTask *task)
{
    int side = task->block_size;
    for (int i = 0; i < nadir_rect_count_cells(task->area, side, side); i++) {
        NadirRect block = nadir_rect_cell(task->area, side, side, i);
        FOR_PIXELS (block)
            ((float *)task->partials)[i] += sqrtf(load(task->inputs, x, y));
    }
}

static void add_total_kernel(const NadirTask *task)
{
    FOR_PIXELS (task->area)
        store(task->outputs, x, y, load(task->inputs, x, y) + *(const float *)task->analysis);
}

static const NadirKernel kernels[] = {{"cross", cross_kernel},
                                      {"split", split_kernel},
                                      {"sum", sum_kernel},
                                      {"add-total", add_total_kernel},
                                      {0}};

static void failing_cross_kernel(const NadirTask *task)
{
    rig_state.device_kernels++;
    int kernels_left = --rig_state.kernels_until_failure;
    if (kernels_left == 0)
        device_failure = "the card fell out";
    else
        cross_kernel(task);
}

static void *allocate(size_t size)
{
    if (rig_state.largest_allocation != 0 && size > rig_state.largest_allocation)
        return NULL;
    rig_state.device_allocations++;
    return g_malloc(size);
}

static void release(void *memory)
{
    rig_state.device_allocations--;
    g_free(memory);
}

static void copy(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t row_bytes,
                 size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        memcpy((char *)to + row * to_pitch, (const char *)from + row * from_pitch, row_bytes);
}

static void clear(void *memory, size_t size)
{
    memset(memory, 0, size);
}

static const char *finish(void)
{
    const char *failure = device_failure;
    device_failure = NULL;
    return failure;
}

/* The rig's kernels, then the engine's own, then `last`, which overrides them. */
static const NadirKernel *const *join_tables(NadirArena *arena, const NadirKernel *last)
{
    GPtrArray *tables = g_ptr_array_new();
    g_ptr_array_add(tables, (gpointer)kernels);
    for (const NadirKernel *const *table = nadir_instruction_sets->kernels; *table != NULL; table++)
        g_ptr_array_add(tables, (gpointer)*table);
    g_ptr_array_add(tables, (gpointer)last);
    g_ptr_array_add(tables, NULL);
    return nadir_arena_keep(arena, g_ptr_array_free(tables, FALSE), g_free);
}

Rig rig_start(int thread_count, size_t memory, size_t device_memory)
{
    static const NadirKernel device_kernels[] = {{"cross", failing_cross_kernel}, {0}};
    rig_state = (RigState){0};
    nadir_error_quark(); /* GLib caches it without a lock, which ThreadSanitizer would report */
    Rig rig = {.arena = nadir_arena_new()};
    NadirInstructionSet *set = nadir_arena_alloc(rig.arena, NadirInstructionSet, 1);
    *set = (NadirInstructionSet){.name = "rig", .kernels = join_tables(rig.arena, NULL)};
    rig.engine = nadir_engine_new(&(NadirEngineOptions){
        .thread_count = thread_count, .memory = memory, .instruction_set = set});
    rig.run.engine = rig.engine;

    NadirDevice device = {.name = "rig",
                          .free_memory = device_memory,
                          .kernels = join_tables(rig.arena, device_kernels),
                          .allocate = allocate,
                          .release = release,
                          .allocate_pinned = malloc,
                          .release_pinned = free,
                          .copy = copy,
                          .clear = clear,
                          .finish = finish};
    if (device_memory > 0)
        nadir_engine_use_device(rig.engine, nadir_arena_copy(rig.arena, &device, sizeof device));
    return rig;
}

void rig_clear(Rig *rig)
{
    nadir_run_clear(&rig->run);
    nadir_engine_unref(rig->engine);
    nadir_arena_unref(rig->arena);
    g_assert_cmpint(rig_state.device_allocations, ==, 0);
}

float rig_value(int seed, int x, int y)
{
    return (float)((x * 7 + y * 131 + seed * 17) % 1009);
}

static gboolean read_block(const NadirNode *node, const NadirPlane *outputs, GError **error)
{
    rig_state.reads++;
    if (rig_state.on_read != NULL)
        rig_state.on_read(node);
    if (rig_state.is_unreadable != NULL && rig_state.is_unreadable(outputs->area))
        return nadir_fail(error, NADIR_ERROR_FILE, "A block is damaged.");
    FOR_PIXELS (outputs->area)
        store(outputs, x, y, rig_value(*(const int *)node->settings, x, y));
    return TRUE;
}

static NadirSignal add_node(Rig *rig, NadirNode node)
{
    node.encoding = NADIR_VALUES;
    return nadir_node_output(nadir_node_new(rig->arena, &node), 0);
}

NadirSignal rig_source(Rig *rig, int seed, int width, int height)
{
    static const NadirOperation source = {.name = "source", .read = read_block};
    return add_node(
        rig,
        (NadirNode){.operation = &source, NADIR_SETTINGS(seed), .width = width, .height = height});
}

NadirSignal rig_cross(Rig *rig, NadirSignal input, int radius)
{
    static const NadirOperation cross = {.name = "cross"};
    return add_node(rig, (NadirNode){.operation = &cross,
                                     .inputs = &input,
                                     .input_count = 1,
                                     NADIR_SETTINGS(radius),
                                     .halo = radius});
}

const NadirNode *rig_split(Rig *rig, NadirSignal input)
{
    static const NadirOperation split = {.name = "split"};
    return add_node(rig,
                    (NadirNode){
                        .operation = &split, .inputs = &input, .input_count = 1, .output_count = 2})
        .node;
}

static void merge_sums(void *total, const void *partial)
{
    *(float *)total += *(const float *)partial;
}

static GBytes *find_total(const NadirNode *node, NadirRun *run, GError **error)
{
    rig_state.sums++;
    NadirReduction sum = {
        .kernel = "sum", .partial_size = sizeof(float), .block_size = 32, .merge = merge_sums};
    float total = 0;
    if (!nadir_reduce(run, node, &sum, nadir_node_bounds(node), &total, error))
        return NULL;
    return g_bytes_new(&total, sizeof total);
}

NadirSignal rig_add_total(Rig *rig, NadirSignal input)
{
    return rig_add_total_as(rig, input, 0);
}

NadirSignal rig_add_total_as(Rig *rig, NadirSignal input, int setting)
{
    static const NadirOperation total = {.name = "total", .analyse = find_total};
    static const NadirOperation add = {.name = "add-total"};
    const NadirNode *analysis = add_node(rig, (NadirNode){.operation = &total,
                                                          .inputs = &input,
                                                          .input_count = 1,
                                                          NADIR_SETTINGS(setting)})
                                    .node;
    return add_node(
        rig,
        (NadirNode){.operation = &add, .inputs = &input, .input_count = 1, .analysis = analysis});
}

float *rig_read(Rig *rig, NadirSignal signal)
{
    g_autoptr(GError) error = NULL;
    float *values =
        nadir_read_values(&rig->run, &signal, 1, nadir_node_bounds(signal.node), &error);
    g_assert_no_error(error);
    return values;
}

static int reflect(int position, int size)
{
    while (position < 0 || position >= size)
        position = position < 0 ? -1 - position : 2 * size - 1 - position;
    return position;
}

void rig_check_cross(Rig *rig, NadirSignal cross, int seed, int radius)
{
    g_autofree float *values = rig_read(rig, cross);
    NadirRect all = nadir_node_bounds(cross.node);
    FOR_PIXELS (all)
        g_assert_cmpfloat(values[y * all.width + x], ==,
                          rig_value(seed, reflect(x - radius, all.width), y) +
                              rig_value(seed, reflect(x + radius, all.width), y) +
                              rig_value(seed, x, reflect(y - radius, all.height)) +
                              rig_value(seed, x, reflect(y + radius, all.height)));
}
