#include "job/output.h"

#include "base/error.h"
#include "export/vector-writer.h"

const NadirOutputType nadir_output_types[NADIR_OUTPUT_KIND_COUNT] = {
    [NADIR_OUTPUT_MAP] = {.extensions = "tif|tiff|gpkg|shp|geojson|kml"},
    [NADIR_OUTPUT_TABLE] = {.extensions = "csv|" NADIR_VECTOR_EXTENSIONS,
                            .needs_extension = TRUE,
                            .may_be_stream = TRUE},
    [NADIR_OUTPUT_FEATURES] = {.extensions = "geojson|gpkg|shp|kml", .needs_extension = TRUE},
    [NADIR_OUTPUT_FIGURE] = {.extensions = "pdf|svg|png", .needs_extension = TRUE},
    [NADIR_OUTPUT_MODEL] = {.extensions = "json|txt", .may_be_stream = TRUE},
    [NADIR_OUTPUT_RECIPE] = {.extensions = "json|txt", .may_be_stream = TRUE},
    [NADIR_OUTPUT_PROJECT] = {.extensions = "nadir", .needs_extension = TRUE},
    [NADIR_OUTPUT_REPORT] = {.extensions = "json|txt|log", .may_be_stream = TRUE},
};

gboolean nadir_output_is_vector(const NadirOutput *output)
{
    gboolean may_be_vector = output->kind == NADIR_OUTPUT_MAP ||
                             output->kind == NADIR_OUTPUT_TABLE ||
                             output->kind == NADIR_OUTPUT_FEATURES;
    return may_be_vector && output->path != NULL &&
           nadir_path_has_extension(output->path, NADIR_VECTOR_EXTENSIONS);
}

static gboolean is_stream(const NadirOutput *output)
{
    return nadir_output_types[output->kind].may_be_stream && nadir_path_is_stream(output->path) &&
           !nadir_output_is_vector(output);
}

char **nadir_output_list_files(const NadirOutput *output)
{
    if (nadir_output_is_vector(output))
        return nadir_vector_list_files(output->path);
    return g_strdupv((char *[]){(char *)output->path, NULL});
}

gboolean nadir_output_check_name(const NadirOutput *output, GError **error)
{
    const NadirOutputType *type = &nadir_output_types[output->kind];
    if (output->path == NULL || is_stream(output))
        return TRUE;
    if (nadir_path_is_stdout(output->path))
        return nadir_fail(error, NADIR_ERROR_USAGE,
                          _("Only tables, recipes, models and reports can go to stdout."));
    g_autofree char *name = g_path_get_basename(output->path);
    gboolean has_extension = strchr(name + 1, '.') != NULL;
    if (*output->path != '\0' && (nadir_path_has_extension(output->path, type->extensions) ||
                                  (!has_extension && !type->needs_extension)))
        return TRUE;
    g_autoptr(GString) endings = g_string_new(type->extensions);
    g_string_replace(endings, "|", ", .", 0);
    g_autofree char *shown = g_filename_display_name(output->path);
    return nadir_fail(error, NADIR_ERROR_USAGE, _("The name “%s” must end in one of: .%s"), shown,
                      endings->str);
}

static gboolean fail_as_existing(const char *path, GError **error)
{
    g_autofree char *name = g_filename_display_basename(path);
    return nadir_fail(error, NADIR_ERROR_EXISTS, "%s: %s", name,
                      _("It exists. Add --overwrite to replace it."));
}

gboolean nadir_output_check_destination(const NadirOutput *output, GError **error)
{
    if (output->path == NULL || is_stream(output))
        return TRUE;
    g_auto(GStrv) paths = nadir_output_list_files(output);
    for (char **path = paths; *path != NULL; path++) {
        if (!output->may_replace && g_file_test(*path, G_FILE_TEST_IS_REGULAR))
            return fail_as_existing(*path, error);
        g_autoptr(NadirStagedFile) trial = nadir_staged_file_new(*path, error);
        if (trial == NULL)
            return FALSE;
    }
    return TRUE;
}

gboolean nadir_outputs_check_distinct(const NadirOutput *outputs, guint count, GError **error)
{
    for (guint i = 0; i < count; i++) {
        const char *path = outputs[i].path;
        for (guint j = 0; path != NULL && j < i; j++)
            if (outputs[j].path != NULL && nadir_is_same_path(path, outputs[j].path))
                return nadir_fail(error, NADIR_ERROR_USAGE, _("%s is named for two outputs."),
                                  path);
    }
    return TRUE;
}

gboolean nadir_output_fail_as_input(const char *path, GError **error)
{
    return nadir_fail_file(error, path, _("It is one of the inputs, so it is never replaced."));
}
