#include "cli/engine-options.h"

#include "cli/commands.h"
#include "open.h"

enum {
    MOST_THREADS = 1024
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
    if (has_unit)
        bytes = ldexp(
            bytes, 10 * (int)(strchr(units, g_ascii_toupper(unit[strspn(unit, " ")])) - units + 1));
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
           nadir_parse_integer("threads", flags->threads, 1, MOST_THREADS,
                               &flags->parsed.thread_count, error) &&
           (flags->memory == NULL || parse_size(flags->memory, &flags->parsed.memory, error));
}

NadirEngine *nadir_engine_flags_start(const NadirEngineFlags *flags, gboolean worth_a_gpu,
                                      GError **error)
{
    const NadirDevice *device = NULL;
    const char *reason = NULL;
    if (flags->choice == NADIR_BACKEND_CUDA || (flags->choice == NADIR_BACKEND_AUTO && worth_a_gpu))
        device = nadir_cuda_open(&reason);
    if (flags->choice == NADIR_BACKEND_CUDA && device == NULL) {
        g_set_error(error, NADIR_ERROR, NADIR_ERROR_DEVICE, _("CUDA is not available: %s."),
                    reason);
        return NULL;
    }

    NadirEngine *engine = nadir_engine_new(&flags->parsed);
    if (device != NULL)
        nadir_engine_use_device(engine, device);
    return engine;
}
