/* `nadir-cli simulate`: writes a simulated Landsat product, hyperspectral cube or time series, or
 * the inputs of the modules' examples. */
#include "base/number.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "simulate/example-inputs.h"
#include "simulate/materials.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Holds all bands of a full-size Landsat scene, which are made together and written one by one. */
static const size_t memory = (size_t)640 << 20;

typedef struct {
    char *output, *width, *height, *seed;
    char *bands, *materials, *noise, *type, *library;
    char *scale;
    gboolean quiet, is_later;
} Flags;

static void clear_flags(Flags *flags)
{
    char *texts[] = {flags->output,    flags->width, flags->height, flags->seed,    flags->bands,
                     flags->materials, flags->noise, flags->type,   flags->library, flags->scale};
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, clear_flags)

static gboolean parse_scene(const Flags *flags, NadirSimulation *scene, GError **error)
{
    int seed = (int)scene->seed;
    gboolean done =
        nadir_parse_integer("width", flags->width, 1, NADIR_MAX_SIDE, &scene->width, error) &&
        nadir_parse_integer("height", flags->height, 1, NADIR_MAX_SIDE, &scene->height, error) &&
        nadir_parse_integer("seed", flags->seed, 0, G_MAXINT, &seed, error);
    scene->seed = seed;
    return done;
}

static gboolean refuse_cube_flags(const Flags *flags, GError **error)
{
    if (flags->bands != NULL || flags->materials != NULL || flags->noise != NULL ||
        flags->type != NULL || flags->library != NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("--bands, --materials, --noise, --type and --library are for a cube."));
    return TRUE;
}

static gboolean simulate_landsat(NadirRun *run, const Flags *flags, GError **error)
{
    NadirSimulation simulation = NADIR_DEFAULT_SIMULATION;
    simulation.is_later = flags->is_later;
    return refuse_cube_flags(flags, error) && parse_scene(flags, &simulation, error) &&
           nadir_simulate_landsat(run, simulation, flags->output, error);
}

static gboolean simulate_series(NadirRun *run, const Flags *flags, GError **error)
{
    NadirSeriesSimulation series = NADIR_DEFAULT_SERIES;
    return refuse_cube_flags(flags, error) && parse_scene(flags, &series.scene, error) &&
           nadir_simulate_series(run, &series, flags->output, error);
}

static gboolean simulate_cube(NadirRun *run, const Flags *flags, GError **error)
{
    g_autoptr(NadirArena) arena = nadir_arena_new();
    NadirCubeSimulation cube = NADIR_DEFAULT_CUBE;
    if (flags->library != NULL) {
        cube.library = nadir_library_load(arena, flags->library, error);
        if (cube.library == NULL)
            return FALSE;
        nadir_console_warn_all(cube.library->notes);
        cube.material_count = MIN(cube.material_count, cube.library->count);
    }
    if (flags->noise != NULL)
        cube.noise = nadir_number_parse(flags->noise);
    if (!(cube.noise >= 0 && cube.noise <= 1))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("--noise must be from 0 to 1, not “%s”."),
                          flags->noise);
    return parse_scene(flags, &cube.scene, error) &&
           nadir_parse_integer("bands", flags->bands, 1, NADIR_MAX_BANDS, &cube.band_count,
                               error) &&
           nadir_parse_integer("materials", flags->materials, 1, NADIR_MAX_MATERIALS,
                               &cube.material_count, error) &&
           nadir_parse_word("type", flags->type, "int16|float32", &cube.has_floats, error) &&
           nadir_simulate_cube(run, &cube, flags->output, error);
}

