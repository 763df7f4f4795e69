#include "cli/job-options.h"

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/job-project.h"
#include "pipeline/recipe.h"

static const size_t default_memory = (size_t)256 << 20;
static const char type_words[] = "float32|uint8|uint16|int16";
static const char compression_words[] = "deflate|zstd|none";

void nadir_job_options_clear(NadirJobOptions *options)
{
    g_strfreev(options->scenes);
    g_free(options->recipe);
    g_free(options->saved_recipe);
    g_free(options->report);
    g_free(options->table);
    g_strfreev(options->inputs);
    g_free(options->layer_name);
    g_strfreev(options->layer_names);
    g_free(options->saved_project);
    g_clear_pointer(&options->project, nadir_project_unref);
    g_clear_pointer(&options->view_state, nadir_view_state_free);
    nadir_engine_flags_clear(&options->engine);
    g_clear_pointer(&options->pipeline, g_ptr_array_unref);
}

/* The first “!”, or the end. */
static char **find_steps(char **arguments)
{
    while (*arguments != NULL && !g_str_equal(*arguments, "!"))
        arguments++;
    return arguments;
}

gboolean nadir_job_has_option(char **arguments, const char *option)
{
    for (char **steps = find_steps(arguments); arguments < steps; arguments++)
        if (g_str_equal(*arguments, option))
            return TRUE;
    return FALSE;
}

