#include "cli/commands.h"
#include "cli/console.h"
#include "cli/job-options.h"
#include "cli/text-output.h"
#include "core/number.h"
#include "figure/page.h"
#include "figure/plot.h"
#include "project/presets.h"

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
    const NadirUsage usage = {"SCENE...|PROJECT -o MAP.pdf [! MODULE [--parameter VALUE]...]...",
                              _("Draws a scene after some steps, or a project as it was saved, "
                                "with its coordinates, scale and legend."),
                              .entries = entries};
    if (!nadir_job_options_parse(options, arguments, usage, error))
        return FALSE;
    if (flags->output == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the output with -o, before any “!”."));
    return nadir_page_check_path(flags->output, error);
}

static gboolean take_flags(const Flags *flags, NadirPageRequest *request, GError **error)
{
    *request = (NadirPageRequest){
        flags->width != NULL ? nadir_number_parse(flags->width) : NADIR_USUAL_WIDTH_MM,
        NADIR_USUAL_DPI, flags->title, flags->credit, .hides_features = flags->hides_features};
    if (!(request->width_mm >= NADIR_LEAST_WIDTH_MM && request->width_mm <= NADIR_MOST_WIDTH_MM))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("--width-mm must be a number from %d to %d."),
                          NADIR_LEAST_WIDTH_MM, NADIR_MOST_WIDTH_MM);
    return nadir_parse_integer("dpi", flags->dpi, NADIR_LEAST_DPI, NADIR_MOST_DPI, &request->dpi,
                               error);
}

/* Makes the selected layer of the options' project what the command line says. */
static gboolean take_steps(NadirJobOptions *options, NadirRun *run, GError **error)
{
    if (options->project == NULL)
        options->project = nadir_project_new();
    NadirProject *project = options->project;
    if (options->layer == NULL) {
        g_autoptr(GPtrArray) scenes = nadir_pipeline_open_scenes(
            options->pipeline, (const char *const *)options->scenes, run->cancellable, error);
        if (scenes == NULL)
            return FALSE;
        for (guint i = 0; i < project->layers->len; i++)
            nadir_project_edit_layer(project, nadir_project_layer_at(project, i)->id)->is_visible =
                FALSE;
        nadir_project_add_layer(
            project, options->pipeline->len == 0
                         ? nadir_preset_layer(scenes->pdata[0])
                         : nadir_layer_new((NadirScene *const *)scenes->pdata, scenes->len));
    }
    if (options->pipeline->len == options->layer_step_count)
        return TRUE;
    nadir_layer_take_recipe(nadir_project_edit_layer(project, project->selected),
                            options->pipeline);
    if (options->outlook != NULL)
        g_hash_table_remove(options->outlook->looks, GUINT_TO_POINTER(project->selected));
    return TRUE;
}

static gboolean choose_layers(const NadirJobOptions *options, NadirPageRequest *request,
                              GError **error)
{
    request->project = options->project;
    request->outlook = options->outlook;
    request->area = options->export.area;
    if (options->layer_names == NULL)
        nadir_page_follow_swipe(request);
    for (char **name = options->layer_names; name != NULL && *name != NULL; name++) {
        const NadirLayer *layer = nadir_project_find_layer(options->project, *name, error);
        if (layer == NULL)
            return FALSE;
        if (request->layer_count == NADIR_MOST_MAPS)
            return nadir_fail(error, NADIR_ERROR_USAGE, _("A figure has at most %d maps."),
                              NADIR_MOST_MAPS);
        request->layers[request->layer_count++] = layer->id;
    }
    return TRUE;
}

static gboolean find_plot(NadirArena *arena, NadirPageRequest *request, NadirRun *run,
                          GError **error)
{
    const NadirFrame *frame =
        nadir_frame_new_exact(request->project, request->project->selected, run);
    nadir_arena_keep(arena, frame->arena, (GDestroyNotify)nadir_arena_unref);
    if (!nadir_frame_check(frame, error) || !nadir_frame_check_view(frame, error))
        return FALSE;
    for (guint i = frame->result->stages->len; i-- > 0;) {
        const NadirStage *stage = nadir_plan_stage(frame->result, i);
        NadirInsight insight = {arena, .skips_points = TRUE};
        if (stage->step->module->explain != NULL &&
            !stage->step->module->explain(stage, run, &insight, error))
            return FALSE;
        if (insight.plot.curve_count == 0)
            continue;
        const NadirPlot plot = nadir_plot_copy(arena, &insight.plot);
        request->plot = nadir_arena_copy(arena, &plot, sizeof plot);
        return TRUE;
    }
    return nadir_fail(error, NADIR_ERROR_USAGE, _("None of the steps has a plot."));
}

static gboolean check_output(const NadirJobOptions *options, const char *path, GError **error)
{
    if (nadir_project_reads_file(options->project, path))
        return nadir_fail_input(path, error);
    return options->overwrite || !g_file_test(path, G_FILE_TEST_EXISTS) ||
           nadir_fail_file(error, path, _("It exists. Add --overwrite to replace it."));
}

static gboolean draw(const Flags *flags, NadirJobOptions *options, NadirRun *run, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirPageRequest request;
    if (!take_flags(flags, &request, error) || !take_steps(options, run, error) ||
        !check_output(options, flags->output, error) || !choose_layers(options, &request, error) ||
        (flags->plots && !find_plot(arena, &request, run, error)))
        return FALSE;
    const NadirPage *page = nadir_page_compose(arena, &request, run, error);
    if (page == NULL)
        return FALSE;
    nadir_console_warn_all(nadir_page_notes(page));
    g_autoptr(NadirStagedFile) file = nadir_page_stage(page, flags->output, error);
    if (file == NULL)
        return FALSE;
    file->spares_target = !options->overwrite;
    return nadir_console_check(error) && nadir_staged_file_commit(file, error);
}

gboolean nadir_command_figure(char **arguments, GError **error)
{
    if (nadir_job_help_on_step(arguments))
        return TRUE;
    g_auto(Flags) flags = {0};
    g_auto(NadirJobOptions) options = {.takes_project = TRUE, .draws = TRUE};
    if (!parse(&flags, &options, arguments, error))
        return FALSE;
    g_autoptr(NadirEngine) engine = nadir_engine_flags_start(&options.engine, FALSE, error);
    if (engine == NULL)
        return FALSE;
    g_auto(NadirRun) run = nadir_console_run(engine, options.quiet);
    const gboolean is_drawn = draw(&flags, &options, &run, error);
    nadir_console_clear_progress();
    return is_drawn;
}
