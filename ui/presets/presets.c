#include "ui/presets/presets.h"

#include "base/error.h"
#include "project/frame.h"

static const char calibration[] = "calibrate";

gboolean nadir_preset_is_untouched(const NadirLayer *layer)
{
    g_autoptr(NadirLayer) fresh = nadir_preset_layer(nadir_layer_scene(layer));
    return nadir_layer_has_same_steps(fresh, layer);
}

gboolean nadir_preset_is_routine(const NadirModule *module)
{
    return g_str_equal(module->name, calibration);
}

void nadir_preset_join(NadirLayer *layer, NadirScene *scene, NadirJoin join)
{
    const NadirModule *module =
        nadir_module_find(join == NADIR_JOIN_MOSAIC ? "mosaic" : "coregister", NULL);
    int joining = nadir_layer_find_joining(layer);
    gboolean extends_mosaic = joining >= 0 && join == NADIR_JOIN_MOSAIC &&
                              ((const NadirStep *)layer->steps->pdata[joining])->module == module;
    if (!extends_mosaic) {
        nadir_layer_keep_first_scene(layer);
        nadir_layer_add_step(layer, module);
    }
    g_ptr_array_add(layer->scenes, nadir_scene_ref(scene));
}

gboolean nadir_preset_may_be_dem(const NadirScene *scene, const NadirLayer *layer)
{
    const NadirImage *image = scene->image;
    const NadirImage *other = nadir_layer_scene(layer)->image;
    return image->band_count == 1 && image->grid.has_transform &&
           image->bands->role == NADIR_ROLE_NONE &&
           image->bands->quantity == NADIR_QUANTITY_UNKNOWN && other != NULL &&
           (other->band_count > 1 || other->grid.rpc != NULL);
}

void nadir_preset_use_dem(NadirLayer *layer, const char *dem)
{
    g_autofree char *reference = g_strconcat("@", dem, NULL);
    const NadirGrid *grid = &nadir_layer_scene(layer)->image->grid;
    gboolean is_raw = grid->rpc != NULL && !grid->has_transform;
    NadirStep *step = nadir_layer_switch_on(layer, is_raw ? "ortho" : "illumination");
    nadir_step_set(step, "dem", reference, NULL);
}

void nadir_preset_hillshade(NadirLayer *layer)
{
    nadir_layer_switch_on(layer, "hillshade");
}

NadirStep *nadir_preset_description(NadirLayer *layer)
{
    const NadirModule *module = nadir_module_find("describe", NULL);
    if (layer->steps->len == 0 || ((const NadirStep *)layer->steps->pdata[0])->module != module)
        g_ptr_array_insert(layer->steps, 0, nadir_step_new(module));
    NadirStep *step = layer->steps->pdata[0];
    step->enabled = TRUE;
    return step;
}

NadirLayer *nadir_preset_difference(const char *layer, const char *other, const char *band,
                                    const char *other_band)
{
    g_autoptr(NadirScene) source = nadir_scene_new_reference(layer);
    g_autofree char *first = nadir_names_quote(layer);
    g_autofree char *first_band = nadir_names_quote(band);
    g_autofree char *second = nadir_names_quote(other);
    g_autofree char *second_band = nadir_names_quote(other_band);
    g_autofree char *expression =
        g_strdup_printf("%s.%s - %s.%s", first, first_band, second, second_band);
    g_autofree char *name = g_strconcat("Δ", band, NULL);

    NadirLayer *difference = nadir_layer_new(&source, 1);
    g_free(difference->name);
    difference->name = g_strdup(_("Difference"));
    NadirStep *step = nadir_layer_switch_on(difference, "math");
    nadir_step_set(step, "expr", expression, NULL);
    nadir_step_set(step, "name", name, NULL);
    return difference;
}

static const char *const land_cover_modules[NADIR_LAND_COVER_STEPS] = {"classify", "cluster",
                                                                       "accuracy"};

static int find_step(const NadirLayer *layer, const char *module)
{
    for (guint i = 0; i < layer->steps->len; i++)
        if (g_str_equal(((const NadirStep *)layer->steps->pdata[i])->module->name, module))
            return (int)i;
    return -1;
}

int nadir_preset_find_land_cover(const NadirLayer *layer, NadirLandCoverStep kind)
{
    return find_step(layer, land_cover_modules[kind]);
}

NadirStep *nadir_preset_switch_on_land_cover(NadirLayer *layer, NadirLandCoverStep kind)
{
    return nadir_layer_switch_on(layer, land_cover_modules[kind]);
}

