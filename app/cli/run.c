#include "cli/console.h"
#include "cli/job.h"
#include "cli/results.h"
#include "cli/text-output.h"
#include "formats/input-file.h"
#include "formats/text.h"
#include "pipeline/recipe.h"

static gboolean check_names(const NadirJob *job, GError **error)
{
    if (job->output == NULL || *job->output == '\0')
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the output with -o, before any “!”."));
    if (nadir_is_stdout(job->output))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("A GeoTIFF cannot be written to stdout."));
    if (job->points != NULL && !nadir_is_stdout(job->points) &&
        !g_regex_match_simple("\\.(csv|geojson|json)$", job->points, G_REGEX_CASELESS | G_REGEX_RAW,
                              0))
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("The file for --points must end in .csv or .geojson."));
    return TRUE;
}

static gboolean check_files(const NadirJob *job, GError **error)
{
    if (!job->options->overwrite && g_file_test(job->output, G_FILE_TEST_IS_REGULAR))
        return nadir_fail_file(error, job->output, _("It exists. Add --overwrite to replace it."));
    return nadir_text_output_check(job->options->report, error) &&
           nadir_text_output_check(job->options->saved_recipe, error) &&
           nadir_text_output_check(job->points, error);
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

    if (!nadir_text_output_write(options->report, report_text, error) ||
        !nadir_text_output_write(options->saved_recipe, recipe, error) ||
        !nadir_text_output_write(job->points, job->points_text, error) ||
        !nadir_job_commit(job, error))
        return FALSE;
    if (!options->quiet && !nadir_is_stdout(options->report) &&
        !nadir_is_stdout(options->saved_recipe) && !nadir_is_stdout(job->points))
        nadir_results_print(job->steps);
    return TRUE;
}

gboolean nadir_command_run(char **arguments, GError **error)
{
    if (nadir_job_help_on_step(arguments))
        return TRUE;
    g_autofree char *output = NULL, *points = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("The GeoTIFF to write"), "FILE"},
        {"points", 0, 0, G_OPTION_ARG_FILENAME, &points,
         N_("Save the tie points or targets as .csv or .geojson"), "FILE"},
        {0},
    };
    NadirUsage usage = {"SCENE... -o OUT.tif [! MODULE [--parameter VALUE]...]...",
                        _("Applies steps, joined by “!”, to a scene. Without steps it converts the "
                          "scene, keeping its stored values."),
                        .entries = entries};
    g_auto(NadirJobOptions) options = {0};
    if (!nadir_job_options_parse(&options, arguments, usage, error))
        return FALSE;

    g_auto(NadirJob) job = nadir_job_begin(&options, output);
    job.points = points;
    job.ranks = nadir_console_ranks();
    if (!check_names(&job, error))
        return FALSE;
    if (nadir_path_has_extension(output, "png|jpg|jpeg|jp2|img|hdr|nc|csv"))
        nadir_notes_add(job.warnings, _("%s will be a GeoTIFF, whatever its name says."), output);
    gboolean is_first = nadir_ranks_is_first(job.ranks);
    gboolean done = nadir_job_open(&job, (const char *const *)options.scenes, error);
    tell_warnings(&job);
    done = done && (!is_first || check_files(&job, error)) && nadir_job_compute(&job, error);
    tell_warnings(&job);
    return done && (!is_first || deliver(&job, error));
}
