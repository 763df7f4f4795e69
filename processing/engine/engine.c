#include "base/error.h"
#include "engine/engine-private.h"

#include <sched.h>

static const size_t analysis_budget = (size_t)64 << 20, max_spare_bytes = (size_t)256 << 20;

/* A scheduler or taskset may leave the process only some of the machine's. */
static int count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                           : (int)g_get_num_processors();
}

NadirEngine *nadir_engine_new(const NadirEngineOptions *options)
{
    NadirEngine *engine = g_atomic_rc_box_new0(NadirEngine);
    engine->thread_count = options->thread_count > 0 ? options->thread_count : count_cores();
    engine->gpu_sharers = MAX(options->gpu_sharers, 1);
    engine->is_interactive = options->is_interactive;
    engine->gpu_observer = options->gpu_observer;
    engine->instruction_set =
        options->instruction_set != NULL ? options->instruction_set : nadir_instruction_set_best();
    engine->workers = nadir_workers_new(engine->thread_count, options->is_interactive);
    engine->cpu = nadir_backend_new_cpu(engine->instruction_set->kernels, options->memory);
    engine->analyses = nadir_cache_new(analysis_budget);
    g_mutex_init(&engine->gpu_turn);
    return engine;
}

NadirEngine *nadir_engine_ref(NadirEngine *engine)
{
    return g_atomic_rc_box_acquire(engine);
}

static void free_failure(NadirGpuFailure *failure)
{
    g_free(failure->message);
    g_free(failure->cause);
    g_free(failure);
}

/* Only the first is kept. */
static void note_failure(NadirEngine *engine, const char *message, const GError *cause)
{
    NadirGpuFailure *failure = g_new(NadirGpuFailure, 1);
    *failure = (NadirGpuFailure){.message = g_strdup(message), .cause = g_strdup(cause->message)};
    if (!g_atomic_pointer_compare_and_exchange(&engine->gpu_failure, NULL, failure))
        free_failure(failure);
}

static void clear_engine(gpointer data)
{
    NadirEngine *engine = data;
    nadir_engine_wait_for_device(engine, NULL);
    nadir_workers_free(engine->workers);
    nadir_cache_free(engine->analyses);
    g_clear_pointer(&engine->gpu, nadir_backend_free);
    nadir_backend_free(engine->cpu);
    g_clear_pointer(&engine->gpu_failure, free_failure);
    g_mutex_clear(&engine->gpu_turn);
}

void nadir_engine_unref(NadirEngine *engine)
{
    g_atomic_rc_box_release_full(engine, clear_engine);
}

void nadir_engine_use_device(NadirEngine *engine, const NadirDevice *device)
{
    /* The rest is for the display, and for other programs. */
    size_t memory = device->free_memory / engine->gpu_sharers / 20 * 17;
    NadirBackend *gpu = nadir_backend_new_device(device, memory, engine->is_interactive);
    gpu->observer = engine->gpu_observer;
    g_atomic_pointer_set(&engine->gpu, gpu);
}

void nadir_engine_set_cpu_reason(NadirEngine *engine, const char *message)
{
    g_atomic_pointer_set(&engine->cpu_reason, g_intern_string(message));
}

void nadir_engine_forgo_device(NadirEngine *engine, const char *reason)
{
    g_autofree char *message = g_strdup_printf(_("CUDA is off: %s."), reason);
    nadir_engine_set_cpu_reason(engine, message);
}

static gpointer open_device(gpointer data)
{
    NadirEngine *engine = data;
    const NadirDeviceSource *source = &engine->device_source;
    const char *reason = NULL;
    const NadirDevice *device = source->open(&reason);
    g_autoptr(GError) refusal = NULL;
    if (device == NULL)
        nadir_engine_forgo_device(engine, _(reason));
    else if (source->verify != NULL && !source->verify(device, &refusal))
        note_failure(engine, refusal->message, refusal);
    else
        nadir_engine_use_device(engine, device);
    engine->is_opening = FALSE;
    return device == NULL ? (gpointer)_(reason) : NULL;
}

void nadir_engine_open_device(NadirEngine *engine, NadirDeviceSource source)
{
    engine->device_source = source;
    engine->is_opening = TRUE;
    engine->opener = g_thread_new("device", open_device, engine);
}

static gpointer join_opener(gpointer opener)
{
    return g_thread_join(opener);
}

gboolean nadir_engine_wait_for_device(NadirEngine *engine, GError **error)
{
    if (engine->opener == NULL)
        return TRUE;
    const char *reason = g_once(&engine->opened, join_opener, engine->opener);
    if (reason != NULL && engine->device_source.is_required)
        return nadir_fail(error, NADIR_ERROR_DEVICE, _("CUDA is not available: %s."), reason);
    return TRUE;
}

