#include "cli/commands.h"
#include "cli/console.h"
#include "cli/job-project.h"
#include "cli/job.h"
#include "cli/results.h"
#include "cli/text-output.h"
#include "files/input-file.h"
#include "files/json.h"
#include "pipeline/recipe.h"

static gboolean check_names(const NadirJob *job, GError **error)
{
    const NadirJobOptions *options = job->options;
    if (job->output != NULL ? *job->output == '\0'
                            : options->table == NULL && options->saved_project == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the output with -o, before any “!”."));
    if (nadir_is_stdout(job->output))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("A GeoTIFF cannot be written to stdout."));
    if (job->output != NULL && nadir_path_has_extension(job->output, "shp|nadir"))
        return nadir_fail(
            error, NADIR_ERROR_USAGE,
            _("The output can be a GeoTIFF, or polygons as .gpkg, .geojson or .kml."));
    if (options->saved_project != NULL && !nadir_project_is_named(options->saved_project))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("The name of a project must end in .nadir."));
    return options->table == NULL || nadir_is_stdout(options->table) ||
           nadir_path_has_extension(options->table, "csv|geojson|json") ||
           nadir_fail(error, NADIR_ERROR_USAGE,
                      _("The file for --table or --points must end in .csv or .geojson."));
}

static gboolean check_files(const NadirJob *job, GError **error)
{
    const NadirJobOptions *options = job->options;
    const char *precious[] = {job->output, options->saved_project};
    for (guint i = 0; !options->overwrite && i < G_N_ELEMENTS(precious); i++)
        if (precious[i] != NULL && g_file_test(precious[i], G_FILE_TEST_IS_REGULAR))
            return nadir_fail_file(error, precious[i],
                                   _("It exists. Add --overwrite to replace it."));
    return nadir_text_output_check(options->report, error) &&
           nadir_text_output_check(options->saved_recipe, error) &&
           nadir_text_output_check(options->saved_project, error) &&
           nadir_text_output_check(options->table, error);
}

static void tell_warnings(NadirJob *job)
{
    nadir_console_warn_all(job->warnings);
    g_ptr_array_set_size(job->warnings, 0);
}

static gboolean deliver(NadirJob *job, GError **error)
{
    const NadirJobOptions *options = job->options;
    JsonObject *report = json_object_new();
    json_object_set_string_member(report, "backend", job->backend);
    g_autofree char *cpu_reason = nadir_engine_explain_cpu(job->run.engine);
    json_object_set_string_member(report, "cpu_reason", cpu_reason);
    json_object_set_array_member(report, "steps", json_array_ref(job->steps));
    g_autoptr(JsonNode) root = nadir_json_wrap(report);
    g_autofree char *report_text = nadir_json_to_text(root, TRUE);
    g_autofree char *recipe = nadir_recipe_to_text(options->pipeline, TRUE);

    g_autofree char *project =
        options->saved_project != NULL
            ? nadir_job_project_to_text(options, job->scenes, options->saved_project)
            : NULL;
    g_autofree char *table = options->table != NULL
                                 ? nadir_result_table_to_text(&job->table, options->table, error)
                                 : NULL;

    if ((options->table != NULL && table == NULL) ||
        !nadir_text_output_write(options->report, report_text, error) ||
        !nadir_text_output_write(options->saved_recipe, recipe, error) ||
        !nadir_text_output_write(options->saved_project, project, error) ||
        !nadir_text_output_write(options->table, table, error) || !nadir_job_commit(job, error))
        return FALSE;
    if (!options->quiet && !nadir_is_stdout(options->report) &&
        !nadir_is_stdout(options->saved_recipe) && !nadir_is_stdout(options->table))
        nadir_results_print(job->steps);
    return TRUE;
}

gboolean nadir_command_run(char **arguments, GError **error)
{
    if (nadir_job_help_on_step(arguments))
        return TRUE;
    g_autofree char *output = NULL, *points = NULL;
    g_auto(NadirJobOptions) options = {.takes_project = TRUE};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         N_("The GeoTIFF to write, or for a class map .gpkg or .geojson"), "FILE"},
        {"layer", 0, 0, G_OPTION_ARG_FILENAME, &options.layer_name,
         N_("The layer of a project [the selected one]"), "NAME"},
        {"save-project", 0, 0, G_OPTION_ARG_FILENAME, &options.saved_project,
         N_("Save the scenes and the steps as a project"), "FILE"},
        {"points", 0, 0, G_OPTION_ARG_FILENAME, &points,
         N_("Save the tie points or targets as .csv or .geojson"), "FILE"},
        {0},
    };
    NadirUsage usage = {"SCENE...|PROJECT -o OUT.tif [! MODULE [--parameter VALUE]...]...",
                        _("Applies steps, joined by “!”, to a scene or to a layer of a project. "
                          "Without steps it converts the "
                          "scene, keeping its stored values."),
                        .entries = entries};
    if (!nadir_job_options_parse(&options, arguments, usage, error))
        return FALSE;
    if (points != NULL && options.table != NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Give --table or --points, not both."));
    if (options.table != NULL)
        nadir_job_project_measure(&options);
    else
        options.table = g_steal_pointer(&points);

    g_auto(NadirJob) job = nadir_job_begin(&options, output);
    job.ranks = nadir_console_ranks();
    if (!check_names(&job, error))
        return FALSE;
    if (output != NULL && nadir_path_has_extension(output, "png|jpg|jpeg|jp2|img|hdr|nc|csv"))
        nadir_notes_add(job.warnings, _("%s will be a GeoTIFF, whatever its name says."), output);
    gboolean is_first = nadir_ranks_is_first(job.ranks);
    gboolean done = nadir_job_open(&job, (const char *const *)options.scenes, error);
    tell_warnings(&job);
    done = done && (!is_first || check_files(&job, error)) && nadir_job_compute(&job, error);
    tell_warnings(&job);
    return done && (!is_first || deliver(&job, error));
}
