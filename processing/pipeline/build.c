#include "pipeline/build.h"

#include "engine/analysis.h"
double nadir_build_number(const NadirBuild *build, const char *name)
{
    return nadir_step_get(build->step, name)->numbers[0];
}

int nadir_build_choice(const NadirBuild *build, const char *name)
{
    return nadir_step_get(build->step, name)->choice;
}

const NadirValue *nadir_build_per_band(const NadirBuild *build, const char *name,
                                       const NadirImage *image, GError **error)
{
    const NadirValue *value = nadir_step_get(build->step, name);
    if (value->count == 1 || value->count == image->band_count)
        return value;
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_SCENE,
                _("--%s has %d numbers, but the number of bands is %d. Give one number, or one for "
                  "each band, with decimal points."),
                name, value->count, image->band_count);
    return NULL;
}

const NadirValue *nadir_build_require(const NadirBuild *build, const char *name, GError **error)
{
    const NadirValue *value = nadir_step_get(build->step, name);
    if (value != NULL)
        return value;
    const NadirModule *module = build->step->module;
    int index = nadir_module_find_parameter(module, name, NULL);
    g_set_error(error, NADIR_ERROR, NADIR_ERROR_USAGE, _("It needs --%s: %s."), name,
                _(nadir_module_parameter(module, index)->help));
    return NULL;
}

const char *nadir_build_text(const NadirBuild *build, const char *name)
{
    const NadirValue *value = nadir_step_get(build->step, name);
    return value != NULL && *value->text != '\0' ? value->text : NULL;
}

char **nadir_build_words(const NadirBuild *build, const char *name)
{
    const char *text = nadir_build_text(build, name);
    if (text == NULL)
        return NULL;
    char **words = g_strsplit(text, ",", -1);
    for (char **word = words; *word != NULL; word++)
        g_strstrip(*word);
    return nadir_arena_keep(build->arena, words, (GDestroyNotify)g_strfreev);
}

const NadirImage *nadir_build_one_band(const NadirBuild *build, const char *name,
                                       const NadirImage *image, GError **error)
{
    const char *word = nadir_build_text(build, name);
    if (word != NULL)
        return nadir_image_take_band(build->arena, image, word, error);
    if (image->band_count == 1)
        return image;
    g_set_error(
        error, NADIR_ERROR, NADIR_ERROR_SCENE,
        _("It takes one band, but here are %d. Choose one with --%s, or compute an index first."),
        image->band_count, name);
    return NULL;
}

const NadirImage *nadir_build_raster(const NadirBuild *build, const char *name, GError **error)
{
    const NadirValue *value = nadir_build_require(build, name, error);
    if (value == NULL)
        return NULL;
    return nadir_names_resolve(build->names, value->raster, build->arena, build->level, build->run,
                               error);
}

const NadirImage *nadir_build_align(const NadirBuild *build, const NadirImage *image,
                                    const char *what, const NadirGrid *grid, NadirResampling method,
                                    GError **error)
{
    if (build->level == 0 && !nadir_grids_check_overlap(grid, &image->grid, what, error))
        return NULL;
    return nadir_image_align(build->arena, image, grid, method, build->position, error);
}

const NadirImage *nadir_build_aligned(const NadirBuild *build, const char *name,
                                      const NadirGrid *grid, NadirResampling method, GError **error)
{
    const NadirImage *image = nadir_build_raster(build, name, error);
    if (image == NULL)
        return NULL;
    const char *scene_name = nadir_step_get(build->step, name)->raster->name;
    return nadir_build_align(build, image, scene_name, grid, method, error);
}

static NadirFeatures *resolve_features(const NadirBuild *build, const NadirValue *value,
                                       GError **error)
{
    if (value->features != NULL)
        return value->features;
    if (build->names != NULL)
        return build->names->find_features(build->names, value->reference, error);
    nadir_names_fail(value->reference, error);
    return NULL;
}

/* Fails unless some features of the wanted kind lie on the grid. */
static gboolean check_shapes(const NadirFeatures *features, const NadirShapes *shapes,
                             gboolean wants_lines, GError **error)
{
    gboolean has_wanted_kind = FALSE;
    for (int i = 0; i < shapes->count; i++) {
        const NadirFeature *feature = nadir_features_at(features, i);
        if (feature->vertex_count == 0 || feature->is_line != wants_lines)
            continue;
        if (!nadir_rect_is_empty(shapes->at[i].bounds))
            return TRUE;
        has_wanted_kind = TRUE;
    }
    if (shapes->count == 0)
        return nadir_fail(error, NADIR_ERROR_SCENE, _("There are no features yet."));
    if (has_wanted_kind && wants_lines)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("The lines lie outside the scene. Check their coordinate system."));
    if (has_wanted_kind)
        return nadir_shapes_fail_outside(error);
    if (wants_lines)
        return nadir_fail(error, NADIR_ERROR_SCENE,
                          _("This step needs lines, but here are only polygons or points."));
    return nadir_fail(error, NADIR_ERROR_SCENE,
                      _("Lines cover no pixels, so this step cannot use them. “profile” gives the "
                        "values along them."));
}

static NadirFeatures *place_features(const NadirBuild *build, const char *name,
                                     const NadirGrid *grid, gboolean wants_lines,
                                     const NadirShapes **shapes, GError **error)
{
    const NadirValue *value = nadir_build_require(build, name, error);
    if (value == NULL)
        return NULL;
    NadirFeatures *features = resolve_features(build, value, error);
    if (features == NULL)
        return NULL;
    g_autofree char *title = g_filename_display_basename(value->text);
    *shapes = nadir_features_place(features, build->arena, grid, error);
    /* Small polygons may hold no pixel of a preview. */
    if (*shapes == NULL ||
        (build->level == 0 && !check_shapes(features, *shapes, wants_lines, error))) {
        g_prefix_error(error, "%s: ", title);
        return NULL;
    }
    for (guint i = 0; i < features->notes->len; i++)
        nadir_build_note(build, "%s: %s", title, (const char *)features->notes->pdata[i]);
    return features;
}

NadirFeatures *nadir_build_features(const NadirBuild *build, const char *name,
                                    const NadirGrid *grid, const NadirShapes **shapes,
                                    GError **error)
{
    return place_features(build, name, grid, FALSE, shapes, error);
}

NadirFeatures *nadir_build_lines(const NadirBuild *build, const char *name, const NadirGrid *grid,
                                 const NadirShapes **shapes, GError **error)
{
    return place_features(build, name, grid, TRUE, shapes, error);
}

gboolean nadir_build_field(const NadirBuild *build, const char *name, const NadirFeatures *features,
                           int *field, GError **error)
{
    const char *word = nadir_build_text(build, name);
    if (word == NULL) {
        *field = nadir_features_name_field(features);
        return TRUE;
    }
    *field = nadir_features_find_field(features, word, error);
    return *field >= 0;
}

NadirSignal nadir_build_node(const NadirBuild *build, NadirNode node)
{
    node.step = build->position;
    return nadir_node_output(nadir_node_new(build->arena, &node), 0);
}

gboolean nadir_build_analysis_result(const NadirBuild *build, const NadirNode *analysis,
                                     const void **result, GError **error)
{
    if (build->run != NULL) {
        *result = nadir_run_analyse(build->run, analysis, error);
        return *result != NULL;
    }
    *result = NULL;
    if (build->names == NULL)
        return TRUE;
    GBytes *cached = g_hash_table_lookup(build->names->analysis_results, &analysis->key);
    if (cached != NULL)
        *result = g_bytes_get_data(cached, NULL);
    return TRUE;
}