NadirStep *nadir_preset_use_set(NadirLayer *layer, NadirLandCoverStep kind, const char *set)
{
    g_autofree char *reference = g_strconcat("@", set, NULL);
    NadirStep *step = nadir_preset_switch_on_land_cover(layer, kind);
    nadir_step_set(step, nadir_module_parameter(step->module, 0)->name, reference, NULL);
    nadir_step_set(step, "label", NULL, NULL);
    return step;
}

const NadirValue *nadir_preset_features_of(const NadirStep *step)
{
    return step->values[0];
}

NadirLayer *nadir_preset_lasso(const NadirLayer *layer, const char *bands, const char *outline)
{
    NadirLayer *lasso = nadir_layer_copy(layer);
    if (nadir_layer_find_derivation(layer) >= 0)
        g_ptr_array_set_size(lasso->steps, nadir_layer_find_derivation(layer));
    g_free(lasso->name);
    lasso->name = g_strdup(_("Lasso"));
    lasso->opacity = 1;
    lasso->is_visible = TRUE;
    NadirStep *step = nadir_layer_switch_on(lasso, "lasso");
    nadir_step_set(step, "bands", bands, NULL);
    nadir_step_set(step, "outline", outline, NULL);
    return lasso;
}

gboolean nadir_preset_is_lasso(const NadirLayer *layer)
{
    return find_step(layer, "lasso") >= 0;
}

/* Plain numbers could be anything, so only known bands are searched for clouds. */
static gboolean can_be_masked(NadirScene *scene, const char *remove)
{
    g_autofree char *step = g_strconcat("mask --remove ", remove, NULL);
    return nadir_scene_can_take(scene, step) &&
           scene->image->bands->quantity != NADIR_QUANTITY_UNKNOWN;
}

NadirStep *nadir_preset_mask_clouds(NadirLayer *layer)
{
    return can_be_masked(nadir_layer_scene(layer), "shadows") ? nadir_layer_switch_on(layer, "mask")
                                                              : NULL;
}

NadirLayer *nadir_preset_series(const GPtrArray *scenes)
{
    gboolean calibrates = TRUE;
    gboolean needs_calibration = FALSE;
    gboolean masks = TRUE;
    gboolean masks_shadows = TRUE;
    for (guint i = 0; i < scenes->len; i++) {
        calibrates = calibrates && nadir_scene_can_take(scenes->pdata[i], calibration);
        if (nadir_scene_needs_calibration(scenes->pdata[i]))
            needs_calibration = TRUE;
        masks = masks && can_be_masked(scenes->pdata[i], "clouds");
        masks_shadows = masks_shadows && can_be_masked(scenes->pdata[i], "shadows");
    }
    NadirLayer *layer = nadir_layer_new((NadirScene *const *)scenes->pdata, scenes->len);
    g_free(layer->name);
    layer->name = g_strdup(_("Series"));
    if (masks)
        nadir_step_set(nadir_layer_switch_on(layer, "mask"), "remove",
                       masks_shadows ? "shadows" : "clouds", NULL);
    if (calibrates && needs_calibration)
        nadir_layer_append_step(layer, calibration, TRUE);
    nadir_step_set(nadir_layer_append_step(layer, "composite", TRUE), "extent", "union", NULL);
    return layer;
}

void nadir_preset_map_forest_loss(NadirProject *project, const GPtrArray *scenes)
{
    NadirLayer *composite = nadir_preset_series(scenes);
    NadirLayer *loss = nadir_layer_copy(composite);
    g_free(loss->name);
    loss->name = g_strdup(_("Forest loss"));
    g_ptr_array_remove_index(loss->steps, nadir_layer_find_joining(loss));
    NadirStep *breaks = nadir_layer_append_step(loss, "breaks", TRUE);
    nadir_step_set(breaks, "extent", "union", NULL);
    nadir_step_set(breaks, "direction", "loss", NULL);
    nadir_project_add_layer(project, composite);
    nadir_project_add_layer(project, loss);
}

void nadir_preset_add_backdrop(NadirProject *project, const NadirModule *module)
{
    if (!g_str_equal(module->name, "breaks") || project->layers->len != 1)
        return;
    const guint selected = project->selected;
    NadirLayer *composite = nadir_layer_copy(nadir_project_layer(project, selected));
    g_free(composite->name);
    composite->name = g_strdup(_("Composite"));
    nadir_layer_switch_on(composite, "composite");
    nadir_project_add_layer(project, composite);
    nadir_project_move(project, composite->id, -1);
    project->selected = selected;
}

