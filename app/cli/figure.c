/* `nadir-cli figure`: a job whose output is a page. */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/figure-flags.h"
#include "cli/job-project.h"

typedef struct {
    char *output;
    gboolean plots;
    NadirFigureFlags figure;
} Flags;

static void clear_flags(Flags *flags)
{
    g_free(flags->output);
    nadir_figure_flags_clear(&flags->figure);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, clear_flags)

static gboolean parse(Flags *flags, NadirJobOptions *options, char **arguments, GError **error)
{
    NadirFigureFlags *figure = &flags->figure;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &flags->output,
         N_("The .pdf, .svg or .png to write"), "FILE"},
        {"page", 0, 0, G_OPTION_ARG_STRING, &figure->page,
         N_("A sheet of paper: a4, a3 or letter, or one such as a4-landscape"), "SIZE"},
        {"width-mm", 0, 0, G_OPTION_ARG_STRING, &figure->width, N_("The width of the page [170]"),
         "X"},
        {"height-mm", 0, 0, G_OPTION_ARG_STRING, &figure->height,
         N_("The height of the page [auto]"), "X"},
        {"dpi", 0, 0, G_OPTION_ARG_STRING, &figure->dpi,
         N_("The resolution, in dots to an inch [300]"), "N"},
        {"title", 0, 0, G_OPTION_ARG_FILENAME, &figure->title, N_("The title"), "TEXT"},
        {"credit", 0, 0, G_OPTION_ARG_FILENAME, &figure->credit,
         N_("Whom the data is owed to [by its sensor]"), "TEXT"},
        {"legend-title", 0, 0, G_OPTION_ARG_FILENAME, &figure->legend_title,
         N_("The title of the legend"), "TEXT"},
        {"legend-entry", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &figure->legend_entries,
         N_("Another text for an entry of the legend; an empty one leaves it out"), "NAME=TEXT"},
        {"no-legend", 0, 0, G_OPTION_ARG_NONE, &figure->hides_legend, N_("Leave out the legend"),
         NULL},
        {"extent", 0, 0, G_OPTION_ARG_STRING, &figure->extent,
         N_("What the map shows: scene, features, or XMIN,YMIN,XMAX,YMAX [auto]"), "EXTENT"},
        {"graticule", 0, 0, G_OPTION_ARG_STRING, &figure->graticule,
         N_("How coordinates are marked [ticks]"), "ticks|lines|none"},
        {"coordinates", 0, 0, G_OPTION_ARG_STRING, &figure->coordinates,
         N_("Latitudes and longitudes, or the layer's own coordinates [degrees]"), "degrees|map"},
        {"layer", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->layer_names,
         N_("A layer of a project; several stand side by side"), "NAME"},
        {"columns", 0, 0, G_OPTION_ARG_STRING, &figure->columns, N_("How many maps stand in a row"),
         "N"},
        {"no-polygons", 0, 0, G_OPTION_ARG_NONE, &figure->hides_features,
         N_("Leave out polygons and points"), NULL},
        {"colour-by", 0, 0, G_OPTION_ARG_FILENAME, &figure->colour_by,
         N_("Colour the features by a field, or by a statistic such as NDVI_mean"), "COLUMN"},
        {"band", 0, 0, G_OPTION_ARG_FILENAME, &figure->band,
         N_("The band of that statistic [the first that is shown]"), "BAND"},
        {"by-date", 0, 0, G_OPTION_ARG_NONE, &figure->is_by_date,
         N_("The statistic is of the dates of a series, such as NDVI_peak"), NULL},
        {"breaks", 0, 0, G_OPTION_ARG_STRING, &figure->breaks,
         N_("How the values are divided into classes [quantile]"), "quantile|equal"},
        {"classes", 0, 0, G_OPTION_ARG_STRING, &figure->classes, N_("Their number [5]"), "N"},
        {"colours", 0, 0, G_OPTION_ARG_STRING, &figure->colours, N_("Their colour ramp [sea]"),
         "NAME"},
        {"keep-colours", 0, 0, G_OPTION_ARG_NONE, &figure->keeps_colours,
         N_("Do not turn a single band grey under coloured features"), NULL},
        {"plot", 0, 0, G_OPTION_ARG_NONE, &flags->plots,
         N_("Draw the plot of the last step that has one"), NULL},
        {"save-project", 0, 0, G_OPTION_ARG_FILENAME, &options->saved_project,
         N_("Save the scenes, the steps and the figure as a project"), "FILE"},
        {0},
    };
    const NadirUsage usage = {
        .operands = "SCENE...|PROJECT -o MAP.pdf [! MODULE [--parameter VALUE]...]...",
        .summary = _("Draws a scene after some steps, or a project as it was saved, "
                     "with its coordinates, scale and legend."),
        .entries = entries};
    return nadir_job_options_parse(options, arguments, usage, error);
}

/* It works on the options' project, so that a wrong flag is refused before a scene is opened. */
static gboolean take_flags(Flags *flags, NadirJobOptions *options, GError **error)
{
    if (flags->output == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the output with -o, before any “!”."));
    const NadirOutput output = {.kind = NADIR_OUTPUT_FIGURE, .path = flags->output};
    const NadirFigureKind kind = flags->plots ? NADIR_FIGURE_PLOT : NADIR_FIGURE_MAP;
    flags->figure.layers = options->layer_names;
    /* A page may reach past the layer, unlike an export. */
    flags->figure.window = options->map.area;
    options->map.area = (NadirRect){0};
    return nadir_output_check_name(&output, error) &&
           nadir_figure_flags_apply(&flags->figure, &options->project->figures[kind], error) &&
           nadir_figure_flags_choose_panels(&flags->figure, options->project, error);
}

static gboolean draw(const Flags *flags, const NadirJobOptions *options, NadirEngine *engine,
                     GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_auto(NadirRun) run = nadir_console_run(engine, options->quiet);
    NadirJob *job =
        nadir_job_from_options(arena, options, (const char *const *)options->scenes, &run, error);
    if (job == NULL || !nadir_figure_flags_colour(&flags->figure, job->project, error))
        return FALSE;
    job->figure.required_entries = nadir_figure_flags_list_entries(&flags->figure, arena);
    job->draws_step_plot = flags->plots;
    nadir_job_add_output(job, (NadirOutput){.kind = NADIR_OUTPUT_FIGURE, .path = flags->output});
    if (options->saved_project != NULL)
        nadir_job_add_output(
            job, (NadirOutput){.kind = NADIR_OUTPUT_PROJECT, .path = options->saved_project});
    return nadir_job_run_on_console(job, options, &run, error);
}

gboolean nadir_command_figure(char **arguments, GError **error)
{
    if (nadir_job_help_on_step(arguments))
        return TRUE;
    g_auto(Flags) flags = {0};
    g_auto(NadirJobOptions) options = {.takes_project = TRUE, .draws = TRUE};
    if (!parse(&flags, &options, arguments, error) || !take_flags(&flags, &options, error))
        return FALSE;
    g_autoptr(NadirEngine) engine = nadir_engine_flags_begin(&options.engine);
    return draw(&flags, &options, engine, error);
}
