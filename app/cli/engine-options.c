#include "cli/engine-options.h"

#include "cli/arguments.h"
#include "cli/console.h"
#include "gpu-check/verdict.h"
#include "open.h"

enum {
    MAX_THREADS = 1024
};

void nadir_engine_flags_init(NadirEngineFlags *flags, size_t memory)
{
    *flags = (NadirEngineFlags){
        .entries = {{"backend", 0, 0, G_OPTION_ARG_STRING, &flags->backend,
                     N_("Where to compute [auto]"), "auto|cpu|cuda"},
                    {"threads", 0, 0, G_OPTION_ARG_STRING, &flags->threads,
                     N_("How many threads to use [every core]"), "N"},
                    {"memory", 0, 0, G_OPTION_ARG_STRING, &flags->memory,
                     N_("The budget for cached pixels, such as 256M or 4G"), "SIZE"}},
        .parsed.memory = memory};
    const NadirWorld *world = nadir_console_world();
    if (world != NULL) {
        flags->parsed.thread_count = world->thread_count;
        flags->parsed.gpu_sharers = world->gpu.sharers;
    }
}

void nadir_engine_flags_clear(NadirEngineFlags *flags)
{
    g_free(flags->backend);
    g_free(flags->threads);
    g_free(flags->memory);
}

static gboolean parse_size(const char *text, size_t *size, GError **error)
{
    static const char units[] = "KMGT";
    char *unit;
    double bytes = g_ascii_strtod(text, &unit);
    gboolean has_unit = g_regex_match_simple("^ *[KMGT](i?B)?$", unit, G_REGEX_CASELESS, 0);
    if (has_unit) {
        char letter = g_ascii_toupper(unit[strspn(unit, " ")]);
        int power_of_1024 = (int)(strchr(units, letter) - units) + 1;
        bytes = ldexp(bytes, 10 * power_of_1024);
    }
    if ((!has_unit && *unit != '\0') || !(bytes >= 1 << 20 && bytes < 1e18))
        return nadir_fail(
            error, NADIR_ERROR_USAGE,
            _("--memory must be a size of at least 1M, such as 256M or 1.5G, not “%s”."), text);
    *size = (size_t)bytes;
    return TRUE;
}

gboolean nadir_engine_flags_parse(NadirEngineFlags *flags, GError **error)
{
    return nadir_backend_choice_parse(flags->backend, &flags->choice, error) &&
           nadir_parse_integer("threads", flags->threads, 1, MAX_THREADS,
                               &flags->parsed.thread_count, error) &&
           (flags->memory == NULL || parse_size(flags->memory, &flags->parsed.memory, error));
}

NadirEngine *nadir_engine_flags_begin(const NadirEngineFlags *flags)
{
    NadirEngine *engine = nadir_engine_new(&flags->parsed);
    if (flags->choice == NADIR_BACKEND_CUDA)
        nadir_engine_open_device(engine,
                                 (NadirDeviceSource){.open = nadir_cuda_open, .is_required = TRUE});
    else if (flags->choice == NADIR_BACKEND_CPU)
        nadir_engine_forgo_device(engine, _("the CPU was chosen"));
    else
        nadir_engine_forgo_device(engine, _("the work is too light to gain from a GPU"));
    return engine;
}

static const NadirDevice *open_or_warn(const char **reason)
{
    const NadirDevice *device = nadir_cuda_open(reason);
    if (device == NULL && g_getenv("CUDA_VISIBLE_DEVICES") == NULL && nadir_cuda_has_driver()) {
        g_autofree char *warning = g_strdup_printf(_("CUDA is off: %s."), _(*reason));
        nadir_console_print(_("warning"), warning);
    }
    return device;
}

/* A job makes a warning of a refusal, as of any failure of the GPU on any rank. */
static gboolean verify(const NadirDevice *device, GError **error)
{
    return nadir_gpu_verify(device, nadir_console_run(NULL, TRUE).cancellable, error);
}

void nadir_engine_flags_offer_gpu(const NadirEngineFlags *flags, NadirEngine *engine)
{
    if (flags->choice == NADIR_BACKEND_AUTO)
        nadir_engine_open_device(engine,
                                 (NadirDeviceSource){.open = open_or_warn, .verify = verify});
}

NadirEngine *nadir_engine_flags_start(const NadirEngineFlags *flags, gboolean worth_a_gpu,
                                      GError **error)
{
    g_autoptr(NadirEngine) engine = nadir_engine_flags_begin(flags);
    if (worth_a_gpu)
        nadir_engine_flags_offer_gpu(flags, engine);
    return nadir_engine_wait_for_device(engine, error) ? g_steal_pointer(&engine) : NULL;
}
