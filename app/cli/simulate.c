#include "simulate/simulate.h"

#include "cli/commands.h"
#include "cli/console.h"

/* Holds all bands of a full-size scene, which are made together and written one by one. */
static const size_t memory = (size_t)640 << 20;

gboolean nadir_command_simulate(char **arguments, GError **error)
{
    g_autofree char *folder = NULL, *width = NULL, *height = NULL, *seed = NULL;
    gboolean quiet = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, N_("The folder to write into"), "PATH"},
        {"width", 0, 0, G_OPTION_ARG_STRING, &width, N_("Columns [2400]"), "N"},
        {"height", 0, 0, G_OPTION_ARG_STRING, &height, N_("Rows [2000]"), "N"},
        {"seed", 0, 0, G_OPTION_ARG_STRING, &seed, N_("Chooses the landscape [1]"), "N"},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, N_("Print only warnings and errors"), NULL},
        {0},
    };
    NadirUsage usage = {"landsat -o PATH",
                        _("Writes a simulated Landsat 5 product with its true classes."),
                        .entries = entries};
    g_auto(GStrv) kinds = nadir_parse_arguments(arguments, &usage, error);
    if (kinds == NULL)
        return FALSE;
    if (g_strcmp0(kinds[0], "landsat") != 0 || kinds[1] != NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the kind of scene: landsat."));
    if (folder == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the folder with -o."));

    NadirSimulation simulation = NADIR_DEFAULT_SIMULATION;
    int number = (int)simulation.seed;
    if (!nadir_parse_integer("width", width, 1, NADIR_MAX_SIDE, &simulation.width, error) ||
        !nadir_parse_integer("height", height, 1, NADIR_MAX_SIDE, &simulation.height, error) ||
        !nadir_parse_integer("seed", seed, 0, G_MAXINT, &number, error))
        return FALSE;
    simulation.seed = number;

    g_autoptr(NadirEngine) engine = nadir_engine_new(&(NadirEngineOptions){.memory = memory});
    g_auto(NadirRun) run = nadir_console_run(engine, quiet);
    gboolean done = nadir_simulate_landsat(&run, simulation, folder, error);
    nadir_console_clear_progress();
    return done;
}