gboolean nadir_preset_compare(NadirProject *project, guint first, guint second,
                              NadirDisplayOptions *options, GError **error)
{
    const guint ids[2] = {first, second};
    g_autoptr(GPtrArray) sources =
        g_ptr_array_new_with_free_func((GDestroyNotify)nadir_scene_unref);
    gboolean are_maps = TRUE;
    gboolean are_scenes = TRUE;
    double days[2];
    for (int i = 0; i < 2; i++) {
        const NadirFrame *frame = nadir_frame_new(project, ids[i]);
        g_autoptr(NadirArena) arena = frame->arena;
        const NadirImage *image = frame->all_steps->output;
        are_maps = are_maps && nadir_image_legend(image) != NULL;
        are_scenes = are_scenes && image->band_count > 1 && image->bands->role != NADIR_ROLE_NONE;
        days[i] = nadir_date_to_days(frame->source->output->acquisition.date);
        gboolean is_earlier = i > 0 && days[1] < days[0];
        g_ptr_array_insert(sources, is_earlier ? 0 : i,
                           nadir_scene_new_reference(frame->layer->name));
    }
    if (!are_maps && !are_scenes)
        return FALSE;
    for (int i = 0; are_scenes && i < 2; i++) {
        NadirStep *mask = nadir_preset_mask_clouds(nadir_project_edit_layer(project, ids[i]));
        if (mask != NULL)
            nadir_step_set(mask, "remove", "all", NULL);
    }
    NadirLayer *change = nadir_layer_new((NadirScene *const *)sources->pdata, 2);
    g_free(change->name);
    change->name = g_strdup(_("Change"));
    change->opacity = 0.7;
    nadir_step_set(nadir_layer_append_step(change, "change", TRUE), "method",
                   are_maps ? "classes" : "irmad", NULL);
    nadir_project_add_layer(project, change);
    const NadirFrame *trial = nadir_frame_new(project, change->id);
    g_autoptr(NadirArena) arena = trial->arena;
    if (!nadir_frame_check(trial, error))
        return FALSE;
    gboolean is_reversed = days[1] < days[0];
    options->swipe_layers[0] = is_reversed ? second : first;
    options->swipe_layers[1] = is_reversed ? first : second;
    options->swipes = TRUE;
    options->shares_stretch = TRUE;
    return TRUE;
}

static double day_of(const NadirScene *scene)
{
    return nadir_date_to_days(scene->image->acquisition.date);
}

gboolean nadir_preset_can_map_burns(NadirScene *first, NadirScene *second)
{
    const char *ratio = "index --name nbr";
    return nadir_scene_can_take(first, ratio) && nadir_scene_can_take(second, ratio) &&
           fabs(day_of(first) - day_of(second)) > 0;
}

gboolean nadir_preset_map_burns(NadirProject *project, guint first, guint second, GError **error)
{
    NadirLayer *dates[] = {nadir_project_edit_layer(project, first),
                           nadir_project_edit_layer(project, second)};
    const int earlier =
        day_of(nadir_layer_scene(dates[0])) < day_of(nadir_layer_scene(dates[1])) ? 0 : 1;
    for (int i = 0; i < 2; i++)
        nadir_preset_mask_clouds(dates[i]);
    g_autoptr(NadirScene) after = nadir_scene_new_reference(dates[1 - earlier]->name);
    g_autofree char *before = g_strconcat("@", dates[earlier]->name, NULL);
    NadirLayer *severity = nadir_layer_new(&after, 1);
    g_free(severity->name);
    severity->name = g_strdup(_("Burn severity"));
    nadir_step_set(nadir_layer_switch_on(severity, "dnbr"), "before", before, NULL);
    nadir_project_add_layer(project, severity);
    const NadirFrame *trial = nadir_frame_new(project, severity->id);
    g_autoptr(NadirArena) arena = trial->arena;
    return nadir_frame_check(trial, error);
}

static gboolean takes_labels_from(const NadirStep *step, const NadirFeatureSet *set)
{
    const char *module = step->module->name;
    if (!g_str_equal(module, land_cover_modules[NADIR_LAND_COVER_TRAINING]) &&
        !g_str_equal(module, land_cover_modules[NADIR_LAND_COVER_ACCURACY]))
        return FALSE;
    const NadirValue *port = nadir_preset_features_of(step);
    return port != NULL && g_strcmp0(port->reference, set->name) == 0;
}

gboolean nadir_preset_is_reference_data(const NadirProject *project, const NadirFeatureSet *set)
{
    for (guint i = 0; i < project->layers->len; i++) {
        const GPtrArray *steps = nadir_project_layer_at(project, i)->steps;
        for (guint j = 0; j < steps->len; j++)
            if (takes_labels_from(steps->pdata[j], set))
                return TRUE;
    }
    return FALSE;
}
