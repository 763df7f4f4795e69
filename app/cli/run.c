/* `nadir-cli run`: one job, from scenes or a project. */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/job-project.h"
#include "cli/results.h"

/* The regions of an opened project are measured, unless one of its steps has a table of its own. */
static guint find_measured_set(const NadirJobOptions *options, const NadirProject *project)
{
    const NadirFeatureSet *set = nadir_project_set(project, project->measured);
    if (!options->has_layer || set == NULL || set->features->items->len == 0)
        return 0;
    const GPtrArray *steps = nadir_project_layer(project, project->selected)->steps;
    for (guint i = 0; i < steps->len; i++) {
        const NadirStep *step = steps->pdata[i];
        if (step->enabled && step->module->tabulate != NULL)
            return 0;
    }
    return set->id;
}

static gboolean run_job(const NadirJobOptions *options, NadirOutput *outputs, guint count,
                        GError **error)
{
    g_autoptr(NadirEngine) engine = nadir_engine_flags_begin(&options->engine);
    g_autoptr(NadirArena) arena = nadir_arena_new();
    g_auto(NadirRun) run = nadir_console_run(engine, options->quiet);
    run.ranks = nadir_console_ranks();
    NadirJob *job =
        nadir_job_from_options(arena, options, (const char *const *)options->scenes, &run, error);
    if (job == NULL)
        return FALSE;
    job->wants_results = TRUE;
    job->ignores_steps = options->quiet;
    for (guint i = 0; i < count; i++) {
        if (outputs[i].kind == NADIR_OUTPUT_TABLE)
            outputs[i].set = find_measured_set(options, job->project);
        if (outputs[i].path != NULL)
            nadir_job_add_output(job, outputs[i]);
    }
    if (!nadir_job_run_on_console(job, options, &run, error))
        return FALSE;

    gboolean prints = !options->quiet && nadir_ranks_is_first(run.ranks);
    for (guint i = 0; i < job->outputs->len; i++)
        if (nadir_path_is_stdout(nadir_job_output(job, i)->path))
            prints = FALSE;
    if (prints)
        nadir_results_print(job->steps, job->report);
    return TRUE;
}

gboolean nadir_command_run(char **arguments, GError **error)
{
    if (nadir_job_help_on_step(arguments))
        return TRUE;
    g_autofree char *map = NULL;
    g_auto(NadirJobOptions) options = {.takes_project = TRUE};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &map,
         N_("The GeoTIFF to write, or for a class map .gpkg, .shp, .geojson or .kml"), "FILE"},
        {"layer", 0, 0, G_OPTION_ARG_FILENAME, &options.layer_name,
         N_("The layer of a project [the selected one]"), "NAME"},
        {"save-project", 0, 0, G_OPTION_ARG_FILENAME, &options.saved_project,
         N_("Save the scenes and the steps as a project"), "FILE"},
        {0},
    };
    NadirUsage usage = {
        .operands = "SCENE...|PROJECT -o OUT.tif [! MODULE [--parameter VALUE]...]...",
        .summary = _("Applies steps, joined by “!”, to a scene or to a layer of a project. "
                     "Without steps it converts the "
                     "scene, keeping its stored values."),
        .entries = entries};
    if (!nadir_job_options_parse(&options, arguments, usage, error))
        return FALSE;
    gboolean has_other_output = options.table != NULL || options.saved_project != NULL;
    gboolean has_output = map != NULL ? *map != '\0' : has_other_output;
    if (!has_output)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the output with -o, before any “!”."));

    NadirOutput outputs[] = {{.kind = NADIR_OUTPUT_TABLE, .path = options.table},
                             {.kind = NADIR_OUTPUT_MAP, .path = map},
                             {.kind = NADIR_OUTPUT_RECIPE, .path = options.saved_recipe},
                             {.kind = NADIR_OUTPUT_PROJECT, .path = options.saved_project},
                             {.kind = NADIR_OUTPUT_REPORT, .path = options.report}};
    for (guint i = 0; i < G_N_ELEMENTS(outputs); i++)
        if (!nadir_output_check_name(&outputs[i], error))
            return FALSE;
    return run_job(&options, outputs, G_N_ELEMENTS(outputs), error);
}
