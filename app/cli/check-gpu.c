/* Compares the GPU with the CPU afresh, and prints what a bug report needs. */
#include "base/json-rows.h"
#include "base/json.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "gpu-check/verdict.h"
#include "open.h"

typedef struct {
    const NadirDevice *device;    /* or NULL */
    const GPtrArray *comparisons; /* if there is one */
    const char *cpu;
    double seconds;
    const GError *failure; /* NULL if the GPU has passed */
} Outcome;

static char *describe_cpu(void)
{
    g_autoptr(NadirEngine) engine = nadir_engine_new(&(NadirEngineOptions){.thread_count = 1});
    return nadir_engine_describe(engine);
}

static void print_device(const NadirDevice *device)
{
    printf(_("Card: %s, compute capability %d.%d\n"), device->name, device->compute_capability / 10,
           device->compute_capability % 10);
    printf(_("Driver: %s\n"), device->driver);
    printf(_("Memory: %lld MiB, of which %lld MiB are free\n"),
           (long long)(device->total_memory >> 20), (long long)(device->free_memory >> 20));
}

static void print_comparison(const NadirGpuComparison *comparison)
{
    printf("%-8s %8.1e %6zu %8.1f %8.1f  %s\n", comparison->mismatch == NULL ? "ok" : "MISMATCH",
           comparison->largest_error, comparison->flip_count, 1e3 * comparison->cpu_seconds,
           1e3 * comparison->gpu_seconds, comparison->name);
    if (comparison->wrong_kernel != NULL)
        printf("         %s: %s\n", comparison->wrong_kernel, comparison->mismatch);
    else if (comparison->mismatch != NULL)
        printf("         %s\n", comparison->mismatch);
}

static void print_text(const Outcome *outcome)
{
    printf(_("Nadir %s, build %s\n"), NADIR_VERSION, nadir_build_id());
    if (outcome->device == NULL)
        return;
    print_device(outcome->device);
    printf(_("Compared with: %s\n"), outcome->cpu);

    /* The table is for the developers, so it is not translated. */
    printf("\n%-8s %8s %6s %8s %8s  %s\n", "result", "error", "flips", "CPU ms", "GPU ms", "case");
    double cpu_seconds = 0;
    double gpu_seconds = 0;
    for (guint i = 0; i < outcome->comparisons->len; i++) {
        const NadirGpuComparison *comparison = outcome->comparisons->pdata[i];
        print_comparison(comparison);
        cpu_seconds += comparison->cpu_seconds;
        gpu_seconds += comparison->gpu_seconds;
    }
    putchar('\n');
    printf(_("Time: %.2f s, of which %.2f s on the CPU and %.2f s on the GPU\n"), outcome->seconds,
           cpu_seconds, gpu_seconds);
    if (outcome->failure == NULL)
        puts(_("The GPU agrees with the CPU in every kernel."));
}

static void add_device(JsonObject *root, const NadirDevice *device)
{
    if (device == NULL) {
        json_object_set_null_member(root, "gpu");
        return;
    }
    JsonObject *gpu = nadir_json_add_object(root, "gpu");
    nadir_json_set_string(gpu, "name", device->name);
    g_autofree char *capability =
        g_strdup_printf("%d.%d", device->compute_capability / 10, device->compute_capability % 10);
    nadir_json_set_string(gpu, "compute_capability", capability);
    nadir_json_set_string(gpu, "driver", device->driver);
    json_object_set_int_member(gpu, "memory_bytes", (gint64)device->total_memory);
    json_object_set_int_member(gpu, "free_memory_bytes", (gint64)device->free_memory);
}

static void add_comparison(JsonArray *rows, const NadirGpuComparison *comparison)
{
    JsonObject *row = nadir_rows_add(rows);
    nadir_json_set_string(row, "case", comparison->name);
    JsonArray *kernels = nadir_json_add_list(row, "kernels");
    for (guint i = 0; i < comparison->kernels->len; i++)
        json_array_add_string_element(kernels, comparison->kernels->pdata[i]);
    json_object_set_boolean_member(row, "passed", comparison->mismatch == NULL);
    nadir_json_set_string(row, "mismatch", comparison->mismatch);
    nadir_json_set_string(row, "wrong_kernel", comparison->wrong_kernel);
    nadir_json_set_number(row, "largest_error", comparison->largest_error);
    json_object_set_int_member(row, "flips", (gint64)comparison->flip_count);
    nadir_json_set_number(row, "cpu_seconds", comparison->cpu_seconds);
    nadir_json_set_number(row, "gpu_seconds", comparison->gpu_seconds);
}

static void print_json(const Outcome *outcome)
{
    JsonObject *root = json_object_new();
    nadir_json_set_string(root, "version", NADIR_VERSION);
    nadir_json_set_string(root, "build", nadir_build_id());
    add_device(root, outcome->device);
    nadir_json_set_string(root, "cpu", outcome->cpu);
    json_object_set_boolean_member(root, "passed", outcome->failure == NULL);
    nadir_json_set_string(root, "reason",
                          outcome->failure != NULL ? outcome->failure->message : NULL);
    nadir_json_set_number(root, "seconds", outcome->seconds);
    JsonArray *rows = nadir_json_add_list(root, "comparisons");
    for (guint i = 0; outcome->device != NULL && i < outcome->comparisons->len; i++)
        add_comparison(rows, outcome->comparisons->pdata[i]);
    nadir_console_print_json(nadir_json_wrap(root));
}

static gboolean check_gpu(gboolean as_json, GError **error)
{
    const char *reason;
    g_autofree char *cpu = describe_cpu();
    Outcome outcome = {.device = nadir_cuda_open(&reason), .cpu = cpu};
    g_autoptr(NadirGpuCheck) check = NULL;
    g_autoptr(GError) failure = NULL;
    if (outcome.device == NULL) {
        g_set_error(&failure, NADIR_ERROR, NADIR_ERROR_DEVICE, _("CUDA is not available: %s."),
                    _(reason));
    } else {
        gint64 start = g_get_monotonic_time();
        check = nadir_gpu_check_new(outcome.device, nadir_console_run(NULL, TRUE).cancellable);
        nadir_gpu_recheck(outcome.device, check, &failure);
        outcome.seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
        outcome.comparisons = nadir_gpu_check_comparisons(check);
    }

    outcome.failure = failure;
    if (as_json)
        print_json(&outcome);
    else
        print_text(&outcome);
    if (failure == NULL)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

gboolean nadir_command_check_gpu(char **arguments, GError **error)
{
    gboolean as_json = FALSE;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_("Print JSON"), NULL},
        {0},
    };
    NadirUsage usage = {.operands = "",
                        .summary =
                            _("Compares every CUDA kernel with the CPU, and stores the verdict for "
                              "--backend auto."),
                        .entries = entries};
    g_auto(GStrv) operands = nadir_parse_arguments(arguments, &usage, error);
    if (operands == NULL)
        return FALSE;
    if (operands[0] != NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("“%s” is not an option of check-gpu."),
                          operands[0]);
    return check_gpu(as_json, error);
}