NadirBackend *nadir_engine_gpu(NadirEngine *engine)
{
    nadir_engine_wait_for_device(engine, NULL);
    return nadir_engine_device_failure(engine) == NULL ? g_atomic_pointer_get(&engine->gpu) : NULL;
}

void nadir_engine_abandon_gpu(NadirEngine *engine, const GError *cause)
{
    g_autofree char *message =
        g_strdup_printf(_("The GPU failed, so the work continues on the CPU: %s"), cause->message);
    note_failure(engine, message, cause);
    nadir_cache_empty(engine->gpu->cache);
}

const NadirDevice *nadir_engine_device(NadirEngine *engine)
{
    NadirBackend *gpu = nadir_engine_gpu(engine);
    return gpu != NULL ? gpu->device : NULL;
}

const char *nadir_engine_device_failure(NadirEngine *engine)
{
    const NadirGpuFailure *failure = g_atomic_pointer_get(&engine->gpu_failure);
    return failure != NULL ? failure->message : NULL;
}

gboolean nadir_engine_check_device(NadirEngine *engine, GError **error)
{
    const NadirGpuFailure *failure = g_atomic_pointer_get(&engine->gpu_failure);
    if (failure != NULL)
        return nadir_fail(error, NADIR_ERROR_DEVICE, "%s", failure->cause);
    return TRUE;
}

char *nadir_engine_explain_cpu(NadirEngine *engine)
{
    if (nadir_engine_device(engine) != NULL)
        return NULL;
    const char *failure = nadir_engine_device_failure(engine);
    const char *reason = g_atomic_pointer_get(&engine->cpu_reason);
    return g_strdup(failure != NULL ? failure : reason);
}

const char *nadir_engine_backend_name(NadirEngine *engine)
{
    return nadir_engine_device(engine) != NULL ? "cuda" : "cpu";
}

char *nadir_engine_describe(NadirEngine *engine)
{
    const NadirDevice *device = nadir_engine_device(engine);
    if (device != NULL)
        return g_strdup(device->name);
    g_autofree char *instructions = g_ascii_strup(engine->instruction_set->name, -1);
    return g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "CPU, %d thread, %s", "CPU, %d threads, %s",
                                       engine->thread_count),
                           engine->thread_count, instructions);
}

size_t nadir_spare_bytes(const NadirBackend *backend)
{
    return MIN(backend->budget / 8, max_spare_bytes);
}

static void add_owners(GHashTable *owners, const NadirNode *node)
{
    if (node == NULL || !g_hash_table_add(owners, (gpointer)&node->key))
        return;
    for (int i = 0; i < node->input_count; i++)
        add_owners(owners, node->inputs[i].node);
    add_owners(owners, node->analysis);
    add_owners(owners, node->on_cpu);
}

void nadir_engine_retire_others(NadirEngine *engine, const NadirSignal *signals, int count)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (int i = 0; i < count; i++)
        add_owners(owners, signals[i].node);
    NadirBackend *gpu = nadir_engine_gpu(engine);
    if (gpu != NULL)
        nadir_cache_retire(gpu->cache, owners, nadir_spare_bytes(gpu));
    nadir_cache_retire(engine->cpu->cache, owners, nadir_spare_bytes(engine->cpu));
    nadir_cost_table_retire(engine->cpu->costs, owners);
}

void nadir_engine_empty_caches(NadirEngine *engine)
{
    NadirBackend *gpu = nadir_engine_gpu(engine);
    if (gpu != NULL)
        nadir_backend_empty(gpu);
    nadir_backend_empty(engine->cpu);
    nadir_cache_empty(engine->analyses);
}

size_t nadir_engine_cached_bytes(NadirEngine *engine)
{
    return nadir_cache_bytes(engine->cpu->cache);
}

void nadir_engine_load_values(NadirEngine *engine, const NadirPlane *plane, float *values,
                              int row_length)
{
    NadirPlane output = {.data = (char *)values,
                         .pitch = row_length * (ptrdiff_t)sizeof *values,
                         .area = plane->area,
                         .encoding = NADIR_VALUES};
    NadirTask task = {.area = plane->area,
                      .inputs = plane,
                      .input_count = 1,
                      .outputs = &output,
                      .output_count = 1};
    nadir_backend_run(engine->cpu, "resolve", &task, NULL);
}

void nadir_run_clear(NadirRun *run)
{
    g_clear_pointer(&run->analyses, g_hash_table_unref);
    g_clear_pointer(&run->keys, g_hash_table_unref);
}

double nadir_run_step_milliseconds(const NadirRun *run, int step)
{
    return (double)run->step_microseconds[step] / 1e3;
}
