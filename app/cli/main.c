#include "cli/commands.h"
#include "cli/console.h"
#include "cli/job-options.h"
#include "open.h"
#include "startup.h"

#include <errno.h>

static const struct {
    const char *name, *help;
    gboolean (*run)(char **arguments, GError **error);
} commands[] = {
    {"info", N_("Describe a scene"), nadir_command_info},
    {"modules", N_("List the modules, or the parameters of one"), nadir_command_modules},
    {"search", N_("Find scenes in a STAC catalogue"), nadir_command_search},
    {"run", N_("Apply a pipeline to a scene and write a GeoTIFF"), nadir_command_run},
    {"batch", N_("Apply a recipe to many scenes"), nadir_command_batch},
    {"figure", N_("Draw a map or a plot as PDF, SVG or PNG"), nadir_command_figure},
    {"simulate", N_("Make a scene with known truth"), nadir_command_simulate},
    {"bench", N_("Time the standard workloads"), nadir_command_bench},
    {"check-gpu", N_("Compare the GPU with the CPU"), nadir_command_check_gpu},
};

static void print_help(FILE *stream)
{
    fprintf(stream, "%s\n\n", _("Usage: nadir-cli COMMAND [ARGUMENT…]"));
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-10s %s\n", commands[i].name, _(commands[i].help));
    fprintf(stream, "\n%s\n", _("“nadir-cli COMMAND --help” gives a command's options."));
}

static gboolean dispatch(char **arguments, GError **error)
{
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, arguments[0])) {
        print_help(stdout);
        return TRUE;
    }
    if (g_str_equal(arguments[0], "--version")) {
        puts("nadir-cli " NADIR_VERSION);
        return TRUE;
    }
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(arguments[0], commands[i].name))
            return commands[i].run(arguments, error);
    return nadir_fail(error, NADIR_ERROR_USAGE,
                      _("There is no command “%s”. “nadir-cli --help” lists them."), arguments[0]);
}

/* MPI starts before the options are parsed, so that a mistake in them is told only once. */
static gboolean wants_mpi(char **arguments)
{
    return (g_str_equal(arguments[0], "run") || g_str_equal(arguments[0], "batch")) &&
           nadir_job_has_option(arguments, "--mpi") && !nadir_job_has_option(arguments, "--help") &&
           !nadir_job_has_option(arguments, "-h");
}

static int report_failure(const GError *error)
{
    fflush(stdout); /* mpirun ends every rank as soon as one has failed */
    nadir_console_print(_("error"), nadir_console_explain(error));
    if (error->domain == G_OPTION_ERROR || g_error_matches(error, NADIR_ERROR, NADIR_ERROR_USAGE))
        return NADIR_EXIT_USAGE;
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    nadir_start_locale();
    if (argc < 2) {
        print_help(stderr);
        return NADIR_EXIT_USAGE;
    }
    g_autoptr(GError) error = NULL;
    NadirWorld *world = wants_mpi(argv + 1) ? nadir_world_start(&error) : NULL;
    nadir_console_start(world);
    if (world != NULL)
        nadir_cuda_choose(world->gpu.index);

    if (error == NULL && dispatch(argv + 1, &error) && (fflush(stdout) != 0 || ferror(stdout)))
        nadir_set_file_error(&error, "stdout", _("It cannot be written: %s."), g_strerror(errno));
    int status = EXIT_SUCCESS;
    if (!nadir_ranks_agree(nadir_console_ranks(), &error))
        status = report_failure(error);
    if (world != NULL)
        nadir_world_finish(world);
    return status;
}
