/* `nadir-cli figure`: a job whose output is a page. */
#include "base/number.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/job-project.h"

typedef struct {
    char *output, *width, *dpi, *title, *credit;
    gboolean plots, hides_features;
} Flags;

static void clear_flags(Flags *flags)
{
    g_free(flags->output);
    g_free(flags->width);
    g_free(flags->dpi);
    g_free(flags->title);
    g_free(flags->credit);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, clear_flags)

static gboolean parse(Flags *flags, NadirJobOptions *options, char **arguments, GError **error)
{
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &flags->output,
         N_("The .pdf, .svg or .png to write"), "FILE"},
        {"width-mm", 0, 0, G_OPTION_ARG_STRING, &flags->width, N_("The width of the page [170]"),
         "X"},
        {"dpi", 0, 0, G_OPTION_ARG_STRING, &flags->dpi,
         N_("The resolution, in dots to an inch [300]"), "N"},
        {"title", 0, 0, G_OPTION_ARG_FILENAME, &flags->title, N_("The title"), "TEXT"},
        {"credit", 0, 0, G_OPTION_ARG_FILENAME, &flags->credit,
         N_("Whom the data is owed to [by its sensor]"), "TEXT"},
        {"layer", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->layer_names,
         N_("A layer of a project; several stand side by side"), "NAME"},
        {"no-polygons", 0, 0, G_OPTION_ARG_NONE, &flags->hides_features,
         N_("Leave out polygons and points"), NULL},
        {"plot", 0, 0, G_OPTION_ARG_NONE, &flags->plots,
         N_("Draw the plot of the last step that has one"), NULL},
        {0},
    };
    const NadirUsage usage = {
        .operands = "SCENE...|PROJECT -o MAP.pdf [! MODULE [--parameter VALUE]...]...",
        .summary = _("Draws a scene after some steps, or a project as it was saved, "
                     "with its coordinates, scale and legend."),
        .entries = entries};
    if (!nadir_job_options_parse(options, arguments, usage, error))
        return FALSE;
    if (flags->output == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the output with -o, before any “!”."));
    return nadir_output_check_name(
        &(NadirOutput){.kind = NADIR_OUTPUT_FIGURE, .path = flags->output}, error);
}

static gboolean take_flags(const Flags *flags, NadirPageRequest *request, GError **error)
{
    *request =
        (NadirPageRequest){.width_mm = flags->width != NULL ? nadir_number_parse(flags->width)
                                                            : NADIR_DEFAULT_WIDTH_MM,
                           .dpi = NADIR_DEFAULT_DPI,
                           .title = flags->title,
                           .credit = flags->credit,
                           .hides_features = flags->hides_features};
    if (!(request->width_mm >= NADIR_MIN_WIDTH_MM && request->width_mm <= NADIR_MAX_WIDTH_MM))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("--width-mm must be a number from %d to %d."),
                          NADIR_MIN_WIDTH_MM, NADIR_MAX_WIDTH_MM);
    return nadir_parse_integer("dpi", flags->dpi, NADIR_MIN_DPI, NADIR_MAX_DPI, &request->dpi,
                               error);
}

static gboolean choose_layers(const NadirJobOptions *options, NadirJob *job, GError **error)
{
    NadirPageRequest *request = &job->figure;
    request->project = job->project;
    request->view_state = job->view_state;
    if (options->layer_names == NULL)
        nadir_page_follow_swipe(request);
    for (char **name = options->layer_names; name != NULL && *name != NULL; name++) {
        const NadirLayer *layer = nadir_project_find_layer(job->project, *name, error);
        if (layer == NULL)
            return FALSE;
        if (request->layer_count == NADIR_MAX_MAPS)
            return nadir_fail(error, NADIR_ERROR_USAGE, _("A figure has at most %d maps."),
                              NADIR_MAX_MAPS);
        request->layers[request->layer_count] = layer->id;
        request->layer_count++;
    }
    return TRUE;
}

static gboolean draw(const Flags *flags, const NadirJobOptions *options, NadirEngine *engine,
                     GError **error)
{
    NadirPageRequest request;
    if (!take_flags(flags, &request, error))
        return FALSE;
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_auto(NadirRun) run = nadir_console_run(engine, options->quiet);
    NadirJob *job =
        nadir_job_from_options(arena, options, (const char *const *)options->scenes, &run, error);
    if (job == NULL)
        return FALSE;
    /* A page may reach past the layer, unlike an export. */
    job->figure = request;
    job->figure.area = options->map.area;
    job->map.area = (NadirRect){0};
    job->draws_step_plot = flags->plots;
    nadir_job_add_output(job, (NadirOutput){.kind = NADIR_OUTPUT_FIGURE, .path = flags->output});
    return choose_layers(options, job, error) &&
           nadir_job_run_on_console(job, options, &run, error);
}

gboolean nadir_command_figure(char **arguments, GError **error)
{
    if (nadir_job_help_on_step(arguments))
        return TRUE;
    g_auto(Flags) flags = {0};
    g_auto(NadirJobOptions) options = {.takes_project = TRUE, .draws = TRUE};
    if (!parse(&flags, &options, arguments, error))
        return FALSE;
    g_autoptr(NadirEngine) engine = nadir_engine_flags_begin(&options.engine);
    return draw(&flags, &options, engine, error);
}
