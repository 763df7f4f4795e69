/* `nadir-cli search`: the scenes of a STAC catalogue for an area and some dates. */
#include "source/catalogue/search.h"
#include "base/number.h"
#include "base/staged-file.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/item-table.h"
#include "job/output.h"
#include "source/input-path.h"
#include "source/products/scene-open.h"
#include "source/remote/network.h"
#include "source/vector/vector-file.h"

#include <errno.h>

typedef struct {
    char **collections;
    char *box, *area, *from, *to, *clouds, *output;
    gboolean overwrite, quiet;
} Options;

static void clear_options(Options *options)
{
    g_strfreev(options->collections);
    g_free(options->box);
    g_free(options->area);
    g_free(options->from);
    g_free(options->to);
    g_free(options->clouds);
    g_free(options->output);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static char *describe_catalogues(void)
{
    GString *text = g_string_new(_("Catalogues and their collections:"));
    for (const NadirCatalogue *catalogue = nadir_catalogues; catalogue->name != NULL; catalogue++) {
        g_string_append_printf(text, "\n  %s", catalogue->name);
        for (const NadirCollection *each = catalogue->collections; each->id != NULL; each++)
            g_string_append_printf(text, "\n    %-20s %s", each->id, _(each->title));
    }
    return g_string_free(text, FALSE);
}

static gboolean parse_box(const char *text, NadirArea *area, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    if (g_strv_length(parts) == 4) {
        *area = (NadirArea){.west = nadir_number_parse(parts[0]),
                            .south = nadir_number_parse(parts[1]),
                            .east = nadir_number_parse(parts[2]),
                            .north = nadir_number_parse(parts[3])};
        if (nadir_area_is_valid(*area))
            return TRUE;
    }
    return nadir_fail(error, NADIR_ERROR_USAGE,
                      _("--box must be WEST,SOUTH,EAST,NORTH in degrees, not “%s”."), text);
}

static gboolean load_area(const char *path, NadirArea *area, GError **error)
{
    if (nadir_vector_is_at(path)) {
        g_autoptr(NadirFeatures) features = nadir_features_load(path, error);
        return features != NULL && nadir_area_of_features(features, area, error);
    }
    g_autoptr(NadirScene) scene = nadir_scene_open((const char *const[]){path, NULL}, error);
    if (scene != NULL && scene->image == NULL)
        return nadir_fail_file(error, path, "%s.", g_strerror(ENOENT));
    return scene != NULL && nadir_area_of_grid(&scene->image->grid, area, error);
}

static gboolean find_area(const Options *options, NadirArea *area, GError **error)
{
    if ((options->box == NULL) == (options->area == NULL))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Give the area with --box or with --area."));
    if (options->box != NULL)
        return parse_box(options->box, area, error);
    return load_area(options->area, area, error);
}

static gboolean check_output(const Options *options, GError **error)
{
    if (options->output == NULL)
        return TRUE;
    if (!nadir_path_is_stream(options->output) &&
        !nadir_path_has_extension(options->output, "json|geojson"))
        return nadir_fail(error, NADIR_ERROR_USAGE, _("The list of scenes must end in .json."));
    g_autofree char *area = options->area != NULL ? nadir_location_file(options->area, NULL) : NULL;
    if (area != NULL && nadir_is_same_file(area, options->output))
        return nadir_output_fail_as_input(options->output, error);
    NadirOutput output = {
        .kind = NADIR_OUTPUT_REPORT, .path = options->output, .may_replace = options->overwrite};
    return nadir_output_check_destination(&output, error);
}

static gboolean save(const NadirItemList *list, const Options *options, GError **error)
{
    g_autoptr(NadirStagedFile) file = nadir_staged_file_new_or_stream(options->output, error);
    if (file == NULL)
        return FALSE;
    file->refuses_overwrite = !options->overwrite;
    g_autoptr(GString) text = nadir_item_list_to_text(list, NULL);
    if (!nadir_staged_file_append(file, text->str, text->len, error) ||
        !nadir_staged_file_commit(file, error))
        return FALSE;
    if (!options->quiet && !nadir_path_is_stdout(options->output))
        nadir_print_item_count(list);
    return TRUE;
}

static gboolean search(const char *catalogue, const Options *options, GError **error)
{
    g_autofree char *joined =
        options->collections != NULL ? g_strjoinv(",", options->collections) : g_strdup("");
    g_auto(GStrv) collections = g_strsplit(joined, ",", -1);
    NadirSearch request = {.catalogue = catalogue,
                           .collections = (const char *const *)collections,
                           .from = options->from,
                           .to = options->to,
                           .limits_clouds = options->clouds != NULL,
                           .max_cloud_percent = nadir_number_parse(options->clouds)};
    nadir_network_allow_all();
    if (!check_output(options, error) || !find_area(options, &request.area, error))
        return FALSE;
    g_autoptr(NadirItemList) list = nadir_search_run(&request, nadir_console_cancellable(), error);
    if (list == NULL)
        return FALSE;
    nadir_console_warn_all(list->notes);
    if (list->items->len == 0)
        nadir_console_print(_("warning"),
                            _("No scene was found. Check the name of the collection, and that the "
                              "area gives longitude before latitude."));
    if (options->output != NULL)
        return save(list, options, error);
    nadir_print_items(list);
    return TRUE;
}

gboolean nadir_command_search(char **arguments, GError **error)
{
    g_auto(Options) options = {0};
    const GOptionEntry entries[] = {
        {"collection", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options.collections,
         N_("The collection to search, or several"), "ID"},
        {"box", 0, 0, G_OPTION_ARG_STRING, &options.box, N_("The area, in degrees"), "W,S,E,N"},
        {"area", 0, 0, G_OPTION_ARG_FILENAME, &options.area,
         N_("The area as the box around a vector file or a scene"), "FILE"},
        {"from", 0, 0, G_OPTION_ARG_STRING, &options.from, N_("The first day"), "YYYY-MM-DD"},
        {"to", 0, 0, G_OPTION_ARG_STRING, &options.to, N_("The last day"), "YYYY-MM-DD"},
        {"clouds", 0, 0, G_OPTION_ARG_STRING, &options.clouds,
         N_("The highest cloud cover of a whole scene"), "PERCENT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
         N_("Save the scenes as a STAC ItemCollection; - prints it"), "FILE"},
        {"overwrite", 0, 0, G_OPTION_ARG_NONE, &options.overwrite, N_("Replace outputs that exist"),
         NULL},
        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &options.quiet, N_("Print only warnings and errors"),
         NULL},
        {0},
    };
    g_autofree char *catalogues = describe_catalogues();
    NadirUsage usage = {
        .operands = "CATALOGUE --collection ID --box=W,S,E,N [-o scenes.json]",
        .summary = _("Finds scenes in a catalogue: one of those below, or any STAC API by its "
                     "address. Without -o it lists them."),
        .details = catalogues,
        .entries = entries};
    g_auto(GStrv) operands = nadir_parse_arguments(arguments, &usage, error);
    if (operands == NULL)
        return FALSE;
    if (g_strv_length(operands) != 1)
        return nadir_fail(error, NADIR_ERROR_USAGE, _("Name one catalogue."));
    return search(operands[0], &options, error);
}