gboolean nadir_job_help_on_step(char **arguments)
{
    const NadirModule *module = NULL;
    for (char **word = find_steps(arguments); *word != NULL; word++) {
        if (g_str_equal(*word, "!") && word[1] != NULL)
            module = nadir_module_find(word[1], NULL);
        if (module != NULL && (g_str_equal(*word, "--help") || g_str_equal(*word, "-h"))) {
            nadir_print_module_help(module);
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean parse_window(const char *text, NadirRect *window, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    int numbers[4] = {0};
    gboolean valid = g_strv_length(parts) == 4;
    for (int i = 0; valid && i < 4; i++) {
        int minimum = i < 2 ? 0 : 1; /* a position, or a size */
        valid = nadir_parse_integer("", g_strstrip(parts[i]), minimum, NADIR_MAX_SIDE, &numbers[i],
                                    NULL);
    }
    *window = (NadirRect){numbers[0], numbers[1], numbers[2], numbers[3]};
    if (valid)
        return TRUE;
    return nadir_fail(error, NADIR_ERROR_USAGE,
                      _("--window must be X,Y,WIDTH,HEIGHT in whole pixels, not “%s”."), text);
}

static gboolean parse_storage(NadirJobOptions *options, const char *type, const char *compression,
                              GError **error)
{
    static const NadirSampleType types[] = {NADIR_FLOAT32, NADIR_UINT8, NADIR_UINT16, NADIR_INT16};
    int type_index = 0;
    int compression_index = NADIR_COMPRESS_DEFLATE;
    if (!nadir_parse_word("type", type, type_words, &type_index, error) ||
        !nadir_parse_word("compress", compression, compression_words, &compression_index, error))
        return FALSE;
    options->map.has_type = type != NULL;
    options->map.type = types[type_index];
    options->map.compression = compression_index;
    return TRUE;
}

/* Removes the options that mean nothing for a figure. The list ends with an empty entry. */
static void keep_figure_entries(GOptionEntry *entries)
{
    static const char *const wanted[] = {"recipe", "with", "window", "overwrite", "quiet", NULL};
    guint kept = 0;
    for (const GOptionEntry *entry = entries; entry->long_name != NULL; entry++) {
        if (g_strv_contains(wanted, entry->long_name)) {
            entries[kept] = *entry;
            kept++;
        }
    }
    entries[kept] = (GOptionEntry){0};
}

static gboolean parse_flags(NadirJobOptions *options, char **arguments, NadirUsage usage,
                            GError **error)
{
    g_autofree char *window = NULL;
    g_autofree char *type = NULL;
    g_autofree char *compression = NULL;
    gboolean mpi = FALSE; /* main has acted on it */
    GOptionEntry entries[] = {
        {"recipe", 0, 0, G_OPTION_ARG_FILENAME, &options->recipe,
         N_("Steps to run before those given here"), "FILE"},
        {"save-recipe", 0, 0, G_OPTION_ARG_FILENAME, &options->saved_recipe,
         N_("Save all the steps as a recipe"), "FILE"},
        {"report", 0, 0, G_OPTION_ARG_FILENAME, &options->report,
         N_("Save times and results as JSON; - prints them"), "FILE"},
        {"table", 0, 0, G_OPTION_ARG_FILENAME, &options->table,
         N_("Save the zones, points or classes as .csv or a vector file; - prints them"), "FILE"},
        {"with", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->inputs,
         N_("A raster or a vector file that the steps know by name"), "NAME=FILE"},
        {"window", 0, 0, G_OPTION_ARG_STRING, &window,
         N_("Write only this rectangle of the result"), "X,Y,W,H"},
        {"type", 0, 0, G_OPTION_ARG_STRING, &type, N_("The type of the output's values"),
         type_words},
        {"compress", 0, 0, G_OPTION_ARG_STRING, &compression, N_("The compression [deflate]"),
         compression_words},
        {"cog", 0, 0, G_OPTION_ARG_NONE, &options->map.is_cloud_optimized,
         N_("Write a Cloud-Optimized GeoTIFF, with overviews"), NULL},
        {"overwrite", 0, 0, G_OPTION_ARG_NONE, &options->overwrite,
         N_("Replace outputs that exist"), NULL},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &options->quiet, N_("Print only warnings and errors"),
         NULL},
        {"mpi", 0, 0, G_OPTION_ARG_NONE, &mpi, N_("Share the work among the ranks of mpirun"),
         NULL},
        {0},
    };
    if (options->draws)
        keep_figure_entries(entries);
    g_autofree char *modules = nadir_describe_modules();
    g_autofree char *details =
        g_strdup_printf("%s\n%s\n%s", _("Modules:"), modules,
                        _("“nadir-cli modules NAME” gives a module's parameters."));
    usage.details = details;
    usage.reads_scenes = TRUE;
    usage.job_entries = entries;
    usage.more_entries = options->engine.entries;
    options->scenes = nadir_parse_arguments(arguments, &usage, error);
    return options->scenes != NULL && nadir_engine_flags_parse(&options->engine, error) &&
           parse_storage(options, type, compression, error) &&
           (window == NULL || parse_window(window, &options->map.area, error));
}

/* A flag such as --thresholds does nothing unless its method is chosen too. */
static void warn_of_unused_parameters(const NadirStep *step)
{
    for (int i = 0; i < step->value_count; i++) {
        const NadirParameter *parameter = nadir_module_parameter(step->module, i);
        if (nadir_step_is_default(step, i) || nadir_step_uses(step, parameter))
            continue;
        g_autofree char *warning = NULL;
        if (parameter->unless != NULL)
            warning = g_strdup_printf(_("%s: --%s has no effect beside --%s."), step->module->name,
                                      parameter->name, parameter->unless);
        else
            warning = g_strdup_printf(_("%s: --%s has no effect, since it is only for %s."),
                                      step->module->name, parameter->name, parameter->only_with);
        nadir_console_print(_("warning"), warning);
    }
}

gboolean nadir_job_options_parse(NadirJobOptions *options, char **arguments, NadirUsage usage,
                                 GError **error)
{
    char **steps = find_steps(arguments);
    g_autofree char **flags = g_memdup2(arguments, (steps - arguments + 1) * sizeof *arguments);
    flags[steps - arguments] = NULL;

    options->pipeline = nadir_pipeline_new();
    nadir_engine_flags_init(&options->engine, default_memory);
    if (!parse_flags(options, flags, usage, error))
        return FALSE;
    if (options->scenes[0] == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name a scene."));
    if (!nadir_job_project_open(options, error))
        return FALSE;
    if (options->recipe != NULL && !nadir_recipe_load(options->pipeline, options->recipe, error))
        return FALSE;
    guint first_typed = options->pipeline->len;
    if (*steps != NULL &&
        !nadir_pipeline_parse(options->pipeline, (const char *const *)steps + 1, error))
        return FALSE;
    for (guint i = first_typed; i < options->pipeline->len; i++)
        warn_of_unused_parameters(options->pipeline->pdata[i]);
    return TRUE;
}