/* The folder must be new, since the files have names that a user's own may have. */
static gboolean simulate_examples(NadirRun *run, const Flags *flags, GError **error)
{
    if (!refuse_cube_flags(flags, error))
        return FALSE;
    if (flags->width != NULL || flags->height != NULL || flags->seed != NULL || flags->is_later)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("The examples take only --scale."));
    double scale = flags->scale != NULL ? nadir_number_parse(flags->scale) : 1;
    if (!(scale >= 1 && scale <= NADIR_MAX_EXAMPLE_SCALE))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("--scale must be from 1 to %d, not “%s”."),
                          NADIR_MAX_EXAMPLE_SCALE, flags->scale);
    if (g_mkdir(flags->output, 0777) != 0)
        return nadir_fail_file(error, flags->output, _("It cannot be written: %s."),
                               g_strerror(errno));
    return nadir_write_scaled_example_inputs(run, flags->output, scale, error);
}

typedef gboolean (*Simulator)(NadirRun *run, const Flags *flags, GError **error);

static Simulator find_simulator(const char *kind)
{
    if (g_strcmp0(kind, "landsat") == 0)
        return simulate_landsat;
    if (g_strcmp0(kind, "cube") == 0)
        return simulate_cube;
    if (g_strcmp0(kind, "series") == 0)
        return simulate_series;
    if (g_strcmp0(kind, "examples") == 0)
        return simulate_examples;
    return NULL;
}

gboolean nadir_command_simulate(char **arguments, GError **error)
{
    g_auto(Flags) flags = {0};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &flags.output,
         N_("The folder of a product or series, or the cube's file: GeoTIFF for .tif, and else "
            "ENVI"),
         "PATH"},
        {"width", 0, 0, G_OPTION_ARG_STRING, &flags.width,
         N_("Columns [2400; for a cube 750, for a series 320]"), "N"},
        {"height", 0, 0, G_OPTION_ARG_STRING, &flags.height,
         N_("Rows [2000; for a cube 650, for a series 240]"), "N"},
        {"seed", 0, 0, G_OPTION_ARG_STRING, &flags.seed, N_("Chooses the landscape [1]"), "N"},
        {"later", 0, 0, G_OPTION_ARG_NONE, &flags.is_later,
         N_("The same landscape ten years on, with more farms"), NULL},
        {"bands", 0, 0, G_OPTION_ARG_STRING, &flags.bands,
         N_("A cube's bands, from 400 to 2500 nm [224]"), "N"},
        {"materials", 0, 0, G_OPTION_ARG_STRING, &flags.materials, N_("A cube's materials [30]"),
         "N"},
        {"library", 0, 0, G_OPTION_ARG_FILENAME, &flags.library,
         N_("Takes the materials from a spectral library instead of inventing them"), "FILE"},
        {"noise", 0, 0, G_OPTION_ARG_STRING, &flags.noise,
         N_("The deviation of a cube's noise, in reflectance [0.002]"), "NUMBER"},
        {"type", 0, 0, G_OPTION_ARG_STRING, &flags.type, N_("How a cube is stored [int16]"),
         "int16|float32"},
        {"scale", 0, 0, G_OPTION_ARG_STRING, &flags.scale,
         N_("Multiplies the sides of the examples' files [1]"), "NUMBER"},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &flags.quiet, N_("Print only warnings and errors"),
         NULL},
        {0},
    };
    NadirUsage usage = {
        .operands = "landsat|cube|series|examples -o PATH",
        .summary =
            _("Writes a simulated Landsat 5 product with its true classes, a "
              "hyperspectral cube with its true spectra and abundances, a time series with its "
              "true clearings, or a new folder with the files that the modules' examples name."),
        .entries = entries};
    g_auto(GStrv) kinds = nadir_parse_arguments(arguments, &usage, error);
    if (kinds == NULL)
        return FALSE;
    Simulator simulate = find_simulator(kinds[0]);
    if (simulate == NULL || kinds[1] != NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("Name the kind of scene: landsat, cube, series or examples."));
    if (flags.scale != NULL && simulate != simulate_examples)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("--scale is for the examples."));
    if (flags.output == NULL)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name the output with -o."));

    g_autoptr(NadirEngine) engine = nadir_engine_new(&(NadirEngineOptions){.memory = memory});
    g_auto(NadirRun) run = nadir_console_run(engine, flags.quiet);
    gboolean done = simulate(&run, &flags, error);
    nadir_console_clear_progress();
    return done;
}
